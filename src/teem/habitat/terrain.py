"""Ground given by a grid of heights."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from teem.errors import TeemError, TeemWarning
from teem.files import PathLike, existing_file, keeps_sources
from teem.generators import hills
from teem.habitat.height_grid import heights_at, steepest_slope
from teem.habitat.layer import Layer, map_points
from teem.habitat.terrain_cover import cover_from_stored, landscape_piece, stored_cover
from teem.habitat.terrain_scale import Layout, scale_to_meters
from teem.habitat.terrain_settings import (
    DEFAULT_SIZE_M,
    FileSettings,
    FlatSettings,
    GridSettings,
    HillsSettings,
    LandscapeSettings,
)
from teem.habitat.water_map import WaterMap
from teem.readers.elevation import read_elevation
from teem.readers.georeference import Georeference
from teem.readers.raster import Raster, ReadingOptions, check_shape, raster_from_array
from teem.readers.texture import MAX_TEXTURE_SIDE, read_texture, texture_from_array, texture_from_image
from teem.settings import text_keys
from teem.typos import checks_keywords

Extent = float | Sequence[float]
Picture = PathLike | Image.Image | ArrayLike


class Terrain:
    """Ground that never changes, centered on x = y = 0.

    The surface is made of triangles: each cell is split by the diagonal from its south-west sample to its
    north-east one. Beyond the outermost samples, the edge continues level.

    Args:
        heights: Meters, laid out like an image, with row 0 north. NaN and masked values are filled in.
        size: The extent in meters as (x, y), or the longer side alone. By default samples are 1 m apart.
        height_range: Stretches the lowest and highest sample to these heights.
        texture: A picture's path or pixels, stretched over the bounds with its top to the north.
    """

    grid: np.ndarray
    """Read-only, C-contiguous float32 heights in meters. Row 0 is the south edge, and column 0 the west."""
    origin: tuple[float, float]
    """The x and y of `grid[0, 0]`."""
    spacing: tuple[float, float]
    """The distances between columns and between rows, in m."""
    bounds: np.ndarray
    """The box around the terrain, as `[[x0, y0, z0], [x1, y1, z1]]` in m."""
    texture: np.ndarray | None
    """The ground's picture, as read-only uint8 (rows, columns, 3) with row 0 north."""
    georeference: Georeference | None
    _water: WaterMap | None = None
    """A generated landscape's own sea and lakes."""
    _biomes: Layer | None = None
    """A generated landscape's own biomes."""

    @keeps_sources
    @checks_keywords
    def __init__(
        self,
        heights: ArrayLike,
        *,
        size: Extent | None = None,
        height_range: Sequence[float] | None = None,
        texture: Picture | None = None,
    ) -> None:
        settings = GridSettings(size=size, height_range=height_range)
        if isinstance(heights, str | os.PathLike):
            raise TeemError("heights: should be an array; to read a file, use Terrain.from_file")
        pixels = _pixels(texture)
        array = _array(heights, "heights")
        try:
            raster = raster_from_array(array)
            layout, _ = scale_to_meters(raster, settings, "array")
        except TeemError as error:
            raise TeemError(f"heights: {error}") from None
        self._adopt(raster.grid, layout, pixels)

    @classmethod
    @keeps_sources
    def from_file(
        cls,
        file: PathLike,
        *,
        size: Extent | None = None,
        height_range: Sequence[float] | None = None,
        texture: Picture | None = None,
        **options: Any,
    ) -> Self:
        """Read a GeoTIFF, an image, or a RAW, ESRI ASCII, SRTM or NumPy file.

        Where samples are shades, `height_range` gives the heights of black and white. `options` are
        `no_data`, `cell_unit`, `height_unit`, `encoding`, `shape` and `byte_order`, for what a file leaves
        unsaid. One `TeemWarning` tells of any guesses.
        """
        settings = FileSettings(size=size, height_range=height_range, **options)
        path = existing_file(file)
        # A large picture is shrunk and let go before the grid takes its memory.
        pixels = _pixels(texture)
        try:
            raster = read_elevation(path, ReadingOptions(**options))
            layout, assumptions = scale_to_meters(raster, settings, path.name)
        except TeemError as error:
            raise TeemError(f"{path}: {error}") from None
        if assumptions:
            warnings.warn(f"{path}: assumed {', and '.join(assumptions)}", TeemWarning, stacklevel=3)
        return cls._of(raster.grid, layout, pixels)

    @classmethod
    @keeps_sources
    @checks_keywords
    def flat(cls, *, size: Extent = DEFAULT_SIZE_M, texture: Picture | None = None) -> Self:
        """Level ground at z = 0."""
        layout = Layout(size=FlatSettings(size=size).extent, source="flat")
        return cls._of(np.zeros((2, 2), np.float32), layout, _pixels(texture))

    @classmethod
    @checks_keywords
    def hills(
        cls,
        *,
        size: Extent = DEFAULT_SIZE_M,
        height_range: Sequence[float] | None = None,
        seed: int = 0,
        texture: Picture | None = None,
    ) -> Self:
        """Rolling country that spans `height_range`: by default 0 to 120 m, or less on a small map."""
        settings = HillsSettings(size=size, height_range=height_range, seed=seed)
        low, high = settings.height_range or (0, hills.usual_relief(settings.extent))
        raster = Raster(hills.landscape(settings.extent, relief=high - low, seed=settings.seed))
        layout, _ = scale_to_meters(
            raster, GridSettings(size=settings.extent, height_range=(low, high)), "hills"
        )
        return cls._of(raster.grid, layout, _pixels(texture))

    @classmethod
    def landscape(
        cls, *, size: Extent = DEFAULT_SIZE_M, seed: int = 0, texture: Picture | None = None, **options: Any
    ) -> Self:
        """A piece of endless country, with its own sea, lakes and biomes.

        `options` are `mountains`, `sea`, `lakes`, `forest`, `desert`, `city`, `feature_size` and `center`.
        """
        settings = LandscapeSettings(size=size, seed=seed, **options)
        pixels = _pixels(texture)
        grid, water, biomes = landscape_piece(settings)
        terrain = cls._of(grid, Layout(size=settings.extent, source="landscape"), pixels)
        terrain._water, terrain._biomes = water, biomes
        return terrain

    def height(self, xy: ArrayLike) -> np.ndarray:
        """The surface's z in float64 at (n, 2) points, or at one. A third coordinate is ignored."""
        return heights_at(self.grid, self.origin, self.spacing, map_points(xy))

    @cached_property
    def max_slope(self) -> float:
        """The rise over run of the steepest triangle."""
        return steepest_slope(self.grid, self.grid.shape[1], self.spacing)

    def describe(self) -> str:
        """One line on the terrain's source, size and place."""
        layout = self._layout
        rows, columns = self.grid.shape
        parts = [
            f"{layout.source}: {' × '.join(map(_meters, layout.size))} m",
            f"heights {' to '.join(map(_meters, self.bounds[:, 2]))} m",
            f"{columns} × {rows} samples {' × '.join(map(_meters, self.spacing))} m apart",
        ]
        if layout.filled:
            parts.append(f"{layout.filled:,} of them filled in")
        if self.georeference:
            parts.append(f"centered on {self.georeference.describe()}")
        if self.texture is not None:
            parts.append(f"a texture of {self.texture.shape[1]} × {self.texture.shape[0]}")
        return ", ".join(parts)

    def __repr__(self) -> str:
        return f"<Terrain {self.describe()}>"

    @classmethod
    def _of(cls, grid: np.ndarray, layout: Layout, texture: np.ndarray | None) -> Self:
        terrain = cls.__new__(cls)
        terrain._adopt(grid, layout, texture)
        return terrain

    def _adopt(self, grid: np.ndarray, layout: Layout, texture: np.ndarray | None) -> None:
        self._layout = layout
        self.grid = _read_only(grid)
        self.texture = None if texture is None else _read_only(texture)
        self.georeference = layout.georeference
        self.spacing = layout.spacing(grid.shape)
        east, north = layout.size[0] / 2, layout.size[1] / 2
        inset = 0.5 if layout.cells else 0.0
        self.origin = inset * self.spacing[0] - east, inset * self.spacing[1] - north
        self.bounds = _read_only(
            np.array([[-east, -north, grid.min()], [east, north, grid.max()]], np.float64)
        )


