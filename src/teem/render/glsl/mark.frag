uniform sampler2D nearness;
uniform vec2 picture_size;
uniform float pen;  // pixels

in vec2 place;
flat in vec3 shape;
flat in vec4 colors[2];
flat in vec2 nearnesses;

out vec4 pixel;

const float STROKE = 0.0, BALL = 1.0, RING = 2.0, ARROWHEAD = 3.0, SPOT = 4.0, PLATE = 5.0;
const float HIDDEN_OPACITY = 0.25;
const float HIDING_LEEWAY = 1.06;
const float PLATE_ROUNDING = 6.0;  // pens
const vec3 LAMP = vec3(-0.42, -0.57, 0.71);

void main() {
    float span = max(shape.x, 1e-3), radius = max(shape.y, 1e-3), style = shape.z;
    float along = clamp(place.x / span, 0.0, 1.0);
    vec2 offset = place - vec2(along * span, 0.0);
    vec4 color = mix(colors[0], colors[1], along);

    float outside = length(offset) - radius;
    if (style == RING) outside = abs(outside + pen) - pen;
    if (style == ARROWHEAD) {
        float side = (abs(place.y) - radius * (1.0 - place.x / span)) * span / length(vec2(span, radius));
        outside = max(max(side, -place.x), place.x - span - 1.0);
    }
    if (style == PLATE) {
        float rounding = min(PLATE_ROUNDING * pen, radius);
        outside = length(max(abs(offset) - radius + rounding, 0.0)) - rounding;
    }
    if (style == BALL) {
        vec2 across = offset / radius;
        float lit = max(dot(vec3(across, sqrt(max(1.0 - dot(across, across), 0.0))), LAMP), 0.0);
        color.rgb = color.rgb * (0.55 + 0.5 * lit) + 0.5 * pow(lit, 24.0);
    }

    // A dark outline keeps a mark legible on sky and on snow.
    float ink = clamp(0.5 - outside, 0.0, 1.0);
    float outline = style >= SPOT ? 0.0 : 0.45 * clamp(0.5 + pen - outside, 0.0, 1.0);
    float scenery = textureLod(nearness, gl_FragCoord.xy / picture_size, 0.0).r;
    bool is_hidden = scenery > HIDING_LEEWAY * mix(nearnesses.x, nearnesses.y, along);
    pixel = vec4(color.rgb * ink, max(ink, outline)) * color.a * (is_hidden ? HIDDEN_OPACITY : 1.0);
}
