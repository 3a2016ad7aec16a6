"""A city cut into square chunks, each of which is drawn or left out as a whole."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from teem.city_plan import CityPlan, Rectangle
from teem.habitat.city.barriers import Panels
from teem.habitat.city.bridges import Blocks
from teem.habitat.city.buildings import Shells
from teem.habitat.city.furniture import placings_of
from teem.habitat.city.geometry import HeightsAt
from teem.habitat.city.site import Site, level_ground
from teem.habitat.city.wires import links_of
from teem.habitat.terrain import Terrain
from teem.habitat.tiles import Key
from teem.render.city import buildings, furniture
from teem.render.city.bridges import bridges
from teem.render.city.faces import NO_FACES
from teem.render.city.paving import foundation, paving

WIDTH_M = 128.0
# Paving reaches at most this far from the line of its street.
STREET_REACH_M = 21.0

_TALLEST_FURNITURE_M = 25.0


class CityChunks(Protocol):
    ground: HeightsAt
    has_own_ground: bool
    foundation: np.ndarray
    """Faces of level paving that hides the terrain."""

    def near(self, eye: np.ndarray, reach: float) -> tuple[list[Key], np.ndarray]:
        """At least the squares within reach, and (n, 2, 3) boxes around what they hold."""

    def plan(self, key: Key) -> CityPlan:
        """The solids that belong to the square, and all areas and streets that touch it."""


class Layer(NamedTuple):
    """One kind of thing that a square can show."""

    build: Callable[[CityPlan, CityChunks], np.ndarray]
    shader: str
    scales: tuple[float, float] = (0.0, np.inf)
    """The range of pixels to a meter in which the layer shows."""


def _roofs(plan: CityPlan, chunks: CityChunks) -> np.ndarray:
    pads = placings_of(CityPlan(plan.extent, helipads=plan.helipads), chunks.ground)
    return np.concatenate([buildings.roofs(Shells(plan.buildings, chunks.ground)), furniture.furniture(pads)])


def _trim(plan: CityPlan, chunks: CityChunks) -> np.ndarray:
    shells, panels = Shells(plan.buildings, chunks.ground), Panels(plan.barriers, chunks.ground)
    return np.concatenate([buildings.trim(shells), buildings.hedges_and_walls(panels)])


def _furniture(plan: CityPlan, chunks: CityChunks, is_fine: bool) -> np.ndarray:
    placings = (each for each in placings_of(plan, chunks.ground) if each.name != "helipad")
    return furniture.furniture(placings, is_fine)


def _paving(plan: CityPlan, chunks: CityChunks, is_fine: bool) -> np.ndarray:
    return paving(plan, chunks.ground, chunks.has_own_ground, is_fine)


_FINE_PAVING_SCALE, _FINE_FURNITURE_SCALE = 2.0, 12.0
# In the order of drawing. What hides the most comes first, and paving last, since it leaves no depth.
LAYERS = (
    Layer(lambda plan, chunks: buildings.facades(Shells(plan.buildings, chunks.ground)), "IS_FACADE"),
    Layer(_roofs, "IS_MASONRY"),
    Layer(lambda plan, at: bridges(Blocks(plan.decks, at.ground)), "IS_MASONRY"),
    Layer(_trim, "IS_MASONRY", (1.0, np.inf)),
    Layer(functools.partial(_furniture, is_fine=True), "IS_PLAIN", (_FINE_FURNITURE_SCALE, np.inf)),
    Layer(functools.partial(_furniture, is_fine=False), "IS_PLAIN", (3.0, _FINE_FURNITURE_SCALE)),
    Layer(
        lambda plan, at: furniture.wire_rods(*links_of(plan.power_lines, at.ground)), "IS_PLAIN", (25, np.inf)
    ),
    Layer(
        lambda plan, at: furniture.wire_lines(*links_of(plan.power_lines, at.ground)), "IS_WIRE", (4, np.inf)
    ),
    Layer(lambda plan, at: buildings.fences(Panels(plan.barriers, at.ground)), "IS_FENCE", (1.5, np.inf)),
    Layer(functools.partial(_paving, is_fine=True), "IS_PAVING", (_FINE_PAVING_SCALE, np.inf)),
    Layer(functools.partial(_paving, is_fine=False), "IS_PAVING", (0.0, _FINE_PAVING_SCALE)),
)


def square_of(key: Key) -> Rectangle:
    return key[0] * WIDTH_M, key[1] * WIDTH_M, (key[0] + 1) * WIDTH_M, (key[1] + 1) * WIDTH_M


class BoundedCityChunks:
    def __init__(self, site: Site, terrain: Terrain) -> None:
        self.has_own_ground = site.has_own_ground
        self.ground: HeightsAt = level_ground if site.has_own_ground else terrain.height
        self.foundation = foundation(site.plan) if site.has_own_ground else NO_FACES
        whole, self._plans = site.plan, dict[Key, CityPlan]()
        spans: dict[Key, list[tuple[float, ...]]] = defaultdict(list)
        for name in ("buildings", "decks", "barriers", "power_lines", "props", "helipads"):
            for thing in getattr(whole, name):
                shape = getattr(thing, "outline", None) or getattr(thing, "line", None)
                west, south, east, north = shape.bounds if shape else thing.at * 2
                key = int((west + east) / 2 // WIDTH_M), int((south + north) / 2 // WIDTH_M)
                getattr(self._plan_for(key), name).append(thing)
                spans[key].append(
                    (west, south, east, north, getattr(thing, "top", getattr(thing, "height", 0)))
                )
        first, last = np.reshape(whole.extent, (2, 2)) // WIDTH_M
        keys = [
            (int(first[0]) + i, int(first[1]) + j) for i, j in np.ndindex(*(last - first + 1).astype(int))
        ]
        squares = shapely.STRtree(shapely.box(*np.transpose([square_of(key) for key in keys])))
        for name, field, reach in (("areas", "outline", 0.0), ("streets", "line", STREET_REACH_M)):
            things = getattr(whole, name)
            shapes = np.array([getattr(thing, field) for thing in things], object)
            for thing, square in squares.query(shapes, "dwithin", reach).T.tolist():
                getattr(self._plan_for(keys[square]), name).append(things[thing])
        self._keys = list(self._plans)
        self._boxes = np.reshape([self._box(key, spans[key]) for key in self._keys], (-1, 2, 3))

    def near(self, eye: np.ndarray, reach: float) -> tuple[list[Key], np.ndarray]:
        return self._keys, self._boxes

    def plan(self, key: Key) -> CityPlan:
        return self._plans[key]

    def _plan_for(self, key: Key) -> CityPlan:
        if key not in self._plans:
            self._plans[key] = CityPlan(square_of(key))
        return self._plans[key]

    def _box(self, key: Key, spans: list[tuple[float, ...]]) -> np.ndarray:
        rows = np.array([(*square_of(key), _TALLEST_FURNITURE_M), *spans])
        low, high = rows[:, :2].min(axis=0) - 8, rows[:, 2:4].max(axis=0) + 8
        heights = self.ground(np.stack(np.meshgrid(*np.linspace(low, high, 9).T), axis=-1).reshape(-1, 2))
        slack = 1 + np.ptp(heights) / 4
        return np.array([[*low, heights.min() - slack], [*high, heights.max() + slack + rows[:, 4].max()]])
