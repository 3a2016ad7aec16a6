// The shadows of hills, plants and shapes. See cascades.py.
#include "shade.glsl"

const int CASCADES = 8;
const vec2 ATLAS = vec2(4.0, 2.0);  // columns and rows
const float CASCADE_RATIO = 3.0;
const float BIAS_TEXELS = 1.5;

uniform sampler2DShadow solid_shadows;
uniform bool has_solid_shadows;
uniform mat3 to_sun_view;
uniform vec4 cascades[CASCADES];  // the eye as each sees it, and one over its width
uniform float first_shadow_reach;
uniform float shadow_texel;  // of a cascade's width
uniform float shadow_depth_scale;

// A number whose whole part is the cascade that serves a range.
float cascade_at(float range) {
    return log2(max(CASCADE_RATIO * range / first_shadow_reach, 1.0)) / log2(CASCADE_RATIO);
}

// A place in the atlas and a depth, for a point that is lifted off its surface by some texels.
vec3 in_cascade(int index, vec3 offset, vec3 lift) {
    vec4 cascade = cascades[index];
    float texel = shadow_texel / cascade.w;
    vec3 seen = to_sun_view * (offset + lift * texel) + cascade.xyz;
    vec2 place = clamp(seen.xy * cascade.w + 0.5, 2.0 * shadow_texel, 1.0 - 2.0 * shadow_texel);
    vec2 slot = vec2(index % int(ATLAS.x), index / int(ATLAS.x));
    return vec3((slot + place) / ATLAS, 0.5 + (seen.z - BIAS_TEXELS * texel) * shadow_depth_scale);
}

// The share of the sun that reaches a point in the air.
float sunshine_past_solids(vec3 offset) {
    float sunny = 1.0;
    if (has_solid_shadows) {
        int index = int(cascade_at(length(offset)));
        if (index < CASCADES) sunny = textureLod(solid_shadows, in_cascade(index, offset, vec3(0.0)), 0.0);
    }
    return sunny;
}

float sunshine_at(vec3 offset) {
    return sunshine_past_hills(offset) * sunshine_past_solids(offset);
}
