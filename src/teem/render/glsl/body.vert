#include "lens.glsl"
#include "air.glsl"
#include "animal.glsl"

in float translucency;
#ifdef HAS_COAT
in vec4 uvs;  // of the front and of the back
out vec4 coat_places;
flat out vec3 dye_color;
#else
in vec3 color;
in vec3 dye;
centroid out vec3 paint;
#endif

centroid out vec3 offset;
centroid out vec4 normal_and_translucency;
centroid out float sunny;
#ifdef IS_LABEL
#include "cell.glsl"
flat out vec3 cell;  // which comes in place of the color
#endif

void main() {
    mat3 axes = body_axes();
    offset = offset_and_size.xyz + axes * posed(2 * gl_VertexID) * offset_and_size.w;
    normal_and_translucency = vec4(axes * posed(2 * gl_VertexID + 1), translucency);
#ifdef HAS_COAT
    coat_places = uvs;
    dye_color = own_color;
#else
    paint = color + dye * own_color;
#endif
    sunny = sunshine_on_animal();
#ifdef IS_SUBMERGED
    sunny *= dappling(offset);
#endif
    gl_Position = to_clip * vec4(offset, 1.0);
#ifdef IS_LABEL
    cell = own_color;
    gl_Position = in_cell(gl_Position, cell);
#endif
}
