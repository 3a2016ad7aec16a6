// How an animal is set into the backdrop, which may have another size than the picture.
#include "fading.glsl"

uniform sampler2D nearness;
uniform sampler2D backdrop;

#ifdef IS_LABEL
flat in vec3 cell;  // as in cell.glsl
#else
const vec3 cell = vec3(0.0);
#endif

const float FAINTEST_LABELED = 0.12;  // the share of an animal that shows

vec2 picture_pixel() {
    return gl_FragCoord.xy - cell.xy;
}

vec4 behind(sampler2D picture) {
    return textureLod(picture, picture_pixel() / picture_size, 0.0);
}

// Whether the backdrop is in front of this fragment by more than a share of its depth.
// The fragment's `w` is one over its depth too.
bool is_hidden(float leeway) {
    return behind(nearness).r > gl_FragCoord.w * (1.0 + leeway);
}

// The share of this fragment that shows, and the meters of water that it is seen through.
vec2 veil() {
    vec2 place = picture_pixel() / picture_size;
    vec3 offset = to_ray * vec3(2.0 * place - 1.0, 1.0) / gl_FragCoord.w;
    float immersion = past_surface(offset, place, gl_FragCoord.w);
    return vec2(visibility(offset, immersion), immersion);
}

// The veiled color of an opaque fragment, which can't blend.
vec3 veiled(vec3 color) {
    vec2 seen = veil();
    return mix(behind(backdrop).rgb, tinted(color, seen.y), seen.x);
}

// The animal's number, and its nearness if it can be seen.
vec4 label(float share) {
    return vec4(cell.z, share < FAINTEST_LABELED ? 0.0 : gl_FragCoord.w, 0.0, 0.0);
}
