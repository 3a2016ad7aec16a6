uniform vec3 observer;  // its offset
uniform vec2 fade_ranges;
uniform sampler2D water_nearness;

const float SIGHT_INTO_WATER = 2.5;  // meters

// Far from the observer, animals tick slowly and then sleep, which mustn't show.
float presence(vec3 offset) {
    return clamp((fade_ranges.y - distance(offset, observer)) / (fade_ranges.y - fade_ranges.x), 0.0, 1.0);
}

// The share of an animal that shows, through any water and this far from the observer.
float visibility(vec3 offset, vec2 picture_place, float own_nearness) {
    float past_surface = 1.0 - own_nearness / max(textureLod(water_nearness, picture_place, 0.0).r, own_nearness);
    return presence(offset) * exp(-length(offset) * past_surface / SIGHT_INTO_WATER);
}
