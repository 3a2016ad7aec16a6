"""Choosing the most open direction from a fan of swept spheres."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine import elementary
from teem.engine.native.marks import inline, shared
from teem.engine.spatial.bvh_queries import rough_sweep
from teem.engine.vectors import Vec, clamp, dot, length, level, unit
from teem.habitat.ground import AIR, has_surface, surface_height, water_column
from teem.habitat.space import Space, sweep_walls

# Each direction's turn to one side in degrees, and its climb as a share of the steepest. Easiest first.
_TURNS, _CLIMBS = np.transpose(
    [
        *[(10, 0), (-10, 0), (0, 0.5), (0, -0.5), (22, 0), (-22, 0), (0, 1), (0, -1), (38, 0), (-38, 0)],
        *[(30, 1), (-30, 1), (60, 0), (-60, 0), (85, 0), (-85, 0), (115, 0), (-115, 0), (150, 0), (-150, 0)],
    ]
).copy()
# The fan is opened to another of these widths at each look, so that no gap stays hidden between its rays.
_WIDTHS = np.linspace(0.8, 1.2, 8)
_COSINES, _SINES = (
    np.vectorize(each)(np.radians(np.outer(_WIDTHS, _TURNS))) for each in (elementary.cos, elementary.sin)
)
_GROUND_SAMPLES = 4

# What a direction scores. Each factor multiplies a number that is at most 1.
_SAFETY = 2.0
_OPENNESS = 1.5
_WANTED = 0.6
_WORTH_A_QUERY = 0.015


class Eye(NamedTuple):
    """The animal that is looking. Its numbers are float64."""

    position: Vec
    radius: float
    steepest: float
    """The sine of the steepest climb."""
    chance: float
    """A random number from -1 to 1, which is new at each look."""


class Outlook(NamedTuple):
    """A question of which way to go."""

    eye: Eye
    wanted: Vec
    previous: Vec
    """The last answer, times what keeping to it scores."""
    side: float
    """A positive number has it try the left first."""
    safe: float
    """The room that it needs ahead."""
    far: float
    """How far it looks."""


class Way(NamedTuple):
    direction: Vec
    score: float


@inline
def open_share(space: Space, position: Vec, move: Vec, radius: float) -> float:
    """How much of a move the bounds and the ground leave. Sampling the ground is enough for steering."""
    share = min(sweep_walls(space.box, position, move, radius).share, 1.0)
    for sample in range(_GROUND_SAMPLES if has_surface(space.ground) else 0):
        place = position + move * ((sample + 1) / _GROUND_SAMPLES)
        is_dry = space.ground.medium != AIR and place.z > water_column(space.ground, place.x, place.y)[1]
        if is_dry or place.z < surface_height(space.ground, place.x, place.y):
            return min(share, (sample + 0.5) / _GROUND_SAMPLES)
    return share


@inline
def _better(space: Space, bvh: np.ndarray, outlook: Outlook, direction: Vec, best: Way) -> Way:
    eye, liking = outlook.eye, _WANTED * dot(direction, outlook.wanted) + dot(direction, outlook.previous)
    shortfall = best.score + _WORTH_A_QUERY - liking
    needed = max(
        shortfall / (_SAFETY / outlook.safe + _OPENNESS / outlook.far),
        (shortfall - _SAFETY) * outlook.far / _OPENNESS,
    )
    if needed >= outlook.far:
        return best
    room = outlook.far * open_share(space, eye.position, direction * outlook.far, eye.radius)
    if room <= max(needed, 0.0):
        return best
    room *= min(rough_sweep(bvh, eye.position, direction * room, eye.radius, needed / room).share, 1.0)
    score = liking + _SAFETY * min(room / outlook.safe, 1.0) + _OPENNESS * room / outlook.far
    return Way(direction, score) if room > needed else best


@shared
def best_way(space: Space, bvh: np.ndarray, outlook: Outlook) -> Way:
    """A direction that can't beat the best so far, even if wholly free, costs no query."""
    best, forward = Way(outlook.wanted, -np.inf), unit(level(outlook.wanted))
    if length(forward) < 0.5:
        forward = Vec(1.0, 0.0, 0.0)
    left = Vec(-forward.y, forward.x, 0.0) * math.copysign(1.0, outlook.side)
    width = min(int((outlook.eye.chance + 1) / 2 * len(_WIDTHS)), len(_WIDTHS) - 1)
    for index in range(-1 if length(outlook.previous) > 0 else 0, len(_CLIMBS)):
        if index < 0:
            direction = unit(outlook.previous)
        elif _CLIMBS[index] != 0 and outlook.eye.steepest == 0:
            continue
        else:
            ahead, aside = _COSINES[width, index], _SINES[width, index]
            # A slight turn keeps the wanted slope, and a sharp one levels out.
            rise = clamp(
                _CLIMBS[index] * outlook.eye.steepest + outlook.wanted.z * max(ahead, 0.0), -0.9, 0.9
            )
            flat = (forward * ahead + left * aside) * math.sqrt(1 - rise * rise)
            direction = Vec(flat.x, flat.y, rise)
        best = _better(space, bvh, outlook, direction, best)
    return best
