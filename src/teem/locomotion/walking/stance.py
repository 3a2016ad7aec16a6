"""How a body stands on the floor, and how far it can go straight on. All is float64."""

import math
from typing import NamedTuple

from teem.engine.native.marks import inline, shared
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, cross, dot, length, unit
from teem.locomotion.walking.floors import (
    DRY,
    VOID,
    WET,
    Floor,
    Land,
    first_wall,
    flattened,
    floor_below,
    is_seen_from_above,
    up_of,
)

BALL = 0.6
"""The radius of the ball that nothing may enter, as a share of the height of the body's center."""
SAMPLES = 8
"""A look ahead feels the floor at so many places, each a half stance beyond the last."""

# In body lengths: from the center to the fore feet, and how far a floor may bend and still count as a plane.
_HALF_STANCE, _FLATNESS = 0.3, 0.008
# As shares of the center's height: a bump that it walks over, the gap that its belly keeps over a ridge, and
# the radius with which it feels for walls.
_BUMP, _BELLY, _WHISKERS = 0.5, 0.7, 0.9


class Body(NamedTuple):
    """One animal's measures in m, and what it may tread on."""

    length: float
    height: float
    """That of its center over the floor. It is 0 in a view from above."""
    ball: float
    nose: float
    """How far it reaches ahead of its center."""
    steepest: float
    """The cosine of the steepest floor."""
    takes_water: bool

    @property
    def half_stance(self) -> float:
        return _HALF_STANCE * self.length


class Stance(NamedTuple):
    center: Vec
    forward: Vec
    normal: Vec
    kind: int
    """That of the floor, or `VOID` if it can't stand there."""


class Outlook(NamedTuple):
    plane: float
    """How far it can go with no further look, since nothing is in the way and the floor is a plane."""
    free: float
    """How far it can go before a wall, an edge, a steep slope or water, or infinity if it sees none."""
    barrier: Vec
    """The level direction away from that."""


@inline
def bears(floor: Floor, body: Body, up: Vec) -> bool:
    is_allowed = floor.kind == DRY or (floor.kind == WET and body.takes_water)
    return is_allowed and dot(floor.normal, up) >= body.steepest


@inline
def _floor_near(land: Land, body: Body, foot: Vec, step: float) -> Floor:
    """The floor at about the height of a foot that has come a `step` over ground that may have bent."""
    up, leeway = up_of(land.space), _BUMP * body.height + step
    floor = floor_below(land, foot + up * body.height, body.height + leeway)
    return floor if dot(floor.point - foot, up) <= leeway else Floor(foot, ORIGIN, VOID)


@shared
def stance_at(land: Land, body: Body, start: Stance, step: float) -> Stance:
    """How it stands after a step. If it only turns, its feet may hang over an edge."""
    up, center = up_of(land.space), start.center + start.forward * step
    foot, reach = center - start.normal * body.height, start.forward * body.half_stance
    middle = _floor_near(land, body, foot, step + body.half_stance)
    fore, hind = _floor_near(land, body, foot + reach, step), _floor_near(land, body, foot - reach, step)
    has_fore, has_hind = bears(fore, body, up), bears(hind, body, up)
    if (middle.kind == VOID and not (has_fore and has_hind)) or (step > 0 and not has_fore):
        return Stance(center, start.forward, start.normal, VOID)
    under = middle if bears(middle, body, up) or not has_fore else fore
    slope = flattened(start.forward, up)
    slope = unit(slope - up * (dot(slope, under.normal) / max(dot(up, under.normal), 0.1)))
    front = fore.point if has_fore else under.point + slope * body.half_stance
    back = hind.point if has_hind else under.point - slope * body.half_stance
    forward = unit(front - back)
    normal = unit(flattened(under.normal + (fore.normal if has_fore else under.normal), forward))
    rise = body.height - dot(center - (front + back) * 0.5, normal)
    if middle.kind != VOID:
        rise = max(rise, _BELLY * body.height - dot(center - middle.point, normal))
    return Stance(center + up * (rise / max(dot(normal, up), 0.1)), forward, normal, under.kind)


@inline
def _away_from_edge(land: Land, body: Body, foot: Vec, forward: Vec, normal: Vec) -> Vec:
    """Feeling to both sides tells at what slant the edge runs."""
    up, side, way = up_of(land.space), cross(normal, forward), forward
    for sense in (-1.0, 1.0):
        floor = _floor_near(land, body, foot + (forward + side * sense) * body.half_stance, body.half_stance)
        if not land.space.is_side_view and not bears(floor, body, up):
            way = way + side * sense
    return unit(flattened(way, up)) * -1.0


@shared
def look_ahead(land: Land, body: Body, start: Stance, far: float) -> Outlook:
    up, spacing, free, barrier = up_of(land.space), body.half_stance, math.inf, ORIGIN
    whiskers = max(body.ball, body.length / 4) if is_seen_from_above(land.space) else _WHISKERS * body.height
    reach = far + body.nose
    hit, plane = first_wall(land, start.center, start.forward * reach, whiskers), far
    if hit.share <= 1:
        plane = max(hit.share * reach - max(body.nose - whiskers, 0.0), 0.0)
        if dot(hit.normal, up) < min(body.steepest, _BUMP):
            out = flattened(hit.normal, up)
            free, barrier = plane, unit(out if length(out) > 0.1 else flattened(start.forward, up) * -1.0)
    first = foot = start.center - start.normal * body.height
    forward = start.forward
    for sample in range(SAMPLES + 1):
        gone = max(sample - 1, 0) * spacing
        if gone > min(far, free):
            break
        floor = _floor_near(land, body, foot + forward * spacing, spacing * 0.7)
        if not bears(floor, body, up):
            return Outlook(
                min(plane, gone), gone, _away_from_edge(land, body, foot, start.forward, start.normal)
            )
        if abs(dot(floor.point - first, start.normal)) > _FLATNESS * body.length or floor.kind != start.kind:
            plane = min(plane, gone)
        foot, forward = floor.point, unit(flattened(forward, floor.normal))
    return Outlook(plane, free, barrier)
