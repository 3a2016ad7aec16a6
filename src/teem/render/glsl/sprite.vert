#include "lens.glsl"

uniform vec2 pivot, atlas_size;  // texels
uniform vec4 frame_box;          // within a cell of the atlas
uniform vec2 shift;              // of a shadow, in meters

in vec3 offset;
in vec2 along, across;  // meters for a texel to the right, and for one down
in vec2 cell;
in vec3 own_color;
in float sinking;  // from 0, at the top of the water, to 1

out vec2 atlas_place;
flat out vec4 color_and_sinking;
flat out float boldness;  // a factor on the opacity, for a body that is thinner than a pixel
#ifdef IS_LABEL
#include "cell.glsl"
flat out vec3 cell_way;  // which comes in place of the color
#endif

const float MOST_MARGIN = 8.0;  // texels

void main() {
    // A small sprite is blurred past its frame.
    float texels_in_pixel = pixel_angle * length(offset) / length(along), margin = min(texels_in_pixel, MOST_MARGIN);
    boldness = clamp(18.0 * texels_in_pixel / (frame_box.z - frame_box.x), 1.0, 1.8);
    vec2 texel = mix(frame_box.xy - margin, frame_box.zw + margin, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    vec2 place = mat2(along, across) * (texel - pivot) + shift * (1.1 - 0.6 * sinking);
    atlas_place = (cell + texel) / atlas_size;
    color_and_sinking = vec4(own_color, sinking);
    gl_Position = to_clip * vec4(offset + vec3(place, 0.0), 1.0);
    gl_Position.z = 0.0;
#ifdef IS_LABEL
    cell_way = own_color;
    gl_Position = in_cell(gl_Position, cell_way);
#endif
}
