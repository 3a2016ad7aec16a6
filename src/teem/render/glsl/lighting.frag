// Lights each pixel of the backdrop: the sky, a surface, or the water over it.
#include "lens.glsl"
#include "air.glsl"
#include "sky.glsl"
#include "shadows.glsl"

uniform sampler2D paints, facings, nearness;
uniform sampler2D animal_shadows;
uniform float reach;
uniform float indoors;
uniform int shaft_steps;

in vec3 toward;
out vec4 pixel;

const float CASCADE_BLEND = 0.8;  // the share of a cascade after which the next begins to take over
const float LIFT_TEXELS = 1.8;
const float LEAST_NEARNESS = 1e-9;

struct Surface {
    vec3 offset, albedo, normal;
    float openness, wrap;
};

Surface surface_at(ivec2 place) {
    vec4 paint = texelFetch(paints, place, 0), facing = texelFetch(facings, place, 0);
    vec3 ray = to_ray * vec3(2.0 * (vec2(place) + 0.5) / picture_size - 1.0, 1.0);
    vec3 offset = ray / max(texelFetch(nearness, place, 0).r, LEAST_NEARNESS);
    return Surface(offset, to_light(paint.rgb), 2.0 * facing.xyz - 1.0, 2.0 * paint.a, facing.a);
}

vec3 lit_surface(Surface surface, float sunny) {
    float facing = max(dot(surface.normal, sun) + surface.wrap, 0.0) / (1.0 + surface.wrap * surface.wrap);
    return surface.albedo * (sunlight * facing * sunny + ambient_light(surface.normal) * surface.openness);
}

float sunshine_in_cascade(int index, vec3 offset, vec3 normal) {
    if (index >= CASCADES) return 1.0;
    vec3 place = in_cascade(index, offset, LIFT_TEXELS * normal);
    float sunny = 1.0;
#if defined(HAS_SHADOWS) && defined(HAS_FINERY)
    vec3 tap = vec3(vec2(0.9, 0.4) * shadow_texel / ATLAS, 0.0);
    vec3 other = vec3(vec2(-0.4, 0.9) * shadow_texel / ATLAS, 0.0);
    sunny = textureLod(solid_shadows, place + tap, 0.0) + textureLod(solid_shadows, place - tap, 0.0);
    sunny += textureLod(solid_shadows, place + other, 0.0) + textureLod(solid_shadows, place - other, 0.0);
    sunny *= 0.25;
#elif defined(HAS_SHADOWS)
    sunny = textureLod(solid_shadows, place, 0.0);
#endif
#ifdef HAS_ANIMAL_SHADOWS
    sunny *= exp(-textureLod(animal_shadows, in_cascade(index, offset, vec3(0.0)).xy, 0.0).r);
#endif
    return sunny;
}

float sunshine_on(vec3 offset, vec3 normal) {
    float sunny = 1.0;
#if defined(HAS_SHADOWS) || defined(HAS_ANIMAL_SHADOWS)
    float cascade = cascade_at(length(offset));
    float next = (fract(cascade) - CASCADE_BLEND) / (1.0 - CASCADE_BLEND);
    sunny = sunshine_in_cascade(int(cascade), offset, normal);
    if (next > 0.0) sunny = mix(sunny, sunshine_in_cascade(int(cascade) + 1, offset, normal), next);
#endif
    return sunny * sunshine_past_hills(offset);
}

#ifdef HAS_WATER
#include "water.glsl"
#endif
#ifdef HAS_SHAPES
#include "indoors.glsl"
#endif

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    float solid = texelFetch(nearness, place, 0).r, nearest = solid;
#ifdef HAS_WATER
    nearest = max(solid, texelFetch(water_nearness, place, 0).r);
#endif
    vec3 light, offset = toward / max(nearest, LEAST_NEARNESS);
    if (nearest == 0.0) {
        light = whole_sky(normalize(toward));
    } else {
        Surface surface = surface_at(place);
        float sunny = sunshine_on(offset, nearest > solid ? vec3(0.0, 0.0, 1.0) : surface.normal);
#ifdef HAS_SHAPES
        surface.openness *= ambient_share(surface);
#endif
        light = lit_surface(surface, sunny);
#ifdef HAS_WATER
        if (nearest > solid) light = water_light(offset, surface, sunny);
#endif
        light = seen_through_air(light, offset, smoothstep(0.45, 1.0, length(offset.xy) / reach));
    }
#if defined(HAS_SHAPES) && defined(HAS_SHADOWS)
    if (shaft_steps > 0) light += shafts(offset);
#endif
    pixel = vec4(dithered(to_display(light), gl_FragCoord.xy), 1.0);
}
