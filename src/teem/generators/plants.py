"""Which plants grow where, as a pure function of a seed, the ground and the place."""

import math
import reprlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.engine.random import stream, uniform
from teem.errors import TeemError
from teem.generators import biomes
from teem.generators.outline import Outline, encloses
from teem.generators.plant_models import plant_models
from teem.generators.plant_sites import OPEN_SPREAD_M, TIGHT_SPREAD_M, TILE_M, Sites, sites_for
from teem.generators.stand import (
    BROADLEAF,
    CACTUS,
    CONIFER,
    FLOWER,
    KINDS,
    VARIANTS,
    WIDTHS,
    Stand,
    perches_of,
    pieces_of,
)
from teem.settings import MAX_COORDINATE_M, Settings, setting

__all__ = ["KINDS", "TILE_M", "Planting", "Stand", "perches_of", "pieces_of", "plant_models", "scatter"]

MAX_PLANTS_A_TILE = 700
MAX_TILES = 66**2

AtPoints = Callable[[np.ndarray], np.ndarray]

_NOTHING = len(KINDS)
_EDGE_OF_WOODS, _BEACH = len(biomes.BIOMES), len(biomes.BIOMES) + 1
# The chance that a site holds a tree, a bush, a rock or a cactus, and that a drift of flowers takes it.
_CHANCES = np.array(
    [
        (0.012, 0.03, 0.008, 0, 1),  # meadow
        (0.8, 0.08, 0.015, 0, 0.25),  # forest
        (0, 0.012, 0.025, 0.04, 0),  # desert
        (0, 0.01, 0.12, 0, 0),  # rock
        (0, 0, 0.015, 0, 0),  # snow
        (0, 0, 0, 0, 0),  # water
        (0, 0, 0, 0, 0),  # city
        (0.32, 0.36, 0.01, 0, 1),  # the edge of woods
        (0, 0, 0.012, 0, 0),  # a beach
    ]
)
# Each kind's least and most height, and the rise over run that it can stand on.
_HEIGHTS_M = np.array([(9.0, 13.2), (11.0, 19.0), (0.9, 2.2), (0.45, 0.9), (0.35, 1.6), (2.2, 4.6)])
_STEEPEST = np.array([0.6, 0.85, 0.9, 0.7, 1.2, 0.45])
_FREEBOARD_M = 0.25
_BEACH_HEIGHT_M = 8.0
_ALL_CONIFERS_HEIGHT_M, _ALL_CONIFERS_SLOPE = 500.0, 0.9

_GROVE_WIDTH_M, _DRIFT_WIDTH_M = TILE_M, TILE_M / 6
_DRIFT_EDGE, _DRIFT_HEART = 0.6, 0.82
_STRAY_FLOWERS = 0.09
_OFF_COLOR_FLOWERS = 0.15
_FLOWERS_A_SITE = 8
# The places of a site's flowers for a spread of 1, wound like a sunflower's seeds.
_SPIRAL = np.sqrt((np.arange(_FLOWERS_A_SITE) + 0.5) / _FLOWERS_A_SITE)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

# The random numbers of a site or a flower, by column.
_DRAWS = _CHOICE, _SIZE, _YAW, _VARIANT, _TINT = range(5)


def _multiplier(what: str) -> float:
    return setting(1.0, f"Multiplies the number of {what}.", ge=0, le=100)


class Planting(Settings):
    """How thickly each kind grows. Multipliers level off once the ground is full."""

    density: float = _multiplier("all plants")
    broadleaf: float = _multiplier("broadleaf trees")
    conifer: float = _multiplier("conifers")
    bush: float = _multiplier("bushes")
    flower: float = _multiplier("flowering plants")
    rock: float = _multiplier("rocks")
    cactus: float = _multiplier("cacti")
    area: Outline | None = setting(None, "Plants grow only within these corners, as [[x, y], …].", unit="m")


class _Land(NamedTuple):
    heights_at: AtPoints
    water_at: AtPoints
    biomes_at: AtPoints


