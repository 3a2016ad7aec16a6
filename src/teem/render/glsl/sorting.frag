// Sorts the pixels by depth into sky, surfaces and water, so that each kind gets a pass of its own.
uniform sampler2D nearness, water_nearness;
uniform vec2 picture_size;

void main() {
    vec2 place = gl_FragCoord.xy / picture_size;
    float solid = textureLod(nearness, place, 0.0).r;
    gl_FragDepth = textureLod(water_nearness, place, 0.0).r > solid ? 0.9 : solid > 0.0 ? 0.5 : 0.1;
}
