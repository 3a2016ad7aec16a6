#include "lens.glsl"

uniform vec4 chunk;  // its south-west corner's offset, and its size
uniform float relief_size;
uniform float skirt_pixels;

in vec2 place;
in float is_skirt;
in float height;

out vec2 relief_place;

void main() {
    vec3 offset = vec3(chunk.xy + place * chunk.zw, height - eye_height);
    relief_place = (place * (relief_size - 1.0) + 0.5) / relief_size;
    float drop = is_skirt * skirt_pixels * pixel_angle * length(offset);
    gl_Position = to_clip * vec4(offset.xy, offset.z - drop, 1.0);
}
