uniform sampler2D nearness;

// Whether the backdrop is in front of this fragment by more than a share of its depth.
// The fragment's `w` is one over its depth too.
bool is_hidden(float leeway) {
    return texelFetch(nearness, ivec2(gl_FragCoord.xy), 0).r > gl_FragCoord.w * (1.0 + leeway);
}
