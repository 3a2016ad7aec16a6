#include "lens.glsl"

uniform vec3 origin;
uniform mat3 turn;

in vec3 position;
in vec3 normal;
in vec4 color;
in vec2 uv;

out vec3 offset;
out vec3 outward;
out vec4 own_color;
out vec2 skin_place;

void main() {
    offset = origin + turn * position;
    outward = turn * normal;
    own_color = color;
    skin_place = uv;
    vec3 drawn = offset;
#ifdef IS_FLAT
    // In 2D a shape covers just its footprint, and lies behind the animals. Higher parts stay in front.
    float height = offset.z + eye_height;
    // Walls lean by a pixel, so that one of no thickness shows as a line.
    vec2 lean = outward.xy * (height > 0.0 ? -0.8 : 0.8) * pixel_angle * eye_height;
    drawn = vec3(offset.xy + lean, -eye_height) * (1.035 - 0.015 * height / (abs(height) + 10.0));
#endif
    gl_Position = to_clip * vec4(drawn, 1.0);
}