def terrain_to_stored(terrain: Terrain) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Facts that JSON can hold, and the terrain's own arrays, for a snapshot."""
    arrays = (
        {"grid": terrain.grid}
        if terrain.texture is None
        else {"grid": terrain.grid, "texture": terrain.texture}
    )
    facts = terrain._layout.model_dump(mode="json")
    if terrain._water is not None and terrain._biomes is not None:
        facts["cover"], cover_arrays = stored_cover(terrain._water, terrain._biomes)
        arrays |= cover_arrays
    return facts, arrays


def terrain_from_stored(facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Terrain:
    """Undo `terrain_to_stored`. The terrain keeps the arrays themselves, so don't change them afterward."""
    try:
        if not isinstance(facts, Mapping) or not isinstance(arrays, Mapping):
            raise TeemError("it is not a pair of tables")
        grid, texture = arrays.get("grid"), arrays.get("texture")
        layout = text_keys(facts)
        cover = layout.pop("cover", None)
        terrain = Terrain._of(_stored_grid(grid), Layout(**layout), _stored_texture(texture))
        if cover is not None:
            terrain._water, terrain._biomes = cover_from_stored(cover, arrays)
        return terrain
    except TeemError as error:
        raise TeemError(f"the saved terrain is damaged ({error}); save it again") from None


def _array(values: object, name: str) -> np.ndarray:
    try:
        return np.asanyarray(values)
    except (ValueError, TypeError):
        raise TeemError(f"{name}: should be an array of numbers, with rows of equal length") from None


def _pixels(texture: Picture | None) -> np.ndarray | None:
    if texture is None:
        return None
    if isinstance(texture, str | os.PathLike):
        return read_texture(existing_file(texture))
    if isinstance(texture, Image.Image):
        return texture_from_image(texture)
    return texture_from_array(_array(texture, "texture"))


def _stored_grid(grid: object) -> np.ndarray:
    if not isinstance(grid, np.ndarray) or grid.dtype != np.float32 or grid.ndim != 2:
        raise TeemError("its grid is not a table of float32")
    check_shape(*grid.shape)
    if not np.isfinite([grid.min(), grid.max()]).all():
        raise TeemError("some of its heights are not finite")
    return grid


def _stored_texture(texture: object) -> np.ndarray | None:
    if texture is None:
        return None
    if not isinstance(texture, np.ndarray) or texture.dtype != np.uint8 or texture.shape[2:] != (3,):
        raise TeemError("its texture is not RGB bytes")
    if not texture.size or max(texture.shape) > MAX_TEXTURE_SIDE:
        raise TeemError(f"its texture has the shape {texture.shape}")
    return texture


def _read_only(array: np.ndarray) -> np.ndarray:
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _meters(length: float) -> str:
    return f"{length:,.0f}" if abs(length) >= 100 else f"{length:.3g}"
