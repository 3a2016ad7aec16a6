// What water does to light, for a camera under it.
#include "waves.glsl"

uniform float surface_rise;  // from the eye
uniform float murk;          // per meter
uniform vec3 daylight;

const vec3 LOST_SINKING = vec3(0.02, 0.008, 0.004);  // per meter: less than in life, so corals keep their colors
const vec3 LOST_CROSSING = vec3(1.9, 1.0, 0.85);
const vec3 WATER_BELOW = vec3(0.002, 0.075, 0.21);
const vec3 WATER_AROUND = vec3(0.008, 0.20, 0.42);
const vec3 WATER_ABOVE = vec3(0.10, 0.58, 0.80);
const vec3 SHAFT_LIGHT = vec3(0.30, 0.62, 0.62);

vec3 water_color(vec3 ray) {
    vec3 color = mix(WATER_AROUND, WATER_BELOW, smoothstep(-0.1, 0.7, -ray.z));
    float upward = max(ray.z + 0.04, 0.0) * (1.0 + 0.5 * dot(ray, sun));
    return daylight * mix(color, WATER_ABOVE, min(upward, 1.0)) * exp(-0.012 * surface_rise);
}

// Where the sunlight that reaches a point came in. Water bends it toward the upright.
vec2 entry_of(vec3 offset) {
    return offset.xy + 0.6 * sun.xy * (surface_rise - offset.z);
}

float dappling(vec3 offset) {
    float strength = 0.6 * exp(-0.025 * (surface_rise - offset.z));
    return mix(1.0, caustics(entry_of(offset), log2(2.0 * length(offset) * pixel_angle)), strength);
}

vec3 seen_through_water(vec3 light, vec3 offset) {
    float range = length(offset), thickness = range * murk;
    vec3 kept = exp(-max(surface_rise - offset.z, 0.0) * LOST_SINKING - thickness * (0.25 + thickness) * LOST_CROSSING);
    return light * kept + water_color(offset / range) * (1.0 - exp(-thickness * (0.3 + 1.1 * thickness)));
}

#ifdef HAS_FINE_DETAIL
const int CURTAINS = 3;
#else
const int CURTAINS = 1;
#endif

// Curtains of light, at different distances, so that they slide past each other.
vec3 sunbeams(vec3 offset) {
    float range = length(offset), total = 0.0;
    for (int curtain = 0; curtain < CURTAINS; curtain++) {
        float along = 9.5 + 4.5 * float(curtain - CURTAINS / 2);
        vec3 point = offset * (along / range);
        float beam = smoothstep(0.5, 0.95, wave(curtain & 1, entry_of(point), 2.0 * SWELL, -9.0).a);
        total += beam * smoothstep(along - 2.0, along + 3.0, range) * exp(-0.3 * max(surface_rise - point.z, 0.0));
    }
    return 0.42 * inversesqrt(float(CURTAINS)) * total * SHAFT_LIGHT * sunlight;
}

// The sky shows through a window overhead. Outside it, the surface mirrors the depths.
vec3 surface_from_below(vec3 offset) {
    float range = length(offset);
    vec3 ray = offset / range;
    float footprint = log2(range * pixel_angle) - 0.5 * log2(max(ray.z, 0.01));
    vec2 slope = wave(0, offset.xy, 0.5, footprint).gb + wave(1, offset.xy, 1.0, footprint).gb - 1.0;
    slope += wave(1, offset.xy, SWELL, footprint).gb - 0.5;
    vec3 bent = normalize(ray + vec3(0.3 * slope, 0.42 * dot(slope, ray.xy) + 0.2 * slope.x));
    float window = smoothstep(0.42, 0.72, bent.z);
    vec3 mirrored = water_color(vec3(ray.xy, 0.7 * bent.z + 0.1));
    float glare = pow(max(dot(bent, normalize(sun + vec3(0.0, 0.0, 0.5))), 0.0), 24.0);
    return mix(mirrored, daylight * vec3(0.6, 1.1, 1.3), 0.8 * window) + 0.8 * glare * sunlight;
}
