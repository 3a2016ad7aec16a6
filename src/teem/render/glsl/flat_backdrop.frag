// All that lies behind a 2D world's solids and animals. Colors are as displayed.
#include "lens.glsl"
#include "waves.glsl"

uniform sampler2D noise, shade, cover;
uniform float scale;  // of all patterns
uniform vec2 eye_in_grain, eye_on_shores, shores_size;
uniform vec4 box;  // the bounds' corners, from the eye
uniform float sea_rise;

in vec3 toward;
in vec2 picture_place;
out vec4 pixel;

const float GRAIN_REPEAT = 64.0;
const float NOISE_TEXELS = 512.0;
const vec3 HIGH_SKY = vec3(0.50, 0.70, 0.91), LOW_SKY = vec3(0.87, 0.92, 0.95);

vec2 place;   // meters from the eye
float width;  // of a pixel, in meters

vec4 grain(float repeats) {
    float level = log2(width / scale * repeats * NOISE_TEXELS / GRAIN_REPEAT);
    return 2.0 * textureLod(noise, (eye_in_grain + place / scale) * repeats / GRAIN_REPEAT, level) - 1.0;
}

vec4 shores() {
#ifdef HAS_SHORES
    return textureLod(cover, (eye_on_shores + place) / shores_size, 0.0);
#else
    return vec4(1.0);
#endif
}

// Rounded stones, one in each cell of a grid, over a ground of some color. `share` of the cells have one.
vec3 pebbled(vec3 ground, vec3 stone, float repeats, float share) {
    vec2 grid = (eye_in_grain + place / scale) * repeats;
    vec2 cell = mod(floor(grid), GRAIN_REPEAT * repeats);
    vec4 lot = fract(cell.xyxy * vec4(0.1031, 0.1030, 0.0973, 0.1099));
    lot += dot(lot, lot.wzxy + 33.33);
    lot = fract((lot.xxyz + lot.yzzw) * lot.zywx);
    float radius = 0.2 + 0.2 * lot.z, blur = width / scale * repeats / radius;
    vec2 across = (fract(grid) - 0.5 - (lot.xy - 0.5) * (0.9 - 2.0 * radius)) / radius;
    across += 0.45 * (lot.yx - 0.5) * across.yx;
    float shown = smoothstep(0.0, 0.15, share - lot.w) * (1.0 - smoothstep(0.6, 1.5, blur));
    ground *= 1.0 - 0.3 * shown * (1.0 - smoothstep(0.7, 1.15, length(across - vec2(0.12, -0.16))));
    stone *= (0.78 + 0.4 * lot.x + 0.16 * dot(across, vec2(-0.6, 0.8))) * vec3(1.0 + 0.14 * (lot.y - 0.5), 1.0, 1.0);
    return mix(ground, stone, shown * (1.0 - smoothstep(0.9 - blur, 0.9 + blur, length(across))));
}

#if defined(FROM_SIDE) && defined(IS_WET)
#include "water_from_side.glsl"
#elif defined(IS_WET)
#include "water_from_above.glsl"
#else
vec3 backdrop_color() {
#ifdef FROM_SIDE
    return mix(HIGH_SKY, LOW_SKY, picture_place.y);
#else
    vec3 color = mix(HIGH_SKY, LOW_SKY, 0.72 - 0.4 * dot(picture_place - 0.5, picture_place - 0.5));
    return mix(color, vec3(0.97), 0.5 * smoothstep(-0.1, 1.0, grain(1.0).a));
#endif
}
#endif

void main() {
    float range = eye_height / max(-toward.z * sign(eye_height), 1e-4) * sign(eye_height);
    place = toward.xy * range;
    width = max(length(dFdx(place)), 1e-9);
    vec3 color = backdrop_color();
#if defined(HAS_BOX) && !defined(HAS_SHORES)
    vec2 beyond = max(box.xy - place, place - box.zw);
#if defined(FROM_SIDE) && defined(IS_WET)
    beyond = vec2(min(beyond.x, under_surface(vec4(0.0)) + width));
#endif
    color *= 1.0 - 0.12 * smoothstep(-width, width, max(beyond.x, beyond.y));
#endif
    float dither = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    pixel = vec4(color + (dither - 0.5) / 255.0, 1.0);
}
