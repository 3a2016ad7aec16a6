"""What is drawn of a world at one moment, besides its scenery."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teem.body_plans import BODY_PLANS
from teem.simulation.poses import Poses
from teem.simulation.view import Sky
from teem.species.body import Body

FADE_VIEW_DISTANCES = 1.4
"""How far from an observer animals have faded out, in view distances."""


class Drawable(NamedTuple):
    """What is drawn of a group."""

    body: Body
    poses: Poses
    clip_names: Sequence[str]
    mix: Sequence[Body] = ()
    """The bodies that the poses' `kind` picks among, if there are several."""

    @property
    def sizes(self) -> np.ndarray:
        """Each animal's span or length in meters, whichever is greater."""
        usual = np.array([max(body.span, body.length) for body in self.mix or [self.body]])
        return self.poses.size * usual[self.poses.kind if self.mix else 0]

    def within(self, place: Sequence[float], meters: float) -> "Drawable":
        offsets = self.poses.position - place
        return self._replace(
            poses=self.poses[np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) < meters**2)]
        )

    def by_body(self) -> list["Drawable"]:
        if not self.mix:
            return [self]
        parts = (self.poses[np.flatnonzero(self.poses.kind == kind)] for kind in range(len(self.mix)))
        return [Drawable(body, part, self.clip_names) for body, part in zip(self.mix, parts, strict=True)]


class FrameState(NamedTuple):
    drawables: Sequence[Drawable]
    sky: Sky
    time: float = 0.0
    observer: Sequence[float] | None = None
    view_distance: float = 0.0
    """Animals fade out beyond this distance from the observer, if there is one."""
    shows_plants: bool = True
    has_same_view: bool = False
    """The camera and the scenery are those of the picture before, and only animals have moved."""

    @property
    def school(self) -> Drawable | None:
        """The fish that are the most to see, if there are any."""
        fish = [
            drawable
            for drawable in self.drawables
            if BODY_PLANS[drawable.body.shape].lives_in_water and len(drawable.poses)
        ]
        return max(fish, key=lambda drawable: float(np.square(drawable.sizes).sum()), default=None)
