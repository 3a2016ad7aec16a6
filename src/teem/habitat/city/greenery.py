"""What is scattered over a city's open ground: flowers in the parks, and patches where birds walk."""

import math

import numpy as np
import shapely

from teem.city_plan import CityPlan
from teem.engine.random import stream, uniform
from teem.generators.stand import FLOWER, KINDS, VARIANTS, WIDTHS, Stand
from teem.habitat.city.geometry import HeightsAt, raised, ranks

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# Points wound like a sunflower's seeds, at least 1 apart.
_SEEDS = np.sqrt(np.arange(64) + 0.5) * np.exp(1j * _GOLDEN_ANGLE * np.arange(64)) / 1.5
_FLOWER_HEIGHTS_M = (0.45, 0.85)
_MOST_PATCHES = 20_000
_VERGE_M = 0.4


def plants_of(plan: CityPlan, ground: HeightsAt, seed: int) -> Stand:
    """The plan's own plants, and beds of flowers, each of one color."""
    beds, colors = _patches(plan.outlines("park"), stream(seed, "flower beds"), 11.0, 0.6, (8, 26), 0.7)
    is_free = ~_is_covered(plan, beds, ("water", "plaza"), avoids_paths=True)
    beds, colors = beds[is_free], colors[is_free]
    places = np.concatenate([np.reshape([plant.at for plant in plan.plants], (-1, 2)), beds])
    size, yaw, variant, tint = uniform(stream(seed, "city plants"), _ids_of(places * 16), width=4).T
    own = len(plan.plants)
    variant[own:] = colors
    kinds = np.array([KINDS.index(plant.kind) for plant in plan.plants] + [FLOWER] * len(beds), np.uint8)
    heights = np.array(np.interp(size, (0, 1), _FLOWER_HEIGHTS_M), np.float32)
    heights[:own] = [plant.height for plant in plan.plants]
    variants = (variant * VARIANTS).astype(np.uint8)
    return Stand(
        kind=kinds,
        position=raised(places, ground(places)),
        height=heights,
        width=(heights * WIDTHS[kinds, variants]).astype(np.float32),
        yaw=(math.tau * yaw).astype(np.float32),
        variant=variants,
        tint=tint.astype(np.float32),
    )


def walking_places(plan: CityPlan, seed: int) -> np.ndarray:
    """The (n, 2) places where birds walk: patches on the plazas, and fewer on the parks' lawns."""
    paved, _ = _patches(plan.outlines("plaza"), stream(seed, "plazas"), 13.0, 0.8, (20, 48), 0.8)
    green, _ = _patches(plan.outlines("park"), stream(seed, "lawns"), 16.0, 0.5, (12, 30), 0.9)
    places = np.concatenate([paved, green])
    return places[~_is_covered(plan, places, ("water",), avoids_paths=False)]


def _patches(
    outlines: list[shapely.Polygon],
    key: np.uint64,
    pitch: float,
    chance: float,
    counts: tuple[int, int],
    gap: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Places within the outlines, in patches about `pitch` apart, and a number from 0 to 1 for each patch."""
    if not outlines:
        return np.empty((0, 2)), np.empty(0)
    shapes = np.array(outlines, object)
    boxes = shapely.bounds(shapes).reshape(-1, 2, 2)
    pitch = max(pitch, math.sqrt(np.ptp(boxes, axis=1).prod(axis=1).sum() / _MOST_PATCHES))
    firsts = np.floor(boxes[:, 0] / pitch)
    sizes = (np.floor(boxes[:, 1] / pitch) - firsts + 1).astype(np.intp)
    owners, rank = ranks(sizes.prod(axis=1))
    cells = firsts[owners] + np.column_stack(np.divmod(rank, sizes[owners, 1]))
    east, north, choice, fullness, label = uniform(key, _ids_of(cells), width=5).T
    middles = (cells + 0.25 + 0.5 * np.column_stack([east, north])) * pitch
    patch, seed = ranks(np.interp(fullness, (0, 1), counts).astype(np.intp) * (choice < chance))
    offsets = gap * _SEEDS[seed] * np.exp(1j * math.tau * label[patch])
    places = middles[patch] + np.column_stack([offsets.real, offsets.imag])
    shapely.prepare(shapes)
    is_inside = shapely.contains_xy(shapes[owners[patch]], *places.T)
    # Where outlines overlap, each has the same patches.
    _, kept = np.unique(places[is_inside] @ (1, 1j), return_index=True)
    kept = np.flatnonzero(is_inside)[np.sort(kept)]
    return places[kept], label[patch[kept]]


def _is_covered(plan: CityPlan, places: np.ndarray, kinds: tuple[str, ...], avoids_paths: bool) -> np.ndarray:
    """Whether each place is covered by a road, a building on the ground, or an area of these kinds."""
    is_covered = np.zeros(len(places), bool)
    if len(places):
        streets = [each for each in plan.streets if avoids_paths or each.kind not in ("path", "trail")]
        solid = plan.outlines(*kinds) + [each.outline for each in plan.buildings if each.base == 0]
        reaches = [each.width / 2 + _VERGE_M for each in streets] + [_VERGE_M] * len(solid)
        shapes = np.array([each.line for each in streets] + solid, object)
        is_covered[shapely.STRtree(shapely.points(places)).query(shapes, "dwithin", reaches)[1]] = True
    return is_covered


def _ids_of(places: np.ndarray) -> np.ndarray:
    column, row = np.floor(places).astype(np.int64).T
    return (column << 32) + row
