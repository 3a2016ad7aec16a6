"""Steering the camera with the mouse and the keys. Whatever it is doing is a camera that a scene can hold."""

import math

import numpy as np

from teem.render.camera.animal_finder import Animal, Drawables
from teem.render.camera.controller import CameraController, toward
from teem.render.lens import Lens, camera_at, camera_axes
from teem.render.overlays.sketch import in_picture, project
from teem.render.scenery import Scenery
from teem.simulation.view import (
    LEAST_DISTANCE_M,
    MOST_DISTANCE_M,
    STEEPEST_ELEVATION,
    AnyCamera,
    Camera,
    FollowCamera,
    OrbitCamera,
)
from teem.simulation.world import World

_ORBIT_RATE = 200.0  # degrees for a drag across the window's height
_ZOOM_PER_NOTCH = 0.85
_FLYING_RATE = 0.6  # distances to the target, each second
_HURRY = 4.0
_GROUND_CLEARANCE_M = 0.05
_CLICK_REACH = 0.035  # of the picture's height


class Navigation:
    def __init__(self, world: World, scenery: Scenery, size: tuple[int, int]) -> None:
        self._world = world
        self.controller = CameraController(world, scenery, size)
        self.camera: AnyCamera | None = None
        """The user's own camera, or None to leave it to the scene."""
        self.shot: Camera
        """Where the last picture was taken from."""

    @property
    def mode(self) -> str:
        if self.camera is None:
            return "scene"
        return "fly" if isinstance(self.camera, Camera) else self.camera.kind

    def aim(self, drawables: Drawables) -> None:
        self.shot = self.controller.aim(self.camera or self._world.camera, drawables)

    def to_scene(self) -> None:
        self.camera = None

    def to_fly(self) -> None:
        self.camera = self.shot

    def to_orbit(self) -> None:
        """Orbit from the present view. If that view tracks the crowd, so does the orbit."""
        bearing, elevation, distance = self._stand()
        working = self.camera or self._world.camera
        is_tracking = working is None or (isinstance(working, OrbitCamera) and working.target is None)
        is_following = isinstance(working, FollowCamera)
        self.camera = OrbitCamera(
            target=None if is_tracking or is_following else self.shot.target,
            distance=None if is_following else distance,
            bearing=bearing,
            elevation=elevation,
            speed=0,
            field_of_view=self.shot.field_of_view,
        )

    def follow(self, animal: int) -> None:
        old = self.camera if isinstance(self.camera, FollowCamera) else FollowCamera()
        self.camera = old.changed(animal=animal, distance=None)

    def turn(self, drag: np.ndarray) -> None:
        """`drag` is right and down, in window heights."""
        if self._world.dimensions == 2:
            self.pan(drag)
        elif self.mode == "fly":
            bearing, elevation, distance = self._stand()
            across, down = drag * self.shot.field_of_view * 2
            eye = np.array(self.shot.position)
            way = toward(bearing + across, _within_steepest(elevation + down))
            self._fly_to(eye, eye - distance * way)
        else:
            camera = self._circling()
            across, down = drag * _ORBIT_RATE
            bearing, elevation = (camera.bearing + across) % 360, _within_steepest(camera.elevation + down)
            self.camera = camera.changed(bearing=bearing, elevation=elevation)

    def pan(self, drag: np.ndarray) -> None:
        """What is at the target's distance stays under the mouse."""
        eye, target = np.array(self.shot.position), np.array(self.shot.target)
        right, up, _ = camera_axes(target - eye)
        height = 2 * math.tan(math.radians(self.shot.field_of_view) / 2) * math.dist(eye, target)
        shift = (up * drag[1] - right * drag[0]) * height
        if self.mode == "fly":
            self._fly_to(eye + shift, target + shift)
        else:
            self.shot = self.camera = camera_at(eye + shift, target + shift, self.shot.field_of_view)
            self.to_orbit()

    def zoom(self, notches: float) -> None:
        """Go nearer or farther. In flight this sets the pace, which follows the distance to the target."""
        eye, target = np.array(self.shot.position), np.array(self.shot.target)
        if self.mode == "fly":
            distance = math.dist(eye, target)
            nearer = _within_reach(distance * _ZOOM_PER_NOTCH**notches)
            self._fly_to(target + (eye - target) * nearer / distance, target)
        else:
            camera = self._circling()
            distance = (camera.distance or math.dist(eye, target)) * _ZOOM_PER_NOTCH**notches
            self.camera = camera.changed(distance=_within_reach(distance))

    def move(self, way: np.ndarray, dt: float, *, is_hurried: bool) -> None:
        """`way` is right, up and forward."""
        eye, target = np.array(self.shot.position), np.array(self.shot.target)
        right, top, forward = camera_axes(target - eye)
        axes = np.array([right, (0, 0, 1), top if self._world.dimensions == 2 else forward])
        shift = way @ axes * _FLYING_RATE * math.dist(eye, target) * dt * (_HURRY if is_hurried else 1)
        self._fly_to(eye + shift, target + shift)

    def pick(
        self, drawables: Drawables, size: tuple[int, int], share: np.ndarray, reach: float = _CLICK_REACH
    ) -> None:
        """Follow the animal at a share of the picture's width and height, if one is within reach."""
        lens, best, least = Lens(self.shot, size), None, math.inf
        for group, drawable in drawables.items():
            pixels, depths = project(lens, drawable.poses.position)
            radii = drawable.sizes / 2 * lens.pixels_per_meter(depths)
            misses = np.linalg.norm(pixels - share * size, axis=1) - radii
            # Any that is hit counts before all that are missed, and of those the nearest to the eye.
            costs = np.where(misses > 0, misses, -lens.pixels_per_meter(depths))
            costs[~in_picture(lens, pixels, depths, radii) | (misses > reach * size[1])] = math.inf
            if costs.min() < least:
                best, least = Animal(group, drawable, int(costs.argmin())), costs.min()
        if best is not None:
            self.follow(best.id)

    def _circling(self) -> OrbitCamera | FollowCamera:
        working = self.camera or self._world.camera
        if isinstance(working, OrbitCamera | FollowCamera):
            return working
        self.to_orbit()
        return self._circling()

    def _fly_to(self, eye: np.ndarray, target: np.ndarray) -> None:
        """Move the eye, which may dive into water but not into the ground."""
        terrain, floor = self._world.habitat.terrain, _GROUND_CLEARANCE_M
        if self._world.dimensions == 3:
            floor += -math.inf if terrain is None else float(terrain.height(eye[None, :2])[0])
        lift = np.array([0, 0, floor - eye[2] if floor > eye[2] else 0])
        self.shot = self.camera = camera_at(eye + lift, target + lift, self.shot.field_of_view)

    def _stand(self) -> tuple[float, float, float]:
        """The eye's bearing, elevation and distance, from the target."""
        east, north, up = np.subtract(self.shot.position, self.shot.target).tolist()
        elevation = math.degrees(math.atan2(up, math.hypot(east, north)))
        distance = _within_reach(math.hypot(east, north, up))
        return math.degrees(math.atan2(east, north)) % 360, _within_steepest(elevation), distance


def _within_steepest(elevation: float) -> float:
    return float(np.clip(elevation, -STEEPEST_ELEVATION, STEEPEST_ELEVATION))


def _within_reach(distance: float) -> float:
    return float(np.clip(distance, LEAST_DISTANCE_M, MOST_DISTANCE_M))
