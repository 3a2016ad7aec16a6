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
    if (is_hidden(circle.z * pixel_angle)) discard;
    float pixels = distance(picture_pixel(), circle.xy), inward = max(1.0 - pixels / circle.z, 0.0);
    float core = exp(-pixels * pixels / (CORE_PIXELS * CORE_PIXELS)) * min(6.0 / circle.z, 1.0);
    pixel = vec4(light * (GLOW * inward * inward * inward + core), 0.0);
}
