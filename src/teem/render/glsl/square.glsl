// A square of some pixels a side around a place in clip space. See squares.py.
const float LARGEST_POINT = 64.0;

void put_square(vec4 middle, float side) {
#ifdef IS_LARGE
    vec2 corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    gl_Position = vec4(middle.xy + corner * side / picture_size * middle.w, middle.zw);
#else
    // A point whose center is outside the picture would be dropped whole.
    gl_Position = vec4(clamp(middle.xy / middle.w, -0.9999, 0.9999) * middle.w, middle.zw);
    gl_PointSize = clamp(side, 1.0, LARGEST_POINT);
#endif
}
