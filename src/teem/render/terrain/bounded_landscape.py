"""A bounded terrain, and scenery that carries it on to the horizon."""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from teem.habitat.land import Land
from teem.habitat.layer import Layer, grid_points
from teem.render.terrain.chunk_mesh import Patch, relief_texels, water_rectangles
from teem.render.terrain.chunks import CHUNK_CELLS, Chunk, ChunkBounds, errors_by_level, lost_by_halving
from teem.render.terrain.landscape import HeightsAt, Landscape
from teem.render.terrain.patterns import fractal
from teem.render.terrain.surroundings import HILL_PATTERN_SIZE, Surroundings, folded

_HILL_DEVIATION = 0.22  # of the terrain's relief
_STEEPEST_RELIEF = 0.25  # of the terrain's width: a single spire shouldn't raise spires all around
_MOST_HILL_DEVIATION_M = 250.0  # the hills are smooth, and as mountains they would look like snowy domes
_COAST_RELIEFS = 0.2  # above the sea, over which hills begin to rise from mirrored ground
# Halving the cells of rough ground reveals about half of what is missing.
_SCENERY_ERROR_FACTOR = 2.0
_MOST_TEXELS_PER_CELL = 4
_HOLLOW_RADIUS = 0.005  # of the landscape's width
_LEAST_HOLLOW_RADIUS_CELLS = 2.0
_SHADE_DIAGONALS = 1.5  # of the true ground
_SHADE_TEXELS = 768
_MOST_BOUNDS_KEPT = 20_000


