// Ground colored by its true height and its slope.
#include "cover_kinds.glsl"

uniform float forest_share, sea_level;

const float GRASS_LINE = 2500.0;
const float SNOW_LINE = 2850.0;

Cover cover_of(Spot spot) {
    float height = eye_height + spot.offset.z;
    float steepness = length(spot.normal.xy);  // the sine of the slope
    float patches = 0.6 * spot.vast.a + 0.24 * spot.broad.a + 0.08 * spot.fine.a;
    float crags = 0.6 * spot.vast.r + 0.45 * spot.broad.r + 0.2 * spot.fine.r;

    // Valley floors are cleared for pasture, and the slopes above are left wooded.
    float wooded = min(1.6 * steepness - 0.25, 0.33) + patches - (1.0 - forest_share);
    wooded = min(wooded, (TREE_LINE - height) / 900.0 + patches);
    float rocky = max(2.0 * (steepness - 0.76), (height - GRASS_LINE) / 1500.0 + steepness - 0.5);
    rocky += 0.6 * crags - 0.3 * spot.hollow;
    // Snow lasts lower in gullies and on north faces, and slides off cliffs.
    float snowy = (height - SNOW_LINE) / 1400.0 + 0.2 * spot.normal.y + 0.3 * patches;
    snowy = min(snowy, 0.68 - steepness + 0.25 * snowy) + 0.45 * spot.hollow - 0.35 * crags;

    Cover cover = over(meadow(spot, height, steepness), forest(spot, height), border(spot, wooded));
    cover = over(cover, rock(spot), border(spot, 0.6 * rocky));
    cover = over(cover, snow(spot), border(spot, snowy));
    return over(cover, Cover(SEA_SAND, 0.12 * spot.tiny.gb), clamp(2.0 * (sea_level - height), 0.0, 1.0));
}
