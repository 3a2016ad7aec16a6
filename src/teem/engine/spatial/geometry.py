"""Nearest points and swept spheres, in float64, relative to the sphere's start."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.marks import inline, shared
from teem.engine.vectors import Vec, cross, dot, length

ORIGIN = Vec(0.0, 0.0, 0.0)
# A sweep stops this close to touching, at the most.
CONTACT_GAP_M = 1e-5
# A move that closes in by less than this share of its length is sliding along the surface.
_GRAZING = 1e-9
_MOST_ADVANCES = 32


class Hit(NamedTuple):
    share: float
    """How much of the move is free: from 0 to 1, or infinite for no hit."""
    normal: Vec


NO_HIT = Hit(np.inf, ORIGIN)


@inline
def earlier(first: Hit, second: Hit) -> Hit:
    return second if second.share < first.share else first


@inline
def nearest_on_segment(point: Vec, start: Vec, end: Vec) -> Vec:
    along = end - start
    return start + along * min(max(dot(point - start, along) / (dot(along, along) + 1e-300), 0.0), 1.0)


@inline
def nearest_on_triangle(point: Vec, a: Vec, b: Vec, c: Vec) -> Vec:
    """Corners may coincide or lie in a line."""
    normal = cross(b - a, c - a)
    area_squared = dot(normal, normal)
    outside_ab = dot(cross(b - a, point - a), normal) <= 0
    outside_bc = dot(cross(c - b, point - b), normal) <= 0
    outside_ca = dot(cross(a - c, point - c), normal) <= 0
    if not (outside_ab or outside_bc or outside_ca):
        return point - normal * (dot(point - a, normal) / area_squared)
    best, least = a, np.inf
    for outside, start, end in ((outside_ab, a, b), (outside_bc, b, c), (outside_ca, c, a)):
        if outside:
            candidate = nearest_on_segment(point, start, end)
            distance = dot(candidate - point, candidate - point)
            if distance < least:
                best, least = candidate, distance
    return best


@shared
def sweep_triangle(move: Vec, radius: float, a: Vec, b: Vec, c: Vec, limit: float) -> Hit:
    """Where a sphere that starts at the origin first touches a triangle, within `limit` of the move.

    Along a line, the distance to a convex shape is a convex function. So Newton's method approaches
    the contact from the safe side and never steps over it, and once the distance stops falling it
    never falls again. A sphere that starts in contact may slide or leave, but not go deeper.
    """
    share, normal, grazing = 0.0, ORIGIN, _GRAZING * length(move)
    for _ in range(_MOST_ADVANCES):
        center = move * share
        away = center - nearest_on_triangle(center, a, b, c)
        distance = length(away)
        normal = away * (1 / (distance + 1e-300))
        closing = -dot(move, normal)
        if closing <= grazing:
            return NO_HIT
        if distance - radius <= CONTACT_GAP_M:
            break
        share += (distance - radius - CONTACT_GAP_M / 2) / closing
        if share > limit:
            return NO_HIT
    return Hit(share, normal)
