"""A world without its animals in an NPZ: the habitat and its solids' motion, the clock, sky and camera."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.export.solids import SolidTrack
from teem.habitat.land import open_air
from teem.habitat.shapes import shape_from_stored, shape_to_stored
from teem.settings import MAX_COORDINATE_M
from teem.simulation.devices import processor_for
from teem.simulation.storage import stored_habitat
from teem.simulation.storage.archive import Reader, Writer
from teem.simulation.world import World
from teem.simulation.world_settings import WorldSettings
from teem.simulation.world_state import WorldState

STAGE_FOLDER = "stage/"
_MOST_TICKS = 2**52


def write_stage(world: World, writer: Writer, *, with_habitat: bool) -> None:
    environment = world._state.environment
    document = {"settings": environment.settings.model_dump(mode="json"), "tick": world.tick}
    if with_habitat:
        document["land"] = stored_habitat.write_land(environment.habitat.land, writer)
        document["additions"] = stored_habitat.write_additions(environment.habitat, writer)
        document["solids"] = {name: solid._serial for name, solid in world.solids.items()}
    writer.array("document", np.array(json.dumps(document, allow_nan=False).encode()))


def read_stage(reader: Reader, functions: Mapping[str, Callable[..., Any]]) -> tuple[WorldState, str]:
    """And why its habitat is missing, if it is."""
    document, land, fault = json.loads(reader.array("document").item()), None, ""
    if "land" in document:
        try:
            land = stored_habitat.read_land(document["land"], reader, None, functions)
        except TeemError as error:
            if not document["land"]["tiles"]:
                raise
            # Ground that the host's own functions made can't be stored, but the animals can be shown.
            fault = str(error)
    processor = processor_for("cpu", None)
    state = WorldState(processor.heap, land or open_air(), WorldSettings(**document["settings"]), processor)
    if not 0 <= document["tick"] <= _MOST_TICKS:
        raise ValueError("its clock is out of range")
    state.clock.jump_to(document["tick"])
    if land:
        stored_habitat.read_additions(document["additions"], reader, state.environment.habitat)
        for name, serial in document.get("solids", {}).items():
            state.registry["solid"][name] = state.new_handle("solid", name, serial=serial)
    return state, fault


def write_solid_tracks(tracks: list[SolidTrack], writer: Writer) -> None:
    for number, track in enumerate(tracks):
        info, arrays = shape_to_stored(track.shape)
        shape = {"facts": info, "arrays": writer.arrays(f"solids/{number}/shape", arrays)}
        fields = track._asdict() | {"shape": json.dumps(shape).encode()}
        writer.arrays(f"solids/{number}", {name: np.asarray(value) for name, value in fields.items()})


def read_solid_tracks(reader: Reader) -> list[SolidTrack]:
    tracks: list[SolidTrack] = []
    while reader.has(f"{(folder := f'solids/{len(tracks)}')}/name"):
        serial, name, stored, frames, positions, turns, stop = reader.arrays(
            folder, SolidTrack._fields
        ).values()
        info, count = json.loads(stored.item()), len(frames)
        shape = shape_from_stored(info["facts"], reader.arrays(f"{folder}/shape", info["arrays"]))
        if not (
            (frames.shape, positions.shape, turns.shape) == ((count,), (count, 3), (count, 4))
            and frames.dtype.kind == "i"
            and (np.diff(frames, prepend=-1) > 0).all()
            and np.abs(positions).max() <= MAX_COORDINATE_M
            and np.allclose(np.linalg.norm(turns, axis=1), 1)
            and 0 <= serial < 2**31
        ):
            raise ValueError("a solid's motion doesn't fit")
        tracks.append(SolidTrack(int(serial), str(name), shape, frames, positions, turns, int(stop)))
    return tracks
