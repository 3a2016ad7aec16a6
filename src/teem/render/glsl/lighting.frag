// Lights one kind of pixel in the backdrop: the sky, surfaces, or the water over them.
#include "lens.glsl"
#include "air.glsl"
#include "sky.glsl"
#include "shadows.glsl"

uniform sampler2D gbuffer_albedo, gbuffer_normals, nearness, water_nearness;
uniform sampler2D animal_shadows;
uniform float reach;
uniform float indoors;

in vec3 toward;
in vec2 picture_place;
out vec4 pixel;

const float CASCADE_BLEND = 0.8;  // the share of a cascade after which the next begins to take over
const float LIFT_TEXELS = 1.8;
const float LEAST_NEARNESS = 1e-9;

struct Surface {
    vec3 offset, albedo, normal;
    float openness, wrap;
};

Surface surface_at(vec2 place) {
    vec4 paint = textureLod(gbuffer_albedo, place, 0.0), facing = textureLod(gbuffer_normals, place, 0.0);
    vec3 ray = to_ray * vec3(2.0 * place - 1.0, 1.0);
    vec3 offset = ray / max(textureLod(nearness, place, 0.0).r, LEAST_NEARNESS);
    return Surface(offset, to_light(paint.rgb), 2.0 * facing.xyz - 1.0, 2.0 * paint.a, facing.a);
}

vec3 lit_surface(Surface surface, float sunny) {
    float facing = max(dot(surface.normal, sun) + surface.wrap, 0.0) / (1.0 + surface.wrap * surface.wrap);
    return surface.albedo * (sunlight * facing * sunny + ambient_light(surface.normal) * surface.openness);
}

float sunshine_in_cascade(int index, vec3 offset, vec3 lift) {
    if (index >= CASCADES) return 1.0;
    vec3 place = in_cascade(index, offset, LIFT_TEXELS * lift);
    float sunny = 1.0;
#if defined(HAS_SHADOWS) && defined(HAS_FINE_DETAIL)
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

float sunshine_on(vec3 offset, vec3 lift) {
    float sunny = 1.0;
#if defined(HAS_SHADOWS) || defined(HAS_ANIMAL_SHADOWS)
    float cascade = cascade_at(length(offset));
    sunny = sunshine_in_cascade(int(cascade), offset, lift);
#if defined(HAS_FINE_DETAIL) || defined(HAS_SHAFTS)  // indoors, a thin streak of sun would show the seam
    float next = (fract(cascade) - CASCADE_BLEND) / (1.0 - CASCADE_BLEND);
    if (next > 0.0) sunny = mix(sunny, sunshine_in_cascade(int(cascade) + 1, offset, lift), next);
#endif
#endif
    return sunny * sunshine_past_hills(offset);
}

#if defined(IS_WATER) && !defined(IS_SUBMERGED)
#include "water.glsl"
#endif
#ifdef HAS_SHAPES
#include "indoors.glsl"
#endif

void main() {
#if defined(IS_SUBMERGED) && defined(IS_SKY)
    vec3 offset = 1000.0 * toward;
    vec3 light = water_color(normalize(toward));
#elif defined(IS_SUBMERGED) && defined(IS_WATER)
    vec3 offset = toward / textureLod(water_nearness, picture_place, 0.0).r;
    vec3 light = seen_through_water(surface_from_below(offset), offset);
#elif defined(IS_SKY)
    vec3 offset = toward / LEAST_NEARNESS;
    vec3 light = whole_sky(normalize(toward));
#else
    Surface surface = surface_at(picture_place);
#ifdef IS_WATER
    vec3 offset = toward / textureLod(water_nearness, picture_place, 0.0).r;
    vec3 light = water_light(offset, surface, sunshine_on(offset, vec3(0.0)));
#else
    vec3 offset = surface.offset;
#ifdef HAS_SHAPES
    surface.openness *= ambient_share(surface);
#endif
    // The ground, known by its slight wrap, is in no shadow map, and so needs no lifting off itself.
    bool is_ground = surface.wrap > 0.0 && surface.wrap < 0.2;
    // Indoors, looking it up nearer the eye keeps the sun from leaking in at the corners of thin walls.
    vec3 lift = (is_ground ? vec3(0.0) : surface.normal) - 2.5 * indoors * normalize(offset);
    float sunny = sunshine_on(offset, lift);
#ifdef IS_SUBMERGED
    sunny = mix(0.15, dappling(offset), sunny);  // water scatters some into every shadow
#endif
    vec3 light = lit_surface(surface, sunny);
#endif
    light = seen_through_air(light, offset, smoothstep(0.45, 1.0, length(offset.xy) / reach));
#endif
#ifdef IS_SUBMERGED
    light += sunbeams(offset);
#endif
#ifdef HAS_SHAFTS
    light += sunlit_dust(normalize(toward));
#endif
    pixel = vec4(dithered(to_display(light), gl_FragCoord.xy), 1.0);
}
