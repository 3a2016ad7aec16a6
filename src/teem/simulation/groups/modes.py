"""Each behavior's weight in each state, as a group blends from mode to mode."""

import math
from typing import NamedTuple

from teem.behaviors.anchor import Place
from teem.behaviors.resources import ActiveMode
from teem.engine.native.intrinsics import node_of
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.lists import List
from teem.habitat.landmarks import NO_SPOT, Spot
from teem.settings import Settings, setting
from teem.simulation.groups.cohorts import CohortData, Weighted
from teem.species.species import CLUSTER_MODE, USUAL_MODE


class Switch(Settings):
    """A change of mode."""

    mode: str = USUAL_MODE
    start: float = setting(0.0, unit="s")
    blend: float = setting(0.0, unit="s", ge=0, le=1e6)
    before: dict[str, float] = setting({}, "The weights at the start.")
    around: Place | None = None


class ModeSwitch(NamedTuple):
    mode: str
    start: float
    blend: float
    around: Spot


NO_SWITCH = ModeSwitch(USUAL_MODE, 0.0, 0.0, NO_SPOT)


class Modes(Struct):
    """In a mode that a cohort lacks, as one in a mix may, it has its own weights."""

    cohorts: List[CohortData]
    switch: ModeSwitch = NO_SWITCH
    replaced: ModeSwitch = NO_SWITCH
    is_replaced: bool
    """Whether a switch has been made since the last tick, which saw `replaced`."""
    time: float
    active: ActiveMode

    @native
    def take_cohorts(self, cohorts: List[CohortData]) -> None:
        """Go on with the cohorts of a changed species."""
        earlier, self.cohorts = self.cohorts, cohorts
        for index in range(len(cohorts) if len(earlier) else 0):
            for each in cohorts[index].behaviors:
                old = earlier[min(index, len(earlier) - 1)].named(each.name)
                if old is not None:
                    each.before, each.before_replaced = old.before, old.before_replaced
        if self.switch.mode != USUAL_MODE and not self.has_own(self.switch.mode):
            self.switch, self.time = NO_SWITCH, 0.0
            for cohort in cohorts:
                for each in cohort.behaviors:
                    each.before = math.nan
        self.fill(self.time)

    @native
    def has_own(self, mode: str) -> bool:
        has_it = False
        for cohort in self.cohorts:
            has_it |= mode in cohort.profile.modes
        return has_it

    def knows(self, mode: str) -> bool:
        return (mode == USUAL_MODE) | (mode == CLUSTER_MODE) | self.has_own(mode)

    @native
    def set(self, mode: str, time: float, blend: float, around: Spot) -> bool:
        """Switch, and say whether any behavior's greatest weight has changed.

        A host may say at every frame which mode it wants, so a blend that is under way goes on.
        """
        goes_back = (
            self.is_replaced
            and self.replaced.mode == mode
            and mode != self.switch.mode
            and self.switch.blend > 0
        )
        switch, is_changed = self.replaced if goes_back else self.switch, False
        # While a mode fades, it keeps to its point.
        around = switch.around if not around.is_given and mode == USUAL_MODE else around
        goes_on = switch.mode == mode and switch.start + switch.blend <= time + blend
        if goes_on and not goes_back and around.is_like(switch.around):
            return False
        around = Spot(around.point, self.heap.keep(around.name) if len(around.name) else "")
        switch = (
            switch._replace(around=around)
            if goes_on
            else ModeSwitch(self.heap.keep(mode), time, blend, around)
        )
        for cohort in self.cohorts:
            for each in cohort.behaviors:
                greatest, before = each.greatest, each.before
                each.before = (
                    (each.before_replaced if goes_back else before)
                    if goes_on
                    else self._blended(cohort, each, time)
                )
                each.before_replaced = each.before_replaced if self.is_replaced else before
                is_changed |= each.greatest != greatest
        self.replaced, self.is_replaced = self.replaced if self.is_replaced else self.switch, True
        self.switch = switch
        self.fill(time)
        return is_changed

    def update(self, time: float) -> None:
        """Move the blend on. It is called at each tick."""
        self.is_replaced = False
        if self.time < self.switch.start + self.switch.blend:
            self.fill(time)

    @native
    def _blended(self, cohort: CohortData, each: Weighted, time: float) -> float:
        switch = self.switch
        after = node_of(cohort.profile.modes)[switch.mode].get(each.name, each.own)
        if time >= switch.start + switch.blend or math.isnan(each.before):
            return after
        along = max(time - switch.start, 0.0) / switch.blend
        return after + (each.before - after) * (1 - along * along * (3 - 2 * along))

    @native
    def fill(self, time: float) -> None:
        self.time, self.active.around, self.active.is_clustering = (
            time,
            self.switch.around,
            self.switch.mode == CLUSTER_MODE,
        )
        for cohort in self.cohorts:
            for each in cohort.behaviors:
                weight = self._blended(cohort, each, time)
                for state, fixed in enumerate(each.in_states):
                    each.now[state] = weight if math.isnan(fixed) else fixed
