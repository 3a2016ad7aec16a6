// For labels, each animal is drawn alone in a cell of a sheet, whole pixels away from its place in the picture.
// `cell` has that way, and the animal's number.
uniform vec2 sheet_size;
uniform vec2 jitter;  // pixels

vec4 in_cell(vec4 clip, vec3 cell) {
    vec2 pixels = 0.5 * (clip.xy + clip.w) * picture_size + (cell.xy + jitter) * clip.w;
    // It is clipped 1 cm from the eye, and never far away.
    return vec4(2.0 * pixels / sheet_size - clip.w, 0.5 * clip.w - 0.015, clip.w);
}
