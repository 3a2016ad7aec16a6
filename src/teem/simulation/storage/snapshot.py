"""Saving and restoring a world. docs/formats.md has the layout."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import behavior
from teem.behaviors.directed import ERRAND
from teem.engine.runtime.processor import Processor
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.neighbors import MOST_NEIGHBORS, UNSEARCHED
from teem.errors import TeemError
from teem.files import PathLike
from teem.habitat.habitat import Habitat
from teem.habitat.perches import NO_PERCH
from teem.locomotion.riding import RIDE
from teem.routines.base import ROUTINES
from teem.routines.custom import routine
from teem.settings import MAX_COORDINATE_M, Coordinate, Settings, setting
from teem.simulation.activity import ASLEEP
from teem.simulation.core import HANDLES, Core
from teem.simulation.events import Batch
from teem.simulation.herd import Herd
from teem.simulation.inputs.modes import Switch
from teem.simulation.spawning.arrivals import check_group_count, check_watched
from teem.simulation.storage import archive, stored_habitat
from teem.simulation.storage.stored_species import SpeciesReader, write_species
from teem.simulation.world_settings import PixelGrid, WorldSettings
from teem.version import __version__

FORMAT = "teem snapshot"
FORMAT_VERSION = 2

# Far beyond any animal's own, at a scale of 1. Larger ones overflow float32 on their way into a position.
_MOST_MAGNITUDES = {
    **dict.fromkeys(("velocity", "course", "course_change", "carried", "ride", "push", "turn_rate"), 1e6),
    "posture": 1e3,
    **dict.fromkeys(("whim", "away", "dodge", "bypass"), 2 * MAX_COORDINATE_M),
}
_NEW_IN_VERSION_2 = ("cohort", "stature", "sitting_radius", "ride", "hangs", "was_seated", "offered_at")

Functions = Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]]
_Place = tuple[Coordinate, Coordinate, Coordinate]


class _Moment(Settings):
    tick: int = setting(ge=0, le=2**53)
    carry: float = setting(ge=-1, le=1)
    blend: float = setting(ge=0, le=1)
    next_id: int = setting(ge=0, lt=2**62)
    observer: _Place | None


class _Event(Settings):
    kind: str
    group: str
    time: float
    count: int = setting(ge=0, lt=2**62)


class _Lists(Settings):
    width: int = setting(ge=1, le=MOST_NEIGHBORS)


class _Review(Settings):
    place: _Place | None


def save(core: Core, file: PathLike | BinaryIO, *, with_habitat: bool) -> None:
    core.check_idle()
    clock, land = core.clock, core.habitat.land
    moment = _Moment(
        tick=clock.tick,
        carry=clock.carry,
        blend=clock.blend,
        next_id=core.next_id,
        observer=core.observer,
    )
    files: dict[str, Any] = {}
    with archive.writing(file) as writer:
        writer.document(
            {
                "format": FORMAT,
                "version": FORMAT_VERSION,
                "teem": __version__,
                "settings": core.settings.model_dump(mode="json"),
                "moment": moment.model_dump(mode="json"),
                "pixel_grid": core.pixel_grid and core.pixel_grid.model_dump(mode="json"),
                "habitat": stored_habitat.write_land(land, writer)
                if with_habitat
                else {"digest": stored_habitat.digest(land)},
                "additions": stored_habitat.write_additions(core.habitat, writer),
                "tile_job": core.streamer and core.streamer.job,
                "tile_has_sites": core.streamer and core.streamer.has_sites,
                "handles": {
                    noun: {name: each._facts() for name, each in named.items()}
                    for noun, named in core.handles.items()
                },
                "groups": [
                    _write_herd(herd, writer, f"groups/{index}", files)
                    for index, herd in enumerate(core.herds.values())
                ],
                "files": files,
                "events": [
                    _write_batch(batch, writer, f"events/{index}")
                    for index, batch in enumerate(core.unreported)
                ],
            }
        )


def functions_by_name(functions: Functions) -> Mapping[str, Callable[..., Any]]:
    if isinstance(functions, Mapping):
        return functions
    return {getattr(each, "__name__", type(each).__name__): each for each in functions}


def restore(
    file: PathLike | BinaryIO, habitat: Habitat | None, functions: Functions, processor: Processor
) -> Core:
    named = functions_by_name(functions)
    with archive.reading(file) as reader:
        document = reader.document()
        if document["format"] != FORMAT:
            raise ValueError("it is of another format")
        if document["version"] > FORMAT_VERSION:
            raise TeemError(
                f"was saved by teem {document['teem']}, in a newer format than this one reads; upgrade teem"
            )
        habitat = stored_habitat.read_land(document["habitat"], reader, habitat, named)
        core = Core(habitat, WorldSettings(**document["settings"]), processor)
        moment = _Moment(**document["moment"])
        core.clock.counter[0], core.clock.carry, core.clock.blend = moment.tick, moment.carry, moment.blend
        core.next_id, core.observer = moment.next_id, moment.observer
        if grid := document.get("pixel_grid"):
            core.pixel_grid = PixelGrid(**grid)
        stored_habitat.read_additions(document["additions"], reader, core.habitat)
        if document["version"] == 1 and core.space.is_flat:
            # Its sitters were level with their perches, some of which lay off the plane.
            core.habitat.perches.changed.append((0, core.habitat.perches.next_id))
        if core.streamer:
            core.streamer.has_sites = bool(document["tile_has_sites"])
        if core.streamer and document["tile_job"]:
            (column, row), done = document["tile_job"]
            core.streamer.resume((int(column), int(row)), done)
        for noun, handles in document["handles"].items():
            core.handles[noun] |= {
                name: HANDLES[noun](core, name, **facts) for name, facts in handles.items()
            }
        check_group_count(len(document["groups"]))
        species = SpeciesReader(
            document, reader, Path(file).parent if isinstance(file, str | os.PathLike) else Path()
        )
        for index, facts in enumerate(document["groups"]):
            _register(named, facts)
            facts["species"] = species.read(facts["species"])
            core.herds[facts["name"]] = _read_herd(
                facts, reader, f"groups/{index}", core, document["version"]
            )
        for herd in core.herds.values():
            check_watched(herd.species, core.herds)
        core.unreported += [
            _read_batch(facts, reader, f"events/{index}") for index, facts in enumerate(document["events"])
        ]
        return core


def _write_batch(batch: Batch, writer: archive.Writer, folder: str) -> dict[str, Any]:
    writer.arrays(folder, {"ids": batch.ids, "positions": batch.positions})
    return {"kind": batch.kind, "group": batch.group, "time": batch.time, "count": batch.count_each}


def _read_batch(facts: dict[str, Any], reader: archive.Reader, folder: str) -> Batch:
    event, (ids, positions) = _Event(**facts), reader.arrays(folder, ("ids", "positions")).values()
    if (ids.dtype.kind, positions.dtype.kind, ids.ndim, positions.shape) != ("i", "f", 1, (len(ids), 3)):
        raise ValueError("an event's ids and positions don't fit")
    return Batch(event.kind, event.group, event.time, ids, positions, event.count)


def _write_herd(herd: Herd, writer: archive.Writer, folder: str, files: dict[str, Any]) -> dict[str, Any]:
    try:
        species = write_species(herd.species, writer, files)
    except ValueError as error:
        raise TeemError(
            f"group {herd.name!r} has a setting that is not plain data, so it can't be saved: {error}"
        ) from None
    columns = herd.table.columns
    for name in columns:
        writer.array(f"{folder}/{name}", herd.table.by_id(name))
    return {
        "name": herd.name,
        "species": species,
        "state_names": herd.state_names,
        "state_weights": {state: dict(each) for state, each in herd.species.routine.state_weights.items()},
        "memory": {name: np.asarray(column.fill).tolist() for name, column in columns.items() if "." in name},
        "modes": [
            [each and each.model_dump(mode="json") for each in (cohort.modes.switch, cohort.modes.replaced)]
            for cohort in herd.cohorts
        ],
        "past_contacts": herd.past_contacts,
        "reviewed_from": herd.reviewed_from,
        "is_among_solids": herd.is_among_solids,
        "settled_tiles": None if herd.settled_tiles is None else sorted(herd.settled_tiles),
    }


def _read_herd(facts: dict[str, Any], reader: archive.Reader, folder: str, core: Core, version: int) -> Herd:
    tiles = facts["settled_tiles"]
    herd = Herd(
        core.free_name("group", facts["name"]),
        facts["species"],
        core.settings.seed,
        core.processor,
        lives_on_tiles=tiles is not None,
    )
    if herd.settled_tiles is not None:
        herd.settled_tiles |= {(int(column), int(row)) for column, row in tiles}
    herd.notice_flow(core.flow_around(herd) is not None)
    if facts["is_among_solids"]:
        herd.notice_solids()
    herd.past_contacts = int(facts["past_contacts"])
    herd.reviewed_from = _Review(place=facts["reviewed_from"]).place
    modes = [(facts["mode"], None)] * len(herd.cohorts) if version == 1 else facts["modes"]
    for cohort, (switch, replaced) in zip(herd.cohorts, modes, strict=True):
        cohort.modes.resume(Switch(**switch), core.clock.time)
        cohort.modes.replaced = replaced and Switch(**replaced)
    if not herd.species.neighbors.is_capped:
        herd.set_list_width(_Lists(width=reader.array(f"{folder}/neighbors").shape[1]).width)
    columns = _columns(herd, reader, folder, core.next_id, version)
    # States go by name, in case the routine has changed since.
    numbers = [
        herd.state_names.index(name) if name in herd.state_names else 0 for name in facts["state_names"]
    ]
    herd.append(columns | {"state": np.array(numbers)[columns["state"]]})
    herd.is_riding = RIDE.name in columns and bool(columns[RIDE.name].any())
    if version == 1:
        herd.renew_traits()
    if (columns["activity"] == ASLEEP).any():
        herd.set_activity(columns["activity"])
    if "perch" in columns:
        if (
            np.isnan(core.habitat.perches.places(columns["perch"][columns["perch"] >= 0])).any()
            and not core.habitat.perches.changed
        ):
            raise ValueError("an animal holds a perch that doesn't exist")
        core.habitat.perches.assign(columns["perch"], columns["id"])
    if ERRAND in columns:
        core.habitat.perches.assign(columns[ERRAND], columns["id"])
    return herd


def _register(functions: Mapping[str, Callable[..., Any]], facts: dict[str, Any]) -> None:
    """Register the functions that were handed over, with the memory and states that they had when saved."""

    def is_new(name: str, known: Mapping[str, Any], role: str) -> bool:
        if name not in known and name not in functions:
            raise TeemError(f"uses the {role} {name!r}; register it first, or pass it in functions=[…]")
        return name in functions and getattr(known.get(name), "function", None) is not functions[name]

    def memory_of(name: str) -> dict[str, Any]:
        return {
            key.partition(".")[2]: first
            for key, first in facts["memory"].items()
            if key.partition(".")[0] == name
        }

    kinds = (kind.get("settings") or {} for kind in facts["species"]["kinds"].values())
    for name in (name for each in (facts["species"], *kinds) for name in each.get("behaviors", ())):
        if is_new(name, BEHAVIORS, "behavior"):
            behavior(functions[name], name=name, memory=memory_of(name))
    name = facts["species"]["routine"]["name"]
    if is_new(name, ROUTINES, "routine"):
        routine(
            functions[name],
            name=name,
            memory=memory_of(name),
            states=facts["state_names"],
            weights=facts["state_weights"],
        )


def _columns(
    herd: Herd, reader: archive.Reader, folder: str, next_id: int, version: int
) -> dict[str, np.ndarray]:
    """Checked, since compiled code trusts them. Memory that a behavior has gained since starts afresh."""
    ids = reader.array(f"{folder}/id")
    columns = {
        name: _fitting(reader.array(f"{folder}/{name}"), column, len(ids))
        for name, column in herd.table.columns.items()
        if reader.has(f"{folder}/{name}") or not ("." in name or (version == 1 and name in _NEW_IN_VERSION_2))
    }
    if columns.get("cohort", np.zeros(0)).max(initial=0) >= len(herd.cohorts):
        raise ValueError("an animal is of no known kind")
    if (np.diff(ids, prepend=-1, append=next_id) <= 0).any():
        raise ValueError("its ids are out of order")
    if np.abs(columns["position"]).max(initial=0) > 2 * MAX_COORDINATE_M:
        raise ValueError("a position is out of range")
    for name in _MOST_MAGNITUDES.keys() & columns.keys():
        if np.abs(columns[name]).max(initial=0) > _MOST_MAGNITUDES[name] * max(herd.species.scale, 1):
            raise ValueError("an animal's motion is out of range")
    if ERRAND in columns and (columns[ERRAND] != NO_PERCH).any() and not herd.species.routine.takes_orders:
        raise ValueError("an animal that can't land is sent to a perch")
    if "partner" in columns and not ((columns["partner"] >= NO_ROW) & (columns["partner"] < len(ids))).all():
        raise ValueError("a partner is out of range")
    rows, counts = columns["neighbors"], columns["neighbor_count"]
    is_listed = np.arange(rows.shape[1]) < counts[:, None]
    in_range = (rows >= np.where(is_listed, 0, NO_ROW)) & (rows < len(ids))
    if not (in_range.all() and ((counts >= UNSEARCHED) & (counts <= rows.shape[1])).all()):
        raise ValueError("its neighbor lists are out of range")
    return columns


def _fitting(array: np.ndarray, column: Column, count: int) -> np.ndarray:
    if array.dtype != column.dtype or array.shape != (count, *column.shape) or not np.isfinite(array).all():
        raise ValueError(f"the column {column.name} doesn't fit its group")
    return array
