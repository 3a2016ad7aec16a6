import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, SteeringRule, priority
from teem.behaviors.steering import route
from teem.engine.native.intrinsics import narrowed
from teem.engine.native.marks import native
from teem.engine.runtime.table import Column
from teem.engine.vectors import INFINITY, ONE, TINY, UP, clamp, dot, f32, get, length, level, unit
from teem.habitat.perch_search import NO_PERCH
from teem.locomotion.animals import Animals, heading, left_of
from teem.locomotion.resources import Mover
from teem.locomotion.wish import NO_WISH, Wish
from teem.settings import setting

WANTED, GOAL, HEED, LEG = "directed.wanted", "directed.goal", "directed.heed", "directed.leg"
ASSIGNED_PERCH, ASSIGNED_TICK = "directed.errand", "directed.errand_due"
"""The perch that an animal is sent to in this tick, and the tick at which it should land there."""
AT_ONCE = 0
"""The due tick of an animal that should land as soon as it can."""
ALLOTTED_PERCH = "directed.berth"
"""The perch that it has been given, on being told to land at a place."""
NO_LEG = -1
UNDIRECTED, WITH_THE_OTHERS, ALONE = range(3)

# The rest of its agility is left for keeping apart.
_AGILITY_SHARE = 0.8
# One that goes its own way has only this much left for its flock's.
_LEFT_ALONE = f32(0.1)


class Directed(Behavior):
    """Do as the timeline and the cues say. A group has it as soon as one of them names it."""

    name: ClassVar[str] = "directed"
    columns: ClassVar[tuple[Column, ...]] = (
        Column(WANTED, np.float32, (3,)),
        Column(GOAL, np.float32, (3,)),
        Column(HEED, np.uint8),
        Column(LEG, np.int32, fill=NO_LEG),
        Column(ASSIGNED_PERCH, np.int64, fill=NO_PERCH),
        Column(ASSIGNED_TICK, np.int64),
        Column(ALLOTTED_PERCH, np.int64, fill=NO_PERCH),
    )
    weight: float = setting(1.0, "Multiplies its turns and pushes. 0 is off.", ge=0, le=1e6)
    priority: int = priority(1)
    response: float = setting(0.35, "How long taking up a course takes.", unit="s", ge=0.01, le=1e3)

    @native
    def bind(self, steering: Steering, mover: Mover) -> None:
        flight = mover.flight
        numbers = (
            1 / max(self.response, 2 * mover.timing.dt),
            flight.speed,
            1 / flight.speed_time,
            1 / flight.level_time,
            _AGILITY_SHARE * flight.agility,
            1 / mover.size.scale,
        )
        wanted, goal, heed = mover.table.flat(WANTED), mover.table.flat(GOAL), mover.table.flat(HEED)
        steering.pull(_take_up_course, _Course(wanted, goal, heed, mover.wishes.spare, *narrowed(numbers)))


class _Course(NamedTuple):
    wanted: np.ndarray
    """The velocity that each animal is told to take up."""
    goal: np.ndarray
    """The way to where that velocity leads."""
    heed: np.ndarray
    """`UNDIRECTED`, `WITH_THE_OTHERS` or `ALONE`."""
    spare: np.ndarray
    rate: float
    cruise: float
    speed_rate: float
    level_rate: float
    agility: float
    per_scale: float


@SteeringRule
def _take_up_course(row: int, animals: Animals, course: _Course) -> Wish:
    if course.heed[row] == UNDIRECTED:
        return NO_WISH
    wanted, velocity, forward = get(course.wanted, row), get(animals.velocity, row), heading(animals, row)
    goal = get(course.goal, row)
    way = route(animals, row, goal)
    if way != goal:
        wanted = unit(way) * course.cruise
    ahead, aside = dot(wanted, forward), dot(wanted, left_of(forward))
    turn = math.atan2(aside, ahead) * course.rate
    # It slows for a sharp turn, and makes up for the body's own return to a level cruise.
    speed = max(
        length(wanted) * ahead / (length(level(wanted)) + TINY), min(length(wanted), course.cruise) / 2
    )
    surge = (speed - length(velocity)) * course.rate
    surge += (length(velocity) - course.cruise * animals.pace[row]) * course.speed_rate
    lift = (wanted.z - velocity.z) * course.rate + velocity.z * course.level_rate
    force = forward * clamp(surge, -course.agility, course.agility) + UP * lift
    most_turn = course.agility / course.cruise
    turn = clamp(turn, -most_turn, most_turn)
    cost = length(force) + abs(turn) * course.cruise
    share = min(course.agility / (cost + TINY), ONE)
    if course.heed[row] == ALONE:
        course.spare[row] = min(course.spare[row], cost * share + _LEFT_ALONE * course.agility)
    return Wish(force * f32(share * course.per_scale), f32(turn * share), INFINITY)
