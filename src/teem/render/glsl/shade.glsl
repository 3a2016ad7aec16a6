// The shadows of hills and mountains. The map holds a shadow's top, and its depth over the ground.
uniform sampler2D shade;
uniform mat2 to_shade;
uniform vec2 eye_in_shade;
uniform float shade_softness;

// The share of sunlight on the ground under an offset, and at the offset's own height.
vec2 sunshine(vec3 offset) {
    vec2 place = eye_in_shade + to_shade * offset.xy;
    vec2 shadow = textureLod(shade, place + 0.5, 0.0).rg;
    vec2 depth = vec2(shadow.g, shadow.r - eye_height - offset.z);
    float on_map = 1.0 - smoothstep(0.42, 0.5, max(abs(place.x), abs(place.y)));
    return 1.0 - on_map * smoothstep(0.0, shade_softness, depth);
}
