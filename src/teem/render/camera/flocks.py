"""Choosing one flock to film, where there are too many, too far apart, for one picture."""

from collections.abc import Sequence

import numpy as np

from teem.render.camera.subject import Sample, main_crowd, sample_of
from teem.render.drawables import Drawable
from teem.simulation.world import World

_WIDEST_CROWD_IN_SPANS = 700.0  # in a picture of anything wider, an animal is under two pixels
_MOST_FLOCK_SHARE = 0.35  # of all animals. A larger flock is the main crowd itself.
_FLOCK_RADIUS_IN_SPANS = 90.0
_CANDIDATES = 200
_MOST_COUNTED = 4000
_LEAST_KEPT_SHARE = 0.3
_MOST_MEMBERS = 600


class FlockPicker:
    def __init__(self, world: World) -> None:
        self._world = world
        self._ids = np.empty(0, np.int64)

    def followed(self, drawables: Sequence[Drawable]) -> Sample | None:
        """The flock that is being filmed, while it holds together and stays in view."""
        flock = self._followed(drawables)
        return flock and main_crowd(flock, None)

    def pick(self, drawables: Sequence[Drawable], crowd: Sample) -> Sample | None:
        """A new flock to film. None if the main crowd will do."""
        is_scattered = np.ptp(crowd.positions, axis=0).max() > _WIDEST_CROWD_IN_SPANS * crowd.spans.mean()
        is_lost = self._is_out_of_view(crowd)
        if not (is_scattered or is_lost):
            return None
        flock = self._best(drawables)
        if not is_lost and len(flock.ids) > _MOST_FLOCK_SHARE * sum(
            len(drawable.poses) for drawable in drawables
        ):
            return None
        flock = flock.where(np.arange(0, len(flock.ids), 1 + len(flock.ids) // _MOST_MEMBERS))
        self._ids = flock.ids
        return main_crowd(flock, None)

    def _followed(self, drawables: Sequence[Drawable]) -> Sample | None:
        if not len(self._ids):
            return None
        for drawable in drawables:
            rows = np.flatnonzero(np.isin(drawable.poses.ids, self._ids, assume_unique=True))
            if len(rows) > _LEAST_KEPT_SHARE * len(self._ids):
                flock = sample_of(drawable).where(rows)
                flock = _around(flock, np.median(flock.positions, axis=0), radii=1.5)
                if len(flock.ids) > _LEAST_KEPT_SHARE * len(self._ids) and not self._is_out_of_view(flock):
                    return flock
        self._ids = self._ids[:0]
        return None

    def _is_out_of_view(self, crowd: Sample) -> bool:
        observer = self._world.observer
        middle = np.median(crowd.positions, axis=0)
        return observer is not None and bool(np.linalg.norm(middle - observer) > self._world.view_distance)

    def _best(self, drawables: Sequence[Drawable]) -> Sample:
        """The flock that is the largest, tightest, and nearest to the observer or the origin."""
        flocks = [self._best_of(sample_of(drawable)) for drawable in drawables]
        return max(flocks, key=lambda rated: rated[0])[1]

    def _best_of(self, animals: Sample) -> tuple[float, Sample]:
        home = np.array(self._world.observer or (0, 0, 0))
        ranges = np.linalg.norm((animals.positions - home)[:, :2], axis=1) / self._world.view_distance
        nearest = np.argsort(ranges, kind="stable")[:_MOST_COUNTED]
        rows = nearest[:: 1 + len(nearest) // _CANDIDATES]
        gaps = np.linalg.norm(animals.positions[rows, None] - animals.positions[nearest], axis=-1)
        neighbors = np.maximum(1 - gaps / (_FLOCK_RADIUS_IN_SPANS * animals.spans.mean()), 0).sum(axis=1)
        # A flock should be well within an observer's view, or it would soon fade.
        merits = neighbors / (1 + (ranges[rows] / (1.5 if self._world.observer is None else 0.7)) ** 6)
        return float(merits.max()), _around(animals, animals.positions[rows[merits.argmax()]], radii=1.0)


def _around(animals: Sample, place: np.ndarray, radii: float) -> Sample:
    reach = radii * _FLOCK_RADIUS_IN_SPANS * animals.spans.mean()
    return animals.where(np.linalg.norm(animals.positions - place, axis=1) <= reach)
