// The shadows of hills and mountains. The map holds a shadow's top, and its depth over the ground.
// Under water, sunlight comes from too high for them.
#if defined(HAS_GROUND) && !defined(IS_SUBMERGED)
uniform sampler2D shade;
uniform mat2 to_shade;
uniform vec2 eye_in_shade;
uniform float shade_softness;

// The share of sunlight that the hills let through.
float sunshine_past_hills(vec3 offset) {
    vec2 place = eye_in_shade + to_shade * offset.xy;
    vec2 shadow = textureLod(shade, place + 0.5, 0.0).rg;
    // The map is coarser than the ground, so lying below its surface doesn't count.
    float depth = min(shadow.g, shadow.r - eye_height - offset.z);
    float on_map = 1.0 - smoothstep(0.34, 0.5, max(abs(place.x), abs(place.y)));
    return 1.0 - on_map * smoothstep(0.0, shade_softness, depth);
}
#else
float sunshine_past_hills(vec3 offset) {
    return 1.0;
}
#endif
