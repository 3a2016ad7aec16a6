uniform vec3 observer;  // its offset
uniform vec2 fade_ranges;

// Far from the observer, animals tick slowly and then sleep, which mustn't show.
float presence(vec3 offset) {
    return clamp((fade_ranges.y - distance(offset, observer)) / (fade_ranges.y - fade_ranges.x), 0.0, 1.0);
}
