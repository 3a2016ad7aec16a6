// A mark is a stroke between two points of the picture, in pixels. A dot is a stroke of no length.
in vec4 ends;
in vec4 first_color;
in vec4 last_color;
in vec2 end_nearness;
in float radius;
in float style;

uniform vec2 picture_size;

out vec2 place;  // along the stroke from its start, and across it
flat out vec3 shape;  // length, radius and style
flat out vec4 colors[2];
flat out vec2 nearnesses;

const float MARGIN = 3.0;  // pixels, for the outline

void main() {
    vec2 way = ends.zw - ends.xy;
    float span = length(way);
    vec2 along = span > 1e-3 ? way / span : vec2(1.0, 0.0);
    float reach = radius + MARGIN;
    place = vec2((gl_VertexID & 1) == 0 ? -reach : span + reach, (gl_VertexID & 2) == 0 ? -reach : reach);
    shape = vec3(span, radius, style);
    colors[0] = first_color;
    colors[1] = last_color;
    nearnesses = end_nearness;
    vec2 pixel = ends.xy + place.x * along + place.y * vec2(-along.y, along.x);
    gl_Position = vec4(2.0 * pixel / picture_size - 1.0, 0.0, 1.0);
}
