// The nearness of a level sheet, from the pixel's own ray: that is exact, however large the triangle.
#include "lens.glsl"

#ifdef IS_SEA
uniform float rise;  // from the eye to the water
#else
flat in float rise;
#endif
out float nearness;

void main() {
    vec3 ray = to_ray * vec3(2.0 * gl_FragCoord.xy / picture_size - 1.0, 1.0);
    nearness = rise == 0.0 ? 0.0 : max(ray.z / rise, 0.0);
}
