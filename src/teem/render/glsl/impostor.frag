#include "lens.glsl"
#include "air.glsl"
#include "hidden.glsl"

flat in vec3 center_x, center_y;
flat in vec3 falloff_xx, falloff_xy, falloff_yy;
flat in vec3 peak;
flat in vec4 speck_color;
out vec4 pixel;

// An impostor is blurred wider than its animal, and the rim would sink into a slope that the animal clears.
const float LEEWAY_PIXELS = 2.0;

void main() {
    vec3 x = picture_pixel().x - center_x;
    vec3 y = picture_pixel().y - center_y;
    float coverage = dot(peak, exp(falloff_xx * x * x + falloff_xy * x * y + falloff_yy * y * y));
    float share = open_share(LEEWAY_PIXELS * pixel_angle) * speck_color.a;
#ifdef IS_LABEL
    if (coverage < FAINTEST_LABELED) discard;
    pixel = label(share);
#else
    pixel = vec4(speck_color.rgb, min(coverage, 1.0) * share);
#endif
}
