uniform sampler2D nearness;

// Whether the backdrop is in front of this fragment, whose `w` is one over its depth too.
bool is_hidden() {
    return texelFetch(nearness, ivec2(gl_FragCoord.xy), 0).r > gl_FragCoord.w;
}
