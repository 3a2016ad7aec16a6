// The light of sun and sky, and what the air between does to it.
uniform vec3 sun;
uniform vec2 sun_bearing;
uniform vec3 sunlight, skylight, sun_glow, near_haze;
uniform vec3 zenith, low_sky_sunward, low_sky_away, horizon_sunward, horizon_away;
uniform float haze_density;   // per meter, at the floor
uniform float haze_floor;
uniform float haze_thinning;  // per meter of height

const vec3 BLUE_SCATTERS_MOST = vec3(0.82, 1.0, 1.28);
const vec3 GROUND_BOUNCE = vec3(0.40, 0.37, 0.28);
const float HIGH_HAZE = 0.25;  // the share that is as thick among the peaks as in the valleys
const float HIGHLIGHT_KNEE = 0.75;

// A gamma of 2 is near enough to sRGB's, and far cheaper on a software driver.
vec3 to_light(vec3 color) {
    return color * color;
}

vec3 to_display(vec3 light) {
    vec3 excess = max(light - HIGHLIGHT_KNEE, 0.0);
    return sqrt(clamp(light, 0.0, HIGHLIGHT_KNEE) + excess / (1.0 + excess / (1.0 - HIGHLIGHT_KNEE)));
}

// Half a step of noise, which breaks up the bands in a slow gradient.
vec3 dithered(vec3 color, vec2 pixel) {
    return color + (fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715)))) - 0.5) / 255.0;
}

// The cloudless sky. Below the horizon it stands for ground too far away to see.
vec3 sky_light(vec3 ray) {
    float sunward = 0.5 + 0.5 * dot(ray.xy, sun_bearing);
    sunward *= sunward;
    float height = max(ray.z, 0.0);
    vec3 light = mix(zenith, mix(low_sky_away, low_sky_sunward, sunward), exp2(-9.0 * height * height - height));
    light = mix(light, mix(horizon_away, horizon_sunward, sunward), exp2(-13.0 * height));
    float off_sun = 1.0 - dot(ray, sun);
    light += sun_glow * (0.55 / (1.0 + 22.0 * off_sun) + 1.2 / (1.0 + 700.0 * off_sun));
    float depth = max(-ray.z, 0.0);
    return mix(light, mix(near_haze, horizon_away, 0.55), depth / (depth + 0.12));
}

vec3 ambient_light(vec3 normal) {
    // The sky is brightest on the sun's side, which gives shape to what lies in shadow.
    vec3 from_above = skylight + 0.22 * horizon_sunward * max(dot(normal.xy, sun_bearing) + 0.25, 0.0);
    return mix(GROUND_BOUNCE * (skylight + sunlight * max(sun.z, 0.0)), from_above, 0.5 + 0.5 * normal.z);
}

#ifdef IS_SUBMERGED
#include "depths.glsl"
#endif

// `least_haze` lets the ground melt into the sky where it ends, however clear the air is.
vec3 seen_through_air(vec3 light, vec3 offset, float least_haze) {
#ifdef IS_SUBMERGED
    return seen_through_water(light, offset);
#endif
    float range = length(offset);
    // The mean density along the ray, in air that thins out exponentially with height.
    vec2 ends = max(eye_height + vec2(0.0, offset.z) - haze_floor, 0.0) * haze_thinning;
    float rise = max(abs(ends.y - ends.x), 0.01);
    float low_air = exp(-min(ends.x, ends.y)) * (1.0 - exp(-rise)) / rise;
    float density = haze_density * mix(low_air, 1.0, HIGH_HAZE / max(rise, 1.0));
    vec3 haze = 1.0 - exp(-range * density * BLUE_SCATTERS_MOST) * (1.0 - least_haze);
    return mix(light, mix(near_haze, sky_light(offset / range), 0.2 + 0.8 * haze.g), haze);
}
