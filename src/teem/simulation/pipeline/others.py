"""What a species knows of the other groups: who shares its air or water, and who hunts whom."""

from collections.abc import Iterator

from teem.behaviors.others import Other
from teem.engine.vectors import Vec
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.state import GroupState
from teem.simulation.pipeline.broad_phase import BroadPhase

# Prey is at most this share of a predator's length.
_LARGEST_PREY = 0.8


class OtherGroups:
    """It follows the world's groups as they come and go, so rules that use it stay bound."""

    def __init__(self, group: GroupState, cohort: Cohort, broad_phase: BroadPhase, period: Vec) -> None:
        self._group, self._cohort, self._broad_phase, self._period = group, cohort, broad_phase, period

    def __iter__(self) -> Iterator[Other]:
        return self._among(self._broad_phase.all())

    def predators(self) -> list[Other]:
        return [other for other in self._among(self._broad_phase.hunters()) if other.is_predator]

    def within(self, reach: float, radii: float = 0.0) -> list[Other]:
        return list(self._among(self._broad_phase.near(self._group, reach, radii, self._period)))

    def _among(self, groups: list[GroupState]) -> Iterator[Other]:
        known = self._broad_phase.known.setdefault(self._cohort, {})
        for group in groups:
            if group is not self._group and group.medium == self._group.medium:
                if group not in known:
                    known[group] = self._met(group)
                yield known[group]

    def _met(self, other: GroupState) -> Other:
        return Other(
            name=other.name,
            table=other.table,
            radius=other.scaled.radius,
            is_prey=any(_hunts(self._cohort, other, cohort) for cohort in other.cohorts),
            is_predator=any(_hunts(cohort, self._group, self._cohort) for cohort in other.cohorts),
            nearest_to=self._broad_phase.search_of(other).nearest_to,
        )


def _hunts(hunter: Cohort, group: GroupState, prey: Cohort) -> bool:
    is_small = prey.scaled.body.length <= _LARGEST_PREY * hunter.scaled.body.length
    return hunter.species.routine.hunts(group.name, is_small and group.locomotion.is_usual_prey)
