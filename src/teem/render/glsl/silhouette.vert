// An animal's own mesh, as the sun sees it.
#include "lens.glsl"
#include "shadows.glsl"
#include "fading.glsl"
#include "poses.glsl"

uniform vec3 camera;  // its offset from the cascade's middle
uniform float texel_width;
uniform vec2 jitter;  // in texels
uniform float passes;

in float fall;   // the meters to where its shadow lands
in float count;  // the share of its shadow that this is

flat out float layer;

const float THICKNESS = 1.6;   // of one sheet, such as a wing. A closed body is two.
const float PENUMBRA = 0.003;  // for each meter that the shadow falls

void main() {
    vec3 offset = offset_and_size.xyz;
    layer = count * THICKNESS / passes * sunshine_past_solids(offset) * presence(offset);
    vec3 corner = offset + body_axes() * posed(gl_VertexID) * offset_and_size.w;
    vec2 shift = 2.0 * jitter * max(PENUMBRA * fall / texel_width, 1.0) / picture_size;
    gl_Position = vec4((to_clip * vec4(corner + camera, 1.0)).xy + shift, 0.0, 1.0);
}
