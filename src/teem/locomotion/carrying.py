"""Being carried by the wind or a current, which adds to an animal's own velocity."""

from typing import NamedTuple

import numpy as np

from teem.engine.runtime.rules import Rule, Task
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import ONE, ZERO, Vec, dot, f32, get, length, limited, put, ramp
from teem.habitat.wind import Flow, flow_at
from teem.locomotion.animals import Animals, distance_to_go, has_target
from teem.locomotion.flight import Flight, ease
from teem.locomotion.nearby import Nearby

CARRIED = Column("carried", np.float32, (3,))

_YIELDING_S = 0.2
# It works against whatever would carry it off faster than this share of its cruising speed.
_MOST_CARRIED = 0.7
# Within this many seconds' flight of its target, it makes up for all of the flow.
_HOLDING_S = f32(1.5)
# It doesn't let the flow take it toward a surface that is this many seconds away.
_WARY_S = f32(1.0)


class _Load(NamedTuple):
    dt: float
    tick_s: float
    """`dt` in float64, which a late clock needs."""
    ease: float
    cruise: float
    radius: float
    upright: float


def carrying_task(
    table: Table,
    animals: Animals,
    nearby: Nearby | None,
    flow: Flow,
    flight: Flight,
    is_carried: np.ndarray,
    *,
    dt: float,
    radius: float,
    is_flat: bool,
) -> Task:
    """`is_carried` is by state."""
    load = _Load(f32(dt), dt, *map(f32, (ease(dt, _YIELDING_S), flight.speed, radius, not is_flat)))
    return _carry.bind(animals, nearby, table.flat(CARRIED.name), is_carried, flow, load)


@Rule
def _carry(
    row: int,
    animals: Animals,
    nearby: Nearby | None,
    carried: np.ndarray,
    is_carried: np.ndarray,
    flow: Flow,
    load: _Load,
) -> None:
    position, before = get(animals.position, row), get(carried, row)
    share = f32(is_carried[animals.state[row]])
    if (share == ZERO and dot(before, before) < f32(1e-6)) or animals.state[row] == animals.rest:
        put(carried, row, before * ZERO)
        return
    height = f32(position.z) - animals.ground[row]
    wanted = flow_at(flow, position, height, animals.tick[0] * load.tick_s)
    wanted = Vec(
        wanted.x, wanted.y, max(wanted.z, -max(height - load.radius * f32(4), ZERO) / _WARY_S) * load.upright
    )
    if has_target(animals, row):
        share *= ramp(
            distance_to_go(animals, row), load.cruise * _HOLDING_S * f32(0.3), load.cruise * _HOLDING_S
        )
    wanted = limited(wanted, load.cruise * f32(_MOST_CARRIED)) * share
    if nearby is not None:
        room = max(nearby.gap[row] - load.radius * f32(4), ZERO) / _WARY_S
        wanted = wanted * min(ONE, room / (length(wanted) + f32(1e-6)))
    now = before + (wanted - before) * load.ease
    put(carried, row, now)
    put(animals.move, row, get(animals.move, row) + now * load.dt)
