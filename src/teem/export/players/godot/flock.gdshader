shader_type spatial;
render_mode cull_disabled, skip_vertex_transform;

#include "animal.gdshaderinc"
#include "frames.gdshaderinc"

varying flat vec3 own_color;
varying flat float glow;

void vertex() {
    Key key = animal_in(INSTANCE_ID);
    vec3 place = turned(key, posed(key.clips, key.blend, key.phase, 2 * VERTEX_ID));
    vec3 normal = turned(key, posed(key.clips, key.blend, key.phase, 2 * VERTEX_ID + 1));
    // The small offset is added in the camera's frame, where it loses no precision.
    VERTEX = (MODELVIEW_MATRIX * vec4(key.place, 1.0)).xyz + mat3(MODELVIEW_MATRIX) * place * key.size;
    NORMAL = outward(MODELVIEW_NORMAL_MATRIX * normal);
    own_color = key.color;
    COLOR = dyed(CUSTOM0, CUSTOM1.rgb, own_color);
    glow = glow_of(CUSTOM0.a);
}

void fragment() {
    vec4 paint = painted(COLOR.rgb, FRONT_FACING ? UV : UV2, own_color, OUTPUT_IS_SRGB);
    if (paint.a < 0.5) {
        discard;
    }
    ALBEDO = paint.rgb * max(1.0 - glow, 0.0);
    BACKLIGHT = vec3(COLOR.a);
    ROUGHNESS = roughness;
    EMISSION = paint.rgb * glow;
}
