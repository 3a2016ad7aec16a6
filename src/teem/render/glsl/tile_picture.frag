uniform sampler2D skin;

in vec2 skin_place;
out vec4 pixel;

// Enlarged, a texel stays a square, and only its edge is blended, so that it doesn't crawl.
void main() {
    vec2 size = vec2(textureSize(skin, 0)), texel = skin_place * size;
    vec2 footprint = fwidth(texel), seam = round(texel);
    vec2 sharp = seam + clamp((texel - seam) / clamp(footprint, 1e-6, 1.0), -0.5, 0.5);
    pixel = textureLod(skin, sharp / size, log2(max(max(footprint.x, footprint.y), 1.0)));
}
