#include "surface.glsl"
#include "unit.glsl"

uniform sampler2D crowns;

const float LEAF_WRAP = 0.35;
const float LEAF_SCALE = 0.19;  // repeats of the pattern, whose crowns serve as sprays of leaves
const float PATTERN_TEXELS = 512.0;

// A height, its slopes and a tone. `footprint` is a pixel's width, in the units of `place`.
vec4 leaves_at(vec2 place, float footprint) {
    float level = log2(max(LEAF_SCALE * PATTERN_TEXELS * footprint, 1.0));
    return 2.0 * textureLod(crowns, LEAF_SCALE * place, level) - 1.0;
}

vec3 dappled(vec3 color, vec4 leaves) {
    return color * (1.0 + 0.28 * leaves.r + 0.16 * leaves.a);
}

// Near a crown's outline, the sky shows between the sprays.
bool is_gap(float facing_eye, vec4 leaves) {
    return facing_eye + 0.75 * leaves.r < 0.2 && facing_eye < 0.55;
}

// `height` is a share of the plant's. Low down, its neighbors hide some of the sky.
void put_plant(vec3 color, vec3 normal, float height, float own_nearness) {
    put_surface(color, 0.75 + 0.55 * height, normal, LEAF_WRAP, own_nearness);
}
