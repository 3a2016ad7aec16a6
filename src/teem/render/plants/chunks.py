"""Plants, sorted into square chunks: the world's own, and those that only dress the far country."""

import itertools
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from teem.generators.plants import scatter
from teem.generators.stand import VARIANTS, Stand
from teem.habitat.land import PLANTED_WIDTH_M
from teem.habitat.tiles import Key
from teem.render.plants.forms import BULK
from teem.render.scenery import Scenery
from teem.render.terrain.bounded_landscape import BoundedLandscape

CHUNK_WIDTH_M = 256.0
# Far chunks are made this many widths before they come into reach or view, and dropped well behind.
_LEAD_WIDTHS = 1.0
_PICTURES_A_CHUNK = 3  # when making them ahead, since each takes about 15 ms
# Plants are scattered 128 m at a time, so smaller tiles would repeat that work many times over.
_SMALLEST_FAR_TILE_M = 64.0
_LARGEST_FAR_TILE_M = 512.0
_EVERYWHERE = np.array([[-1e12, -1e12], [1e12, 1e12]])


@dataclass(frozen=True, eq=False)
class PlantChunk:
    center: np.ndarray
    half_size: np.ndarray
    """Half the size of the box around the plants, in meters."""
    plants: np.ndarray
    """float32 rows of x, y and z from the center, height, yaw, tint and form. The bulkiest come first."""
    negative_bulks: np.ndarray
    """The plants' bulks in meters, negated so that they ascend."""

    @classmethod
    def of(cls, stand: Stand) -> "PlantChunk":
        bulks = stand.height * BULK[stand.kind]
        order = np.argsort(-bulks, kind="stable")
        spread = float(stand.width.max()) / 2
        low = stand.position.min(axis=0) - spread
        high = stand.position.max(axis=0) + np.array([spread, spread, stand.height.max()])
        center = (low + high) / 2
        form = stand.kind * VARIANTS + stand.variant
        plants = np.column_stack([stand.position - center, stand.height, stand.yaw, stand.tint, form])
        return cls(center, high - center, plants[order].astype(np.float32), -bulks[order])

    def count_over(self, bulk: float) -> int:
        return int(np.searchsorted(self.negative_bulks, -bulk))


class _Grid(NamedTuple):
    """The squares for far chunks around the one that the eye is in."""

    home: Key
    reach: float
    keys: np.ndarray
    centers: np.ndarray


