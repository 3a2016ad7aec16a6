// The kinds of ground of a temperate climate.
uniform sampler2D crowns;

const float TREE_LINE = 1950.0;  // meters

const vec3 LUSH_GRASS = vec3(0.30, 0.39, 0.20);
const vec3 DRY_GRASS = vec3(0.48, 0.46, 0.31);
const vec3 SCRUB = vec3(0.22, 0.29, 0.16);
const vec3 EARTH = vec3(0.50, 0.45, 0.37);
const vec3 CONIFER = vec3(0.15, 0.23, 0.16);
const vec3 BROADLEAF = vec3(0.24, 0.31, 0.16);
const vec3 DARK_ROCK = vec3(0.28, 0.28, 0.30);
const vec3 PALE_ROCK = vec3(0.50, 0.48, 0.46);
const vec3 SNOW = vec3(0.69, 0.73, 0.80);  // any brighter, and a sunlit slope loses its shape

Cover over(Cover below, Cover above, float share) {
    return Cover(mix(below.color, above.color, share), mix(below.slope, above.slope, share));
}

// 0 to 1 as `value` passes zero, over a width that grows with distance so that borders don't crawl.
float border(Spot spot, float value) {
    float width = clamp(0.045 + 0.012 * spot.footprint, 0.025, 0.2);
    return smoothstep(-width, width, value);
}

Cover meadow(Spot spot, float height, float steepness) {
    float dryness = 0.25 + height / 6000.0 - 0.7 * spot.hollow;
    dryness += 0.45 * spot.vast.r + 0.40 * spot.broad.a + 0.25 * spot.fine.a;
    vec3 color = mix(LUSH_GRASS, DRY_GRASS, clamp(dryness, 0.0, 1.0));
    float bare = steepness - 0.62 - 0.25 * spot.hollow + 0.22 * spot.fine.r + 0.10 * spot.tiny.r;
    color = mix(color, EARTH, 0.8 * smoothstep(-0.15, 0.15, bare));
    float scrub = spot.fine.a + 0.5 * spot.broad.r + 0.3 * spot.tiny.a + 0.7 * spot.hollow - 0.55;
    color = mix(color, SCRUB, 0.55 * smoothstep(-0.15, 0.15, scrub));
    vec2 slope = 0.10 * spot.broad.gb + 0.16 * spot.fine.gb + 0.25 * spot.tiny.gb;
    return Cover(color * (1.0 + 0.16 * spot.tiny.a), slope + 0.3 * steepness * spot.vast.gb);
}

Cover forest(Spot spot, float height) {
    vec4 trees = layer(crowns, 4, spot.offset.xy, spot.footprint);
    float broadleaf = 1.0 - height / TREE_LINE + 0.9 * trees.a + 0.6 * spot.broad.r + 0.5 * spot.vast.r;
    vec3 color = mix(CONIFER, BROADLEAF, clamp(broadleaf, 0.0, 1.0));
    color *= 1.0 + 0.55 * trees.r + 0.2 * spot.fine.r + 0.2 * spot.tiny.a;
    return Cover(color, 0.9 * trees.gb + 0.3 * spot.vast.gb + 0.4 * spot.fine.gb);
}

Cover rock(Spot spot) {
    float paleness = 0.5 + 0.5 * spot.vast.r + 0.5 * spot.broad.r + 0.4 * spot.fine.r + 0.3 * spot.tiny.r;
    vec2 slope = 0.9 * spot.vast.gb + 0.6 * spot.broad.gb + 0.5 * spot.fine.gb + 0.3 * spot.tiny.gb;
    return Cover(mix(DARK_ROCK, PALE_ROCK, clamp(paleness, 0.0, 1.0)), slope);
}

Cover snow(Spot spot) {
    vec2 drifts = 0.25 * spot.vast.gb + 0.16 * spot.broad.gb + 0.20 * spot.fine.gb + 0.12 * spot.tiny.gb;
    return Cover(SNOW * (1.0 + 0.06 * spot.fine.r + 0.04 * spot.tiny.r), drifts);
}
