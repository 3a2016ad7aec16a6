const vec3 BRIGHT_WATER = vec3(0.27, 0.72, 0.80), MIDDLE_WATER = vec3(0.07, 0.42, 0.62);
const vec3 DARK_WATER = vec3(0.03, 0.16, 0.34);
const vec3 SAND = vec3(0.44, 0.50, 0.47), EARTH = vec3(0.36, 0.28, 0.21), TURF = vec3(0.36, 0.52, 0.22);
const float SHAFT_SLANT = 0.3;

// How far a height is under the surface. Without one, the light comes from the top of the bounds or the picture.
float under_surface(vec4 shore) {
#if defined(HAS_SEA)
    return sea_rise - place.y;
#elif defined(HAS_SHORES)
    return shore.a - eye_on_shores.y - place.y;
#elif defined(HAS_BOX)
    return max(box.w - place.y, 0.0);
#else
    return (2.0 + 8.0 * picture_place.y) * scale;
#endif
}

// A wave along a line. The eye's height is taken out, so that it stays put as the camera rises.
float swell(int index, float x, float shrinking) {
    return wave(index, vec2(x, -eye_in_grain.y * scale), shrinking, log2(width)).a - 0.5;
}

vec3 backdrop_color() {
    vec4 shore = shores(), broad = grain(2.0), fine = grain(12.0);
    float under = under_surface(shore), reach = 14.0 * scale;
#if defined(HAS_BOX)
    reach = max(0.55 * min(box.w - box.y, under + place.y - box.y), scale);
#elif defined(HAS_SHORES)
    reach = 0.6 * shores_size.y;
#endif
    float sunk = max(under, 0.0) / reach;
    vec3 color = mix(BRIGHT_WATER, MIDDLE_WATER, 1.0 - exp(-2.2 * sunk));
    color = mix(color, DARK_WATER, 1.0 - exp(-0.35 * sunk * sunk)) * (1.0 + 0.03 * broad.a);
    float entry = place.x - SHAFT_SLANT * under;
    float shafts = smoothstep(-0.1, 0.45, swell(0, entry, SWELL) + 0.6 * swell(1, entry, 2.0 * SWELL));
    color += vec3(0.13, 0.16, 0.13) * shafts * exp(-1.5 * sunk);
    color += 0.022 * (caustics(place, log2(width)) - 1.0) * exp(-6.0 * sunk);
#ifdef HAS_FLOOR
    float buried = box.y - place.y + 0.25 * scale * (1.0 + broad.a);
    vec3 bed = pebbled(SAND * (1.0 + 0.06 * fine.a + 0.05 * fine.g), 1.1 * SAND, 3.5, 0.3 + broad.r);
    bed = mix(bed, DARK_WATER, 0.65 - 0.55 * exp(-0.7 * max(buried, 0.0) / scale));
    color = mix(color, bed, smoothstep(-width, width, buried));
#endif
#if defined(HAS_SEA) || defined(HAS_SHORES)
    // The waves stand above the level, so that no fish is ever seen out of the water.
    float crest = under + scale * (0.12 + 0.2 * swell(0, place.x, 2.0 * SWELL) + 0.07 * swell(1, place.x, 0.5));
    color += 0.3 * exp(-max(crest, 0.0) / (0.05 * scale + width)) + 0.08 * exp(-max(crest, 0.0) / (0.5 * scale));
    vec3 sky = mix(HIGH_SKY, LOW_SKY, exp(0.25 * min(under, 0.0) / scale));
    color = mix(sky, color, smoothstep(-width, width, crest));
#endif
#ifdef HAS_SHORES
    float ground = under + scale * (0.3 + 0.04 * fine.r);
    vec3 land = pebbled(EARTH * (1.0 + 0.15 * broad.r + 0.1 * fine.a), 1.3 * EARTH, 3.5, 0.25 + broad.r);
    land = mix(TURF, land * (1.0 - 0.6 * shore.g), smoothstep(0.15, 0.25, ground / scale + 0.08 * fine.a));
    // Above the water, the shore is that of the water just below.
    place.y += min(under - 0.25 * scale, 0.0);
    float wet = shores().r;
    land = mix(sky, land, smoothstep(-width, width, ground));
    color = mix(land, color, smoothstep(-1.0, 1.0, (wet - 0.5) / max(fwidth(wet), 0.02)));
#endif
    return color;
}
