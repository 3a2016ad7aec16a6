"""Finding single animals among what is drawn."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from teem.render.cast import Cast
from teem.simulation.group import Group
from teem.simulation.world import World

Casts = Mapping[Group, Cast]
"""The groups that have animals."""


class Animal(NamedTuple):
    """One animal, in one picture."""

    group: Group
    cast: Cast
    row: int

    @property
    def id(self) -> int:
        return int(self.cast.poses.ids[self.row])

    @property
    def position(self) -> np.ndarray:
        return self.cast.poses.position[self.row]

    @property
    def size(self) -> float:
        """Its span or its length in meters, whichever is greater."""
        return float(self.cast.sizes[self.row])

    @property
    def state(self) -> str:
        return self.group.state_names[self.group.states[self.row]]


def casts_of(world: World) -> Casts:
    return {
        group: Cast(
            group.species.body,
            group.poses(),
            group.clip_names,
            list(group.bodies.values()) if group.species.kinds else (),
        )
        for group in world.groups.values()
        if len(group)
    }


def with_id(casts: Casts, wanted: int) -> Animal | None:
    for group, cast in casts.items():
        ids = cast.poses.ids
        if ids[0] <= wanted <= ids[-1] and ids[row := int(np.searchsorted(ids, wanted))] == wanted:
            return Animal(group, cast, row)
    return None


def nearest_to(casts: Casts, place: np.ndarray) -> Animal | None:
    each_nearest = (
        Animal(group, cast, int(np.linalg.norm(cast.poses.position - place, axis=1).argmin()))
        for group, cast in casts.items()
    )
    return min(each_nearest, key=lambda animal: float(np.linalg.norm(animal.position - place)), default=None)
