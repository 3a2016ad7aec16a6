// An animal as the sun sees it: the three blobs of its pose, as for an impostor.
#include "lens.glsl"
#include "square.glsl"
#include "shadows.glsl"
#include "fading.glsl"
#include "poses.glsl"

uniform vec3 camera;  // its offset from the cascade's middle
uniform float texel_width;
uniform vec2 picture_corner;

in float fall;   // the meters to where its shadow lands
in float count;  // of the animals that it stands for

// A component for each blob, in texels.
flat out vec3 center_x, center_y;
flat out vec3 falloff_xx, falloff_xy, falloff_yy;
flat out vec3 peak;
flat out vec3 square;  // its middle and its side

const float LEAST_BLUR = 0.35;  // texels², which keeps a blob equally dark between two texels
// Shadows are denser than life, and more so from a height, where a flock's true shade would be too faint.
const vec2 DENSITIES = vec2(3.5, 8.0);
const float LONG_FALL = 40.0;  // meters
const float PENUMBRA = 0.003;   // for each meter that the shadow falls
const float WIDEST_PENUMBRA = 1.2;  // texels, since the cost grows with its square
const float DEVIATIONS = 3.2;  // past which a blob is cut off
const float MOST_TEXELS = 250.0;
const float THINNEST = 0.01;  // of a blob's spread, so that a wing seen edge on still casts some shade

void main() {
    vec3 offset = offset_and_size.xyz;
    vec2 center = (to_clip * vec4(offset + camera, 1.0)).xy;
    float density = mix(DENSITIES.x, DENSITIES.y, min(fall / LONG_FALL, 1.0));
    float strength = count * density * sunshine_past_solids(offset) * presence(offset);

    // How a step in the body's own axes moves across the map.
    mat3 to_texels = transpose(to_sun_view * body_axes()) * (offset_and_size.w / texel_width);
    vec3 x, y, xx, xy, yy;
    project_blobs(to_texels[0], to_texels[1], x, y, xx, xy, yy);
    vec3 least = THINNEST * THINNEST * (xx + yy);
    xx += least;
    yy += least;
    vec3 area = sqrt(max(xx * yy - xy * xy, 0.0));

    float penumbra = min(PENUMBRA * fall / texel_width, WIDEST_PENUMBRA);
    float blur = LEAST_BLUR + penumbra * penumbra;
    xx += blur;
    yy += blur;
    vec3 determinant = xx * yy - xy * xy;
    peak = strength * area / sqrt(determinant);
    falloff_xx = -0.5 * yy / determinant;
    falloff_xy = xy / determinant;
    falloff_yy = -0.5 * xx / determinant;
    vec2 middle = picture_corner + (0.5 + 0.5 * center) * picture_size;
    center_x = middle.x + x;
    center_y = middle.y + y;

    vec3 reach = max(abs(x) + DEVIATIONS * sqrt(xx), abs(y) + DEVIATIONS * sqrt(yy));
    square = vec3(middle, min(2.0 * max(max(reach.x, reach.y), reach.z), MOST_TEXELS));
    put_square(vec4(center, 0.0, 1.0), square.z);
}
