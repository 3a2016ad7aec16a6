"""The part of a butterfly's flight that is led: to a target, up from a perch, or by its routine.

Velocities are blended, not forces, so a near target is never orbited, at whatever height it lies.
"""

from typing import NamedTuple

import numpy as np

from teem.engine.compiler import inline
from teem.engine.table import Column, Table
from teem.engine.vectors import (
    HALF,
    NOTHING,
    ONE,
    TINY,
    UP,
    ZERO,
    Vec,
    clamp,
    dot,
    f32,
    get,
    length,
    level,
    put,
    ramp,
    unit,
)
from teem.locomotion.animals import Animals, get_posture, has_target, is_resting, way_to_go
from teem.locomotion.clips import IDLE, LIFT_OFF_PHASE, TAKE_OFF
from teem.locomotion.flight import Flight, ease

LEAD_COLUMNS = (
    Column("lead", np.float32, (3,)),
    Column("lead_share", np.float32),
    Column("commitment", np.float32),
    Column("smooth_lead", np.float32, (6,)),
    Column("smooth_pull", np.float32, (2,)),
)

CLOSING_PER_S = f32(2.5)
CREEP = 0.03
"""Its speed at the very end, in m/s, so that it arrives in a finite time."""

# Each of two filters in a row has this time. Together they must be four times as quick as the closing.
_SMOOTHING_S = 0.04
_COMMITTING_S = 0.6
_WHOLLY = f32(0.99999)
# It comes down a cone of this slope, up to this height, so that it clears what it lands on.
_CONE_SLOPE = f32(0.6)
_CONE_HEIGHT_M = 0.4


class Leading(NamedTuple):
    lead: np.ndarray
    lead_share: np.ndarray
    """A velocity, and how much of the flight a routine wants it to be."""
    commitment: np.ndarray
    """From 0 to 1. A lead takes hold and lets go gradually."""
    smooth_lead: np.ndarray
    smooth_pull: np.ndarray
    act: np.ndarray
    ease: float
    commitment_step: float
    speed: float
    creep: float
    launch: float
    least_pull: float
    per_pull_distance: float
    cone_height: float


def leading_of(
    table: Table, flight: Flight, pull: float, distance: float, *, dt: float, scale: float, is_flat: bool
) -> Leading:
    upright = float(not is_flat)
    return Leading(
        **{column.name: table.flat(column.name) for column in LEAD_COLUMNS},
        act=table.flat("act"),
        ease=f32(ease(dt, _SMOOTHING_S)),
        commitment_step=f32(dt / _COMMITTING_S),
        speed=f32(flight.speed),
        creep=f32(CREEP * scale),
        launch=f32(flight.max_climb * upright),
        least_pull=f32(pull),
        per_pull_distance=f32(1 / distance),
        cone_height=f32(_CONE_HEIGHT_M * scale * upright),
    )


@inline
def _homing(way: Vec, leading: Leading) -> Vec:
    across = length(level(way))
    rise = way.z + min(across * _CONE_SLOPE, leading.cone_height)
    # From below the target it first climbs, and backs off if it is underneath.
    onward = ONE - f32(1.5) * ramp(way.z, ZERO, across * HALF + leading.cone_height * f32(0.02))
    onward = max(onward, ramp(across, leading.cone_height, leading.cone_height * f32(4)) * HALF - HALF)
    return unit(level(way) * onward + UP * rise) * min(
        leading.speed, CLOSING_PER_S * length(way) + leading.creep
    )


@inline
def _commitment(row: int, leading: Leading, wanted: float) -> float:
    before = leading.commitment[row]
    now = leading.commitment[row] = before + clamp(
        wanted - before, -leading.commitment_step, leading.commitment_step
    )
    return now


@inline
def _wanted(row: int, animals: Animals, leading: Leading) -> tuple[Vec, float]:
    act = leading.act[row]
    if is_resting(animals, row) or act in (IDLE, TAKE_OFF):
        has_left = act == TAKE_OFF and get_posture(animals.posture, row).phase >= LIFT_OFF_PHASE
        lead = get(leading.lead, row) + (UP * leading.launch - get(leading.lead, row)) * (leading.ease * HALF)
        put(leading.lead, row, lead if has_left else NOTHING)
        leading.commitment[row] = ONE
        return get(leading.lead, row), ONE
    if not has_target(animals, row):
        return get(leading.lead, row), _commitment(row, leading, leading.lead_share[row])
    way = way_to_go(animals, row)
    nearness = length(way) * leading.per_pull_distance
    pull = leading.least_pull + (ONE - leading.least_pull) / (ONE + nearness * nearness)
    is_hidden = len(animals.bypass) > 0 and dot(get(animals.bypass, row), get(animals.bypass, row)) > TINY
    put(leading.lead, row, _homing(way, leading))
    return get(leading.lead, row), _commitment(row, leading, ZERO if is_hidden else pull)


@inline
def led(row: int, animals: Animals, leading: Leading, free: Vec) -> tuple[Vec, float]:
    """The velocity, given what it would be if nothing led it, and the share that is led."""
    lead, pull = _wanted(row, animals, leading)
    if pull == ZERO and leading.smooth_pull[2 * row + 1] == ZERO:
        return free, ZERO
    lead = lead * pull
    for stage in range(2 * row, 2 * row + 2):
        lead = get(leading.smooth_lead, stage) + (lead - get(leading.smooth_lead, stage)) * leading.ease
        pull = leading.smooth_pull[stage] + (pull - leading.smooth_pull[stage]) * leading.ease
        # Left to fade for ever, these would become denormal numbers, which are very slow.
        lead, pull = (
            lead * f32(pull > ONE - _WHOLLY and dot(lead, lead) > TINY),
            pull * f32(pull > ONE - _WHOLLY),
        )
        pull = ONE if pull > _WHOLLY else pull
        put(leading.smooth_lead, stage, lead)
        leading.smooth_pull[stage] = pull
    return free * (ONE - pull) + lead, pull
