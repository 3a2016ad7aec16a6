// A far plant is one square, in which the outlines of its balls and its trunk are filled in.
#include "lens.glsl"
#include "square.glsl"
#include "plant.glsl"

uniform sampler2D plant_forms;
uniform float least_pixels;
uniform float mesh_pixels;
uniform float handover;
uniform float plant_reach;
uniform float texel_width;
uniform vec2 picture_corner;

// In pixels: x, y, a radius, and how far it is behind the plant's middle.
flat out vec4 crown_foot, crown_tip, first_ball, second_ball;
flat out vec4 trunk;  // x and y of both ends
flat out vec4 crown_color;  // and how deep its tiers are cut
flat out vec4 ball_color;   // and the trunk's radius
flat out vec4 bark_color;   // and the plant's height in pixels

// The pattern of leaves: the pixel where it starts, a pixel's width in it, and its strength.
flat out vec4 leafage;

float scale, pixels_per_meter, slimness;

vec4 form(int column) {
    return texelFetch(plant_forms, ivec2(column, int(yaw_tint_form.z)), 0);
}

vec4 clip_of(vec3 own) {
    return to_clip * vec4(foot_and_height.xyz + turned(own) * scale, 1.0);
}

vec4 on_screen(vec4 ball, float middle_depth) {
    vec4 clip = clip_of(ball.xyz);
    vec2 place = picture_corner + (0.5 + 0.5 * clip.xy / clip.w) * picture_size;
    return vec4(place, vec2(ball.w * scale * slimness, clip.w - middle_depth) * pixels_per_meter);
}

void main() {
    vec4 sizes = form(8);  // half the square's side, bulk and intricacy
    float height = foot_and_height.w;
#ifdef CASTS_SHADOW
    pixels_per_meter = 1.0 / texel_width;
    float pixels = height * pixels_per_meter;
    float nearby = 1.0;
#else
    float range = length(foot_and_height.xyz + vec3(0.0, 0.0, 0.5 * height));
    float pixels = height / (range * pixel_angle);
    // Each plant has its own limit, so that the woods thin out and show no edge.
    float nearby = 1.0 - smoothstep(0.55, 0.8, range / plant_reach - 0.2 * fract(7.0 * yaw_tint_form.x));
#endif
    scale = height * nearby * smoothstep(least_pixels, 1.8 * least_pixels, pixels * sizes.y);
    slimness = 1.0 - 0.35 * smoothstep(1.0, handover, pixels * sizes.z / mesh_pixels);
    vec4 middle = clip_of(vec3(0.0, 0.0, 0.5));
#ifndef CASTS_SHADOW
    pixels_per_meter = 1.0 / (middle.w * pixel_angle);
#endif
    crown_foot = on_screen(form(0), middle.w);
    crown_tip = on_screen(form(1), middle.w);
    first_ball = on_screen(form(2), middle.w);
    second_ball = on_screen(form(3), middle.w);
    vec4 stem = form(4);
    vec4 root = on_screen(vec4(0.0, 0.0, stem.xz), middle.w);
    trunk = vec4(root.xy, on_screen(vec4(0.0, 0.0, stem.yz), middle.w).xy);
    crown_color = vec4(tinted(form(5).rgb), stem.w * smoothstep(12.0, 36.0, pixels));
    // A trunk under a pixel wide would twinkle.
    ball_color = vec4(tinted(form(6).rgb), root.z * smoothstep(0.12, 0.3, root.z));
    bark_color = vec4(tinted(form(7).rgb), pixels);
    float leaf_pixels = sqrt(height) * pixels_per_meter;
    leafage = vec4(crown_foot.xy - 9.0 * yaw_tint_form.y * leaf_pixels, 1.0 / leaf_pixels, form(5).a);

    put_square(middle, 2.0 * sizes.x * scale * pixels_per_meter + 1.0);
    if (scale == 0.0) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
}
