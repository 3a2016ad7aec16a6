#include "lens.glsl"

in vec3 corner;

flat out float rise;

void main() {
    rise = corner.z;
    gl_Position = to_clip * vec4(corner, 1.0);
    gl_Position.z = gl_Position.w - 0.02;  // clipped 1 cm from the eye, and never far away
}
