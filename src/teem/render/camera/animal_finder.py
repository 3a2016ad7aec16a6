"""Finding single animals among what is drawn."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from teem.render.drawables import Drawable
from teem.simulation.group import Group
from teem.simulation.world import World

Drawables = Mapping[Group, Drawable]
"""The groups that have animals."""


class Animal(NamedTuple):
    """One animal, in one picture."""

    group: Group
    drawable: Drawable
    row: int

    @property
    def id(self) -> int:
        return int(self.drawable.poses.ids[self.row])

    @property
    def position(self) -> np.ndarray:
        return self.drawable.poses.position[self.row]

    @property
    def size(self) -> float:
        """The animal's span or length in meters, whichever is greater."""
        return float(self.drawable.sizes[self.row])

    @property
    def state(self) -> str:
        return self.group.state_names[self.group.states[self.row]]


def drawables_of(world: World) -> Drawables:
    return {
        group: Drawable(
            group.species.body,
            group.poses(),
            group.clip_names,
            list(group.bodies.values()) if len(group.bodies) > 1 else (),
        )
        for group in world.groups.values()
        if len(group)
    }


def with_id(drawables: Drawables, wanted: int) -> Animal | None:
    for group, drawable in drawables.items():
        ids = drawable.poses.ids
        if ids[0] <= wanted <= ids[-1] and ids[row := int(np.searchsorted(ids, wanted))] == wanted:
            return Animal(group, drawable, row)
    return None


def nearest_to(drawables: Drawables, place: np.ndarray) -> Animal | None:
    each_nearest = (
        Animal(group, drawable, int(np.linalg.norm(drawable.poses.position - place, axis=1).argmin()))
        for group, drawable in drawables.items()
    )
    return min(each_nearest, key=lambda animal: float(np.linalg.norm(animal.position - place)), default=None)