class PlantChunks:
    def __init__(self, scenery: Scenery) -> None:
        self._habitat, self._landscape = scenery.habitat, scenery.landscape
        self._own: dict[int, list[PlantChunk]] = {}
        self._solids_revision = -1
        self._far: Callable[[int, int], PlantChunk | None] | None = None
        self._made: dict[Key, PlantChunk | None] = {}
        self._idle_pictures = 0
        """The number of pictures since a far chunk was last made."""
        self._grid: _Grid | None = None
        self._far_width = CHUNK_WIDTH_M
        self._far_are_all = False
        self.revision: Hashable = ()
        self.planted_area = _EVERYWHERE
        """[[x0, y0], [x1, y1]], outside which there are no trees."""
        land, tiles = self._habitat.land, self._habitat.tiles
        if tiles is not None and land.planting is not None and not tiles.source.is_pushed:
            size = tiles.source.tile_size
            if _SMALLEST_FAR_TILE_M <= size <= _LARGEST_FAR_TILE_M:
                self._far_width, self._far_are_all = size * max(1, round(CHUNK_WIDTH_M / size)), True
                self._far = self._on_tiles
        elif isinstance(self._landscape, BoundedLandscape) and len(land.stand):
            is_wholly_planted = np.ptp(self._landscape.terrain.bounds[:, :2], axis=0).max() <= PLANTED_WIDTH_M
            if is_wholly_planted and land.planting is not None and land.planting.area is None:
                self._far = self._on_scenery
            else:
                places = land.stand.position[:, :2]
                self.planted_area = np.array([places.min(axis=0), places.max(axis=0)])

    def refresh(self) -> bool:
        """Catch up with the world, and tell whether there are any plants."""
        solids = self._habitat.solids
        if not self._far_are_all and solids.revision != self._solids_revision:
            self._solids_revision = solids.revision
            self._own = {serial: self._own.get(serial) or _split(stand) for serial, stand in solids.stands()}
            self.revision = tuple(self._own)
        return bool(self._far or self._own)

    def around(self, eye: np.ndarray, reach: float, sees: Callable[..., np.ndarray]) -> list[PlantChunk]:
        """The chunks that may be within `reach` of the eye. `sees(centers, radii)` culls them."""
        chunks = [chunk for split in self._own.values() for chunk in split]
        if self._far is not None:
            chunks += filter(None, map(self._far_chunk, self._wanted(eye, reach, sees, lead=0.0)))
        if not chunks:
            return []
        centers, half_sizes = np.array([(chunk.center, chunk.half_size) for chunk in chunks]).swapaxes(0, 1)
        is_near = box_gaps(centers - eye, half_sizes) < reach
        return list(itertools.compress(chunks, is_near & sees(centers, np.linalg.norm(half_sizes, axis=1))))

    def make_ahead(self, eye: np.ndarray, reach: float, sees: Callable[..., np.ndarray]) -> None:
        """Make a far chunk before it is needed. Call it for each picture, so that none has to make a row."""
        self._idle_pictures += 1
        if self._far is not None and self._idle_pictures >= _PICTURES_A_CHUNK:
            self._idle_pictures = 0
            wanted = self._wanted(eye, reach, sees, _LEAD_WIDTHS * self._far_width)
            if missing := next((key for key in wanted if key not in self._made), None):
                self._far_chunk(missing)

    def _wanted(
        self, eye: np.ndarray, reach: float, sees: Callable[..., np.ndarray], lead: float
    ) -> list[Key]:
        """The keys of the far chunks that may show, nearest first."""
        width, (*_, keys, centers) = self._far_width, self._grid_around(eye, reach)
        # Wide enough for a steep square, since its heights aren't known until it is made.
        radii = np.full(len(keys), 0.9 * width + lead)
        is_near = np.linalg.norm(centers - eye, axis=1) < reach + 0.5 * width + lead
        return [(column, row) for column, row in keys[is_near & sees(centers, radii)].tolist()]

    def _grid_around(self, eye: np.ndarray, reach: float) -> _Grid:
        """Chunks that the eye has left behind are dropped."""
        width = self._far_width
        home = math.floor(eye[0] / width), math.floor(eye[1] / width)
        if self._grid is None or self._grid[:2] != (home, reach):
            assert self._landscape is not None
            most = math.ceil(reach / width + _LEAD_WIDTHS)
            steps = sorted(
                itertools.product(range(-most, most + 1), repeat=2), key=lambda step: math.hypot(*step)
            )
            keys = np.add(home, steps)
            middles = (keys + 0.5) * width
            centers = np.column_stack([middles, self._landscape.height_under(middles)])
            self._grid = _Grid(home, reach, keys, centers)
            kept = most + 2 * _LEAD_WIDTHS
            self._made = {key: chunk for key, chunk in self._made.items() if math.dist(key, home) <= kept}
        return self._grid

    def _far_chunk(self, key: Key) -> PlantChunk | None:
        if key not in self._made:
            assert self._far is not None
            self._made[key], self._idle_pictures = self._far(*key), 0
        return self._made[key]

    def _on_tiles(self, column: int, row: int) -> PlantChunk | None:
        """A chunk of endless ground. Its plants are the very ones that its tiles have once loaded."""
        tiles = self._habitat.tiles
        assert tiles is not None
        across = round(self._far_width / tiles.source.tile_size)
        keys = ((column * across + east, row * across + north) for east, north in np.ndindex(across, across))
        stand = Stand.joined([self._habitat.plants_on(tiles.generated(key)) for key in keys])
        return PlantChunk.of(stand) if len(stand) else None

    def _on_scenery(self, column: int, row: int) -> PlantChunk | None:
        """A chunk beyond the terrain. Its plants aren't solid, so they stand only where no animal can go."""
        landscape, land = self._landscape, self._habitat.land
        assert isinstance(landscape, BoundedLandscape) and land.planting is not None
        biomes, square = land.biomes, (np.array([column, row]) + np.array([[0], [1]])) * CHUNK_WIDTH_M
        low, high = landscape.origin + np.array([landscape.true_min, landscape.true_max])
        if biomes is None or ((square[0] >= low) & (square[1] <= high)).all():
            return None
        stand = scatter(
            square,
            land.seed,
            land.planting.changed(flower=0),
            landscape.height_under,
            lambda places: land.water.level(landscape.mirrored(places)),
            lambda places: biomes.at(landscape.mirrored(places)),
        )
        stand = stand[((stand.position[:, :2] < low) | (stand.position[:, :2] > high)).any(axis=1)]
        return PlantChunk.of(stand) if len(stand) else None


def box_gaps(offsets: np.ndarray, half_sizes: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.maximum(np.abs(offsets) - half_sizes, 0), axis=-1)


def _split(stand: Stand) -> list[PlantChunk]:
    column, row = np.floor(stand.position[:, :2] / CHUNK_WIDTH_M).astype(np.int64).T
    squares = (column << 32) + row
    order = np.argsort(squares, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(squares[order])) + 1)
    return [PlantChunk.of(stand[rows]) for rows in parts if len(rows)]
