// What a mesh and a speck share: the animal's own numbers, its pose table, and the light on it.
#ifdef HAS_GROUND
#include "shade.glsl"
#endif

uniform sampler2D poses;
uniform int poses_per_clip;

in vec4 offset_and_size;
in vec4 orientation;
in vec4 animation;  // clip, blended clip, its share, phase
in vec3 own_color;

mat3 body_axes() {
    vec3 axis = orientation.xyz;
    float w = orientation.w;
    mat3 crossing = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(2.0 * w * w - 1.0) + 2.0 * outerProduct(axis, axis) + 2.0 * w * crossing;
}

// A column of the pose table, between two poses of each of two clips.
vec3 posed(int column) {
    float place = animation.w * float(poses_per_clip);
    ivec2 pair = (int(place) + ivec2(0, 1)) % poses_per_clip;
    ivec4 rows = ivec4(animation.xxyy) * poses_per_clip + pair.xyxy;
    vec3 before = mix(texelFetch(poses, ivec2(column, rows.x), 0), texelFetch(poses, ivec2(column, rows.z), 0), animation.z).rgb;
    vec3 after = mix(texelFetch(poses, ivec2(column, rows.y), 0), texelFetch(poses, ivec2(column, rows.w), 0), animation.z).rgb;
    return mix(before, after, fract(place));
}

float sunshine_on_animal() {
#ifdef HAS_GROUND
    return sunshine(offset_and_size.xyz).y;
#else
    return 1.0;
#endif
}
