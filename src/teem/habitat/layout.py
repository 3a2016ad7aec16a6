"""What a world's space is made from, besides its ground and its level's solids."""

import math
from typing import NamedTuple

from teem.engine.native.marks import native
from teem.engine.runtime.text import refuse
from teem.engine.vectors import Vec
from teem.habitat.extent import NO_EXTENT, Extent
from teem.habitat.solid_set import MAP, MESH, SolidList
from teem.settings import MAX_COORDINATE_M

# Default bounds reach this far above the highest ground.
HEADROOM_M = 1000.0
# Without a terrain, bounds reach above the meshes by this share of their width, and are at least this roomy.
_MESH_HEADROOM_SHARE = 0.5
_LEAST_ROOM_M = 20.0
_THINNEST_LEVEL_M = 1.0
LEAST_WIDTH_M = 1e-4


class Layout(NamedTuple):
    bounds: Extent
    """Those that were given, if any. A z may be infinite."""
    wraps: bool
    terrain: Extent
    """That of a bounded terrain."""
    site: Extent
    """That of the city on the terrain, or without a terrain that of the habitat's tile maps."""


OPEN_LAYOUT = Layout(NO_EXTENT, False, NO_EXTENT, NO_EXTENT)


@native
def default_bounds(layout: Layout, solids: SolidList) -> Extent:
    """Around the tile maps, or else the terrain, the meshes and the air above. There may be none."""
    meshes, maps = NO_EXTENT, layout.site
    for solid in solids:
        if solid.role == MESH:
            meshes = meshes.joined(solid.extent)
        elif solid.role == MAP:
            maps = maps.joined(solid.extent)
    if layout.terrain.exists:
        aired = Extent(layout.terrain.low, layout.terrain.high + Vec(0.0, 0.0, HEADROOM_M))
        return aired.joined(meshes).joined(layout.site)
    if maps.exists or not meshes.exists:
        return maps
    size = meshes.high - meshes.low
    room = max(_LEAST_ROOM_M, max(size.x, size.y, size.z) / 2)
    aside = Vec(room if size.x < _THINNEST_LEVEL_M else 0.0, room if size.y < _THINNEST_LEVEL_M else 0.0, 0.0)
    above = max(_LEAST_ROOM_M, _MESH_HEADROOM_SHARE * max(size.x, size.y))
    return Extent(meshes.low - aside, meshes.high + aside + Vec(0.0, 0.0, above))


@native
def checked_bounds(low: Vec, high: Vec) -> Extent:
    """A z of NaN stands for no floor or no ceiling."""
    for axis in range(3):
        for number in (low[axis], high[axis]):
            if not (abs(number) <= MAX_COORDINATE_M or (axis == 2 and math.isnan(number))):
                refuse(f"bounds: should be within {MAX_COORDINATE_M} m of the origin, not {number}")
        # A 2D world may give z as 0 to 0.
        if high[axis] < low[axis] or (axis < 2 and high[axis] - low[axis] < LEAST_WIDTH_M):
            name = "x" if axis == 0 else "y" if axis == 1 else "z"
            refuse(f"bounds: max should exceed min, but {name} runs from {low[axis]} to {high[axis]}")
    return Extent(
        low._replace(z=-math.inf if math.isnan(low.z) else low.z),
        high._replace(z=math.inf if math.isnan(high.z) else high.z),
    )
