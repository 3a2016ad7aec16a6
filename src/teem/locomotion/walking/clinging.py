"""A step of a body that clings to whatever surface is nearest, and so goes up walls. All is float64."""

from teem.engine.native.marks import inline, shared
from teem.engine.spatial.bvh_queries import NO_PART, nearest_surface
from teem.engine.vectors import Vec, dot, level, unit
from teem.habitat.space import wrapped
from teem.locomotion.walking.floors import DRY, VOID, WET, Land, flattened, floor_below
from teem.locomotion.walking.stance import Body, Stance

# The upward part of the normal of the most overhanging surface that it takes.
_OVERHANG = -0.1
_REACH = 2.0  # in heights of its center


@inline
def _carried(forward: Vec, before: Vec, after: Vec) -> Vec:
    """Turn a direction as the normal turns, which takes it straight on over a corner."""
    turned = forward - (before + after) * (dot(forward, after) / max(1 + dot(before, after), 1e-6))
    return unit(flattened(turned, after))


@shared
def cling_at(land: Land, body: Body, start: Stance, step: float) -> Stance:
    space, center = land.space, start.center + start.forward * step
    floor, found = (
        floor_below(land, center, _REACH * body.height),
        nearest_surface(land.bvh, center, _REACH * body.height),
    )
    gap, normal, kind = dot(center - floor.point, floor.normal), floor.normal, floor.kind
    if found.which != NO_PART and (kind == VOID or found.measure < gap or gap < 0):
        gap, normal, kind = found.measure, unit(level(found.normal)) if space.is_flat else found.normal, DRY
    if (
        dot(normal, space.up) < _OVERHANG
        or (kind == WET and not body.takes_water)
        or wrapped(space.box, center) != center
    ):
        kind = VOID
    return Stance(
        center + normal * (body.height - gap), _carried(start.forward, start.normal, normal), normal, kind
    )
