"""The animals of a group that share one species' settings. A mix has several, and any other group one."""

from typing import Any

from teem.behaviors.avoid_threats import AvoidThreats
from teem.settings import scaled
from teem.simulation.groups.modes import Modes
from teem.species.body import Body, foot_depth_of, hanging_depth_of, sitting_radius_of
from teem.species.moving import locomotion_of
from teem.species.species import Species


class Cohort:
    def __init__(self, species: Species, modes: Modes) -> None:
        self.species, self.modes = species, modes
        self.scaled = scaled(species, species.scale)
        self.behaviors = {name: scaled(each, species.scale) for name, each in species._all_behaviors.items()}

    @property
    def is_frightenable(self) -> bool:
        return self.modes.greatest(AvoidThreats.name) > 0 and not self.species.routine.is_still

    @property
    def is_shy(self) -> bool:
        """Whether it minds threats."""
        avoidance = self.behaviors[AvoidThreats.name]
        return (
            isinstance(avoidance, AvoidThreats) and avoidance.shy and self.modes.greatest(avoidance.name) > 0
        )


def cohort_species(species: Species) -> tuple[list[Species], list[int]]:
    """The species of each cohort, and each kind's cohort. Kinds that differ only in looks share one."""
    if not species.kinds or not locomotion_of(species).is_steered:
        return [species], [0] * max(len(species.kinds), 1)
    keys: list[Any] = []
    found, numbers = [], []
    for kind, own in zip(species.kinds.values(), species._by_kind().values(), strict=True):
        key = kind.settings, measures_of(kind.body)
        if key not in keys:
            keys.append(key)
            found.append(species if key == (None, measures_of(species.body)) else own)
        numbers.append(keys.index(key))
    return found, numbers


def measures_of(body: Body) -> tuple[float, ...]:
    """All that the simulation knows of a body. The rest is looks."""
    return (
        body.length,
        body.span,
        foot_depth_of(body),
        hanging_depth_of(body),
        sitting_radius_of(body),
        body.size_spread,
    )


def are_alike(these: list[Species], those: list[Species]) -> bool:
    """Whether two lists of species give the same rules, though they may differ in looks."""
    ours, theirs = (
        [dict(each) | {"body": measures_of(each.body), "kinds": None} for each in some]
        for some in (these, those)
    )
    return ours == theirs
