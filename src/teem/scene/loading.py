"""A scene file, built into a world. Its tables mirror the Python API, which does the checking."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from teem.errors import TeemError
from teem.files import PathLike
from teem.habitat.habitat import Habitat
from teem.readers.toml import read_toml
from teem.scene.terrain import terrain_from
from teem.settings import SettingError, check_keys
from teem.simulation.core import WorldSettings
from teem.simulation.presets import locate
from teem.simulation.species import Species, check_version, read_species
from teem.simulation.world import World, check_group_keys

FORMAT_VERSION = 1

_TOP_KEYS = ("version", "terrain", "group", *WorldSettings.model_fields)


def load(scene: PathLike, *, seed: int | None = None, threads: int | None = None) -> World:
    """Build a world from a built-in scene's name or a scene file's path.

    Args:
        scene: Relative paths in a file start at its own folder.
        seed: Replaces the scene's.
        threads: As for `World`.
    """
    path = locate("scene", scene)
    table = read_toml(path)
    try:
        return _world(table if seed is None else table | {"seed": seed}, path.parent, threads)
    except TeemError as error:
        raise TeemError(f"{path}: {error}") from None


def _world(table: dict[str, Any], folder: Path, threads: int | None) -> World:
    check_version(table, FORMAT_VERSION)
    check_keys(table, _TOP_KEYS)
    terrain, groups = table.pop("terrain", None), _tables(table.pop("group", []), "group")
    bounds = table.pop("bounds", None)
    # Everything cheap is checked before a large terrain is read.
    seed = WorldSettings(**table).seed
    species = []
    for number, group in enumerate(groups, 1):
        with _within(f"[[group]] {number}"):
            species.append(_species(group, folder))
    with _within("[terrain]"):
        habitat = Habitat(None if terrain is None else terrain_from(terrain, folder, seed))
    extent = habitat.extent()
    if isinstance(bounds, dict) and extent is not None:
        bounds = {"min": extent[0], "max": extent[1]} | bounds
    world = World(habitat, threads=threads, bounds=bounds, **table)
    for number, (kind, group) in enumerate(zip(species, groups, strict=True), 1):
        with _within(f"[[group]] {number}"):
            world.add(kind, **group)
    return world


def _species(group: dict[str, Any], folder: Path) -> Species:
    """Take the species and its settings out of a group's table."""
    check_group_keys(group, ("species",))
    if "species" not in group:
        raise SettingError('is required, such as species = "starling"', ("species",))
    species = read_species(group.pop("species"), folder)
    return species.changed(
        **{key: group.pop(key) for key in Species.model_fields if key in group and key != "name"}
    )


def _tables(value: Any, name: str) -> list[dict[str, Any]]:
    """`[group]` is taken for `[[group]]`."""
    tables = [value] if isinstance(value, dict) else value
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise SettingError(f"should be tables that each start with [[{name}]]", (name,))
    return tables


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except TeemError as error:
        raise TeemError(f"{place}: {error}") from None
