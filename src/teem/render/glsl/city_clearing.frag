// Takes the depth off bare ground that paving will hide, so that its cover is skipped.
layout(location = 0) out float nearness;

void main() {
    nearness = gl_FragCoord.w;
    gl_FragDepth = 1.0;
}
