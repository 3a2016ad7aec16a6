"""What is drawn of a world at one moment, besides its scenery."""

from collections.abc import Sequence
from typing import NamedTuple

from teem.simulation.body import Body
from teem.simulation.poses import Poses
from teem.simulation.view import Sky


class Cast(NamedTuple):
    """What is drawn of a group."""

    body: Body
    poses: Poses
    clip_names: Sequence[str]


class Moment(NamedTuple):
    casts: Sequence[Cast]
    sky: Sky
    time: float = 0.0
    observer: Sequence[float] | None = None
    view_distance: float = 0.0
    """Animals fade out beyond this distance from the observer, if there is one."""
