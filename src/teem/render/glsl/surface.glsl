// What a surface leaves for the lighting.
layout(location = 0) out vec4 paint;
layout(location = 1) out vec4 facing;
layout(location = 2) out float nearness;

// `openness` scales the ambient light, up to 2. `wrap` is how far sunlight reaches around the far side.
void put_surface(vec3 color, float openness, vec3 normal, float wrap, float own_nearness) {
    paint = vec4(color, 0.5 * openness);
    facing = vec4(0.5 + 0.5 * normal, wrap);
    nearness = own_nearness;
}
