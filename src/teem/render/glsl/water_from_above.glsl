const vec3 BED = vec3(0.56, 0.53, 0.38), STONE = vec3(0.62, 0.60, 0.54);
const vec3 SHALLOW_TINT = vec3(0.72, 1.08, 1.12), DEEP_WATER = vec3(0.04, 0.30, 0.36);
const vec3 LAGOON = vec3(0.33, 0.74, 0.76), DEEP_LAGOON = vec3(0.20, 0.60, 0.70);
const vec3 BANK = vec3(0.60, 0.54, 0.41);
const vec3 DARK_GRASS = vec3(0.17, 0.31, 0.17), PALE_GRASS = vec3(0.40, 0.52, 0.25);

vec3 backdrop_color() {
    vec4 shore = shores(), broad = grain(2.0), fine = grain(12.0);
    float footprint = log2(width);
    vec4 ripple = wave(0, place, 0.5, footprint) - 0.5;
    float wet = smoothstep(-1.0, 1.0, (shore.r - 0.5) / max(fwidth(shore.r), 0.02));
    vec2 shadow = textureLod(shade, picture_place + 0.03 * scale * ripple.gb / (width * picture_size), 0.0).rg;

    float depth = clamp(0.35 * smoothstep(0.4, 1.0, shore.g) + 1.3 * (shore.b - 0.55) + 0.14 * broad.a, 0.0, 1.0);
    float turf = 1.0 - smoothstep(0.1, 0.2, shore.g + 0.07 * fine.r + 0.08 * broad.r);
    place += wet * 0.05 * scale * ripple.gb;
    vec3 ground = mix(BANK, BED, wet) * (1.0 + 0.08 * fine.a + 0.06 * fine.g + 0.1 * broad.r);
    ground = pebbled(ground, STONE, 9.0, 0.9 - 0.7 * shore.b + broad.r);
    ground = pebbled(ground, STONE, 3.5, 0.8 - 0.75 * shore.b + 0.5 * broad.r);

    float net = caustics(place, footprint);
    vec3 water = mix(ground * SHALLOW_TINT, DEEP_WATER, 0.12 + 0.73 * depth);
#ifndef HAS_SHORES
    // Open water is pale and calm, so that small, dark backs show.
    water = mix(LAGOON, DEEP_LAGOON, 0.5 + 0.45 * broad.a + 0.08 * fine.a);
    net = mix(0.8, net, 0.55);
#endif
    water += vec3(0.03, 0.044, 0.038) * (net - 0.8) * (1.0 - shadow.r) * (0.8 + broad.a);
    water *= 1.0 - 0.42 * shadow.r;
    // The sky glances off ripples, and water laps at the shore and the rocks.
    water += vec3(0.05, 0.075, 0.09) * smoothstep(0.05, 0.45, ripple.g + 0.4 * broad.a);
    water += 0.13 * (1.0 - smoothstep(0.6, 1.0, shore.r) + smoothstep(0.0, 0.5, shadow.g)) * (1.0 + 2.5 * ripple.a);
#ifdef HAS_SHORES
    vec4 blades = grain(40.0);
    vec3 grass = mix(DARK_GRASS, PALE_GRASS, clamp(0.5 + 0.5 * broad.a + 0.35 * fine.a + 0.35 * blades.g, 0.0, 1.0));
    vec3 land = ground * (1.0 - 0.3 * smoothstep(0.3, 0.5, shore.g));
    land = mix(land, grass * (1.0 - 1.2 * shore.g), turf) * (1.0 - 0.35 * shadow.r);
    water = mix(land, water, wet);
#endif
    return water;
}
