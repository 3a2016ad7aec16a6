"""What a group knows of the rest of its world: who else lives there, who hunts whom, and the hour."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from teem.behaviors.others import Other
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.neighbors import Search
from teem.simulation.herd import Herd
from teem.species.species import Species

if TYPE_CHECKING:
    from teem.simulation.core import Core

# Prey is at most this share of a predator's length.
_LARGEST_PREY = 0.8


def others_of(core: "Core", herd: Herd, species: Species) -> tuple[Other, ...]:
    return tuple(
        Other(
            name=name,
            table=other.table,
            radius=other.scaled.radius,
            is_prey=any(_hunts(species, name, cohort.scaled) for cohort in other.cohorts),
            is_predator=any(_hunts(cohort.scaled, herd.name, species) for cohort in other.cohorts),
            search=partial(_search, core, other),
        )
        for name, other in core.herds.items()
        if other is not herd and (other.species.swim is None) == (herd.species.swim is None)
    )


def waking(core: "Core", species: Species) -> tuple[float, float] | None:
    day, hours = core.settings.day, species.active
    return None if day is None or hours is None else day.waking(hours, core.shot_time)


def catch(core: "Core", group: str, rows: np.ndarray, removes: bool) -> None:
    herd = core.herds[group]
    ids = np.unique(herd.table["id"][rows])
    core.report("caught", herd, herd.table.find(ids))
    if removes:
        core.caught.append((herd, ids))


def remove_the_caught(core: "Core") -> None:
    while core.caught:
        herd, ids = core.caught.pop(0)
        rows = herd.table.find(ids)
        core.drop(herd, rows[rows != NO_ROW])


def _hunts(hunter: Species, group: str, prey: Species) -> bool:
    is_small = prey.body.length <= _LARGEST_PREY * hunter.body.length
    return hunter.routine.hunts(group, is_small and prey.flutter is None)


def _search(core: "Core", herd: Herd) -> Search:
    return core.plan(herd).search
