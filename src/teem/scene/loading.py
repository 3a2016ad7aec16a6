"""A scene file, built into a world. Its tables mirror the Python API, which does the checking."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from teem.errors import TeemError
from teem.files import PathLike, keeps_sources
from teem.habitat.habitat import state_of
from teem.readers.toml import read_toml
from teem.scene.habitat import HABITAT_KEYS, habitat_from, shape_from, stage_from
from teem.scene.tables import numbered, within
from teem.settings import SettingError, check_keys
from teem.simulation.devices import processor_for
from teem.simulation.directing.cues import CueSettings
from teem.simulation.groups.roster import check_group_count
from teem.simulation.inputs.frights import ThreatSettings
from teem.simulation.inputs.triggers import TriggerSettings
from teem.simulation.play.lures import LureSettings
from teem.simulation.play.regions import RegionSettings
from teem.simulation.play.streams import SinkSettings, SourceSettings
from teem.simulation.world import World, check_group_keys
from teem.simulation.world_settings import WorldSettings
from teem.species.presets import locate
from teem.species.species import (
    CLUSTER_MODE,
    FILE_KEYS,
    Species,
    check_version,
    read_species,
    with_files_in_body,
)
from teem.typos import checks_keywords

FORMAT_VERSION = 1

TOP_KEYS = (
    "version",
    "observer",
    "group",
    "solid",
    "perch",
    "threat",
    "marker",
    "trigger",
    "lure",
    "region",
    "source",
    "sink",
    "timeline",
    "cue",
    *HABITAT_KEYS,
    *WorldSettings.model_fields,
)


@keeps_sources
@checks_keywords
def load(
    scene: PathLike,
    *,
    seed: int | None = None,
    warmup: float | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> World:
    """Build a world from a built-in scene's name or a scene file's path.

    Args:
        scene: Relative paths in a file start at its own folder.
        seed: Replaces the scene's seed.
        warmup: Replaces the scene's warm-up, in seconds.
        threads: How many threads to run on, as for `World`.
        device: "cpu" or a GPU such as "cuda", as for `World`.
    """
    # A missing card is no fault of the file, and is better known before a large habitat is read.
    processor_for(device, None)
    path = locate("scene", scene)
    table = read_toml(path)
    given = {key: value for key, value in {"seed": seed, "warmup": warmup}.items() if value is not None}
    try:
        return world_from(table | given, path.parent, threads, device)
    except TeemError as error:
        raise TeemError(f"{path}: {error}") from None


def world_from(scene: dict[str, Any], folder: Path, threads: int | None, device: str = "cpu") -> World:
    """Build a world from a scene's tables, which this uses up. Relative paths start at `folder`."""
    is_stored = check_version(scene, FORMAT_VERSION)
    check_keys(scene, TOP_KEYS)
    settings = {key: scene[key] for key in WorldSettings.model_fields if key in scene and key != "bounds"}
    if "tilemap" in scene:
        settings.setdefault("dimensions", 2)
    check_group_count(sum(1 for _ in numbered(scene, "group")))
    seed, species = WorldSettings(**settings).seed, []
    for place, table in numbered(scene, "group"):
        with place:
            species.append(_species(table, folder, is_stored))
    stage = stage_from(scene, folder)
    habitat, bounds = habitat_from(scene, folder, seed, stage), scene.get("bounds", {} if stage else None)
    is_open = isinstance(bounds, dict) and not {"min", "max"} <= bounds.keys()
    extent = state_of(habitat).extent() if is_open else None
    if is_open and extent is None and stage and not state_of(habitat).tiles:
        extent = stage._moving_extent()
    if extent is not None:
        low, high = stage._widened(extent) if stage and "tilemap" not in scene else extent
        bounds = {"min": low, "max": high} | scene.get("bounds", {})
    elif "bounds" not in scene:
        bounds = None
    world = World(habitat, threads=threads, device=device, bounds=bounds, **settings)
    world.observer = scene.get("observer")
    for place, table in numbered(scene, "solid"):
        with place:
            name = table.pop("name", None)
            world.add_solid(shape_from(table, folder), name=name)
    _add_each(scene, "perch", world.add_perch, ("at", "kind"))
    _add_each(scene, "threat", world.add_threat, ThreatSettings.model_fields)
    _add_each(scene, "marker", world.add_marker, ("at",))
    if stage:
        cued = [table.get("perch") for _, table in numbered(scene, "cue")]
        with within("[stage]"):
            # An empty that only carries a camera must not make a timeline, which would rule out a loop.
            named = set(texts_in([scene, *(each.model_dump() for each in species)]))
            stage.add_to(world, perches=set(texts_in(cued)), moving=named)
    for kind, (place, table) in zip(species, numbered(scene, "group"), strict=True):
        with place:
            mode, around = table.pop("mode", None), table.pop("around", None)
            group = world.add(kind, **table)
            if mode is not None or around is not None:
                group.set_mode(mode or CLUSTER_MODE, blend=0, around=around)
    _add_each(scene, "trigger", world.add_trigger, TriggerSettings.model_fields)
    _add_each(scene, "lure", world.add_lure, LureSettings.model_fields)
    _add_each(scene, "region", world.add_region, RegionSettings.model_fields)
    _add_each(scene, "source", world.add_source, SourceSettings.model_fields)
    _add_each(scene, "sink", world.add_sink, SinkSettings.model_fields)
    for place, table in numbered(scene, "timeline"):
        with place:
            _require(table, "time", "do")
            world.schedule(**table)
    for place, table in numbered(scene, "cue"):
        with place:
            check_keys(table, ("name", *CueSettings.model_fields))
            _require(table, "group", "time")
            world.add_cue(**table)
    return world


def _add_each(scene: dict[str, Any], noun: str, add: Callable[..., object], keys: Iterable[str]) -> None:
    for place, table in numbered(scene, noun):
        with place:
            check_keys(table, ("name", *keys))
            _require(table, "at")
            add(**table)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def _require(table: dict[str, Any], *keys: str) -> None:
    for key in keys:
        if key not in table:
            raise SettingError("is required", (key,))


def _species(group: dict[str, Any], folder: Path, is_stored: bool) -> Species:
    """Take the species and its settings out of a group's table."""
    check_group_keys(group, ("species", "mode", "around"))
    if "species" not in group:
        raise SettingError('is required, such as species = "starling"', ("species",))
    species = read_species(group.pop("species"), folder)
    keys = [key for key in (*Species.model_fields, *FILE_KEYS) if key in group and key != "name"]
    return species._tuned(
        with_files_in_body({key: group.pop(key) for key in keys}, folder), is_stored=is_stored
    )
