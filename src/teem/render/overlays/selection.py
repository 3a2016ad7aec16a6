"""Choosing the few animals that overlays tell about."""

import math
from collections.abc import Callable

import numpy as np

from teem.render.camera.animal_finder import Animal, Drawables, with_id
from teem.render.lens import Lens
from teem.render.overlays.sketch import in_picture, project
from teem.simulation.group import Group
from teem.simulation.world import World

Preference = Callable[[Group], np.ndarray]
"""Whether each animal has something to show."""

_DULLNESS_COST = 10.0
_MOST_CHOSEN = 6
_CANDIDATES = 400  # of each group
# In picture heights. A newcomer needs more room than one that is chosen, so the choice doesn't flicker.
_ROOM_TO_JOIN, _ROOM_TO_STAY = 0.2, 0.07
_EDGE = 0.08
_OFF_CENTER_COST = 4.0  # One near the middle stays in the picture for longer, and so does its path.


class Selection:
    def __init__(self, world: World) -> None:
        self._world = world
        self._ids: list[int] = []

    def choose(
        self, drawables: Drawables, lens: Lens, followed: Animal | None, prefers: Preference | None
    ) -> list[Animal]:
        """The followed one, then those chosen before, then the nearest: all in view, and well apart."""
        chosen = [followed] if followed else []
        observer, sight = self._world.observer, self._world.view_distance
        taken = [project(lens, animal.position[None])[0][0] for animal in chosen]

        def offer(animal: Animal, pixel: np.ndarray, room: float) -> None:
            has_faded = observer is not None and math.dist(animal.position, observer) > sight
            if not has_faded and all(np.hypot(*(pixel - other)) > room * lens.size[1] for other in taken):
                chosen.append(animal)
                taken.append(pixel)

        for animal in filter(None, (with_id(drawables, each) for each in self._ids)):
            pixels, depths = project(lens, animal.position[None])
            if len(chosen) < _MOST_CHOSEN and in_picture(lens, pixels, depths)[0]:
                offer(animal, pixels[0], _ROOM_TO_STAY)
        if len(chosen) < _MOST_CHOSEN:
            for animal, pixel in _nearest_in_view(drawables, lens, prefers):
                offer(animal, pixel, _ROOM_TO_JOIN)
                if len(chosen) == _MOST_CHOSEN:
                    break
        self._ids = [animal.id for animal in chosen]
        return chosen


def _nearest_in_view(
    drawables: Drawables, lens: Lens, prefers: Preference | None
) -> list[tuple[Animal, np.ndarray]]:
    found = []
    for group, drawable in drawables.items():
        pixels, depths = project(lens, drawable.poses.position)
        rows = np.flatnonzero(in_picture(lens, pixels, depths, -_EDGE * lens.size[1]))
        costs = depths * (1 + _OFF_CENTER_COST * ((pixels / lens.size - 0.5) ** 2).sum(axis=1))
        if prefers:
            costs *= np.where(prefers(group), 1, _DULLNESS_COST)
        for row in rows[np.argsort(costs[rows], kind="stable")[:_CANDIDATES]].tolist():
            found.append((costs[row], Animal(group, drawable, row), pixels[row]))
    return [(animal, pixel) for _, animal, pixel in sorted(found, key=lambda each: each[0])]
