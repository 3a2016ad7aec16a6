"""The places in a tile where something may grow.

Sites keep their distance, across tile edges too, and no plant is wide enough to reach over the next site. So
trunks never overlap and no top is inside another plant, on any slope, and no tile has to ask its neighbors.
Every tile has the same sites. What stands on them differs, which hides that.
"""

import functools
from typing import NamedTuple

import numpy as np

from teem.engine.random import stream, uniform

TILE_M = 128.0
SITE_GAP_M = 5.6
WIDEST_CROWN_RADIUS_M = 4.6
# How far flowers spread from their site: in the open, and where a tree may stand next to it.
OPEN_SPREAD_M, TIGHT_SPREAD_M = 2.6, 0.95

_DARTS = 6000
_MOST_NEIGHBORS = 7
_EDGE_MARGIN_M = 0.01
_SLOPE_STEP_M = 1.5
_EDGE_PROBE_M = 9.0


class Sites(NamedTuple):
    """A tile's sites. Places are in meters from its south-west corner, and all are within it."""

    places: np.ndarray
    steps: np.ndarray
    """The (n, 2) offsets over which slopes are measured, in m, toward the middle of the tile."""
    edge_probes: np.ndarray
    """A place near each site. Where its biome differs, the site is at an edge."""
    neighbors: np.ndarray
    """The sites whose crowns could cover a site's open spread, padded with the site's own index."""
    borders: np.ndarray
    """Whether a site of the next tile could cover each site's open spread too."""


@functools.lru_cache(maxsize=8)
def sites_for(seed: int) -> Sites:
    draws = uniform(stream(seed, "plant sites"), np.arange(_DARTS), width=4)
    darts = (_EDGE_MARGIN_M + draws[:, :2] * (TILE_M - 2 * _EDGE_MARGIN_M)).T
    chosen = []
    while darts.size:
        chosen.append(darts[:, 0].copy())
        darts = darts.compress(_squared_gaps(darts - darts[:, :1]) >= SITE_GAP_M**2, axis=1)
    places = np.array(chosen)

    offsets = places.T[:, :, None] - places.T[:, None]
    gaps = _squared_gaps(offsets)
    is_near = gaps < (WIDEST_CROWN_RADIUS_M + OPEN_SPREAD_M) ** 2
    nearest = np.argsort(gaps, axis=1, kind="stable")[:, 1 : 1 + _MOST_NEIGHBORS]
    own = np.arange(len(places))[:, None]
    return Sites(
        places=places,
        steps=np.where(places < TILE_M / 2, _SLOPE_STEP_M, -_SLOPE_STEP_M),
        edge_probes=np.clip(
            places + (2 * draws[: len(places), 2:] - 1) * _EDGE_PROBE_M,
            _EDGE_MARGIN_M,
            TILE_M - _EDGE_MARGIN_M,
        ),
        neighbors=np.where(is_near[own, nearest], nearest, own),
        borders=(is_near & (np.abs(offsets).max(axis=0) > TILE_M / 2)).any(axis=1),
    )


def _squared_gaps(offsets: np.ndarray) -> np.ndarray:
    """The squared lengths of (2, …) offsets, by the shortest way among repeating tiles."""
    east, north = np.minimum(np.abs(offsets), TILE_M - np.abs(offsets))
    return east * east + north * north
