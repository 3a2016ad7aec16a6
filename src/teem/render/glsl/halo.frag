#include "lens.glsl"
#include "air.glsl"
#include "hidden.glsl"

flat in vec3 circle;
flat in vec3 light;
out vec4 pixel;

// A halo of a few pixels is all that shows of its animal, so it is bright. A wide one only surrounds the lantern.
const float CORE_PIXELS = 1.6;
const float GLOW = 0.45;

void main() {
    // It is a ball of light, so the ground just under the animal doesn't cut it off.
    float share = open_share(circle.z * pixel_angle);
    if (share == 0.0) discard;
    float pixels = distance(picture_pixel(), circle.xy), inward = max(1.0 - pixels / circle.z, 0.0);
    float core = exp(-pixels * pixels / (CORE_PIXELS * CORE_PIXELS)) * min(6.0 / circle.z, 1.0);
    pixel = vec4(light * share * (GLOW * inward * inward * inward + core), 0.0);
#ifdef IS_TRANSPARENT
    // Straight alpha can't add light, so it is the thinnest veil that is as bright over black.
    pixel.a = max(pixel.r, max(pixel.g, pixel.b));
    pixel /= max(pixel.a, 1.0);
#endif
}
