// Layers of noise, from kilometers down to centimeters, that stand in for what a heightmap lacks.
uniform sampler2D noise;
uniform vec2 to_detail[5];  // complex numbers, which turn and scale
uniform vec2 eye_in_detail[5];
uniform float detail_level[5];

struct Spot {
    vec3 offset;
    vec3 normal;
    float hollow;     // from -1 on a ridge to 1 in a gully
    float footprint;  // log2 of the meters that a pixel covers
    // Each layer: a rough height, its two slopes and unrelated patches, with a deviation of about 1/3.
    vec4 vast, broad, fine, tiny;
};

struct Cover {
    vec3 color;  // as displayed
    vec2 slope;
};

vec4 layer(sampler2D pattern, int index, vec2 place, float footprint) {
    vec2 turn = to_detail[index];
    mat2 to_pattern = mat2(turn.x, turn.y, -turn.y, turn.x);
    vec4 texel = textureLod(pattern, eye_in_detail[index] + to_pattern * place, footprint + detail_level[index]);
    texel = 2.0 * texel - 1.0;
    return vec4(texel.r, texel.gb * to_pattern / length(turn), texel.a);
}

Spot spot_at(vec3 offset, vec3 normal, float hollow) {
    float range = length(offset);
    // Between a slanted pixel's short and long sides: a software driver's anisotropic filter is too slow.
    float slant = max(abs(dot(normal, offset)) / range, 0.02);
    float footprint = log2(range * pixel_angle) - 0.6 * log2(slant);
    return Spot(
        offset, normal, hollow, footprint,
#if defined(HAS_BIOMES) && !defined(HAS_FINE_DETAIL)
        vec4(0.0),
#else
        layer(noise, 0, offset.xy, footprint),
#endif
        layer(noise, 1, offset.xy, footprint),
        layer(noise, 2, offset.xy, footprint),
        layer(noise, 3, offset.xy, footprint)
    );
}
