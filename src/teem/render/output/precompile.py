"""Keeping the compiler's memory out of a process that has a very large terrain to draw."""

import contextlib

from teem.children import can_start_python, start_python
from teem.habitat.habitat import state_of
from teem.simulation.world import World

# Compiling holds about 240 MB for good, where loading from the cache holds almost none.
_LARGE_TERRAIN_BYTES = 128 * 2**20
_COMPILE = "import teem; teem.World().prepare()"


def compile_in_subprocess(world: World) -> None:
    """Fill the cache from another process. If that can't be done, this one compiles as usual."""
    terrain = state_of(world.habitat).land.terrain
    if terrain is not None and terrain.grid.nbytes > _LARGE_TERRAIN_BYTES and can_start_python():
        with contextlib.suppress(OSError):
            start_python(_COMPILE).wait()
