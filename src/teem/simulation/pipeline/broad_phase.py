"""Telling which groups are near each other, so that the cost of many doesn't grow with their square."""

import weakref
from collections.abc import Callable

import numpy as np

from teem.behaviors.others import Other
from teem.engine.vectors import Vec, shortest_ways
from teem.simulation.clock import Clock
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.pipeline.search import NeighborSearch

# Boxes are in float32, so a reach is widened by this share, and by this many meters.
_SLACK_SHARE, _SLACK_M = 1.001, 1e-3
_NOWHERE = np.full(6, np.nan)


class BroadPhase:
    def __init__(
        self, groups: Groups, clock: Clock, search_of: Callable[[GroupState], NeighborSearch]
    ) -> None:
        self._groups, self._clock, self.search_of = groups, clock, search_of
        self._listed_at, self._measured_at = -1, -1
        self._listed: list[GroupState] = []
        self.known: weakref.WeakKeyDictionary[Cohort, dict[GroupState, Other]] = weakref.WeakKeyDictionary()
        """What each cohort has found out about other groups since they last changed."""

    def all(self) -> list[GroupState]:
        """Every group, in the order added."""
        if self._listed_at != self._groups.revision:
            self._listed = list(self._groups.values())
            self._listed_at, self._measured_at = self._groups.revision, -1
            self.known.clear()
            self._numbers = {group: number for number, group in enumerate(self._listed)}
            self._radii = np.array([group.scaled.radius for group in self._listed])
            self._hunters = [each for each in self._listed if any(one.is_predatory for one in each.routines)]
        return self._listed

    def hunters(self) -> list[GroupState]:
        self.all()
        return self._hunters

    def near(self, group: GroupState, reach: float, radii: float, period: Vec) -> list[GroupState]:
        """The waking groups whose boxes are within `reach` plus so many of their `radii` of this one's.

        The boxes are those of this tick's neighbor search.
        """
        listed = self.all()
        if self._measured_at != self._clock.tick:
            extents = [
                self.search_of(each).tree.extent() if each.table.active else _NOWHERE for each in listed
            ]
            self._boxes, self._measured_at = np.array(extents), self._clock.tick
        own, boxes = self._boxes[self._numbers[group]], self._boxes
        gaps = np.abs(shortest_ways(boxes[:, :3] - own[:3], period)) - (boxes[:, 3:] + own[3:]) * _SLACK_SHARE
        is_near = gaps.max(axis=1) <= (reach + radii * self._radii) * _SLACK_SHARE + _SLACK_M
        return [listed[number] for number in is_near.nonzero()[0]]
