// Live animals. For a look of your own, copy this file and give a ShaderMaterial with it to the group.
shader_type spatial;
render_mode cull_disabled;

#include "res://addons/teem/drawing/animal.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform float metallic;
uniform vec3 emission : source_color;
uniform float emission_energy_multiplier;

varying flat vec3 own_color;
varying flat float glow;

void vertex() {
    // An instance has its color, and then two clips, the second one's share and the phase.
    ivec2 clips = ivec2(INSTANCE_CUSTOM.xy + 0.5);
    VERTEX = posed(clips, INSTANCE_CUSTOM.z, INSTANCE_CUSTOM.w, 2 * VERTEX_ID);
    NORMAL = outward(posed(clips, INSTANCE_CUSTOM.z, INSTANCE_CUSTOM.w, 2 * VERTEX_ID + 1));
    own_color = COLOR.rgb;
    COLOR = dyed(CUSTOM0, CUSTOM1.rgb, own_color);
    glow = glow_of(CUSTOM0.a);
}

void fragment() {
    vec4 paint = painted(COLOR.rgb, FRONT_FACING ? UV : UV2, own_color, OUTPUT_IS_SRGB);
    if (paint.a < 0.5) {
        discard;
    }
    ALBEDO = paint.rgb * albedo_color.rgb * max(1.0 - glow, 0.0);
    BACKLIGHT = vec3(COLOR.a);
    ROUGHNESS = roughness;
    METALLIC = metallic;
    EMISSION = emission * emission_energy_multiplier + paint.rgb * albedo_color.rgb * glow;
}
