"""What a species knows of the other groups: who shares its air or water, and who hunts whom."""

from collections.abc import Callable, Iterator

from teem.behaviors.others import Other
from teem.simulation.groups.cohorts import Cohort
from teem.simulation.groups.roster import Groups
from teem.simulation.groups.state import GroupState
from teem.simulation.pipeline.search import NeighborSearch

# Prey is at most this share of a predator's length.
_LARGEST_PREY = 0.8


class OtherGroups:
    """It follows the world's groups as they come and go, so rules that use it stay bound."""

    def __init__(
        self,
        group: GroupState,
        cohort: Cohort,
        groups: Groups,
        search_of: Callable[[GroupState], NeighborSearch],
    ) -> None:
        self._group, self._cohort, self._groups, self._search_of = group, cohort, groups, search_of
        self._revision = -1
        self._others: list[Other] = []

    def __iter__(self) -> Iterator[Other]:
        if self._revision != self._groups.revision:
            alike = (each for each in self._groups.values() if each.medium == self._group.medium)
            self._others = [self._met(each) for each in alike if each is not self._group]
            self._revision = self._groups.revision
        return iter(self._others)

    def _met(self, other: GroupState) -> Other:
        return Other(
            name=other.name,
            table=other.table,
            radius=other.scaled.radius,
            is_prey=any(_hunts(self._cohort, other, cohort) for cohort in other.cohorts),
            is_predator=any(_hunts(cohort, self._group, self._cohort) for cohort in other.cohorts),
            nearest_to=self._search_of(other).nearest_to,
        )


def _hunts(hunter: Cohort, group: GroupState, prey: Cohort) -> bool:
    is_small = prey.scaled.body.length <= _LARGEST_PREY * hunter.scaled.body.length
    return hunter.species.routine.hunts(group.name, is_small and group.locomotion.is_usual_prey)
