uniform vec4 box;  // the corner and the size, in pixels
uniform vec2 picture_size;

out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * (box.xy + place * box.zw) / picture_size - 1.0, 0.0, 1.0);
}
