"""Where an endless world's ground comes from."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from teem.errors import TeemError, unknown
from teem.generators.biomes import BIOMES, MEADOW, Zones, classify, moisture
from teem.generators.landscape import Country, Landscape
from teem.habitat.layer import grid_points
from teem.readers.raster import MAX_HEIGHT_M
from teem.settings import Settings, check_keys, setting

Key = tuple[int, int]
"""A tile's column and row. Tile (0, 0) has its south-west corner at the origin."""
AtPoints = Callable[[np.ndarray], Any]

_USUAL_ZONES = Zones(tree_line=2100, snow_line=2900, rock_slope=math.tan(math.radians(40)), forest=0.45)
_PATCH_SIZE_M = 350.0


class TileSettings(Settings):
    """The shape of every tile."""

    tile_size: float = setting(128.0, "A tile's width.", unit="m", ge=4, le=4096)
    samples: int = setting(33, "Heights along a tile's side, both edges included.", ge=2, le=513)


class _Functions(NamedTuple):
    heights: AtPoints
    biomes: AtPoints | None


class TileSource:
    """What makes the ground of any tile: a landscape, the host's functions, or nothing for pushed chunks."""

    def __init__(self, settings: TileSettings, source: Landscape | _Functions | None) -> None:
        self._settings, self._source = settings, source
        self.tile_size, self.samples = settings.tile_size, settings.samples

    @property
    def spacing(self) -> float:
        return self.tile_size / (self.samples - 1)

    @property
    def is_pushed(self) -> bool:
        return self._source is None

    @property
    def generator(self) -> Landscape | None:
        return self._source if isinstance(self._source, Landscape) else None

    @property
    def functions(self) -> dict[str, AtPoints]:
        """The host's functions, by name."""
        return (
            {_name(each): each for each in self._source if each}
            if isinstance(self._source, _Functions)
            else {}
        )

    def country(self, key: Key, seed: int) -> Country:
        x, y = ((index * (self.samples - 1) + np.arange(self.samples)) * self.spacing for index in key)
        return self.sample(x, y, seed)

    def sample(self, x: np.ndarray, y: np.ndarray, seed: int, finest: float = 0.0) -> Country:
        """The country at an even grid's columns and rows, with row 0 south."""
        if isinstance(self._source, Landscape):
            return self._source.sample(x, y, finest)
        assert self._source is not None
        points, shape = grid_points(x, y).reshape(-1, 2), (len(y), len(x))
        who = f"the height function {_name(self._source.heights)!r}"
        heights = checked_heights(self._source.heights(points.copy()), (len(points),), who).reshape(shape)
        water = np.full(shape, -np.inf, np.float32)
        if self._source.biomes is None:
            slopes = np.hypot(*np.gradient(heights, y[1] - y[0], x[1] - x[0]))
            damp = moisture(x, y, seed=seed, patch_size=_PATCH_SIZE_M)
            return Country(heights, water, classify(heights, slopes, water, damp, _USUAL_ZONES))
        who = f"the biome function {_name(self._source.biomes)!r}"
        return Country(
            heights, water, checked_biomes(self._source.biomes(points), (len(points),), who).reshape(shape)
        )

    def describe(self) -> str:
        source = self._source
        origin = (
            "pushed by the host" if source is None else "a landscape" if self.generator else "from a function"
        )
        return f"endless, {origin}, in tiles of {self.tile_size:g} m with samples {self.spacing:g} m apart"

    def to_stored(self) -> dict[str, Any]:
        """Facts that JSON can hold, for a snapshot. Functions are stored by name."""
        facts: dict[str, Any] = {"tiles": self._settings.model_dump(mode="json")}
        if isinstance(self._source, Landscape):
            facts["landscape"] = self._source.model_dump(mode="json")
        elif self._source is not None:
            names = facts["functions"] = [each and _name(each) for each in self._source]
            if names[0] == names[1]:
                raise TeemError(
                    f"its height and biome functions are both called {names[0]!r}; name them with def"
                )
        return facts


class Tiles:
    """Endless ground, to give a `Habitat` as its terrain. Make one with a class method."""

    def __init__(self, settings: TileSettings, source: Landscape | _Functions | None) -> None:
        self._source = TileSource(settings, source)

    @classmethod
    def landscape(cls, *, seed: int = 0, **options: Any) -> Self:
        """teem's own country. `options` are those of `Terrain.landscape`, and `tile_size` and `samples`."""
        check_keys(options, {*Landscape.model_fields, *TileSettings.model_fields})
        shape = {key: options.pop(key) for key in TileSettings.model_fields if key in options}
        return cls(TileSettings(**shape), Landscape(seed=seed, **options))

    @classmethod
    def from_function(cls, heights: AtPoints, *, biomes: AtPoints | None = None, **options: Any) -> Self:
        """The host's own ground. Each function takes (n, 2) points, and returns n heights or biomes."""
        if not callable(heights) or not (biomes is None or callable(biomes)):
            raise TeemError("heights and biomes should be functions of an (n, 2) array of points")
        return cls(TileSettings(**options), _Functions(heights, biomes))

    @classmethod
    def pushed(cls, **options: Any) -> Self:
        """No ground but the chunks that the host gives `World.add_chunk`."""
        return cls(TileSettings(**options), None)

    def describe(self) -> str:
        return self._source.describe()

    def __repr__(self) -> str:
        return f"<Tiles: {self.describe()}>"


def tiles_from_stored(facts: Mapping[str, Any], functions: Mapping[str, AtPoints]) -> Tiles:
    """Undo `TileSource.to_stored`."""
    source = Landscape(**facts["landscape"]) if "landscape" in facts else None
    if "functions" not in facts:
        return Tiles(TileSettings(**facts["tiles"]), source)
    heights, biomes = facts["functions"]
    for name in {heights, biomes} - {None} - functions.keys():
        raise TeemError(f"its ground comes from the function {name!r}; pass that in functions=[…]")
    return Tiles.from_function(functions[heights], biomes=functions.get(biomes), **facts["tiles"])


def checked_heights(values: Any, shape: tuple[int, ...], who: str) -> np.ndarray:
    try:
        heights = np.broadcast_to(np.asarray(values, np.float64), shape)
    except (TypeError, ValueError):
        raise TeemError(
            f"{who}: should give numbers shaped {shape}, not {getattr(values, 'shape', 'these')}"
        ) from None
    if not (np.abs(heights) < MAX_HEIGHT_M).all():
        raise TeemError(f"{who}: gave a height that is NaN or beyond ±{MAX_HEIGHT_M:g} m; mend it")
    return np.array(heights, np.float32, order="C")


def checked_biomes(values: Any, shape: tuple[int, ...], who: str) -> np.ndarray:
    """The uint8 biomes of a given shape, from names or from indices into `BIOMES`."""
    try:
        given = np.asarray(MEADOW if values is None else values)
        kinds, where = np.unique(given, return_inverse=True)
        where = np.broadcast_to(where.reshape(given.shape), shape)
    except (TypeError, ValueError):
        raise TeemError(f"{who}: should give biomes shaped {shape}") from None
    indices = {key: index for index, name in enumerate(BIOMES) for key in (name, index)}
    for kind in kinds.tolist():
        if kind not in indices:
            raise TeemError(f"{who}: {unknown('biome', kind, BIOMES)}")
    return np.ascontiguousarray(np.array([indices[kind] for kind in kinds.tolist()], np.uint8)[where])


def _name(function: AtPoints) -> str:
    return getattr(function, "__name__", type(function).__name__)
