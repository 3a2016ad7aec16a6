#include "lens.glsl"
#include "unit.glsl"
#include "air.glsl"
#include "coat.glsl"
#include "hidden.glsl"

#ifdef HAS_COAT
uniform sampler2D coat, coat_dye;
in vec4 coat_places;
flat in vec3 dye_color;
#else
centroid in vec3 paint;
#endif

centroid in vec3 offset;
centroid in vec4 normal_and_translucency;
centroid in float sunny;
out vec4 pixel;

void main() {
#ifdef HAS_COAT
    vec2 place = gl_FrontFacing ? coat_places.xy : coat_places.zw;
    vec4 shared_color = texture(coat, place);
    vec3 paint = shared_color.rgb + texture(coat_dye, place).rgb * dye_color;
    if (shared_color.a < 0.5) discard;
#endif
#ifdef IS_LABEL
    pixel = label(is_hidden(0.0) ? 0.0 : veil().x);
#else
    float share = open_share(0.0);
    if (share == 0.0) discard;
    vec3 normal = unit(normal_and_translucency.xyz);
    pixel = share * veiled(coat_color(to_light(paint), normal_and_translucency.w, normal, offset, sunny));
#endif
}
