// The pose and the paint of a body, whether its animal is live or baked. body.gd sets these uniforms.

uniform highp sampler2D poses : filter_nearest, repeat_disable;
uniform int vertex_count;
uniform int poses_per_clip;
uniform int played_once;  // a bit for each clip
uniform bool has_coat;
uniform sampler2D coat_colors : filter_linear_mipmap, repeat_disable;
uniform sampler2D coat_dye : filter_linear_mipmap, repeat_disable;
uniform float roughness;

vec4 texel_at(highp sampler2D table, int index) {
    int width = textureSize(table, 0).x;
    return texelFetch(table, ivec2(index % width, index / width), 0);
}

vec3 in_clip(int clip, float phase, int column) {
    float place = phase * float(poses_per_clip - ((played_once >> clip) & 1));
    int before = clip * poses_per_clip + int(place) % poses_per_clip;
    int after = clip * poses_per_clip + (int(place) + 1) % poses_per_clip;
    vec3 from = texel_at(poses, 2 * vertex_count * before + column).xyz;
    return mix(from, texel_at(poses, 2 * vertex_count * after + column).xyz, fract(place));
}

// Column 2v of the poses is the place of vertex v, and the next one is its normal.
vec3 posed(ivec2 clips, float blend, float phase, int column) {
    return mix(in_clip(clips.x, phase, column), in_clip(clips.y, phase, column), blend);
}

vec3 outward(vec3 normal) {
    return length(normal) > 0.0 ? normalize(normal) : vec3(0.0, 0.0, 1.0);
}

// An animal shows the shared color plus the dye times its own. They are added in sRGB. Alpha is translucency.
vec4 dyed(vec4 shared_color, vec3 dye, vec3 own_color) {
    return vec4(shared_color.rgb + dye * own_color, shared_color.a);
}

// What a translucency has beyond 1 is light of its own, which takes the place of the scene's.
// Call it for each vertex, since multisampling can carry a wing's translucency past 1.
float glow_of(float translucency) {
    return max(translucency - 1.0, 0.0);
}

// The albedo, from the coat if there is one. An alpha under a half is a hole.
vec4 painted(vec3 vertex_color, vec2 place, vec3 own_color, bool is_srgb) {
    vec4 paint = vec4(vertex_color, 1.0);
    if (has_coat) {
        paint = dyed(texture(coat_colors, place), texture(coat_dye, place).rgb, own_color);
    }
    vec3 shown = clamp(paint.rgb, 0.0, 1.0);
    vec3 light = mix(pow((shown + 0.055) / 1.055, vec3(2.4)), shown / 12.92, lessThan(shown, vec3(0.04045)));
    return vec4(is_srgb ? shown : light, paint.a);
}
