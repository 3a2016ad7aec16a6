// Every pattern is averaged over the pixel, so that far walls and paving turn smooth instead of shimmering.
#ifndef CASTS_SHADOW
#include "surface.glsl"
#endif

uniform sampler2D noise;

in vec2 own_place;
flat in vec3 outward, own_color;
flat in vec4 own_pattern;
flat in vec2 own_style;
flat in float pull;
flat in float glancing;

const float EXPOSURE = 0.85;
const float OPENNESS = 1.4, STREET_OPENNESS = 1.65;  // the shade also gets light from walls in the sun
const float GROUND_WRAP = 0.12;
const float PICKETS_A_METER = 6.5;
const vec3 DARK_GLASS = vec3(0.15, 0.19, 0.24);
const vec3 MIRRORED_SKY = vec3(0.50, 0.62, 0.73);
const vec3 BLINDS = vec3(0.70, 0.68, 0.60);
const vec3 FRAME = vec3(0.88, 0.87, 0.83);

// The share of a pixel, `blur` wide, in which the fraction of `place` lies between `low` and `high`.
vec2 between(vec2 place, vec2 blur, vec2 low, vec2 high) {
    vec2 start = fract(place) - 0.5 * blur, end = start + blur;
    vec2 passed = (floor(end) - floor(start)) * (high - low);
    return (passed + clamp(fract(end), low, high) - clamp(fract(start), low, high)) / blur;
}

float chance(vec2 cell) {
    vec2 mixed = fract(cell * vec2(0.3183099, 0.3678794) + 0.17) * 17.0;
    return fract(mixed.x * mixed.y * (mixed.x + mixed.y));
}

// Places are in bays and stories.
vec3 facade(vec2 place, vec2 blur) {
    float stories = own_pattern.w, is_glass = own_style.y;
    float is_shop = own_style.x * step(place.y, 1.0);
    vec3 window = mix(own_pattern.xyz, vec3(0.82, 0.12, 0.76), is_shop);
    vec2 low = vec2(0.5 - 0.5 * window.x, window.y), high = vec2(0.5 + 0.5 * window.x, window.z);
    float is_lived_in = step(0.0, place.y) * step(place.y, stories) * step(0.01, window.x);
    vec2 rim = vec2(0.03) * step(window.x, 0.9);
    vec2 in_pane = between(place, blur, low, high), in_frame = between(place, blur, low - rim, high + rim);

    float sharpness = clamp(1.3 - 1.3 * max(blur.x, blur.y), 0.0, 1.0);
    float luck = mix(0.5, chance(floor(place)), sharpness);
    vec2 within = (fract(place) - low) / max(high - low, 0.01);
    vec3 glass = mix(DARK_GLASS, MIRRORED_SKY, 0.08 + 0.3 * luck * luck + 0.3 * glancing * glancing);
    glass = mix(glass, BLINDS, 0.6 * step(2.6 - 2.2 * luck, within.y + 0.1) * (1.0 - is_shop));
    // Up close, the lintel shades the pane and a bar divides it.
    float nearby = clamp(1.4 - 16.0 * blur.x, 0.0, 1.0) * step(window.x, 0.9);
    glass *= 1.0 - 0.4 * nearby * smoothstep(0.82, 0.92, within.y);
    glass = mix(glass, FRAME, 0.7 * nearby * clamp(0.5 + (0.011 - abs(fract(place.x) - 0.5)) / blur.x, 0.0, 1.0));
    float spandrel = between(place, blur, vec2(0.0), vec2(1.0, 0.28)).y;
    vec3 curtain = mix(own_color, MIRRORED_SKY, 0.5 * place.y / (stories + 6.0) + 0.2 * glancing);
    glass = mix(glass, curtain * (0.85 + 0.25 * luck - 0.2 * spandrel), is_glass);

    float cornice = step(stories + 0.08, place.y) + own_style.x * step(abs(place.y - 0.96), 0.05);
    vec3 wall = mix(own_color * (1.0 - 0.22 * is_shop), FRAME, 0.3 * cornice);
    wall = mix(wall, 0.35 * own_color + 0.2, is_glass);
    wall = mix(wall, mix(FRAME, DARK_GLASS, is_shop), 0.65 * in_frame.x * in_frame.y * is_lived_in);
    return mix(wall, glass, in_pane.x * in_pane.y * is_lived_in);
}

// Places are in meters.
vec3 masonry(vec2 place, vec2 blur) {
    vec2 slabs = place / own_pattern.zw, slab_blur = blur / own_pattern.zw;
    slabs.x += 0.5 * floor(slabs.y) * step(own_pattern.w, 1.0);
    vec2 joint = min(0.03 / own_pattern.zw, 0.2), on_slab = between(slabs, slab_blur, joint, vec2(1.0));
    float luck = (chance(floor(slabs)) - 0.5) * clamp(1.2 - 1.5 * max(slab_blur.x, slab_blur.y), 0.0, 1.0);
    float tone = 1.0 + own_pattern.y * (1.5 * (on_slab.x * on_slab.y - 1.0) + 0.55 * luck);
    float level = log2(max(blur.x, blur.y) * float(textureSize(noise, 0).x));
#ifdef IS_PAVING
    float speckle = textureLod(noise, place / 48.0, level - log2(48.0)).a - 0.5;
#else
    float speckle = 1.5 * (textureLod(noise, place / 12.0, level - log2(12.0)).a - 0.5);
#endif
#ifdef HAS_FINE_DETAIL
    vec4 fine = textureLod(noise, place / 4.0, level - 2.0);
    speckle += 0.8 * (fine.g + fine.b - 1.0);
#endif
    return own_color * (tone + own_pattern.x * speckle);
}

void main() {
    vec2 blur = max(fwidth(own_place), 1e-4);
    vec3 color = own_color;
    float wrap = 0.0, openness = OPENNESS;
#if defined(IS_FENCE)
    // Pickets narrower than a pixel close up into a sheet, or for iron bars leave just the rails and posts.
    float across = abs(fract(own_place.x * PICKETS_A_METER) - 0.5), fill = own_style.x;
    bool is_far = blur.x * PICKETS_A_METER > 0.55;
    bool is_picket = is_far ? fill > 0.5 : 2.0 * across < fill && own_place.y < 1.0 - 0.15 * across;
    bool is_rail = abs(abs(own_place.y - 0.55) - 0.3) < max(0.03, 0.4 * blur.y);
    bool is_post = fract(own_place.x / 2.0) < max(0.04, 0.25 * blur.x);
    if (!(is_picket || is_rail || is_post)) discard;
    color *= is_far ? 0.88 : is_picket ? 1.0 : 0.8;
#elif defined(IS_FACADE)
    color = facade(own_place, blur);
#elif defined(IS_MASONRY)
    color = masonry(own_place, blur);
#elif defined(IS_PAVING)
    color = masonry(own_place, blur);
    wrap = GROUND_WRAP;
    openness = STREET_OPENNESS;
#elif defined(IS_WIRE)
    // A line is a whole pixel wide, so a far wire is made paler instead of thinner.
    color = mix(vec3(0.5), color, min(50.0 * gl_FragCoord.w, 1.0));
#endif
#ifndef CASTS_SHADOW
    put_surface(EXPOSURE * color, openness, outward, wrap, gl_FragCoord.w * pull);
#endif
}
