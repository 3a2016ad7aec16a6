shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

uniform highp sampler2D frame_before : filter_nearest, repeat_disable;
uniform highp sampler2D frame_after : filter_nearest, repeat_disable;
uniform highp sampler2D poses : filter_nearest, repeat_disable;
#include "animal.gdshaderinc"

// An animal shows the shared color plus the dye times its own. They are added in sRGB.
uniform bool has_coat;
uniform sampler2D coat_colors : filter_linear_mipmap, repeat_disable;
uniform sampler2D coat_dye : filter_linear_mipmap, repeat_disable;
uniform float roughness;

varying flat vec3 own_color;

void vertex() {
    Key key = animal_in(INSTANCE_ID);
    // The small offset is added in the camera's frame, where it loses no precision.
    vec3 offset = mat3(MODELVIEW_MATRIX) * posed(key, 2 * VERTEX_ID) * key.size;
    VERTEX = (MODELVIEW_MATRIX * vec4(key.place, 1.0)).xyz + offset;
    vec3 outward = MODELVIEW_NORMAL_MATRIX * posed(key, 2 * VERTEX_ID + 1);
    NORMAL = length(outward) > 0.0 ? normalize(outward) : vec3(0.0, 0.0, 1.0);
    own_color = key.color;
    COLOR.rgb += CUSTOM0.rgb * key.color;
}

void fragment() {
    vec3 paint = COLOR.rgb;
    if (has_coat) {
        vec2 place = FRONT_FACING ? UV : UV2;
        vec4 shared_color = texture(coat_colors, place);
        paint = shared_color.rgb + texture(coat_dye, place).rgb * own_color;
        if (shared_color.a < 0.5) {
            discard;
        }
    }
    paint = clamp(paint, 0.0, 1.0);
    vec3 light = mix(pow((paint + 0.055) / 1.055, vec3(2.4)), paint / 12.92, lessThan(paint, vec3(0.04045)));
    ALBEDO = OUTPUT_IS_SRGB ? paint : light;
    BACKLIGHT = vec3(COLOR.a);
    ROUGHNESS = roughness;
}
