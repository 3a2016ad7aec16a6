#include "lens.glsl"

uniform float pass_depth;  // from 0 to 1

out vec3 toward;
out vec2 picture_place;  // from 0 to 1

// One triangle that covers the picture.
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    toward = to_ray * vec3(corner, 1.0);
    picture_place = 0.5 + 0.5 * corner;
    gl_Position = vec4(corner, 2.0 * pass_depth - 1.0, 1.0);
}
