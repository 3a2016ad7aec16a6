// What gives a room its depth where the sun doesn't reach: shade in corners, and sunlit dust.
uniform sampler2D shafts;

const int CORNER_PAIRS = 4;
const float CORNER_RADIUS = 0.06;  // of the picture's height

float scatter() {
    return fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
}

float ambient_share(Surface surface) {
    // Indoors, walls that face the eye are brighter, as if light came in behind it.
    float share = mix(1.0, 0.65 + 0.6 * abs(dot(surface.normal, normalize(surface.offset))), indoors);
#ifdef HAS_FINE_DETAIL
    // Nearness is linear across a plane, so two opposite taps that add up to more have a corner between.
    vec2 middle = gl_FragCoord.xy / picture_size;
    float here = textureLod(nearness, middle, 0.0).r, jitter = scatter(), shut = 0.0;
    float scale = 1.0 / (here * CORNER_RADIUS * picture_size.y * pixel_angle);
    for (int pair = 0; pair < CORNER_PAIRS; pair++) {
        float part = (float(pair) + jitter) / float(CORNER_PAIRS), angle = 2.4 * float(pair) + 6.3 * jitter;
        vec2 tap = round(vec2(cos(angle), sin(angle)) * part * CORNER_RADIUS * picture_size.y) / picture_size;
        float fold = textureLod(nearness, middle + tap, 0.0).r + textureLod(nearness, middle - tap, 0.0).r;
        fold = (fold - 2.0 * here) * scale;
        bool is_on_screen = all(lessThan(abs(middle - 0.5) + abs(tap), vec2(0.5)));
        // A far larger step is something in front, which shades nothing.
        if (is_on_screen) shut += smoothstep(0.03, 0.6, fold) * (1.0 - smoothstep(1.5, 4.0, fold));
    }
    share *= 1.0 - 0.5 * shut / float(CORNER_PAIRS);
#endif
    return share;
}

vec3 sunlit_dust(vec3 ray) {
    return indoors * sunlight * (0.75 + 0.25 * dot(ray, sun)) * 0.25 * textureLod(shafts, picture_place, 0.0).r;
}
