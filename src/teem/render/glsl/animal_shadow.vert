// An animal as the sun sees it: blobs for its two wings and its body.
#include "lens.glsl"
#include "shadows.glsl"
#include "fading.glsl"

uniform vec3 camera;  // its offset from the cascade's middle
uniform float texel_width;
uniform vec2 picture_corner;

in vec4 offset_and_fall;  // and the meters to where its shadow lands
in vec4 orientation;
in vec4 form;  // length, span, the wings' lift from -1 to 1, and how far they are spread
in float count;  // of the animals that it stands for

// A component for each blob, in texels.
flat out vec3 center_x, center_y;
flat out vec3 falloff_xx, falloff_xy, falloff_yy;
flat out vec3 peak;

const float LEAST_BLUR = 0.35;  // texels², which keeps a blob equally dark between two texels
// Shadows are denser than life, and more so from a height, where a flock's true shade would be too faint.
const vec2 DENSITIES = vec2(3.5, 8.0);
const float LONG_FALL = 40.0;  // meters
const float WIDEST_BEAT = 0.8;  // radians
const float PENUMBRA = 0.003;   // for each meter that the shadow falls
const float WIDEST_PENUMBRA = 1.2;  // texels, since the cost grows with its square
const float MOST_TEXELS = 250.0;

vec2 seen(vec3 own) {
    vec3 turned = own + 2.0 * cross(orientation.xyz, cross(orientation.xyz, own) + orientation.w * own);
    return (to_sun_view * turned).xy / texel_width;
}

void main() {
    vec3 offset = offset_and_fall.xyz;
    vec2 center = (to_clip * vec4(offset + camera, 1.0)).xy;
    float density = mix(DENSITIES.x, DENSITIES.y, min(offset_and_fall.w / LONG_FALL, 1.0));
    float strength = count * density * sunshine_past_solids(offset) * presence(offset);

    float angle = WIDEST_BEAT * form.z, half_span = 0.5 * form.y * mix(0.2, 1.0, form.w);
    vec2 along = seen(vec3(form.x, 0.0, 0.0));
    vec2 across = seen(vec3(0.0, half_span, 0.0)), up = seen(vec3(0.0, 0.0, half_span));
    vec2 left = up * sin(angle) + across * cos(angle), right = up * sin(angle) - across * cos(angle);
    vec3 out_x = vec3(left.x, right.x, 0.0), out_y = vec3(left.y, right.y, 0.0);
    // Deviations: along the body, along a wing, and in all directions.
    const vec3 CHORD = vec3(0.11, 0.11, 0.2);
    const float WING = 0.22;
    vec3 girth = vec3(0.01, 0.01, 0.055) * form.x / texel_width;
    vec3 xx = CHORD * CHORD * along.x * along.x + WING * WING * out_x * out_x + girth * girth;
    vec3 xy = CHORD * CHORD * along.x * along.y + WING * WING * out_x * out_y;
    vec3 yy = CHORD * CHORD * along.y * along.y + WING * WING * out_y * out_y + girth * girth;
    vec3 area = sqrt(max(xx * yy - xy * xy, 0.0));

    float penumbra = min(PENUMBRA * offset_and_fall.w / texel_width, WIDEST_PENUMBRA);
    float blur = LEAST_BLUR + penumbra * penumbra;
    xx += blur;
    yy += blur;
    vec3 determinant = xx * yy - xy * xy;
    peak = strength * area / sqrt(determinant);
    falloff_xx = -0.5 * yy / determinant;
    falloff_xy = xy / determinant;
    falloff_yy = -0.5 * xx / determinant;
    vec2 middle = picture_corner + (0.5 + 0.5 * center) * picture_size;
    center_x = middle.x + 0.45 * out_x;
    center_y = middle.y + 0.45 * out_y;

    gl_Position = vec4(clamp(center, -0.9999, 0.9999), 0.0, 1.0);
    gl_PointSize = min(1.2 * max(form.x, form.y) / texel_width + 5.5 * sqrt(blur), MOST_TEXELS);
}
