"""A group's state where it lies on a GPU."""

from typing import NamedTuple

from teem.engine.cuda.device_array import DeviceArray
from teem.engine.cuda.processor import Gpu
from teem.engine.cuda.table import on_card
from teem.engine.processor import Processor
from teem.engine.runtime.table import Table
from teem.errors import TeemError


class DeviceState(NamedTuple):
    """The world's own arrays, good until the next step or edit. Their rows are in no particular order."""

    ids: DeviceArray
    """(n,) int64."""
    positions: DeviceArray
    """(n, 3) float64."""
    velocities: DeviceArray
    """(n, 3) float32, through the air or water, so without the wind's or the current's."""
    postures: DeviceArray
    """(n, 6) float32: the heading's x and y, the pitch's sine, the bank's tangent, the phase, the effort."""
    sizes: DeviceArray
    """(n,) float32, against the species' usual one."""


def state_of(table: Table, processor: Processor) -> DeviceState:
    if not isinstance(processor, Gpu):
        raise TeemError('this world runs on the CPU; use group.positions and the like, or device="cuda"')
    state = DeviceState(
        *(
            on_card(processor.memory, table, name)
            for name in ("id", "position", "velocity", "posture", "size")
        )
    )
    processor.wait()
    return state
