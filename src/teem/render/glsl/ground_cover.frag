// Colors the pixels of bare ground.
#include "lens.glsl"
#include "unit.glsl"
#include "air.glsl"
#include "surface.glsl"
#include "detail.glsl"

uniform sampler2D relief, ground_nearness;

in vec3 toward;
in vec2 picture_place;

#include "sea_bed.glsl"
#if defined(HAS_PHOTO)
#include "photo_cover.glsl"
#elif defined(IS_SUBMERGED)
#define cover_of sea_bed
#elif defined(HAS_BIOMES)
#include "biome_cover.glsl"
#else
#include "natural_cover.glsl"
#endif

// Grass and trees stand up, so level ground catches more of a low sun than a smooth plane would.
const float WRAP = 0.12;

void main() {
    vec4 shape = 2.0 * textureLod(relief, picture_place, 0.0) - 1.0;
    float own_nearness = textureLod(ground_nearness, picture_place, 0.0).r;
    Spot spot = spot_at(toward / own_nearness, unit(shape.xyz), shape.w);
    Cover top = cover_of(spot);
    // On a slope that faces away from the sun, no bump catches it.
    float bumps = 0.3 + 0.7 * smoothstep(-0.15, 0.08, dot(spot.normal, sun));
    vec3 normal = unit(spot.normal - vec3(top.slope * spot.normal.z * bumps, 0.0));
    put_surface(top.color, 1.0 - 0.45 * spot.hollow, normal, WRAP * bumps, own_nearness);
}
