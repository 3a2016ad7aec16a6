// The mean of what a square of pixels found, less those that lie across an outline.
#include "shaft_pool.glsl"

uniform sampler2D shafts;

in vec2 picture_place;
out float glow;

const float LEAST_JUMP = 0.2;  // of the depth

void main() {
    vec2 texel = 1.0 / vec2(textureSize(shafts, 0)), sum = vec2(0.0);
    float here = textureLod(shafts, picture_place, 0.0).g;
    vec2 middle = clamp(picture_place, 0.5 * POOL * texel, 1.0 - 0.5 * POOL * texel);
    for (int y = -(POOL / 2); y <= POOL / 2; y++) {
        for (int x = -(POOL / 2); x <= POOL / 2; x++) {
            vec2 found = textureLod(shafts, middle + vec2(x, y) * texel, 0.0).rg;
            if (abs(found.g - here) <= LEAST_JUMP * here) sum += vec2(found.r, 1.0);
        }
    }
    glow = 4.0 * sum.x / max(sum.y + 4.0 * sum.x, 1.0);
}
