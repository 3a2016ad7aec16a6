// Rippled sand, for ground that is under water.
const vec3 SEA_SAND = vec3(0.65, 0.62, 0.53);
const vec3 SILT = vec3(0.52, 0.52, 0.43);

Cover sea_bed(Spot spot) {
    float phase = 70.0 * spot.fine.a + 9.0 * spot.tiny.a;
    float ripples = sin(phase) * (1.0 - smoothstep(-6.0, -3.5, spot.footprint));
    vec3 color = mix(SEA_SAND, SILT, smoothstep(0.0, 0.9, spot.tiny.r + 0.6 * spot.fine.r));
    return Cover(color * (1.0 + 0.03 * ripples + 0.04 * spot.tiny.g), 0.12 * spot.tiny.gb);
}
