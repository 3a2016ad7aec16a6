uniform sampler2D skin, noise;
uniform vec2 mirrors;
uniform float cutoff;

in vec3 offset;
in vec3 outward;
in vec4 own_color;
in vec2 skin_place;
in vec3 own_place;

vec4 shape_paint() {
    vec4 color = own_color;
#ifdef HAS_SKIN
    color *= texture(skin, mix(skin_place, 1.0 - abs(mod(skin_place, 2.0) - 1.0), mirrors));
#endif
#if defined(IS_NATURAL) && !defined(CASTS_SHADOW)
    // Slanted, so that neither tops nor sides are streaked. Gray rock is mottled more than what lives on it.
    vec4 mottle = texture(noise, 0.22 * (own_place.xy + own_place.z * vec2(0.55, 0.45))) - 0.5;
    float vividness = min(4.0 * (max(color.r, max(color.g, color.b)) - min(color.r, min(color.g, color.b))), 1.0);
    color.rgb *= 1.0 + (1.0 - 0.65 * vividness) * (0.45 * mottle.r + 0.3 * mottle.b + mottle.a * vec3(0.3, 0.34, 0.2));
#endif
#ifdef HAS_HOLES
    // Last, since derivatives and mipmap levels are undefined once a neighbor is discarded.
    if (color.a < cutoff) discard;
#endif
    return color;
}
