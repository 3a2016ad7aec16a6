"""Saving and restoring a world. docs/formats.md has the layout."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from teem.engine.processor import Processor
from teem.engine.runtime.heap import new_heap
from teem.errors import TeemError
from teem.files import PathLike
from teem.habitat.land import Land
from teem.habitat.landmarks import place_from, point_from
from teem.settings import Settings, setting
from teem.simulation.events import EventBatch, add_batch, batches_in
from teem.simulation.groups.checks import check_watched
from teem.simulation.packs.packed_habitat import habitat_document
from teem.simulation.sight import USUAL_ANGLE, Sight
from teem.simulation.storage import archive, stored_habitat
from teem.simulation.storage.stored_groups import StoredPlace, read_group, register_functions, write_group
from teem.simulation.storage.stored_species import SpeciesReader, write_species
from teem.simulation.world_settings import PixelGrid, WorldSettings
from teem.simulation.world_state import WorldState
from teem.species.species import Species
from teem.version import __version__

FORMAT = "teem snapshot"
FORMAT_VERSION = 2

Functions = Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]]


class _Moment(Settings):
    tick: int = setting(ge=0, le=2**53)
    carry: float = setting(ge=-1, le=1)
    blend: float = setting(ge=0, le=1)
    next_id: int = setting(ge=0, lt=2**62)
    observer: StoredPlace | None
    sight_toward: StoredPlace | None = None
    sight_angle: float = setting(USUAL_ANGLE, gt=0, le=360)
    sight_distance: float = setting(0.0, ge=0, le=1e9)


class _Event(Settings):
    kind: str
    group: str
    time: float
    count: int = setting(ge=0, lt=2**62)


def save(
    state: WorldState, file: PathLike | BinaryIO, *, with_habitat: bool, species: Sequence[Species] = ()
) -> None:
    """`species` are those of the pack that the snapshot is for."""
    state.clock.check_idle()
    clock, land, sight = state.clock, state.environment.habitat.land, state.environment.sight
    moment = _Moment(
        tick=clock.tick,
        carry=clock.carry,
        blend=clock.blend,
        next_id=state.groups.next_id,
        observer=state.registry.observer,
        sight_toward=place_from(sight.toward),
        sight_angle=sight.angle,
        sight_distance=np.nan_to_num(sight.distance),
    )
    files: dict[str, Any] = {}
    with archive.writing(file) as writer:
        if state.environment.is_from_engine:
            node = habitat_document(new_heap(), state.environment, state.roster.media())
            writer.array(stored_habitat.ENGINE_HABITAT, np.frombuffer(node.as_bytes(), np.uint8))
        writer.document(
            {
                "format": FORMAT,
                "version": FORMAT_VERSION,
                "teem": __version__,
                "settings": state.environment.settings.model_dump(mode="json"),
                "moment": moment.model_dump(mode="json"),
                "pixel_grid": state.pixel_grid and state.pixel_grid.model_dump(mode="json"),
                "habitat": stored_habitat.write_land(land, writer)
                if with_habitat
                else {"digest": stored_habitat.digest(land)},
                "additions": stored_habitat.write_additions(state.environment.habitat, writer),
                "tile_job": state.streamer and state.streamer.job,
                "tile_has_sites": state.streamer and state.streamer.has_sites,
                "handles": {
                    noun: {name: each._facts() for name, each in named.items()}
                    for noun, named in state.registry.items()
                },
                "groups": [
                    write_group(group, writer, f"groups/{index}", files)
                    for index, group in enumerate(state.groups.values())
                ],
                "species": [write_species(each, writer, files) for each in species],
                "files": files,
                "events": [
                    _write_batch(batch, writer, f"events/{index}")
                    for index, batch in enumerate(batches_in(state.log.pending))
                ],
            }
        )


def functions_by_name(functions: Functions) -> Mapping[str, Callable[..., Any]]:
    if isinstance(functions, Mapping):
        return functions
    return {getattr(each, "__name__", type(each).__name__): each for each in functions}


def restore(
    file: PathLike | BinaryIO, land: Land | None, functions: Functions, processor: Processor
) -> WorldState:
    named = functions_by_name(functions)
    with archive.reading(file) as reader:
        document = reader.document()
        if document["format"] != FORMAT:
            raise ValueError("it is of another format")
        if document["version"] > FORMAT_VERSION:
            raise TeemError(
                f"was saved by teem {document['teem']}, in a newer format than this one reads; upgrade teem"
            )
        land = stored_habitat.read_land(document["habitat"], reader, land, named)
        state = WorldState(processor.heap, land, WorldSettings(**document["settings"]), processor)
        moment = _Moment(**document["moment"])
        state.clock.jump_to(moment.tick)
        state.clock.carry, state.clock.blend = moment.carry, moment.blend
        state.roster.next_id, state.registry.observer = moment.next_id, moment.observer
        toward, distance = point_from(moment.sight_toward), moment.sight_distance or np.nan
        state.environment.sight = Sight(toward, moment.sight_angle, distance)
        if grid := document.get("pixel_grid"):
            state.pixel_grid = PixelGrid(**grid)
        stored_habitat.read_additions(document["additions"], reader, state.environment.habitat)
        if reader.has(stored_habitat.ENGINE_HABITAT):
            stored_habitat.read_engine_habitat(reader, state.environment)
        if document["version"] == 1 and state.environment.space.is_flat:
            # Its sitters were level with their perches, some of which lay off the plane.
            state.environment.habitat.perches.note_changed(0, state.environment.habitat.perches.next_id)
        if state.streamer:
            state.streamer.has_sites = bool(document["tile_has_sites"])
        if state.streamer and document["tile_job"]:
            (column, row), done = document["tile_job"]
            state.streamer.resume((int(column), int(row)), done)
        for noun, handles in document["handles"].items():
            state.registry[noun] |= {
                name: state.new_handle(noun, name, **facts) for name, facts in handles.items()
            }
        species = SpeciesReader(
            document, reader, Path(file).parent if isinstance(file, str | os.PathLike) else Path()
        )
        for index, facts in enumerate(document["groups"]):
            register_functions(named, facts)
            facts["species"] = species.read(facts["species"])
            if changes := facts.get("changes"):
                facts["species"] = facts["species"].changed(**changes)
            state.groups.add(read_group(facts, reader, f"groups/{index}", state, document["version"]))
        for group in state.groups.values():
            check_watched(group.species, state.groups)
        for index, facts in enumerate(document["events"]):
            add_batch(state.log, _read_batch(facts, reader, f"events/{index}"))
        return state


def _write_batch(batch: EventBatch, writer: archive.Writer, folder: str) -> dict[str, Any]:
    writer.arrays(folder, {"ids": batch.ids, "positions": batch.positions})
    return {"kind": batch.kind, "group": batch.group, "time": batch.time, "count": batch.count_each}


def _read_batch(facts: dict[str, Any], reader: archive.Reader, folder: str) -> EventBatch:
    event, (ids, positions) = _Event(**facts), reader.arrays(folder, ("ids", "positions")).values()
    if (ids.dtype.kind, positions.dtype.kind, ids.ndim, positions.shape) != ("i", "f", 1, (len(ids), 3)):
        raise ValueError("an event's ids and positions don't fit")
    return EventBatch(event.kind, event.group, event.time, ids, positions, event.count)
