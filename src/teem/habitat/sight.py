"""Whether an animal can see something, past the solids and the terrain."""

import numpy as np

from teem.engine.native.marks import inline, shared
from teem.engine.spatial.bvh_queries import flagged, sweep
from teem.engine.vectors import Vec, dot, limited
from teem.habitat.ground import levels
from teem.habitat.solid_flags import FOLIAGE, THREAT_BODY
from teem.habitat.space import Space

_TERRAIN_SAMPLES = 8
# Somebody who is placed by the feet has a head this high, and an animal leans this far to look past its own
# perch. Each is at most the given share of the range of sight, which suits a small world.
_HEAD_M, _HEAD_SHARE = 1.5, 0.5
_LEAN_M, _LEAN_SHARE = 0.5, 0.1
_SOLE_M = 0.01


@inline
def _free_share(bvh: np.ndarray, start: Vec, way: Vec) -> float:
    return min(sweep(bvh, start, way, 0.0, flagged(FOLIAGE | THREAT_BODY)).share, 1.0)


@inline
def _is_open(space: Space, bvh: np.ndarray, start: Vec, way: Vec) -> bool:
    if space.ground.exists:
        for sample in range(_TERRAIN_SAMPLES):
            place = start + way * ((sample + 0.5) / _TERRAIN_SAMPLES)
            if place.z < levels(space.ground, place.x, place.y)[0]:
                return False
    return _free_share(bvh, start, way) == 1


@inline
def _head_of(space: Space, bvh: np.ndarray, place: Vec, height: float) -> Vec:
    """The point `height` above the floor under a place, unless the place is higher or the ceiling lower."""
    place = place + space.up * _SOLE_M
    above_floor = height * _free_share(bvh, place, space.up * -height)
    if space.ground.exists:
        above_floor = min(above_floor, place.z - levels(space.ground, place.x, place.y)[0])
    rise = space.up * (height - above_floor)
    return place + rise * (0.95 * _free_share(bvh, place, rise))


@shared
def can_see(space: Space, bvh: np.ndarray, eye: Vec, way: Vec, reach: float) -> bool:
    """Whether an eye sees the point at the offset `way`, given its `reach` of sight. All are float64."""
    if _is_open(space, bvh, eye, way):
        return True
    head = _head_of(space, bvh, eye + way, min(_HEAD_M, _HEAD_SHARE * np.float64(reach)))
    lean = limited(way - space.up * dot(way, space.up), min(_LEAN_M, _LEAN_SHARE * np.float64(reach)))
    eye = eye + lean * (0.9 * _free_share(bvh, eye, lean))
    return _is_open(space, bvh, eye, head - eye)
