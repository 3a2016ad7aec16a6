#include "lens.glsl"
#include "unit.glsl"
#if defined(IS_GLASS)
#include "air.glsl"
#include "shadows.glsl"
#include "hidden.glsl"
out vec4 pixel;
#elif !defined(CASTS_SHADOW)
#include "surface.glsl"
#endif
#include "shape_paint.glsl"

const float EXPOSURE = 0.85;  // so that white in full sun keeps its shape
const float OPENNESS = 1.25;  // walls in the shade also get light from those in the sun

void main() {
    // By the triangle's own plane, since a mesh may wind either way.
    vec3 plane = unit(cross(dFdx(offset), dFdy(offset)));
    vec4 color = shape_paint();
    vec3 normal = outward == vec3(0.0) ? plane : unit(outward);
    if (dot(normal, plane) * dot(offset, plane) > 0.0) normal = -normal;
#if defined(IS_GLASS)
    float sunny = sunshine_at(offset + 0.01 * length(offset) * normal) * max(dot(normal, sun), 0.0);
    vec3 light = to_light(EXPOSURE * color.rgb) * (OPENNESS * ambient_light(normal) + sunlight * sunny);
    pixel = vec4(to_display(seen_through_air(light, offset, 0.0)), is_hidden(0.0) ? 0.0 : color.a);
#elif !defined(CASTS_SHADOW)
    put_surface(EXPOSURE * color.rgb, OPENNESS, normal, 0.0, gl_FragCoord.w);
#endif
}
