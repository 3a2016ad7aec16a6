"""A world without its animals in an NPZ: the habitat, the clock, the sky and the camera."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.habitat.habitat import Habitat
from teem.simulation import stored_habitat
from teem.simulation.archive import Reader, Writer
from teem.simulation.core import Core, processor_for
from teem.simulation.world import World
from teem.simulation.world_settings import WorldSettings

STAGE_FOLDER = "stage/"
_MOST_TICKS = 2**52


def write_stage(world: World, writer: Writer, *, with_habitat: bool) -> None:
    document = {"settings": world._core.settings.model_dump(mode="json"), "tick": world.tick}
    if with_habitat:
        document["land"] = stored_habitat.write_land(world.habitat.land, writer)
        document["additions"] = stored_habitat.write_additions(world.habitat, writer)
    writer.array("document", np.array(json.dumps(document, allow_nan=False).encode()))


def read_stage(reader: Reader, functions: Mapping[str, Callable[..., Any]]) -> tuple[Core, str]:
    """And why its habitat is missing, if it is."""
    document, habitat, fault = json.loads(reader.array("document").item()), None, ""
    if "land" in document:
        try:
            habitat = stored_habitat.read_land(document["land"], reader, None, functions)
        except TeemError as error:
            if not document["land"]["tiles"]:
                raise
            # Ground that the host's own functions made can't be stored, but the animals can be shown.
            fault = str(error)
    core = Core(habitat or Habitat(), WorldSettings(**document["settings"]), processor_for("cpu", None))
    if not 0 <= document["tick"] <= _MOST_TICKS:
        raise ValueError("its clock is out of range")
    core.clock.counter[0] = document["tick"]
    if habitat:
        stored_habitat.read_additions(document["additions"], reader, core.habitat)
    return core, fault
