// Smooths the stairs of a skyline or a ridge: the true edge runs through the middle of each step.
uniform sampler2D backdrop;
uniform sampler2D nearness;

in vec2 picture_place;
out vec4 pixel;

const float LEAST_JUMP = 0.03;  // of the depth
const int LONGEST_STAIR = 32;   // pixels

// A software driver samples faster than it fetches a texel by its number.
float nearness_at(vec2 place) {
    return textureLod(nearness, place, 0.0).r;
}

// The distance to the end of this stair, and how far the other surface reaches into this row there.
vec2 stair_end(vec2 place, vec2 along, vec2 across, vec2 sides, bool is_edge) {
    vec2 end = vec2(float(LONGEST_STAIR), 0.0);
    for (int count = 1; is_edge && count < LONGEST_STAIR; count++) {
        place += along;
        vec2 next = vec2(nearness_at(place), nearness_at(place + across));
        bvec2 crossed = lessThan(abs(next - sides.yx), abs(next - sides));
        if (any(crossed)) {
            end = vec2(float(count) - 0.5, crossed.x ? 0.5 : -0.5);
            break;
        }
        sides = next;
    }
    return end;
}

void main() {
    vec2 place = picture_place, texel = 1.0 / vec2(textureSize(nearness, 0));
    vec2 right = vec2(texel.x, 0.0), down = vec2(0.0, texel.y);
    float here = nearness_at(place);
    vec2 before = vec2(nearness_at(place - right), nearness_at(place - down)) - here;
    vec2 after = vec2(nearness_at(place + right), nearness_at(place + down)) - here;
    // Nearness is linear across a plane, however slanted, so what remains is an edge.
    vec2 jump = abs(before + after);
    bool is_edge = max(jump.x, jump.y) > LEAST_JUMP * here, is_level = jump.y >= 0.9 * jump.x;
    vec2 steps = is_level ? vec2(before.y, after.y) : vec2(before.x, after.x);
    bool is_before = abs(steps.x) > abs(steps.y);
    vec2 along = is_level ? right : down, across = (is_level ? down : right) * (is_before ? -1.0 : 1.0);
    vec2 sides = here + vec2(0.0, is_before ? steps.x : steps.y);

    vec2 first = stair_end(place, -along, across, sides, is_edge);
    vec2 last = stair_end(place, along, across, sides, is_edge);
    float reach = mix(first.y, last.y, first.x / (first.x + last.x));
    // A stair of one pixel, on a diagonal, has a corner cut off although its middle is not.
    float share = max(reach, max(first.y, last.y) * 0.25 / (first.x + last.x));
    pixel = mix(textureLod(backdrop, place, 0.0), textureLod(backdrop, place + across, 0.0), max(share, 0.0));
}
