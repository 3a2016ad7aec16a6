// Sorts the pixels by depth into sky, surfaces and water, so that each kind gets a pass of its own.
uniform sampler2D nearness, water_nearness;

in vec2 picture_place;

void main() {
    float solid = textureLod(nearness, picture_place, 0.0).r;
    gl_FragDepth = textureLod(water_nearness, picture_place, 0.0).r > solid ? 0.9 : solid > 0.0 ? 0.5 : 0.1;
}
