// Ground colored by the terrain's texture.
uniform sampler2D photo;
uniform vec2 eye_in_map;
uniform vec2 map_size;  // meters
uniform float photo_level;
uniform vec3 photo_mean;
uniform float photo_fade;  // meters

const float PHOTO_EXPOSURE = 0.92;

Cover cover_of(Spot spot) {
    vec2 place = eye_in_map + spot.offset.xy / map_size;
    // Outside, the picture is mirrored and then fades, as the heights do. Its first row is north.
    vec2 folded = 1.0 - abs(mod(place, 2.0) - 1.0);
    vec3 color = textureLod(photo, vec2(folded.x, 1.0 - folded.y), spot.footprint + photo_level).rgb;
    float beyond = smoothstep(0.0, photo_fade, length((place - clamp(place, 0.0, 1.0)) * map_size));
    color = mix(color, photo_mean * (1.0 + 0.25 * spot.vast.a + 0.15 * spot.broad.a), beyond);
    // Grain appears only where the picture is so enlarged that it has none of its own.
    float enlarged = smoothstep(0.0, 3.0, -spot.footprint - photo_level);
    vec4 grain = enlarged * (0.5 * spot.broad + spot.fine + spot.tiny);
    return Cover(PHOTO_EXPOSURE * color * (1.0 + 0.10 * grain.a), 0.15 * grain.gb);
}
