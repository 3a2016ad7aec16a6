// Adds a picture to a sum of light, or turns the sum into a picture. Alpha is premultiplied in both.
uniform sampler2D shade;     // the sum
uniform sampler2D backdrop;  // the picture
uniform float weight;

in vec2 picture_place;
out vec4 pixel;

// These are sRGB's own curves, since a compositor decodes the result by them.
vec3 decoded(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}

vec3 encoded(vec3 light) {
    return mix(light * 12.92, 1.055 * pow(max(light, 1e-9), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

vec3 straight(vec4 color) {
    return clamp(color.rgb / max(color.a, 1e-6), 0.0, 1.0);
}

void main() {
    vec4 sum = textureLod(shade, picture_place, 0.0);
#ifdef IS_DEVELOPING
    pixel = vec4(encoded(straight(sum)), 1.0) * sum.a;
#else
    vec4 color = textureLod(backdrop, picture_place, 0.0);
    pixel = sum + weight * vec4(decoded(straight(color)), 1.0) * color.a;
#endif
}
