#include "lens.glsl"

uniform vec3 origin;
uniform mat3 turn;
uniform vec2 shift;  // of a shadow in 2D

in vec3 position;
in vec3 normal;
in vec4 color;
in vec2 uv;

out vec3 offset;
out vec3 outward;
out vec4 own_color;
out vec2 skin_place;
out vec3 own_place;

void main() {
    offset = origin + turn * position;
    outward = turn * normal;
    own_color = color;
    skin_place = uv;
    own_place = position;
#ifdef IS_FLAT
    // In 2D a shape covers just its footprint. Higher parts stay in front.
    float height = offset.z + eye_height;
    // Walls lean by a pixel, so that one of no thickness shows as a line.
    vec2 lean = outward.xy * (height > 0.0 ? -0.8 : 0.8) * pixel_angle * eye_height;
#ifdef IS_NATURAL
    lean = vec2(0.0);
#endif
    gl_Position = to_clip * vec4(offset.xy + lean + shift, -eye_height, 1.0);
    gl_Position.z = -gl_Position.w * height / (abs(height) + 10.0);
#else
    gl_Position = to_clip * vec4(offset, 1.0);
#endif
}
