#include "lens.glsl"
#include "square.glsl"
#include "air.glsl"
#include "fading.glsl"

uniform sampler2D nearness;

in vec3 offset;
in float side;  // pixels
in float strength;

flat out vec3 circle;  // its center and radius, in pixels
flat out vec3 light;

const vec3 YELLOW_GREEN = vec3(0.78, 1.0, 0.22);
const float LEEWAY_PIXELS = 2.0;  // as an impostor has

void main() {
    vec4 clip = to_clip * vec4(offset, 1.0);
    vec2 place = 0.5 + 0.5 * clip.xy / clip.w;
    circle = vec3(place * picture_size, 0.5 * side);
    float immersion = past_surface(offset, place, 1.0 / clip.w);
    light = tinted(YELLOW_GREEN, immersion) * strength * visibility(offset, immersion);
    // A hidden animal has no halo, not even around the edge of what hides it.
    if (textureLod(nearness, clamp(place, 0.0, 0.9999), 0.0).r * clip.w > 1.0 + LEEWAY_PIXELS * pixel_angle) light = vec3(0.0);
    put_square(vec4(clip.xy, 0.0, clip.w), side);
}
