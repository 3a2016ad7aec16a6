"""Choosing the most open direction from a fan of swept spheres."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.bvh_queries import NO_PART, sweep
from teem.engine.compiler import inline, shared
from teem.engine.vectors import Vec, dot, length, level, unit
from teem.habitat.ground import has_surface, surface_height
from teem.habitat.space import Space, sweep_walls

# Each direction's turn to one side in degrees, and its climb as a share of the steepest. Easiest first.
_FAN = np.array(
    [
        *[(10, 0), (-10, 0), (0, 0.5), (0, -0.5), (22, 0), (-22, 0), (0, 1), (0, -1), (38, 0), (-38, 0)],
        *[(30, 1), (-30, 1), (60, 0), (-60, 0), (85, 0), (-85, 0), (115, 0), (-115, 0), (145, 0), (-145, 0)],
        (170, 0),
        (-170, 0),
    ]
) * (math.pi / 180, 1)
# The fan's angles differ by up to this share from one look to the next, so that no gap stays hidden.
_JITTER = 0.25
_GROUND_SAMPLES = 4

# What a direction scores. Each factor multiplies a number that is at most 1.
_SAFETY = 2.0
_OPENNESS = 1.5
_WANTED = 0.6


class Eye(NamedTuple):
    """Who is looking. All float64."""

    position: Vec
    radius: float
    steepest: float
    """The sine of the steepest climb."""
    chance: float
    """From -1 to 1."""


class Outlook(NamedTuple):
    """A question of which way to go."""

    eye: Eye
    wanted: Vec
    previous: Vec
    """The last answer, times what keeping to it scores."""
    side: float
    """Positive to try the left first."""
    safe: float
    """The room that it needs ahead."""
    far: float
    """How far it looks."""


class Way(NamedTuple):
    direction: Vec
    score: float
    room: float


@shared
def room_along(
    space: Space, bvh: np.ndarray, position: Vec, direction: Vec, distance: float, radius: float
) -> float:
    """The free distance. The ground is only sampled, which is enough for steering."""
    move = direction * distance
    share = min(sweep_walls(space.box, position, move, radius).share, 1.0)
    for sample in range(_GROUND_SAMPLES if has_surface(space.ground) else 0):
        place = position + move * ((sample + 1) / _GROUND_SAMPLES)
        if place.z < surface_height(space.ground, place.x, place.y):
            share = min(share, (sample + 0.5) / _GROUND_SAMPLES)
            break
    return distance * share * min(sweep(bvh, position, move * share, radius, NO_PART).share, 1.0)


@inline
def _better(space: Space, bvh: np.ndarray, outlook: Outlook, direction: Vec, best: Way) -> Way:
    liking = _WANTED * dot(direction, outlook.wanted) + dot(direction, outlook.previous)
    if liking + _SAFETY + _OPENNESS <= best.score:
        return best
    room = room_along(space, bvh, outlook.eye.position, direction, outlook.far, outlook.eye.radius)
    score = liking + _SAFETY * min(room / outlook.safe, 1.0) + _OPENNESS * room / outlook.far
    return Way(direction, score, room) if score > best.score else best


@shared
def best_way(space: Space, bvh: np.ndarray, outlook: Outlook) -> Way:
    """A direction that can't beat the best so far, even if wholly free, costs no query."""
    best, forward = Way(outlook.wanted, -np.inf, 0.0), unit(level(outlook.wanted))
    if length(forward) < 0.5:
        forward = Vec(1.0, 0.0, 0.0)
    left = Vec(-forward.y, forward.x, 0.0) * math.copysign(1.0, outlook.side)
    for index in range(-1 if length(outlook.previous) > 0 else 0, len(_FAN)):
        direction = unit(outlook.previous)
        if index >= 0:
            turn, climb = (
                _FAN[index, 0] * (1 + _JITTER * outlook.eye.chance),
                _FAN[index, 1] * outlook.eye.steepest,
            )
            if _FAN[index, 1] != 0 and outlook.eye.steepest == 0:
                continue
            # A slight turn keeps the wanted slope, and a sharp one levels out.
            rise = min(max(climb + outlook.wanted.z * max(math.cos(turn), 0.0), -0.9), 0.9)
            flat = (forward * math.cos(turn) + left * math.sin(turn)) * math.sqrt(1 - rise * rise)
            direction = Vec(flat.x, flat.y, rise)
        best = _better(space, bvh, outlook, direction, best)
    return best
