"""Tiles that the host pushes."""

from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.generators.landscape import Country
from teem.generators.plants import perches_of
from teem.habitat.solids import Solid, checked_shapes
from teem.habitat.state import HabitatState
from teem.habitat.tiles import Key, checked_biomes, checked_heights
from teem.settings import MAX_COORDINATE_M, SettingError, Settings
from teem.simulation.inputs.handles import Handle
from teem.simulation.registry import Registry
from teem.simulation.spawning.placement import rows_of
from teem.simulation.streaming import Streamer


class _Key(Settings):
    key: tuple[int, int]


class Chunk(Handle):
    """A tile of the host's own, made by `World.add_chunk`. The animals over it are removed with it."""

    _noun = "chunk"

    def __init__(self, registry: Registry, streamer: Streamer | None, name: str, key: Key) -> None:
        super().__init__(registry, name)
        self._streamer, self._key = streamer, (int(key[0]), int(key[1]))

    @property
    def key(self) -> Key:
        return self._key

    def _removed(self) -> None:
        assert self._streamer is not None
        self._streamer.unload(self.key)

    def _facts(self) -> dict[str, Any]:
        return {"key": self.key}


def load_chunk(habitat: HabitatState, key: Any, heights: Any, biomes: Any, solids: Any, perches: Any) -> Key:
    """Check a user's chunk, add it to the habitat, and return its key."""
    terrain = habitat.tiles
    if terrain is None or not terrain.source.is_pushed:
        raise TeemError("chunks need a world whose terrain is Tiles.pushed(…)")
    key, shape = _Key(key=key).key, (terrain.source.samples,) * 2
    if max(map(abs, key)) * terrain.source.tile_size > MAX_COORDINATE_M:
        raise SettingError(f"{key} is more than {MAX_COORDINATE_M:g} m out", ("key",))
    if key in terrain.tiles:
        raise SettingError(f"there is a chunk at {key} already; remove it first", ("key",))
    # Like every array of heights that teem takes, these have row 0 north.
    heights, biomes = (
        checked_heights(heights, shape, "heights")[::-1],
        checked_biomes(biomes, shape, "biomes")[::-1],
    )
    standing: list[Solid] = list(checked_shapes(solids))
    places = rows_of(perches, "perches", None, MAX_COORDINATE_M)
    if places.shape[1] != 3:
        raise SettingError("should have x, y and z", ("perches",))
    tile = terrain.tile_of(key, Country(heights, np.full(shape, -np.inf, np.float32), biomes))
    batches = [(places, np.array("perch"))]
    if len(stand := habitat.plants_on(tile)):
        standing.append(stand)
        batches.append(perches_of(stand))
    habitat.load_tile(tile, standing, batches)
    habitat.found.remove_near(places)
    return key
