"""What is drawn of a world at one moment, besides its scenery."""

from collections.abc import Sequence
from typing import NamedTuple

from teem.simulation.body import Body
from teem.simulation.group import Group
from teem.simulation.poses import Poses
from teem.simulation.view import Sky


class Cast(NamedTuple):
    """What is drawn of a group."""

    body: Body
    poses: Poses
    clip_names: Sequence[str]


def casts_of(group: Group) -> list[Cast]:
    """One for each of its bodies that some animal has."""
    poses, bodies = group.poses(), list(group.bodies.values())
    parts = [poses] if len(bodies) == 1 else [poses[poses.kind == kind] for kind in range(len(bodies))]
    return [Cast(body, part, group.clip_names) for body, part in zip(bodies, parts, strict=True) if len(part)]


class Moment(NamedTuple):
    casts: Sequence[Cast]
    sky: Sky
    time: float = 0.0
    observer: Sequence[float] | None = None
    view_distance: float = 0.0
    """Animals fade out beyond this distance from the observer, if there is one."""
