"""Being carried by the wind or a current, which adds to an animal's own velocity."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import narrowed
from teem.engine.native.kinds import Bools
from teem.engine.native.marks import native
from teem.engine.runtime.rules import Pass, Rule
from teem.engine.runtime.table import Column
from teem.engine.vectors import ONE, ZERO, Vec, dot, f32, get, length, limited, put, ramp
from teem.habitat.live_flow import LiveFlow, flow_now
from teem.habitat.wind import flow_at
from teem.locomotion.animals import Animals, distance_to_go, has_target
from teem.locomotion.collision.nearby import Nearby, is_among_solids
from teem.locomotion.flight import ease
from teem.locomotion.resources import Mover

CARRIED = Column("carried", np.float32, (3,))

_YIELDING_S = 0.2
MOST_CARRIED = 0.7
"""Most animals work against whatever would carry them off faster than this share of their cruising speed."""
# Within this many seconds' flight of its target, it makes up for all of the flow.
_HOLDING_S = f32(1.5)
# It doesn't let the flow take it toward a surface that is this many seconds away.
_WARY_S = f32(1.0)


class _Drift(NamedTuple):
    dt: float
    tick_s: float
    """The step's length again in float64, which stays exact late in a long run."""
    ease: float
    cruise: float
    radius: float
    upright: float
    most: float


@native
def add_drift(
    tasks: Pass, mover: Mover, nearby: Nearby, flow: LiveFlow, is_carried: Bools, most: float
) -> None:
    """`is_carried` says, for each state of the routine, whether the flow carries an animal along."""
    dt, upright = mover.timing.dt, float(not mover.space.is_flat)
    drift = _Drift(
        f32(dt), dt, *narrowed((ease(dt, _YIELDING_S), mover.flight.speed, mover.size.radius, upright, most))
    )
    tasks.add(_carry.bind(mover.animals, nearby, mover.table.flat(CARRIED.name), is_carried, flow, drift))


@Rule
def _carry(
    row: int,
    animals: Animals,
    nearby: Nearby,
    carried: np.ndarray,
    is_carried: np.ndarray,
    flow: LiveFlow,
    drift: _Drift,
) -> None:
    position, before = get(animals.position, row), get(carried, row)
    share = f32(is_carried[animals.state[row]])
    if (share == ZERO and dot(before, before) < f32(1e-6)) or animals.state[row] == animals.rest:
        put(carried, row, before * ZERO)
        return
    height = f32(position.z) - animals.ground[row]
    wanted = flow_at(flow_now(flow), position, height, animals.tick[0] * drift.tick_s)
    wanted = Vec(
        wanted.x,
        wanted.y,
        max(wanted.z, -max(height - drift.radius * f32(4), ZERO) / _WARY_S) * drift.upright,
    )
    if has_target(animals, row):
        share *= ramp(
            distance_to_go(animals, row), drift.cruise * _HOLDING_S * f32(0.3), drift.cruise * _HOLDING_S
        )
    wanted = limited(wanted, drift.cruise * drift.most) * share
    if is_among_solids(nearby):
        room = max(nearby.gap[row] - drift.radius * f32(4), ZERO) / _WARY_S
        wanted = wanted * min(ONE, room / (length(wanted) + f32(1e-6)))
    now = before + (wanted - before) * drift.ease
    put(carried, row, now)
    put(animals.move, row, get(animals.move, row) + now * drift.dt)
