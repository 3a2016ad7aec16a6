uniform sampler2D coat, coat_dye;
uniform float tinting;

in vec2 atlas_place;
flat in vec4 color_and_sinking;
flat in float boldness;
out vec4 pixel;

const vec3 WATER = vec3(0.12, 0.42, 0.48);
const float DEEPEST_TINT = 0.26;
const float SHARPENING = -0.5;  // mipmap levels

void main() {
    pixel = texture(coat, atlas_place, SHARPENING);
#ifdef IS_SILHOUETTE
    pixel = vec4(min(1.3 * pixel.a, 1.0), 0.0, 0.0, 1.0);
#else
    pixel.rgb += texture(coat_dye, atlas_place, SHARPENING).rgb * color_and_sinking.rgb;
    pixel.rgb = mix(pixel.rgb, WATER * pixel.a, DEEPEST_TINT * tinting * color_and_sinking.a * color_and_sinking.a);
    pixel *= min(boldness, 1.0 / max(pixel.a, 1e-3));
#endif
}
