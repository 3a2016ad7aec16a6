#include "lens.glsl"
#include "unit.glsl"

uniform vec3 origin;
uniform float lift;  // meters by which the terrain may stand over the paving and yet not hide it

in vec3 position, normal, color;
in vec2 place, style;
in vec4 pattern;

out vec2 own_place;
flat out vec3 outward, own_color;
flat out vec4 own_pattern;
flat out vec2 own_style;
flat out float pull;
flat out float glancing;

const float MOST_PULL = 0.8;

void main() {
    vec3 offset = origin + position;
    own_place = place;
    outward = normal;
    own_color = color;
    own_pattern = pattern;
    own_style = style;
    glancing = 1.0 - abs(dot(unit(origin), normal));
    pull = 1.0;
#ifdef IS_PAVING
    // Along the line of sight, so that it wins the depth test but stays where it is in the picture.
    pull = max(1.0 - lift / max(abs(dot(offset, normal)), 1e-3), MOST_PULL);
#endif
    gl_Position = to_clip * vec4(offset * pull, 1.0);
}
