// In 2D, a shape has exactly its own color and a darker rim. Rocks and corals are lit from the top left.
#include "shape_paint.glsl"

uniform vec3 ink;

out vec4 pixel;

void main() {
    vec4 color = shape_paint();
#ifdef IS_SILHOUETTE
    pixel = vec4(ink, 1.0);
#else
    vec3 normal = outward == vec3(0.0) ? vec3(0.0, 0.0, 1.0) : normalize(outward);
#ifdef IS_NATURAL
    float tone = 0.74 + 0.26 * abs(normal.z) + dot(normal.xy, vec2(-0.14, 0.19));
#else
    float tone = 0.78 + 0.22 * smoothstep(0.15, 0.4, abs(normal.z));
#endif
    pixel = vec4(color.rgb * tone, color.a);
#endif
}
