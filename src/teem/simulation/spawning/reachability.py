"""Telling open places from sealed ones, by a body-sized ball that bounces about at random."""

from typing import NamedTuple

import numpy as np

from teem.behaviors.wayfinding import open_share
from teem.engine.random import random_vec, stream
from teem.engine.runtime.rules import Rule
from teem.engine.spatial.bvh_queries import NO_PART, sweep
from teem.engine.vectors import Vec, dot, get, level, unit, vec64, widen
from teem.habitat.ground import has_surface, surface_height
from teem.habitat.space import Space

_MOST_BOUNCES = 200
_STRIDE_IN_RADII = 100.0
_BALLS_FROM_ANCHOR = 32


class _Trial(NamedTuple):
    key: np.uint64
    radius: float
    outward: Vec
    """The direction of the open air: up, or north in 2D."""
    open_from: float
    """How far along `outward` the open air begins."""
    wants_open: bool
    has_anchor: bool
    anchor: Vec


class Reachability:
    """Accepts the places that are connected to the `anchor`, or without one, to the open air."""

    def __init__(
        self, space: Space, bvh: np.ndarray, radius: float, open_from: float, anchor: np.ndarray | None
    ) -> None:
        self._space, self._bvh = space, bvh
        outward = Vec(0.0, 1.0, 0.0) if space.is_flat else Vec(0.0, 0.0, 1.0)
        self._trial = _Trial(stream(0, "pockets"), radius, outward, open_from, True, False, outward)
        if anchor is not None:
            is_open = bool(self.connected(np.tile(anchor, (_BALLS_FROM_ANCHOR, 1))).any())
            self._trial = self._trial._replace(wants_open=is_open, has_anchor=True, anchor=vec64(anchor))

    def connected(self, places: np.ndarray) -> np.ndarray:
        verdicts = np.zeros(len(places), bool)
        _bounce.run(len(places), 1, self._space, self._bvh, self._trial, places.flatten(), verdicts)
        return verdicts


@Rule
def _bounce(
    row: int, space: Space, bvh: np.ndarray, trial: _Trial, places: np.ndarray, verdicts: np.ndarray
) -> None:
    place = get(places, row)
    for bounce in range(_MOST_BOUNCES):
        if trial.has_anchor and sweep(bvh, place, trial.anchor - place, trial.radius / 2, NO_PART).share > 1:
            verdicts[row] = True
            return
        way_out = trial.outward * max(trial.open_from - dot(place, trial.outward), 0.0)
        if sweep(bvh, place, way_out, trial.radius, NO_PART).share > 1:
            verdicts[row] = trial.wants_open
            return
        direction = widen(random_vec(trial.key, row, bounce))
        direction = unit(level(direction) if space.is_flat else direction)
        move = direction * (_STRIDE_IN_RADII * trial.radius)
        share = min(
            open_share(space, place, move, trial.radius), sweep(bvh, place, move, trial.radius, NO_PART).share
        )
        end = place + move * (0.8 * share)
        if not has_surface(space.ground) or end.z > surface_height(space.ground, end.x, end.y) + trial.radius:
            place = end
