"""Resolving any kind of camera: where it stands, and what it looks at, right now."""

import math

import numpy as np

from teem.habitat.habitat import state_of
from teem.render.camera.animal_finder import Animal, Drawables
from teem.render.camera.automatic import AutomaticCamera
from teem.render.camera.chase import Chase
from teem.render.camera.focal_length import with_field_of_view
from teem.render.camera.keyframes import KeyframedPath
from teem.render.camera.travel import Travel
from teem.render.lens import camera_at
from teem.render.scenery import Scenery
from teem.simulation.frames import shown_time
from teem.simulation.view import AnyCamera, Camera, FollowCamera, KeyframedCamera, OrbitCamera
from teem.simulation.world import World

_GROUND_CLEARANCE = 0.04  # of the distance to the target


def toward(bearing: float, elevation: float) -> np.ndarray:
    """The unit vector at degrees clockwise from north, and above the level."""
    across, up = math.radians(bearing), math.radians(elevation)
    return np.array([math.sin(across) * math.cos(up), math.cos(across) * math.cos(up), math.sin(up)])


def observe_from(world: World, camera: Camera) -> None:
    """Make the camera the observer, if tiles stream in. Elsewhere it must not change what animals do."""
    if state_of(world.habitat).tiles is not None:
        world.observer = camera.position


class CameraController:
    def __init__(self, world: World, scenery: Scenery, size: tuple[int, int]) -> None:
        self._world, self.scenery = world, scenery
        self._chase: Chase | None = None
        self._travel = Travel()
        self._camera: AnyCamera | None = None
        self.followed: Animal | None = None
        """The animal that the last shot followed."""
        self.resize(size)

    def resize(self, size: tuple[int, int]) -> None:
        self._size = size
        self._path: KeyframedPath | None = None
        self._automatic_camera = AutomaticCamera(self._world, self.scenery, size)

    def aim(self, camera: AnyCamera | None, drawables: Drawables) -> Camera:
        """Move on to the world's present time. None is the automatic camera."""
        self.followed, self._camera = None, camera
        if not isinstance(camera, FollowCamera):
            self._chase = None
        match camera:
            case Camera():
                return with_field_of_view(camera, self._size)
            case KeyframedCamera():
                return self._path_of(camera).at(shown_time(self._world))
            case OrbitCamera():
                shot = self._orbit(with_field_of_view(camera, self._size), drawables)
            case FollowCamera():
                chasing = self._follow(with_field_of_view(camera, self._size), drawables)
                shot = chasing or self._automatic(drawables)
            case _:
                shot = self._automatic(drawables)
        if camera is not None and (camera.roll or any(camera.shift)):
            shot = shot.changed(roll=camera.roll, shift=camera.shift)
        self._travel.note(shot, shown_time(self._world), self._foreseen_velocities(shot))
        return shot

    def moved(self, shot: Camera, seconds: float) -> Camera:
        """The last shot a moment later, or earlier if `seconds` is negative. It changes nothing."""
        match self._camera:
            case Camera():
                return shot
            case KeyframedCamera():
                return self._path_of(self._camera).at(shown_time(self._world) + seconds)
        return self._travel.carried(shot, seconds)

    def _path_of(self, camera: KeyframedCamera) -> KeyframedPath:
        if self._path is None or self._path.camera is not camera:
            self._path = KeyframedPath(camera, self._size)
        return self._path

    def _foreseen_velocities(self, shot: Camera) -> np.ndarray:
        """Rows for the eye and the target."""
        velocities = np.zeros((2, 3))
        if self.followed:
            velocities += self.followed.group.velocities[self.followed.row]
        elif isinstance(self._camera, OrbitCamera):
            east, north, _ = np.subtract(shot.position, shot.target) * math.radians(self._camera.speed)
            velocities[0, :2] = north, -east
        return velocities

    def _automatic(self, drawables: Drawables) -> Camera:
        return self._automatic_camera.follow(list(drawables.values()))

    def _orbit(self, camera: OrbitCamera, drawables: Drawables) -> Camera:
        target, distance = camera.target, camera.distance
        if target is None or distance is None:
            framing = self._automatic(drawables)
            widths = [math.tan(math.radians(each.field_of_view) / 2) for each in (framing, camera)]
            target = target or framing.target
            distance = distance or math.dist(framing.position, framing.target) * widths[0] / widths[1]
        focus, bearing = np.array(target), camera.bearing + camera.speed * shown_time(self._world)
        return camera_at(self.eye(focus, distance, bearing, camera.elevation), focus, camera.field_of_view)

    def _follow(self, camera: FollowCamera, drawables: Drawables) -> Camera | None:
        if self._chase is None or self._chase.wanted != camera.animal:
            self._chase = Chase(self._world, self.scenery, camera.animal, drawables)
        chase = self._chase
        framing = chase.follow(camera, drawables, shown_time(self._world))
        if framing is None:
            return None
        self.followed, (focus, distance) = chase.animal, framing
        eye = self.eye(focus, distance, chase.heading + 180 + camera.bearing, camera.elevation)
        return camera_at(chase.unobstructed(eye), focus, camera.field_of_view)

    def eye(self, focus: np.ndarray, distance: float, bearing: float, elevation: float) -> np.ndarray:
        """The eye's place, kept above the ground and on the focus's side of the water's surface."""
        if self._world.dimensions == 2:
            return focus + np.array([0, 0, distance])
        eye = focus + distance * toward(bearing, elevation)
        if self.scenery.is_under_water(focus):
            return self.scenery.kept_in_water(eye, focus)
        floor = float(self.scenery.floor(eye[None, :2], focus)[0])
        eye[2] = max(eye[2], floor + _GROUND_CLEARANCE * distance)
        return eye
