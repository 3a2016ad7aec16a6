// How much sunlit dust lies before each pixel, and the pixel's nearness.
#include "lens.glsl"
#include "shadows.glsl"
#include "shaft_pool.glsl"

uniform sampler2D nearness;
uniform int shaft_steps;

in vec3 toward;
in vec2 picture_place;
out vec2 found;

const float DUST = 0.035;          // the share of sunlight that a meter of air scatters
const float LONGEST_SHAFT = 60.0;  // meters

void main() {
    float here = textureLod(nearness, picture_place, 0.0).r;
    vec3 way = toward / max(here, length(toward) / LONGEST_SHAFT);
    ivec2 cell = ivec2(gl_FragCoord.xy);
    int turn = (2 * cell.x + cell.y) % POOL * POOL + 2 * cell.y % POOL;
    float start = (float(turn) + 0.5) / float(POOL * POOL), sunny = 0.0;
    for (int count = 0; count < shaft_steps; count++) {
        sunny += sunshine_past_solids(way * (float(count) + start) / float(shaft_steps));
    }
    found = vec2(DUST * length(way) * sunny / float(shaft_steps), here);
}
