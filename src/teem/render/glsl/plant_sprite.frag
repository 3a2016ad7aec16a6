#include "lens.glsl"
#ifndef CASTS_SHADOW
#include "foliage.glsl"
#endif

flat in vec4 crown_foot, crown_tip, first_ball, second_ball;
flat in vec4 trunk;
flat in vec4 crown_color, ball_color, bark_color;
flat in vec4 leafage;

const float TIERS = 6.0;
const float MISSED = 1e9;

// The normal's x and y on the screen, the part toward the eye, and the depth behind the plant's middle.
vec4 hit_on(vec4 ball) {
    vec2 across = (gl_FragCoord.xy - ball.xy) / max(ball.z, 1e-3);
    float inside = 1.0 - dot(across, across);
    float bulge = sqrt(max(inside, 0.0));
    return vec4(across, bulge, inside > 0.0 ? ball.w - bulge * ball.z : MISSED);
}

float share_along(vec2 start, vec2 end, float softening) {
    vec2 line = end - start;
    return clamp(dot(gl_FragCoord.xy - start, line) / (dot(line, line) + softening), 0.0, 1.0);
}

void main() {
    float along = share_along(crown_foot.xy, crown_tip.xy, 0.3 * crown_foot.z * crown_foot.z + 1e-3);
    vec4 crown = mix(crown_foot, crown_tip, along);
    float tier = crown_color.a * (0.5 - fract(along * TIERS));
    crown.z *= 1.0 + 0.3 * tier;
    vec4 hit = hit_on(crown), first = hit_on(first_ball), second = hit_on(second_ball);
    vec4 ball = first.w < second.w ? first : second;
    vec3 color = ball.w < hit.w ? ball_color.rgb : crown_color.rgb * (1.0 + 0.3 * tier);
    hit = ball.w < hit.w ? ball : hit;
    float height = 0.7, leafiness = leafage.w;
    if (hit.w == MISSED) {
        hit = hit_on(vec4(mix(trunk.xy, trunk.zw, share_along(trunk.xy, trunk.zw, 1e-3)), ball_color.a, 0.0));
        color = bark_color.rgb;
        height = 0.2;
        leafiness = 0.0;
    }
    if (hit.w == MISSED) discard;
#ifndef CASTS_SHADOW
    vec4 leaves = leafiness * leaves_at((gl_FragCoord.xy - leafage.xy) * leafage.z, 0.7 * leafage.z);
    if (leafiness > 0.9 && is_gap(hit.z + 0.1, leaves)) discard;
    vec3 normal = view_axes * ((hit.xyz - vec3(0.7 * leaves.gb, 0.0)) * vec3(1.0, -1.0, -1.0));
    // A plant of a few pixels is shaded more evenly, or it would sparkle as it crosses them.
    float plainness = 1.0 - smoothstep(3.0, 14.0, bark_color.a);
    normal = unit(normal + plainness * (vec3(0.0, 0.0, 0.7) - 0.5 * view_axes[2]));
    color = dappled(color, leaves) * (0.96 + 0.16 * normal.z);
    put_plant(color, normal, height, gl_FragCoord.w / (1.0 + hit.w * pixel_angle));
#endif
}
