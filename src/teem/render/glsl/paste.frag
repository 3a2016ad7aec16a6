// Smooths the stairs of a skyline or a ridge: the true edge runs through the middle of each step.
uniform sampler2D backdrop;
uniform sampler2D nearness;

out vec4 pixel;

const float LEAST_JUMP = 0.03;  // of the depth
const int LONGEST_STAIR = 32;   // pixels

ivec2 inside(ivec2 place) {
    return clamp(place, ivec2(0), textureSize(nearness, 0) - 1);
}

float nearness_at(ivec2 place) {
    return texelFetch(nearness, inside(place), 0).r;
}

// The distance to the end of this stair, and how far the other surface reaches into this row there.
vec2 stair_end(ivec2 place, ivec2 along, ivec2 across, vec2 sides, bool is_edge) {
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
    ivec2 place = ivec2(gl_FragCoord.xy);
    float here = nearness_at(place);
    vec2 before = vec2(nearness_at(place - ivec2(1, 0)), nearness_at(place - ivec2(0, 1))) - here;
    vec2 after = vec2(nearness_at(place + ivec2(1, 0)), nearness_at(place + ivec2(0, 1))) - here;
    // Nearness is linear across a plane, however slanted, so what remains is an edge.
    vec2 jump = abs(before + after);
    bool is_edge = max(jump.x, jump.y) > LEAST_JUMP * here;
    ivec2 along = jump.y >= 0.9 * jump.x ? ivec2(1, 0) : ivec2(0, 1);
    vec2 steps = along.x == 1 ? vec2(before.y, after.y) : vec2(before.x, after.x);
    bool is_before = abs(steps.x) > abs(steps.y);
    ivec2 across = is_before ? -along.yx : along.yx;
    vec2 sides = here + vec2(0.0, is_before ? steps.x : steps.y);

    vec2 first = stair_end(place, -along, across, sides, is_edge);
    vec2 last = stair_end(place, along, across, sides, is_edge);
    float reach = mix(first.y, last.y, first.x / (first.x + last.x));
    // A stair of one pixel, on a diagonal, has a corner cut off although its middle is not.
    float share = max(reach, max(first.y, last.y) * 0.25 / (first.x + last.x));
    pixel = mix(texelFetch(backdrop, place, 0), texelFetch(backdrop, inside(place + across), 0), max(share, 0.0));
}
