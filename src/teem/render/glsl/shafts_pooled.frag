// The mean of what 5 × 5 pixels found, less those that lie across an outline.
uniform sampler2D shafts;

in vec2 picture_place;
out float glow;

const float LEAST_JUMP = 0.2;  // of the depth

void main() {
    vec2 texel = 1.0 / vec2(textureSize(shafts, 0)), sum = vec2(0.0);
    float here = textureLod(shafts, picture_place, 0.0).g;
    vec2 middle = clamp(picture_place, 2.5 * texel, 1.0 - 2.5 * texel);
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            vec2 found = textureLod(shafts, middle + vec2(x, y) * texel, 0.0).rg;
            if (abs(found.g - here) <= LEAST_JUMP * here) sum += vec2(found.r, 1.0);
        }
    }
    glow = 4.0 * sum.x / max(sum.y + 4.0 * sum.x, 1.0);
}
