uniform vec3 observer;  // its offset
uniform vec2 fade_ranges;
uniform sampler2D water_nearness;

const float SIGHT_INTO_WATER = 4.0;  // meters
const vec3 TINTING = vec3(0.3, 0.06, 0.04);  // per meter

// Far from the observer, animals tick slowly and then sleep, which mustn't show.
float presence(vec3 offset) {
    return clamp((fade_ranges.y - distance(offset, observer)) / (fade_ranges.y - fade_ranges.x), 0.0, 1.0);
}

// The meters between the water's surface and a point beyond it.
float past_surface(vec3 offset, vec2 picture_place, float own_nearness) {
#ifdef IS_SUBMERGED
    return length(offset) * (1.0 - surface_rise / max(offset.z, surface_rise));
#endif
    return length(offset) * (1.0 - own_nearness / max(textureLod(water_nearness, picture_place, 0.0).r, own_nearness));
}

vec3 tinted(vec3 color, float immersion) {
    return color * exp(-immersion * TINTING);
}

// The share of an animal that shows, through any water and this far from the observer.
float visibility(vec3 offset, float immersion) {
    float share = presence(offset) * exp(-immersion / SIGHT_INTO_WATER);
#ifdef IS_SUBMERGED
    share *= 1.0 - smoothstep(0.8, 2.0, length(offset) * murk);  // or it would show against the sunbeams
#endif
    return share;
}
