flat in vec3 center_x, center_y;
flat in vec3 falloff_xx, falloff_xy, falloff_yy;
flat in vec3 peak;
flat in vec3 square;
out float thickness;

void main() {
    vec3 x = gl_FragCoord.x - center_x;
    vec3 y = gl_FragCoord.y - center_y;
    thickness = dot(peak, exp(falloff_xx * x * x + falloff_xy * x * y + falloff_yy * y * y));
    // The blob of a large cut-out model may outgrow the largest square, whose edge mustn't show.
    vec2 rim = 1.0 - smoothstep(0.42, 0.5, abs(gl_FragCoord.xy - square.xy) / square.z);
    thickness *= rim.x * rim.y;
}
