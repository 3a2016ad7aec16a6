// What a plant's mesh and its sprite share.
in vec4 foot_and_height;
in vec3 yaw_tint_form;

vec3 turned(vec3 own) {
    float sine = sin(yaw_tint_form.x), cosine = cos(yaw_tint_form.x);
    return vec3(mat2(cosine, sine, -sine, cosine) * own.xy, own.z);
}

vec3 tinted(vec3 color) {
    // The models' greens are as bright as toys, and are muted to sit among the ground's colors.
    float greenness = clamp(8.0 * (color.g - max(color.r, color.b)), 0.0, 1.0);
    vec3 muted = (0.075 + 0.66 * color) * mix(vec3(0.88, 0.97, 0.92), vec3(1.14, 1.04, 0.8), yaw_tint_form.y);
    return mix(color, muted, greenness) * mix(vec3(0.86), vec3(1.0), yaw_tint_form.y);
}
