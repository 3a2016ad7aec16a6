#include "lens.glsl"
#include "square.glsl"
#include "air.glsl"
#include "coat.glsl"
#include "animal.glsl"
#include "fading.glsl"

uniform vec3 color;
uniform vec3 dye;
uniform float translucency;

// A component for each of the three blobs, in pixels.
flat out vec3 center_x, center_y;
flat out vec3 falloff_xx, falloff_xy, falloff_yy;
flat out vec3 peak;
flat out vec4 speck_color;  // and how much of it shows
#ifdef IS_LABEL
#include "cell.glsl"
flat out vec3 cell;  // which comes in place of the color
#endif

const float PI = 3.14159265;
const float BLUR = 0.20;        // pixels², the least that keeps an impostor equally dark between two pixels
const float FAINTEST = 0.02;    // the coverage at which a blob is cut off
// In pixels²: however far, an animal stays a faint dot, and one of a pixel or two is drawn bolder than life.
const vec2 LEAST_AREAS = vec2(0.9, 2.0);
const float BOLD_FROM_AREA = 0.4;
const float MOST_BOOST = 400.0;
const float AREA_SHARE = 0.85; // of the ellipses that have the blobs' spread, to match the mesh

float greatest(vec3 values) {
    return max(max(values.x, values.y), values.z);
}

void main() {
    vec3 offset = offset_and_size.xyz;
    vec4 clip = to_clip * vec4(offset, 1.0);
    vec2 center = clip.xy / clip.w;

    // How a step in the body's own axes moves across the picture.
    mat3 axes = body_axes();
    mat4 clip_rows = transpose(to_clip);
    vec2 scale = 0.5 * picture_size * offset_and_size.w / clip.w;
    vec3 to_x = scale.x * (clip_rows[0].xyz - center.x * clip_rows[3].xyz) * axes;
    vec3 to_y = scale.y * (clip_rows[1].xyz - center.y * clip_rows[3].xyz) * axes;

    vec3 x, y, xx, xy, yy;
    project_blobs(to_x, to_y, x, y, xx, xy, yy);
    vec3 area = AREA_SHARE * 4.0 * PI * sqrt(max(xx * yy - xy * xy, 1e-20));
    float whole = area.x + area.y + area.z;
    float least = mix(LEAST_AREAS.x, LEAST_AREAS.y, min(whole / BOLD_FROM_AREA, 1.0));
    area *= clamp(least / whole, 1.0, MOST_BOOST);
    xx += BLUR;
    yy += BLUR;
    vec3 determinant = xx * yy - xy * xy;
    peak = area / (2.0 * PI * sqrt(determinant));
    falloff_xx = -0.5 * yy / determinant;
    falloff_xy = xy / determinant;
    falloff_yy = -0.5 * xx / determinant;
    center_x = x + (0.5 + 0.5 * center.x) * picture_size.x;
    center_y = y + (0.5 + 0.5 * center.y) * picture_size.y;

    // Most of what shows is wing, or else the flank that faces the eye.
    vec3 ray = normalize(offset);
#ifdef IS_SUBMERGED
    // A fish has no wings, and the light that it shows is on the upper part of its flank.
    vec3 normal = normalize(-0.5 * ray - axes[1] * dot(axes[1], ray) + 0.4 * axes[2]);
#else
    vec3 normal = normalize(-0.5 * ray - 1.5 * axes[2] * dot(axes[2], ray));
#endif
    float immersion = past_surface(offset, 0.5 + 0.5 * center, 1.0 / clip.w);
    speck_color.a = visibility(offset, immersion);
    speck_color.rgb = coat_color(to_light(color + dye * own_color), translucency, normal, offset, sunshine_on_animal());
    speck_color.rgb = tinted(speck_color.rgb, immersion);

    // The point is no larger than the blobs need, since a software driver pays for each of its pixels.
    vec3 deviations = sqrt(2.0 * log(max(peak / FAINTEST, 1.0)));
    vec3 half_x = deviations * sqrt(xx), half_y = deviations * sqrt(yy);
    vec2 low = -vec2(greatest(half_x - x), greatest(half_y - y));
    vec2 high = vec2(greatest(half_x + x), greatest(half_y + y));
    center += (low + high) / picture_size;
    put_square(vec4(center * clip.w, clip.zw), max(high.x - low.x, high.y - low.y));
#ifdef IS_LABEL
    cell = own_color;
    gl_Position = in_cell(vec4(center * clip.w, clip.zw), cell);
#endif
}
