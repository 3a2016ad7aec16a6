"""The follow camera's state: whom it follows, and how far it has swung after them."""

import math

import numpy as np

from teem.errors import unknown
from teem.render.camera.animal_finder import Animal, Drawables, nearest_to, with_id
from teem.render.lighting.light import sight_under_water
from teem.render.scenery import Scenery
from teem.settings import SettingError
from teem.simulation.view import FollowCamera
from teem.simulation.world import World

_SHARE_OF_PICTURE = 0.22  # of its height, which the animal spans by default
_FARTHEST_IN_SIGHTS = 0.3  # under water
_STEADYING_S = 0.25  # a flutter that is quicker than this shakes the animal, and not the whole picture
_MOST_STRAY = 0.15  # of the picture's half height
_LONGEST_GAP_S = 1.5
_LEAST_ROOM = 0.4  # of the distance, however near a solid stands
_SHORT_OF_SOLIDS = 0.9
_RETREAT_S = 0.8


class Chase:
    def __init__(
        self, world: World, scenery: Scenery, wanted: int | str | None, drawables: Drawables
    ) -> None:
        self.wanted = wanted
        self._world, self._scenery = world, scenery
        self.animal = _first_choice(world, wanted, drawables)
        self._time = -math.inf
        self._focus, self._drift = np.zeros(3), np.zeros(3)
        self.heading = 0.0
        """The animal's, eased, in degrees clockwise from north."""
        self._room, self._dt = 1.0, 0.0

    def follow(
        self, camera: FollowCamera, drawables: Drawables, time: float
    ) -> tuple[np.ndarray, float] | None:
        """The point to look at and the distance from it. None while there is nobody to follow."""
        before = self.animal
        self.animal = animal = self._find(drawables)
        if animal is None:
            return None
        half_view = math.tan(math.radians(camera.field_of_view) / 2)
        distance = camera.distance or animal.size / (2 * half_view * _SHARE_OF_PICTURE)
        if not camera.distance and self._scenery.depth(animal.position) > 0:
            distance = min(
                distance, max(_FARTHEST_IN_SIGHTS * sight_under_water(self._world.sky), 2 * animal.size)
            )
        dt, self._time = time - self._time, time
        if before is None or before.id != animal.id or not 0 <= dt <= _LONGEST_GAP_S:
            self._focus, self._drift = animal.position, animal.group.velocities[animal.row].astype(float)
            self.heading, self._room, self._dt = _heading_of(animal), 1.0, 0.0
            return self._focus, distance
        self._dt = dt
        steadied = -math.expm1(-dt / _STEADYING_S)
        self._drift += (animal.group.velocities[animal.row] - self._drift) * steadied
        stray = (self._focus + self._drift * dt - animal.position) * (1 - steadied)
        most = _MOST_STRAY * half_view * distance
        self._focus = animal.position + stray * (most / max(float(np.linalg.norm(stray)), most))
        turn = (_heading_of(animal) - self.heading + 180) % 360 - 180
        self.heading += turn * (-math.expm1(-dt / camera.lag) if camera.lag else 1)
        return self._focus, distance

    def unobstructed(self, eye: np.ndarray) -> np.ndarray:
        """The eye, moved at once in front of a solid that hides the animal, and slowly back again."""
        if not self._scenery.has_obstacles:
            return eye
        way = eye - self._focus
        # The sweep starts some way out, or the perch under the animal would count.
        start = self._focus + _LEAST_ROOM * way
        free = float(self._scenery.free_lengths(start, eye)) / float(np.linalg.norm(way))
        room = min(_LEAST_ROOM + _SHORT_OF_SOLIDS * free, 1.0)
        eased = -math.expm1(-self._dt / _RETREAT_S) if self._dt else 1.0
        self._room = min(room, self._room + (room - self._room) * eased)
        return self._focus + self._room * way

    def _find(self, drawables: Drawables) -> Animal | None:
        """When an animal goes, the nearest of its group takes over."""
        if self.animal is None:
            return _first_choice(
                self._world, self.wanted if isinstance(self.wanted, str) else None, drawables
            )
        group = self.animal.group
        kin = {group: drawables[group]} if group in drawables else drawables
        return with_id(kin, self.animal.id) or nearest_to(kin, self.animal.position)


def _first_choice(world: World, wanted: int | str | None, drawables: Drawables) -> Animal | None:
    if isinstance(wanted, int):
        if animal := with_id(drawables, wanted):
            return animal
        known = "".join(f"; {group.name} has {group.ids[0]} to {group.ids[-1]}" for group in drawables)
        raise SettingError(f"no animal has the id {wanted}{known}", ("camera", "animal"))
    if wanted is not None and wanted not in world.groups:
        raise SettingError(unknown("group", wanted, world.groups), ("camera", "animal"))
    for group, drawable in drawables.items():
        if wanted in (None, group.name):
            return nearest_to({group: drawable}, np.median(drawable.poses.position, axis=0))
    return None


def _heading_of(animal: Animal) -> float:
    x, y, z, w = animal.drawable.poses.orientation[animal.row].tolist()
    east, north = 1 - 2 * (y * y + z * z), 2 * (x * y + z * w)
    return math.degrees(math.atan2(east, north))
