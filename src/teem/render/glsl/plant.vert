#include "lens.glsl"
#include "unit.glsl"
#include "plant.glsl"

in vec3 position;
in vec3 normal;
in vec4 color_and_leafiness;

#ifndef CASTS_SHADOW
out vec4 own_place;  // in the pattern of leaves, and the share of its height
out vec3 outward;
out vec4 coat;
out float facing_eye;
#endif

void main() {
    vec3 place = turned(position) * foot_and_height.w;
    gl_Position = to_clip * vec4(foot_and_height.xyz + place, 1.0);
#ifndef CASTS_SHADOW
    // A small plant has small leaves.
    own_place = vec4(place * inversesqrt(foot_and_height.w) + 9.0 * yaw_tint_form.y, position.z);
    outward = turned(unit(normal));
    facing_eye = -dot(outward, unit(foot_and_height.xyz + place));
    coat = vec4(tinted(color_and_leafiness.rgb), color_and_leafiness.a);
#endif
}
