"""Being at a point at a time, for a body that can't stop: it hurries, or goes the long way round."""

import math
from typing import NamedTuple

import numpy as np

from teem.locomotion.flight import Flight

# Shares of a body's limits that a whole flock can count on.
_TOP_SPEED, _TURNING, _CLIMBING, _THRUST = 0.9, 0.47, 0.8, 0.24
# It would rather lengthen its way than go slower than this share of the cruising speed.
_DAWDLING = 0.8
# Time in hand is used up, or made good, this many times as fast as it runs out.
_URGENCY = 3.0
# A group is asked to turn by no more than this at once, so that all turn the same way.
_SHARPEST = math.radians(75)
_FINAL_S = 0.15
_PREDICTION_STEP_S, _PREDICTION_RESPONSE_S = 0.05, 0.35


class Reach(NamedTuple):
    """What a group can do together."""

    speed: float
    min_speed: float
    max_speed: float
    thrust: float
    turn: float
    """The quickest turn, in radians a second."""
    climb: float
    dive: float

    @property
    def circle_s(self) -> float:
        return math.tau / self.turn


def reach_of(flight: Flight) -> Reach:
    steepest = flight.speed * math.sin(math.radians(flight.max_pitch))
    return Reach(
        speed=flight.speed,
        min_speed=max(flight.min_speed, flight.speed / 2),
        max_speed=min(max(_TOP_SPEED * flight.max_speed, flight.speed), 3 * flight.speed),
        thrust=_THRUST * min(flight.max_speed, flight.agility),
        turn=_TURNING * min(math.radians(flight.max_turn), flight.agility / flight.speed),
        climb=_CLIMBING * min(flight.max_climb, steepest),
        dive=_CLIMBING * min(flight.max_dive, steepest),
    )


def notice_s(way: np.ndarray, reach: Reach) -> float:
    """How long before its time a cue takes hold."""
    climbing = abs(way[2]) / max(reach.climb if way[2] > 0 else reach.dive, 1e-9)
    return 1.3 * max(math.hypot(*way[:2]) / reach.speed, climbing) + 1.5 * reach.circle_s + 2


def wanted_velocity(way: np.ndarray, velocity: np.ndarray, seconds: float, reach: Reach) -> np.ndarray:
    """The velocity that brings a group to a point in time. `way` is to the point, and `seconds` are left."""
    seconds = max(seconds, _FINAL_S)
    distance, bearing = math.hypot(*way[:2]), math.atan2(way[1], way[0])
    heading = math.atan2(velocity[1], velocity[0])
    # Near the end it flies straight, at whatever speed that takes.
    urgency = 1 + (_URGENCY - 1) * min(max(seconds / (reach.circle_s / 2) - 0.3, 0), 1)
    closing = reach.speed + urgency * (distance / seconds - reach.speed)
    slowest = reach.speed * _DAWDLING if urgency > 1 else reach.min_speed
    speed = min(max(closing, slowest), reach.max_speed / _TOP_SPEED)
    if closing < slowest:
        bearing += math.copysign(math.acos(max(closing / speed, -1)), _wrapped(heading - bearing))
    course = heading + min(max(_wrapped(bearing - heading), -_SHARPEST), _SHARPEST)
    climb = way[2] / max(seconds / 1.5, min(seconds, 2 * _FINAL_S))
    climb = min(max(climb, -reach.dive / _CLIMBING), reach.climb / _CLIMBING)
    return np.array([speed * math.cos(course), speed * math.sin(course), climb])


def predicted(
    way: np.ndarray, velocity: np.ndarray, seconds: float, reach: Reach
) -> tuple[float, np.ndarray]:
    """By how far a group that uses only its `reach` misses the point, and its velocity there."""
    steps = min(max(math.ceil(seconds / _PREDICTION_STEP_S), 1), 4000)
    way, dt = way.copy(), seconds / steps
    speed, heading, climb = (
        math.hypot(*velocity[:2]),
        math.atan2(velocity[1], velocity[0]),
        float(velocity[2]),
    )
    rate = min(1 / _PREDICTION_RESPONSE_S, 1 / max(dt, 1e-9))
    for step in range(steps):
        wanted = wanted_velocity(way, velocity, seconds - step * dt, reach)
        turn = _wrapped(math.atan2(wanted[1], wanted[0]) - heading) * 2 * rate
        surge = (min(math.hypot(*wanted[:2]), reach.max_speed) - speed) * 2 * rate
        heading += min(max(turn, -reach.turn), reach.turn) * dt
        speed += min(max(surge, -reach.thrust), reach.thrust) * dt
        climb += (min(max(wanted[2], -reach.dive), reach.climb) - climb) * rate * dt
        velocity = np.array([speed * math.cos(heading), speed * math.sin(heading), climb])
        way -= velocity * dt
    return float(np.linalg.norm(way)), velocity


def _wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)
