#include "lens.glsl"
#include "air.glsl"
#include "shade.glsl"
#include "detail.glsl"
#ifdef HAS_PHOTO
#include "photo_cover.glsl"
#else
#include "natural_cover.glsl"
#endif

uniform sampler2D relief;
uniform float reach;

in vec3 offset;
in vec2 relief_place;
layout(location = 0) out vec4 pixel;
layout(location = 1) out float nearness;

void main() {
    vec4 shape = 2.0 * textureLod(relief, relief_place, 0.0) - 1.0;
    Spot spot = spot_at(offset, normalize(shape.xyz), shape.w);
    Cover cover = cover_of(spot);

    vec3 normal = normalize(spot.normal - vec3(cover.slope * spot.normal.z, 0.0));
    // Grass and trees stand up, so level ground catches more of a low sun than a smooth plane would.
    float facing = max(dot(normal, sun) + 0.12, 0.0) * smoothstep(-0.15, 0.08, dot(spot.normal, sun));
    vec3 light = sunlight * facing * sunshine(offset).x + ambient_light(normal) * (1.0 - 0.45 * spot.hollow);

    float ending = smoothstep(0.45 * reach, reach, length(offset.xy));
    vec3 color = to_display(seen_through_air(cover.albedo * light, offset, ending));
    pixel = vec4(dithered(color, gl_FragCoord.xy), 1.0);
    nearness = gl_FragCoord.w;
}
