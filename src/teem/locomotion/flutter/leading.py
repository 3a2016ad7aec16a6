"""The part of a butterfly's flight that is led: to a target, up from a perch, or by its routine.

Velocities are blended, not forces, so a near target is never orbited, at whatever height it lies.
"""

from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.marks import inline
from teem.engine.runtime.rules import WideRule
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import (
    HALF,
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
    narrow,
    put,
    ramp,
    unit,
)
from teem.locomotion.alighting.piloting import in_world, upright
from teem.locomotion.animals import Animals, get_posture, is_resting, way_to_go
from teem.locomotion.clips import IDLE, LIFT_OFF_PHASE, TAKE_OFF
from teem.locomotion.flight import Flight, ease

LEAD_COLUMNS = (
    Column("lead", np.float32, (3,)),
    Column("lead_share", np.float32),
    Column("commitment", np.float32),
    Column("eased_lead", np.float32, (3,)),
    Column("eased_pull", np.float32),
    Column("smooth_lead", np.float32, (3,)),
    Column("smooth_pull", np.float32),
)

CLOSING_PER_S = f32(2.5)
CREEP = 0.03
"""A butterfly's speed at the very end of an approach, in m/s, so that it arrives in a finite time."""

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
    """How far a lead has taken hold, from 0 to 1. It takes hold and lets go gradually."""
    eased_lead: np.ndarray
    eased_pull: np.ndarray
    smooth_lead: np.ndarray
    smooth_pull: np.ndarray
    """The lead times its share, and that share, after the first filter and after the second."""
    act: np.ndarray
    ease: float
    commitment_step: float
    speed: float
    creep: float
    launch: Vec
    side: Vec
    """The side of a perch that it comes from."""
    least_pull: float
    per_pull_distance: float
    cone_height: float


@inline
def leading_of(
    table: Table, flight: Flight, pull: float, distance: float, *, dt: float, scale: float, up: Vec
) -> Leading:
    return columns_as(
        Leading,
        table,
        ease=f32(ease(dt, _SMOOTHING_S)),
        commitment_step=f32(dt / _COMMITTING_S),
        speed=f32(flight.speed),
        creep=f32(CREEP * scale),
        launch=narrow(up * flight.max_climb),
        side=narrow(up) if up.y else UP,
        least_pull=f32(pull),
        per_pull_distance=f32(1 / distance),
        cone_height=f32(_CONE_HEIGHT_M * scale * length(up)),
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
def _smoothed(
    leads: np.ndarray, pulls: np.ndarray, row: int, lead: Vec, pull: float, ease: float
) -> tuple[Vec, float]:
    lead = get(leads, row) + (lead - get(leads, row)) * ease
    pull = pulls[row] + (pull - pulls[row]) * ease
    # Left to fade for ever, these would become denormal numbers, which are very slow.
    is_felt = pull > ONE - _WHOLLY
    lead = lead * f32(is_felt & (dot(lead, lead) > TINY))
    pull = ONE if pull > _WHOLLY else pull * f32(is_felt)
    put(leads, row, lead)
    pulls[row] = pull
    return lead, pull


@WideRule
def lead_on(row: int, animals: Animals, leading: Leading) -> None:
    """Bring `smooth_lead` and `smooth_pull` up to date."""
    act, lead, before = leading.act[row], get(leading.lead, row), leading.commitment[row]
    way, bypass, wanted = way_to_go(animals, row), get(animals.bypass, row), leading.lead_share[row]
    is_seated = is_resting(animals, row) | (act == IDLE) | (act == TAKE_OFF)
    has_left = (act == TAKE_OFF) & (get_posture(animals.posture, row).phase >= LIFT_OFF_PHASE)
    has_goal = animals.has_target[row] != 0
    if is_seated:
        lead = (lead + (leading.launch - lead) * (leading.ease * HALF)) * f32(has_left)
    elif has_goal:
        nearness = length(way) * leading.per_pull_distance
        wanted = leading.least_pull + (ONE - leading.least_pull) / (ONE + nearness * nearness)
        lead = in_world(_homing(upright(way, leading.side), leading), leading.side)
        wanted *= f32(dot(bypass, bypass) <= TINY)
    pull = before + clamp(wanted - before, -leading.commitment_step, leading.commitment_step)
    pull = ONE if is_seated else pull
    put(leading.lead, row, lead)
    leading.commitment[row] = pull
    lead, pull = _smoothed(leading.eased_lead, leading.eased_pull, row, lead * pull, pull, leading.ease)
    _smoothed(leading.smooth_lead, leading.smooth_pull, row, lead, pull, leading.ease)
