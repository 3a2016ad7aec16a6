// Ground colored by its biomes.
#include "cover_kinds.glsl"

uniform sampler2D cover;
uniform float plant_reach;
uniform vec4 planted_area;  // two corners' offsets

const vec3 MEADOW_GREEN = vec3(0.35, 0.46, 0.21);
const vec3 MEADOW_GOLD = vec3(0.50, 0.51, 0.28);
const vec3 MOSS = vec3(0.24, 0.33, 0.15);
const vec3 LEAF_LITTER = vec3(0.34, 0.31, 0.19);
const vec3 PALE_SAND = vec3(0.68, 0.64, 0.51);
const vec3 RED_SAND = vec3(0.64, 0.56, 0.41);
const float TUFT_REPEATS = 2.0;  // in one of the tiniest layer
const vec3 PAVING = vec3(0.47, 0.46, 0.44);
const vec3 CANOPY_TONE = vec3(1.1, 1.14, 0.98);  // which matches the paint to the trees that it takes over from

#ifdef HAS_BIOME_MAP
uniform vec2 eye_in_map;
uniform vec2 map_size;  // meters
uniform vec4 to_cover;  // a scale and a shift
uniform float cover_level;

// Outside, the biomes are mirrored as the heights are.
vec4 biome_shares(Spot spot) {
    vec2 folded = 1.0 - abs(mod(eye_in_map + spot.offset.xy / map_size, 2.0) - 1.0);
    return textureLod(cover, folded * to_cover.xy + to_cover.zw, spot.footprint + cover_level);
}
#else
vec4 biome_shares(Spot spot) {
    return textureLod(cover, picture_place, 0.0);
}
#endif

Cover pasture(Spot spot, float steepness) {
    float dryness = 0.32 - 0.8 * spot.hollow + 0.4 * spot.vast.r + 0.5 * spot.broad.a + 0.4 * spot.fine.a;
    vec3 color = mix(MEADOW_GREEN, MEADOW_GOLD, clamp(dryness + 0.25 * spot.tiny.a, 0.0, 1.0));
    color = mix(color, MOSS, 0.45 * smoothstep(0.1, 0.7, spot.fine.r + 0.5 * spot.broad.r + 0.5 * spot.tiny.r));
    color = mix(color, EARTH, 0.7 * smoothstep(0.5, 0.8, steepness + 0.2 * spot.fine.r));
    vec2 slope = 0.08 * spot.broad.gb + 0.12 * spot.fine.gb + 0.3 * spot.tiny.gb;
    float tone = 1.0 + 0.12 * spot.tiny.a;
#ifdef HAS_FINE_DETAIL
    // Tufts, for a camera down among the butterflies. A whole number of repeats leaves no seam.
    vec2 turn = to_detail[3];
    vec2 place = TUFT_REPEATS * (eye_in_detail[3] + mat2(turn.x, turn.y, -turn.y, turn.x) * spot.offset.xy);
    vec4 tufts = 2.0 * textureLod(noise, place, spot.footprint + detail_level[3] + log2(TUFT_REPEATS)) - 1.0;
    tone += 0.16 * tufts.g + 0.12 * tufts.a;
#endif
    return Cover(color * tone, slope);
}

// The floor of a wood where its trees are drawn, and its canopy where they aren't.
Cover woods(Spot spot) {
    vec2 outside = max(planted_area.xy - spot.offset.xy, spot.offset.xy - planted_area.zw);
    float is_far = smoothstep(0.15 * plant_reach, 0.6 * plant_reach + 1.0, length(spot.offset));
    vec3 litter = mix(MOSS, LEAF_LITTER, clamp(0.4 + spot.fine.a + 0.8 * spot.tiny.r, 0.0, 1.0));
    Cover canopy = forest(spot, 0.35 * TREE_LINE + 2.0 * (eye_height + spot.offset.z));
    canopy.color *= CANOPY_TONE;
    // From the side, what shows of a forest is the trees' flanks, and these are dark against the sun.
    canopy.slope += 0.8 * spot.offset.xy / length(spot.offset);
    Cover ground = Cover(litter * (1.0 + 0.2 * spot.tiny.a), 0.4 * spot.tiny.gb);
    return over(ground, canopy, max(is_far, smoothstep(-20.0, 0.0, max(outside.x, outside.y))));
}

Cover sand(Spot spot) {
    vec3 color = mix(PALE_SAND, RED_SAND, clamp(0.35 + 0.7 * spot.vast.a + 0.5 * spot.broad.r, 0.0, 1.0));
    return Cover(color * (1.0 + 0.05 * spot.fine.a + 0.06 * spot.tiny.a), 0.1 * (spot.fine.gb + spot.tiny.gb));
}

Cover cover_of(Spot spot) {
    vec4 shares = biome_shares(spot);
    float wooded = 2.0 * shares.r - 1.0;
    // Noise frays each border, but is too weak to put a biome where there is none.
    float fray = clamp(0.3 * spot.broad.r + 0.4 * spot.fine.r + 0.15 * spot.tiny.r, -0.3, 0.3) - 0.5;
    Cover top = over(pasture(spot, length(spot.normal.xy)), woods(spot), smoothstep(-0.2, 0.2, wooded + fray));
    Cover paving = Cover(PAVING * (1.0 + 0.1 * spot.broad.a + 0.08 * spot.fine.a), 0.05 * spot.tiny.gb);
    top = over(top, paving, smoothstep(-0.1, 0.1, fray - wooded));
    top = over(top, sand(spot), smoothstep(-0.2, 0.2, shares.g + fray));
    top = over(top, rock(spot), smoothstep(-0.2, 0.2, shares.b + fray));
    return over(top, snow(spot), border(spot, shares.a - 1.0 - fray));
}
