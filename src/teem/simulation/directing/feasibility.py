"""Refusing cues that can't be met, with the numbers."""

import math
from typing import NamedTuple

import numpy as np

from teem.locomotion.drift import CARRIED
from teem.locomotion.media import Medium
from teem.settings import SettingError
from teem.simulation.directing import guidance, orders
from teem.simulation.directing.director import Director
from teem.simulation.environment import Environment
from teem.simulation.groups.state import GroupState

_TAKE_OFF_S = 1.2
# A predicted flight must come within the distance that is covered in this time.
_NEAR_S = 0.04
_CLUMSY = 0.9
# A landing that can't be planned yet is taken to need this many times the flight, and this much more.
_LANDING_DETOUR, _LANDING_S = 1.6, 5.0
_SEARCH_GROWTH, _SEARCH_STEPS = 0.03, 300


class Stop(NamedTuple):
    time: float
    seconds: float
    """How long it is from now until then."""
    rows: np.ndarray
    point: np.ndarray | None
    is_perch: bool
    stay: float


def check(director: Director, group: GroupState, stops: list[Stop]) -> None:
    """Check all the cues of one group or animal, each from where the one before leaves it."""
    table, rows, reach = group.table, stops[0].rows, guidance.reach_of(orders.flight_of(group, stops[0].rows))
    place, velocity = table["position"][rows].mean(axis=0), table["velocity"][rows].mean(axis=0, dtype=float)
    drift = table[CARRIED.name][rows].mean(axis=0) if group.is_in_a_flow else np.zeros(3)
    is_seated, start = bool(group.is_standing(rows).any()), 0.0
    for stop in sorted(stops, key=lambda stop: stop.time):
        if stop.point is None:
            continue
        way, seconds = director.ways_to(stop.point, place[None])[0], stop.seconds - start
        if stop.is_perch:
            needed = math.nan if start else director.seconds_to_land(group, rows[0], stop.point)
            if not start and is_seated and np.linalg.norm(way) < 2 * group.scaled.radius:
                needed = 0.0
            elif math.isnan(needed):
                needed = _LANDING_DETOUR * float(np.linalg.norm(way)) / reach.speed + _LANDING_S
            velocity = np.zeros(3)
        else:
            _check_open(director.environment, group.medium, stop.point)
            delay = _TAKE_OFF_S * is_seated
            needed, velocity = _flown(way, velocity, drift, seconds - delay, reach)
            needed += delay
        if needed > seconds + 1e-9:
            raise SettingError(_refusal(group, stop, way, seconds, needed))
        place, start, is_seated = place + way, stop.seconds + stop.stay, stop.is_perch


def _flown(
    way: np.ndarray, velocity: np.ndarray, drift: np.ndarray, seconds: float, reach: guidance.Reach
) -> tuple[float, np.ndarray]:
    """The least time, from `seconds` up by tenths, in which it gets there, and its velocity then."""
    for _ in range(_SEARCH_STEPS):
        through_the_air = way - drift * seconds
        if seconds >= guidance.notice_s(through_the_air, reach):
            return seconds, way * (reach.speed / max(float(np.linalg.norm(way)), 1e-9))
        if seconds >= 0 and np.linalg.norm(through_the_air) <= reach.max_speed * (seconds + _NEAR_S):
            miss, arrival = guidance.predicted(through_the_air, velocity, seconds, reach)
            # What only just works out may not for the real animals.
            clumsy = reach._replace(turn=_CLUMSY * reach.turn)
            miss = max(miss, guidance.predicted(through_the_air, velocity, seconds, clumsy)[0])
            if miss <= reach.speed * _NEAR_S:
                return seconds, arrival
        seconds += math.ceil(10 * _SEARCH_GROWTH * max(seconds, 1)) / 10
    return math.inf, velocity


def _refusal(group: GroupState, stop: Stop, way: np.ndarray, seconds: float, needed: float) -> str:
    flight, distance = orders.flight_of(group, stop.rows), float(np.linalg.norm(way))
    speed = f"{distance / seconds:.3g} m/s" if seconds > 0 else "an endless speed"
    asked = f"the cue at {stop.time:g} s can't be met: {distance:.3g} m in {seconds:.3g} s needs {speed}"
    if math.isinf(needed):
        return f"{asked}, and group {group.name!r} can't get there at all; change its limits, or move the cue"
    why = "turning, climbing and landing" if stop.is_perch else "turning and climbing"
    return (
        f"{asked}, and {distance / needed:.3g} m/s is possible for group {group.name!r} on average, "
        f"with {why} (it goes at {flight.min_speed:g} to {flight.max_speed:g} m/s); "
        f"make it {stop.time + math.ceil(10 * (needed - seconds) - 1e-6) / 10:g} s, add a warmup, or move it"
    )


def _check_open(environment: Environment, medium: Medium, point: np.ndarray) -> None:
    habitat, box = environment.habitat, environment.space.box
    place, has_height = np.nan_to_num(point)[None], not np.isnan(point[2])
    fault = None
    if ((point < box.low) | (point > box.high)).any():
        fault = "outside the bounds"
    elif (has_height or environment.space.is_flat) and len(habitat.solids) and habitat.inside(place)[0]:
        fault = "inside a solid"
    elif (
        has_height and habitat.terrain is not None and point[2] < (ground := habitat.terrain.height(place)[0])
    ):
        fault = f"under the ground, which is at z = {ground:.4g}"
    elif has_height and habitat.has_water:
        fault = medium.fault_at(point[2], habitat.surface(place)[0])
    if fault:
        raise SettingError(f"is {fault}; move it", ("at",))
