// Bare ground. Far triangles are mostly slivers, for each of which a software driver shades a whole block of
// pixels, so the costly cover is left to a pass of its own.
uniform sampler2D relief, cover;

in vec2 relief_place;

layout(location = 0) out float nearness;
layout(location = 1) out vec4 shape;
#if defined(HAS_BIOMES) && !defined(HAS_BIOME_MAP)
layout(location = 2) out vec4 shares;
#endif

void main() {
    nearness = gl_FragCoord.w;
    shape = textureLod(relief, relief_place, 0.0);
#if defined(HAS_BIOMES) && !defined(HAS_BIOME_MAP)
    shares = textureLod(cover, relief_place, 0.0);
#endif
}
