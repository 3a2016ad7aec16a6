#include "lens.glsl"
#include "air.glsl"
#include "animal.glsl"

in vec3 color;
in float tint;
in float translucency;

centroid out vec3 offset;
centroid out vec3 normal;
centroid out vec4 albedo_and_translucency;
flat out float sunny;

void main() {
    mat3 axes = body_axes();
    offset = offset_and_size.xyz + axes * posed(2 * gl_VertexID) * offset_and_size.w;
    normal = axes * posed(2 * gl_VertexID + 1);
    albedo_and_translucency = vec4(to_light(mix(color, own_color, tint)), translucency);
    sunny = sunshine_on_animal();
    gl_Position = to_clip * vec4(offset, 1.0);
}
