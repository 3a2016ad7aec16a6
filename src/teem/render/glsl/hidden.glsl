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

// The share of this pixel that the backdrop leaves open. A holdout has four texels for each, to smooth its edge.
float open_share(float leeway) {
#ifdef IS_TRANSPARENT
    vec2 low = (picture_pixel() - 0.25) / picture_size, high = (picture_pixel() + 0.25) / picture_size;
    vec4 corners = vec4(
        textureLod(nearness, low, 0.0).r, textureLod(nearness, vec2(low.x, high.y), 0.0).r,
        textureLod(nearness, high, 0.0).r, textureLod(nearness, vec2(high.x, low.y), 0.0).r);
    return dot(step(corners, vec4(gl_FragCoord.w * (1.0 + leeway))), vec4(0.25));
#else
    return is_hidden(leeway) ? 0.0 : 1.0;
#endif
}

// The share of this fragment that shows, and the meters of water that it is seen through.
vec2 veil() {
    vec2 place = picture_pixel() / picture_size;
    vec3 offset = to_ray * vec3(2.0 * place - 1.0, 1.0) / gl_FragCoord.w;
    float immersion = past_surface(offset, place, gl_FragCoord.w);
    return vec2(visibility(offset, immersion), immersion);
}

// The veiled color of an opaque fragment, which can't blend. Its alpha is premultiplied.
vec4 veiled(vec3 color) {
    vec2 seen = veil();
#ifdef IS_TRANSPARENT
    return vec4(tinted(color, seen.y), 1.0) * seen.x;
#else
    return vec4(mix(behind(backdrop).rgb, tinted(color, seen.y), seen.x), 1.0);
#endif
}

// The animal's number, and its nearness if it can be seen.
vec4 label(float share) {
    return vec4(cell.z, share < FAINTEST_LABELED ? 0.0 : gl_FragCoord.w, 0.0, 0.0);
}
