#include "lens.glsl"

uniform vec3 corner;  // the bottom left one's offset
uniform mat2 sides;

out vec2 skin_place;

void main() {
    vec2 share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    skin_place = vec2(share.x, 1.0 - share.y);
    gl_Position = to_clip * vec4(corner + vec3(sides * share, 0.0), 1.0);
    gl_Position.z = 0.0;
}
