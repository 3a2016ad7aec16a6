"""Making a world from a snapshot."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, BinaryIO

from teem.files import PathLike
from teem.habitat.habitat import Habitat, checked_habitat, state_of
from teem.simulation.devices import processor_for
from teem.simulation.storage import snapshot
from teem.simulation.storage.unpacking import as_snapshot
from teem.simulation.world import World
from teem.typos import checks_keywords


@checks_keywords
def restore(
    file: PathLike | BinaryIO,
    *,
    habitat: Habitat | None = None,
    functions: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]] = (),
    threads: int | None = None,
    device: str = "cpu",
) -> World:
    """Read a snapshot, a pack, or a game's save.

    Args:
        file: What `World.save`, `World.pack` or `teem_save` wrote.
        habitat: The world's habitat, if it was left out.
        functions: The height and biome functions of its `Tiles`, and behaviors and routines of your
            own that aren't registered yet.
        threads: At most this many cores are used.
        device: As for `World`. It needn't be the one that the world was saved on.
    """
    world = World.__new__(World)
    land = None if habitat is None else state_of(checked_habitat(habitat)).land
    world._adopt(snapshot.restore(as_snapshot(file), land, functions, processor_for(device, threads)))
    return world
