"""The sea and lakes that a user asks for, which are also the keys of a scene's `[water]` table."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pydantic

from teem.errors import TeemError
from teem.generators.outline import Corners, Outline, encloses
from teem.habitat.basins import Basin, flood
from teem.habitat.layer import MAX_LAYER_SIDE, Layer, grid_points
from teem.habitat.terrain import Terrain
from teem.habitat.water_map import WaterMap
from teem.readers.raster import MAX_HEIGHT_M, bands
from teem.settings import Coordinate, SettingError, Settings, setting, text_keys

MAX_LAKES = 1000

_CELLS_ACROSS_AN_AREA = 256
# A border of dry cells on each side, and the cells lost to rounding.
_SPARE_CELLS = 4


class Lake(Settings):
    """Level water within an `area`, or in the basin around the point `at`."""

    level: float = setting(about="The height of the surface.", unit="m", gt=-MAX_HEIGHT_M, lt=MAX_HEIGHT_M)
    area: Outline | None = setting(None, "The corners of the lake's outline, as [[x, y], …].", unit="m")
    at: tuple[Coordinate, Coordinate] | None = setting(
        None, "A point under water, as [x, y]. The lake fills the basin around it.", unit="m"
    )

    def __init__(self, /, level: float | None = None, **values: Any) -> None:
        super().__init__(**values if level is None else {"level": level, **values})
        if (self.area is None) == (self.at is None):
            raise SettingError("give a lake either area = [[x, y], …] or at = [x, y]")


class Water(Settings):
    """The sea, which covers all ground below its `level`, and lakes at levels of their own."""

    level: float | None = setting(
        None, "The height of the sea. If absent, there is none.", unit="m", gt=-MAX_HEIGHT_M, lt=MAX_HEIGHT_M
    )
    lakes: tuple[Lake, ...] = setting((), "Lakes, each with its own level.")

    def __init__(self, /, level: float | None = None, **values: Any) -> None:
        super().__init__(level=level, **values)

    @pydantic.field_validator("lakes", mode="before")
    @classmethod
    def _as_lakes(cls, lakes: Any) -> list[Lake]:
        if not isinstance(lakes, list | tuple):
            raise ValueError(
                f"should be a list of lakes, or [[water.lakes]] tables, not {reprlib.repr(lakes)}"
            )
        if len(lakes) > MAX_LAKES:
            raise ValueError(f"has {len(lakes):,} lakes, past the limit of {MAX_LAKES:,}; leave some out")
        return [_as_lake(lake, index) for index, lake in enumerate(lakes)]


def water_map_of(settings: Water, terrain: Terrain | None) -> WaterMap:
    """The water's levels on a terrain. Where lakes overlap, the higher one counts."""
    sea = -np.inf if settings.level is None else settings.level
    if not settings.lakes:
        return WaterMap(sea)
    shapes = [_shape_of(lake, terrain, index) for index, lake in enumerate(settings.lakes)]
    canvas = _Canvas.around(shapes, terrain)
    for index, (lake, shape) in enumerate(zip(settings.lakes, shapes, strict=True)):
        if isinstance(shape, Basin):
            canvas.fill_basin(shape, lake.level)
        elif fault := canvas.fill_area(shape, lake.level):
            raise SettingError(fault, (_name(index), "area"))
    return WaterMap(sea, canvas.layer())


def _name(index: int) -> str:
    return f"lakes[{index}]"


def _as_lake(lake: Any, index: int) -> Lake:
    try:
        if not isinstance(lake, Lake | Mapping):
            raise SettingError(f"should be a Lake or a table, not {reprlib.repr(lake)}")
        return lake if isinstance(lake, Lake) else Lake(**text_keys(lake))
    except SettingError as error:
        raise error.within(_name(index)) from None


def _shape_of(lake: Lake, terrain: Terrain | None, index: int) -> Basin | Corners:
    if lake.at is None:
        return lake.area or ()
    try:
        if terrain is None:
            raise TeemError("needs a terrain to flood; add one, or give the lake an area")
        (west, south, _), (east, north, _) = terrain.bounds
        if not (west <= lake.at[0] <= east and south <= lake.at[1] <= north):
            raise TeemError(f"is off the terrain; keep x within ±{east:g} m and y within ±{north:g} m")
        ground = float(terrain.height(lake.at))
        if ground >= lake.level:
            raise TeemError(
                f"the ground there is at {ground:g} m, not below the level of {lake.level:g} m; "
                "raise the level, or choose a point in the basin"
            )
        return flood(terrain, lake.at, lake.level)
    except TeemError as error:
        raise SettingError(str(error), (_name(index), "at")) from None


