// An animal's place, turn and pose, from its own numbers and its pose table.
uniform sampler2D poses;
uniform int poses_per_clip;
uniform int texels_per_pose;

const int ROW_BITS = 11;  // the table runs on from row to row of a texture this many bits wide

in vec4 offset_and_size;
in vec4 orientation;
in vec3 animation;  // the clip and the blended clip, as places among all poses, and the latter's share

mat3 body_axes() {
    vec3 axis = orientation.xyz;
    float w = orientation.w;
    mat3 crossing = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(2.0 * w * w - 1.0) + 2.0 * outerProduct(axis, axis) + 2.0 * w * crossing;
}

vec3 pose_texel(int index) {
    return texelFetch(poses, ivec2(index & ((1 << ROW_BITS) - 1), index >> ROW_BITS), 0).rgb;
}

// A column of the pose table, between two poses of each of two clips.
vec3 posed(int column) {
    ivec2 before = ivec2(animation.xy);
    ivec2 after = before + 1 - poses_per_clip * ivec2(equal((before + 1) % poses_per_clip, ivec2(0)));
    ivec4 texels = ivec4(before, after) * texels_per_pose + column;
    vec2 onward = fract(animation.xy);
    vec3 main_clip = mix(pose_texel(texels.x), pose_texel(texels.z), onward.x);
    return mix(main_clip, mix(pose_texel(texels.y), pose_texel(texels.w), onward.y), animation.z);
}

// From a table of three blobs, the centers and covariances of each in a picture.
void project_blobs(vec3 to_x, vec3 to_y, out vec3 x, out vec3 y, out vec3 xx, out vec3 xy, out vec3 yy) {
    for (int blob = 0; blob < 3; blob++) {
        vec3 middle = posed(3 * blob), along = posed(3 * blob + 1), between = posed(3 * blob + 2);
        mat3 spread = mat3(along.x, between.xy, between.x, along.y, between.z, between.yz, along.z);
        x[blob] = dot(to_x, middle);
        y[blob] = dot(to_y, middle);
        xx[blob] = dot(to_x, spread * to_x);
        xy[blob] = dot(to_x, spread * to_y);
        yy[blob] = dot(to_y, spread * to_y);
    }
}
