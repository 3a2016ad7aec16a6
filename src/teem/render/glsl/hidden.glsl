// How an animal is set into the backdrop, which may have another size than the picture.
#include "fading.glsl"

uniform sampler2D nearness;
uniform sampler2D backdrop;

vec4 behind(sampler2D picture) {
    return textureLod(picture, gl_FragCoord.xy / picture_size, 0.0);
}

// Whether the backdrop is in front of this fragment by more than a share of its depth.
// The fragment's `w` is one over its depth too.
bool is_hidden(float leeway) {
    return behind(nearness).r > gl_FragCoord.w * (1.0 + leeway);
}

// For an opaque fragment, which can't blend.
vec3 veiled(vec3 color) {
    vec2 place = gl_FragCoord.xy / picture_size;
    vec3 offset = to_ray * vec3(2.0 * place - 1.0, 1.0) / gl_FragCoord.w;
    float immersion = past_surface(offset, place, gl_FragCoord.w);
    return mix(behind(backdrop).rgb, tinted(color, immersion), visibility(offset, immersion));
}
