// How feathers, fur and skin take the light. What a translucency has beyond 1 is light of the coat's own.
const vec3 LIGHT_THROUGH_SKIN = vec3(1.2, 1.05, 0.95);
const float SHEEN = 0.3;
const float MIRRORING = 0.55;

uniform float gloss;

vec3 coat_color(vec3 albedo, float translucency, vec3 normal, vec3 offset, float sunny) {
    vec3 ray = normalize(offset);
    normal = faceforward(normal, ray, normal);
    float facing = dot(normal, sun);
    vec3 direct = max(facing, 0.0) + translucency * max(-facing, 0.0) * LIGHT_THROUGH_SKIN;
    vec3 ambient = ambient_light(normal) + translucency * skylight * LIGHT_THROUGH_SKIN;
    vec3 mirrored = reflect(ray, normal);
    // Scales mirror the sky in their own color.
    ambient += MIRRORING * gloss * mix(skylight, low_sky_sunward, 0.5 + 0.5 * mirrored.z);
    float glint = pow(max(dot(mirrored, sun), 0.0), 6.0) * clamp(4.0 * facing, 0.0, 1.0);
    vec3 light = albedo * (ambient + sunny * sunlight * direct) + SHEEN * gloss * glint * sunny * sunlight * (0.15 + albedo);
    float glow = max(translucency - 1.0, 0.0);
    light = light * max(1.0 - glow, 0.0) + albedo * glow;
#ifdef IS_TRANSPARENT
    return to_display(light);  // haze has the color of teem's sky, and not of the one that will be behind
#else
    return to_display(seen_through_air(light, offset, 0.0));
#endif
}
