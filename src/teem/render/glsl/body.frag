#include "lens.glsl"
#include "air.glsl"
#include "coat.glsl"
#include "hidden.glsl"

centroid in vec3 offset;
centroid in vec3 normal;
centroid in vec4 albedo_and_translucency;
flat in float sunny;
out vec4 pixel;

void main() {
    if (is_hidden(0.0)) discard;
    vec4 paint = albedo_and_translucency;
    pixel = vec4(coat_color(paint.rgb, paint.a, normalize(normal), offset, sunny), 1.0);
}
