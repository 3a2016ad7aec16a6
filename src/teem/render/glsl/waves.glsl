// See waves.py. A place is in meters from the eye, and a footprint is log2 of the meters in a pixel.
uniform sampler2D waves;
uniform vec2 to_waves[2];  // complex numbers, which turn and scale
uniform vec2 eye_in_waves[2];
uniform float wave_level;

const float BRIGHTEST_CAUSTIC = 5.0;
const float SWELL = 1.0 / 8.0;  // the least `shrinking`, of which the others are whole multiples

vec4 wave(int index, vec2 place, float shrinking, float footprint) {
    vec2 turn = to_waves[index];
    vec2 in_pattern = shrinking * (eye_in_waves[index] + mat2(turn.x, turn.y, -turn.y, turn.x) * place);
    return textureLod(waves, in_pattern, footprint + wave_level + log2(shrinking));
}

// A factor on the sunlight, which is about 1 on average. One layer bends the other, so the net writhes.
float caustics(vec2 place, float footprint) {
    vec4 first = wave(0, place, 1.0, footprint);
    float second = wave(1, place + 0.04 * (first.gb - 0.5) / length(to_waves[1]), 1.0, footprint).r;
    return BRIGHTEST_CAUSTIC * (0.3 * first.r + 0.7 * second);
}
