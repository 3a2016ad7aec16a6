#include "lens.glsl"

uniform sampler2D backdrop;

out vec4 pixel;

void main() {
    pixel = textureLod(backdrop, gl_FragCoord.xy / picture_size, 0.0);
}