class BoundedLandscape(Landscape):
    """Heights everywhere, at meters east and north of the terrain's first sample.

    Wherever animals can be, this is `terrain.height`. Farther out it is the terrain's mirror image, which
    meets it without a step and has its character, and then hills of a like height.
    """

    def __init__(self, land: Land, room: np.ndarray | None = None) -> None:
        """`room` is [[x0, y0], [x1, y1]], the world's bounds, which may reach beyond the terrain."""
        assert land.terrain is not None
        terrain = self.terrain = land.terrain
        self.water = land.water
        wants_biomes = land.given_biomes or terrain._biomes or land.planting or len(land.stand)
        self.biomes: Layer | None = land.wild_biomes if wants_biomes and terrain.texture is None else None
        self.origin = np.array(terrain.origin)
        self.spacing = np.array(terrain.spacing)
        self.lowest, self.highest = terrain.bounds[:, 2].tolist()
        self.relief = self.highest - self.lowest
        corners = np.vstack([terrain.bounds[:, :2], *([] if room is None else [room])]) - self.origin
        # Whole cells, so that no triangle is part terrain and part scenery.
        cells = np.round(corners / self.spacing, 6)
        self.true_min = np.floor(cells.min(axis=0)) * self.spacing
        self.true_max = np.ceil(cells.max(axis=0)) * self.spacing
        self.width = float(np.sqrt(np.prod(self.true_max - self.true_min)))
        rows, columns = terrain.grid.shape
        mean_height = float(terrain.grid[:: 1 + rows // 256, :: 1 + columns // 256].mean(dtype=float))
        hills = fractal(HILL_PATTERN_SIZE, longest=7, falloff=2.8, seed=3)
        deviation = _HILL_DEVIATION * min(self.relief, _STEEPEST_RELIEF * self.width)
        hills *= min(deviation, _MOST_HILL_DEVIATION_M)
        lakes = self.water.lakes
        # A lake is mirrored if it is part of a landscape, or if the terrain's edge would cut it off.
        self._has_far_lakes = lakes is not None and bool(
            terrain._water is not None
            or (lakes.origin <= terrain.bounds[0, :2]).any()
            or (
                lakes.origin + np.multiply(lakes.values.shape[::-1], lakes.cell) >= terrain.bounds[1, :2]
            ).any()
        )
        self._surroundings = Surroundings(
            grid=terrain.grid,
            spacing=(float(self.spacing[0]), float(self.spacing[1])),
            true_min=tuple(self.true_min.tolist()),
            true_max=tuple(self.true_max.tolist()),
            width=self.width,
            hills=mean_height + hills,
            is_covered=self.biomes is not None or self._has_far_lakes,
            sea=float(self.water.sea),
            coast_height=max(_COAST_RELIEFS * self.relief, 1.0),
        )
        self._grid_errors = errors_by_level(terrain.grid)
        self._cached_bounds = functools.lru_cache(_MOST_BOUNDS_KEPT)(self._bounds)
        self.shade_width = _SHADE_DIAGONALS * math.dist(self.true_min, self.true_max)
        self.shade_texels = _SHADE_TEXELS

    def height(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """`x` and `y` broadcast, so a row and a column give a lattice."""
        return self._surroundings.heights(x, y)

    def height_under(self, positions: np.ndarray) -> np.ndarray:
        return self.height(positions[..., 0] - self.origin[0], positions[..., 1] - self.origin[1])

    def mirrored(self, places: np.ndarray) -> np.ndarray:
        """The places on the true ground that (..., 2) places are images of, in the world's coordinates."""
        return folded(places[..., :2] - self.origin, self.true_min, self.true_max) + self.origin

    def surface_under(self, positions: np.ndarray) -> np.ndarray:
        return np.maximum(self.height_under(positions), self.water.level(self.mirrored(positions)))

    def least_reach(self, eye: np.ndarray) -> tuple[float, float]:
        distance = math.dist(eye, eye.clip(*self.terrain.bounds))
        return 2 * math.dist(self.true_min, self.true_max), distance

    def shade_middle(self, eye: np.ndarray) -> np.ndarray:
        return self.origin + (self.true_min + self.true_max) / 2

    def rough_heights(self, middle: np.ndarray) -> HeightsAt:
        return self.height_under

    def bounds(self, chunk: Chunk) -> ChunkBounds:
        return self._cached_bounds(chunk)

    def patch(self, chunk: Chunk) -> Patch:
        heights = self.height(*chunk.lattice(self.spacing))
        return Patch(heights, self._relief(chunk), None, self._mirrored_lakes(chunk, heights))

    def _bounds(self, chunk: Chunk) -> ChunkBounds:
        heights = self.height(*chunk.lattice(self.spacing, per_cell=2))
        return ChunkBounds.of(chunk, self.origin, self.spacing, heights, self._error(chunk, heights))

    def _error(self, chunk: Chunk, heights: np.ndarray) -> float:
        level, column, row = chunk
        if level <= 0:
            return 0.0
        if level < len(self._grid_errors):
            known = self._grid_errors[level]
            if 0 <= row < known.shape[0] and 0 <= column < known.shape[1]:
                return float(known[row, column])
        lost = float(lost_by_halving(heights).max())
        first = np.array([column, row]) * (CHUNK_CELLS << level)
        last = first + (CHUNK_CELLS << level)
        if (last >= 0).all() and (first < self.terrain.grid.shape[::-1]).all():
            return lost + max(self.bounds(child).error for child in chunk.children())
        return lost * _SCENERY_ERROR_FACTOR

    def _relief(self, chunk: Chunk) -> np.ndarray:
        per_cell = min(2 ** max(chunk.level, 0), _MOST_TEXELS_PER_CELL)
        heights = self.height(*chunk.lattice(self.spacing, per_cell=per_cell, margin=1))
        lattice = chunk.lattice(self.spacing, per_cell=per_cell)
        # Slopes span at least a cell of the terrain, so that its facets don't show.
        if chunk.level >= 0:
            step = chunk.cell_size(self.spacing) / per_cell
            beside = [heights[1:-1, :-2], heights[1:-1, 2:], heights[:-2, 1:-1], heights[2:, 1:-1]]
        else:
            step = self.spacing
            beside = self._around(lattice, *step)
        # The radius is the same at every level, so that ground cover doesn't change with distance.
        radius = max(_HOLLOW_RADIUS * self.width, _LEAST_HOLLOW_RADIUS_CELLS * self.spacing.max())
        depth = np.mean(self._around(lattice, radius, radius), axis=0) - heights[1:-1, 1:-1]
        return relief_texels(beside, step, depth / radius)

    def _around(self, lattice: list[np.ndarray], dx: float, dy: float) -> list[np.ndarray]:
        x, y = lattice
        return [self.height(*place) for place in ((x - dx, y), (x + dx, y), (x, y - dy), (x, y + dy))]

    def _mirrored_lakes(self, chunk: Chunk, heights: np.ndarray) -> np.ndarray | None:
        """The mirror images of lakes. The true ones come from their own layer, which may be far finer."""
        if self.water.lakes is None or not self._has_far_lakes:
            return None
        x, y = chunk.lattice(self.spacing)
        places = grid_points(x, y[:, 0])
        levels = self.water.lakes.at(self.mirrored(places + self.origin))
        is_true = ((places > self.true_min) & (places < self.true_max)).all(axis=-1)
        return water_rectangles(np.where(is_true, -np.inf, levels), heights)
