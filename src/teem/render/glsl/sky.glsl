uniform sampler2D noise;
uniform float clouds;
uniform vec3 cloud_color;

const float SUN_RADIUS = 0.0075;  // radians: larger than life, as it seems to the eye
const mat2 WIND_STREAKS = mat2(0.034, 0.050, -0.024, 0.070);

vec3 with_clouds(vec3 light, vec3 ray) {
    vec2 place = WIND_STREAKS * ray.xy / (max(ray.z, 0.0) + 0.11);
    vec4 banks = textureLod(noise, place + 0.31, 0.0) - 0.5;
    float wisps = textureLod(noise, place * 4.3 + 0.12 * banks.r, 0.0).a - 0.5;
    float thickness = smoothstep(0.0, 0.55, banks.a + 0.35 * wisps + 0.62 * clouds - 0.24);
    float cover = thickness * smoothstep(0.0, 0.10, ray.z) * min(4.0 * clouds, 0.8);
    vec3 lit = 0.85 * cloud_color + sun_glow / (1.0 + 9.0 * (1.0 - dot(ray, sun)));
    return mix(light, mix(lit, near_haze, 0.35 * thickness * thickness), cover);
}

vec3 whole_sky(vec3 ray) {
    float disk = 1.0 - smoothstep(SUN_RADIUS - pixel_angle, SUN_RADIUS + pixel_angle, distance(ray, sun));
    return with_clouds(sky_light(ray) + 12.0 * sunlight * disk * smoothstep(0.0, 0.01, ray.z), ray);
}