class _Tile(NamedTuple):
    column: int
    row: int
    seed: int

    @property
    def corner(self) -> np.ndarray:
        return np.array([self.column * TILE_M, self.row * TILE_M])

    def draws(self, purpose: str, ids: np.ndarray) -> np.ndarray:
        key = stream(self.seed, f"{purpose} {self.column} {self.row}")
        return uniform(key, ids, width=len(_DRAWS)).T

    def patches(self, purpose: str, width: float, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Noise from 0 to 1 that carries on into the next tile, and a number for each place's own patch."""
        cells = round(TILE_M / width)
        knots = np.arange(cells + 1)
        ids = (self.row * cells + knots[:, None] << 32) + self.column * cells + knots
        values, labels = uniform(stream(self.seed, purpose), ids.ravel(), width=2).T
        share, cell = np.modf(places.T / width)
        east, north = share * share * (3 - 2 * share)
        first = (cell[1] * len(knots) + cell[0]).astype(np.intp)
        south_edge = values[first] * (1 - east) + values[first + 1] * east
        north_edge = values[first + len(knots)] * (1 - east) + values[first + len(knots) + 1] * east
        nearest = first + (east > 0.5) + len(knots) * (north > 0.5)
        return south_edge * (1 - north) + north_edge * north, labels[nearest]


def scatter(
    rectangle: ArrayLike,
    seed: int,
    settings: Planting,
    heights_at: AtPoints,
    water_at: AtPoints,
    biomes_at: AtPoints,
) -> Stand:
    """The plants with x0 ≤ x < x1 and y0 ≤ y < y1, for a rectangle `[[x0, y0], [x1, y1]]`.

    The functions give the ground's height, the water's level and the biome at (n, 2) points. They are asked
    about one aligned tile of `TILE_M` at a time, anywhere within each tile that the rectangle overlaps.
    So two rectangles give exactly the plants of their union.
    """
    low, high = _checked(rectangle)
    first, end = low, high
    if settings.area is not None:
        first, end = np.maximum(low, np.min(settings.area, 0)), np.minimum(high, np.max(settings.area, 0))
    if settings.density == 0 or (first >= end).any():
        return Stand.joined([])
    columns, rows = (
        range(math.floor(a / TILE_M), math.ceil(b / TILE_M)) for a, b in zip(first, end, strict=True)
    )
    if len(columns) * len(rows) > MAX_TILES:
        raise TeemError(
            f"plants: {end[0] - first[0]:,.0f} × {end[1] - first[1]:,.0f} m is too much to plant at once; "
            "give them an area of at most 8 × 8 km"
        )
    land = _Land(heights_at, water_at, biomes_at)
    stand = Stand.joined(
        [_grown(_Tile(column, row, seed), settings, land) for row in rows for column in columns]
    )
    places = stand.position[:, :2]
    is_kept = ((places >= low) & (places < high)).all(axis=1)
    if settings.area is not None:
        is_kept &= encloses(settings.area, places)
    return stand if is_kept.all() else stand[is_kept]


def _checked(rectangle: ArrayLike) -> np.ndarray:
    try:
        corners = np.asarray(rectangle, np.float64).reshape(2, 2)
        if (np.abs(corners) <= 2 * MAX_COORDINATE_M).all() and (corners[0] <= corners[1]).all():
            return corners
    except (ValueError, TypeError):
        pass
    raise TeemError(f"rectangle: should be [[x0, y0], [x1, y1]], lowest first, not {reprlib.repr(rectangle)}")


def _grown(tile: _Tile, settings: Planting, land: _Land) -> Stand:
    sites = sites_for(tile.seed)
    places, count = tile.corner + sites.places, len(sites.places)
    around = np.concatenate([places, places + sites.steps * (1, 0), places + sites.steps * (0, 1)])
    heights, east, north = np.reshape(land.heights_at(around), (3, count))
    slopes = np.hypot(east - heights, north - heights) / abs(sites.steps[0, 0])
    freeboard = heights - land.water_at(places)
    biome, nearby = np.reshape(
        land.biomes_at(np.concatenate([places, tile.corner + sites.edge_probes])), (2, -1)
    )
    chances = _CHANCES[_ground_kinds(biome, nearby, freeboard)].T * (freeboard > _FREEBOARD_M)

    draws = tile.draws("plants", np.arange(count))
    groves, _ = tile.patches("groves", _GROVE_WIDTH_M, sites.places)
    conifers = (
        3 * groves - 1.7 + np.clip(heights / _ALL_CONIFERS_HEIGHT_M, 0, 1.4) + slopes / _ALL_CONIFERS_SLOPE
    )
    kinds = _chosen_kinds(chances, np.clip(conifers, 0.03, 0.97), slopes, draws[_CHOICE], settings)
    taken = kinds != _NOTHING
    standing = _sized(kinds[taken], places[taken], heights[taken], draws[:, taken])

    fertility = chances[-1] * (slopes < _STEEPEST[FLOWER]) * ~taken * (settings.density * settings.flower)
    if not fertility.any():
        return standing
    is_tree = (kinds == BROADLEAF) | (kinds == CONIFER)
    spreads = np.where(is_tree[sites.neighbors].any(axis=1) | sites.borders, TIGHT_SPREAD_M, OPEN_SPREAD_M)
    # The cap keeps a tile quick to load, unless more flowers were asked for.
    most = int(MAX_PLANTS_A_TILE * max(1, settings.density * settings.flower))
    flowers = _flowers(tile, sites, fertility, spreads, draws[_YAW], land, most - len(standing))
    return Stand.joined([standing, flowers])


def _ground_kinds(biome: np.ndarray, nearby: np.ndarray, freeboard: np.ndarray) -> np.ndarray:
    """Each site's row of `_CHANCES`."""
    is_edge = (biome != nearby) & _is_green(biome) & ((biome == biomes.FOREST) | (nearby == biomes.FOREST))
    is_beach = (biome == biomes.DESERT) & (freeboard < _BEACH_HEIGHT_M)
    return np.where(is_edge, _EDGE_OF_WOODS, np.where(is_beach, _BEACH, biome))


def _is_green(biome: np.ndarray) -> np.ndarray:
    return (biome == biomes.MEADOW) | (biome == biomes.FOREST)


def _chosen_kinds(
    chances: np.ndarray, conifers: np.ndarray, slopes: np.ndarray, choice: np.ndarray, settings: Planting
) -> np.ndarray:
    """The kind of plant on each site, flowers aside. `conifers` is their share of the trees."""
    tree, bush, rock, cactus, _ = chances
    odds = np.array([tree * (1 - conifers), tree * conifers, bush, np.zeros_like(tree), rock, cactus])
    multipliers = np.array([[settings.density * getattr(settings, kind)] for kind in KINDS])
    odds = np.cumsum(odds * multipliers * (slopes < _STEEPEST[:, None]), axis=0)
    return (odds <= choice * np.maximum(odds[CACTUS], 1)).sum(axis=0, dtype=np.uint8)


def _flowers(
    tile: _Tile,
    sites: Sites,
    fertility: np.ndarray,
    spreads: np.ndarray,
    turns: np.ndarray,
    land: _Land,
    most: int,
) -> Stand:
    """A tile's flowers: drifts, each mostly of one color, with a few strays between them."""
    # Asking a little to one side frays the drifts, which would otherwise show the noise's lattice.
    drifts, colors = tile.patches("drifts", _DRIFT_WIDTH_M, (sites.places + sites.edge_probes) / 2)
    fullness = np.clip((drifts - _DRIFT_EDGE) / (_DRIFT_HEART - _DRIFT_EDGE), 0, 1)
    wanted = fertility * (_STRAY_FLOWERS + _FLOWERS_A_SITE * fullness)
    # Some sites round up and some down, so that the numbers come out right on the whole.
    rounding = turns * len(turns) % 1
    slot, site = np.nonzero(np.arange(_FLOWERS_A_SITE)[:, None] + rounding < wanted)
    # Slots come in order, so a full tile loses its sites' last flowers, and no site loses all.
    slot, site = slot[:most], site[:most]
    angles, reach = 2 * math.pi * turns[site] + _GOLDEN_ANGLE * slot, spreads[site] * _SPIRAL[slot]
    places = tile.corner + (sites.places[site] + (reach * np.array([np.cos(angles), np.sin(angles)])).T)
    within = ((places >= tile.corner) & (places < tile.corner + TILE_M)).all(axis=1)
    places, slot, site = places[within], slot[within], site[within]
    if not len(places):
        return Stand.joined([])
    draws = tile.draws("flowers", site * _FLOWERS_A_SITE + slot)
    draws[_VARIANT] = np.where(draws[_CHOICE] < _OFF_COLOR_FLOWERS, draws[_VARIANT], colors[site])
    heights = np.asarray(land.heights_at(places))
    suits = (heights - land.water_at(places) > _FREEBOARD_M) & _is_green(np.asarray(land.biomes_at(places)))
    return _sized(np.full(suits.sum(), FLOWER, np.uint8), places[suits], heights[suits], draws[:, suits])


def _sized(kinds: np.ndarray, places: np.ndarray, ground: np.ndarray, draws: np.ndarray) -> Stand:
    least, most = _HEIGHTS_M[kinds].T
    heights = (least + (most - least) * draws[_SIZE]).astype(np.float32)
    variants = (draws[_VARIANT] * VARIANTS).astype(np.uint8)
    return Stand(
        kind=kinds,
        position=np.column_stack([places, ground]),
        height=heights,
        width=(heights * WIDTHS[kinds, variants]).astype(np.float32),
        yaw=(2 * math.pi * draws[_YAW]).astype(np.float32),
        variant=variants,
        tint=draws[_TINT].astype(np.float32),
    )