class _Canvas(NamedTuple):
    """The lakes' layer in the making.

    Its cells are the terrain's, halved or doubled some times over, so that a basin ends on dry samples.
    """

    levels: np.ndarray
    origin: np.ndarray
    cell: np.ndarray
    terrain: Terrain | None
    first: np.ndarray
    """The column and row of the south-west cell, counted from the terrain's origin."""
    cells_per_sample: float

    @classmethod
    def around(cls, shapes: list[Basin | Corners], terrain: Terrain | None) -> "_Canvas":
        origin, spacing = np.array((terrain.origin, terrain.spacing) if terrain else ((0.0, 0.0), (1.0, 1.0)))
        boxes, wanted = [], []
        for shape in shapes:
            if isinstance(shape, Basin):
                low, high = (shape.starts.min(), shape.rows.min()), (shape.stops.max(), shape.rows.max() + 1)
                boxes.append(np.array([np.subtract(low, 1), high]))
                wanted.append(1.0)
            else:
                boxes.append((np.array([np.min(shape, axis=0), np.max(shape, axis=0)]) - origin) / spacing)
                wanted.append(_CELLS_ACROSS_AN_AREA / np.ptp(boxes[-1], axis=0).min())
        lowest, highest = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
        allowed = (MAX_LAYER_SIDE - _SPARE_CELLS) / (highest - lowest).max()
        zoom = 2.0 ** min(math.ceil(math.log2(max(wanted))), math.floor(math.log2(allowed)))
        first = np.floor(lowest * zoom) - 1
        columns, rows = (np.ceil(highest * zoom) + 1 - first).astype(int)
        levels = np.full((rows, columns), -np.inf, np.float32)
        return cls(levels, origin + first * spacing / zoom, spacing / zoom, terrain, first, zoom)

    def fill_basin(self, basin: Basin, level: float) -> None:
        """Claim every cell of the terrain that has a corner under water."""
        assert self.terrain is not None
        low = np.stack([basin.starts, basin.rows], axis=1) - 1.0
        high = np.stack([basin.stops, basin.rows + 1.0], axis=1)
        # The ground goes on level beyond the terrain's edge, so a lake that reaches it goes on too.
        low[low < 0] = -np.inf
        high[high >= self.terrain.grid.shape[::-1]] = np.inf
        boxes = np.stack([np.floor(low * self.cells_per_sample), np.ceil(high * self.cells_per_sample)], 1)
        boxes = np.clip(boxes - self.first, 0, self.levels.shape[::-1]).astype(int)
        for (west, south), (east, north) in boxes.tolist():
            cells = self.levels[south:north, west:east]
            np.maximum(cells, level, out=cells)

    def fill_area(self, area: Corners, level: float) -> str | None:
        """Claim the cells whose centers are inside. Returns what is wrong, if no water would show."""
        west, south = np.floor((np.min(area, axis=0) - self.origin) / self.cell).astype(int)
        east, north = np.ceil((np.max(area, axis=0) - self.origin) / self.cell).astype(int)
        x = self.origin[0] + (np.arange(west, east) + 0.5) * self.cell[0]
        y = self.origin[1] + (np.arange(south, north) + 0.5) * self.cell[1]
        lowest = np.inf
        for band in bands(len(y), max(len(x), 1)):
            points = grid_points(x, y[band])
            inside = encloses(area, points.reshape(-1, 2)).reshape(points.shape[:2])
            cells = self.levels[south:north, west:east][band]
            np.maximum(cells, level, out=cells, where=inside)
            if lowest >= level and inside.any():
                lowest = min(lowest, self.terrain.height(points[inside]).min() if self.terrain else -np.inf)
        if lowest == np.inf:
            return (
                f"is narrower than the {self.cell.max():.3g} m cells that it takes to cover all the lakes; "
                "widen it, or keep the lakes closer together"
            )
        if lowest >= level:
            return f"has no ground below the level of {level:g} m; raise the level above {lowest:g} m"
        return None

    def layer(self) -> Layer:
        return Layer(self.levels, self.origin.tolist(), self.cell.tolist())
