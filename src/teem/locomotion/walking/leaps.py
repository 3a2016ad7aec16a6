"""Planning a leap whose arc is clear, to a place that bears the body. All is float64."""

import math
from typing import NamedTuple

from teem.engine.native.marks import shared
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, dot
from teem.locomotion.walking.floors import Land, first_hit, floor_below, is_seen_from_above, up_of
from teem.locomotion.walking.stance import Body, bears

_CHORDS = 6
# The arc's top is over the higher end by this share of its length, and by the body's height.
_LOFT = 0.22
# The ball that tries the arc is this much larger, since the chords cut its corners.
_MARGIN = 1.2


class Leap(NamedTuple):
    velocity: Vec
    seconds: float
    """It is 0 if there is no such leap."""


@shared
def leap_to(
    land: Land, body: Body, start: Vec, way: Vec, distance: float, climb: float, gravity: float
) -> Leap:
    """`way` is a level direction. The landing may be up to `climb` higher or lower."""
    up, over = up_of(land.space), start + way * distance
    top, drop = over + up * climb, 2 * climb + body.height
    floor = floor_below(land, top, drop)
    is_fit = bears(floor, body, up) and dot(floor.point - start, up) + body.height <= climb
    for sense in (-1.0, 1.0):
        other = floor_below(land, top + way * (sense * body.half_stance), drop)
        is_fit = is_fit and bears(other, body, up)
        is_fit = is_fit and abs(dot(other.point - floor.point, floor.normal)) <= body.height / 2
    if not is_fit:
        return Leap(ORIGIN, 0.0)
    rise = dot(floor.point - start, up) + body.height / dot(floor.normal, up)
    apex = max(rise, 0.0) + _LOFT * distance + body.height
    launch = math.sqrt(2 * gravity * apex)
    seconds = (launch + math.sqrt(2 * gravity * (apex - rise))) / gravity
    velocity, pull = way * (distance / seconds) + land.space.up * launch, land.space.up * (gravity / 2)
    before = start
    for chord in range(1, _CHORDS + 1):
        time = seconds * (1.0 if is_seen_from_above(land.space) else chord / _CHORDS)
        after = start + velocity * time - pull * (time * time)
        if first_hit(land, before, after - before, body.ball * _MARGIN).share <= 1:
            return Leap(ORIGIN, 0.0)
        before = after
    return Leap(velocity, seconds)
