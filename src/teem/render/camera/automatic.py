"""The automatic camera, which keeps the main crowd in the picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from teem.habitat.habitat import state_of
from teem.render.camera.flocks import FlockPicker
from teem.render.camera.indoors import IndoorCamera
from teem.render.camera.subject import Sample, main_crowd, sample_animals
from teem.render.camera.view_angle import AngleChooser, ViewAngle, heading, turn_between
from teem.render.drawables import Drawable
from teem.render.lens import camera_axes
from teem.render.lighting.light import sight_under_water
from teem.render.scenery import Scenery
from teem.render.terrain.bounded_landscape import BoundedLandscape
from teem.settings import MAX_COORDINATE_M
from teem.simulation.view import Camera
from teem.simulation.world import World

_FIELD_OF_VIEW = 38.0  # degrees
_FRAMED_SHARE = 0.98  # of the crowd
_FILL = np.array([0.88, 0.78])  # of the picture's width and height
_LEAST_DISTANCE_IN_SPANS = 5.0
_EMPTY_VIEW_SHARE = 0.25  # of the terrain's width, which is filmed when there are no animals
_EMPTY_VIEW_M = 100.0
_SCENIC_FILL = 0.66  # for one flock of many, which leaves room for its country
# The share of the crowd's sky that solids hide when the camera goes in with it, and when it comes out.
_ENTERING_ENCLOSURE, _LEAVING_ENCLOSURE = 0.8, 0.55
_PROBES = 12  # animals that stand for the crowd
_LEAST_SEEN_SHARE = 0.2
_LEAST_EYE_ROOM = 0.01  # of the distance to the crowd

# Seconds in which the camera makes up most of a difference.
_FOCUS_LAG = 0.6
_RETREAT_LAG = 0.5
_APPROACH_LAG = 1.6
_PITCH_LAG = 1.5
_BEARING_LAG = 3.5
_CHOOSING_GAP_S = 0.35  # the springs are far slower, and hide the steps
# After a longer wait, or if the crowd is farther off than this many camera distances, it cuts to a new shot.
_LONGEST_GAP_S = 1.5
_FARTHEST_JUMP = 1.0
# A wrapped box is shown whole, since a flock is cut in two at its seams, unless animals would be lost in it.
_LARGEST_BOX_IN_SPANS = 1500.0
_LARGEST_POND_IN_SPANS = 120.0  # a 2D world's bounds or water are shown whole, up to this width
_FARTHEST_IN_SIGHTS = 0.55  # under water, a school is better cropped than lost in the blue


@dataclass
class _Eased:
    """A value on a critically damped spring, which neither jerks nor overshoots."""

    value: np.ndarray
    rate: np.ndarray | float = 0.0

    def pull(self, goal: np.ndarray | float, lag: float, dt: float) -> None:
        stiffness = 2 / lag
        gap = self.value - goal
        drift = (self.rate + stiffness * gap) * dt
        decay = math.exp(-stiffness * dt)
        self.value = goal + (gap + drift) * decay
        self.rate = (self.rate - stiffness * drift) * decay


@dataclass
class _Shot:
    focus: _Eased
    log_distance: _Eased
    bearing: _Eased
    pitch: _Eased
    goal: ViewAngle
    chosen_at: float
    """The time at which the goal was chosen."""

    @property
    def distance(self) -> float:
        return math.exp(self.log_distance.value)


class AutomaticCamera:
    def __init__(self, world: World, scenery: Scenery, size: tuple[int, int]) -> None:
        self._world = world
        self._scenery = scenery
        self._angles = AngleChooser(scenery)
        self._picker = FlockPicker(world)
        self._indoors: IndoorCamera | None = None
        self._size = size
        self._half_view = math.tan(math.radians(_FIELD_OF_VIEW) / 2) * np.array([size[0] / size[1], 1])
        self._shot: _Shot | None = None
        self._crowd: Sample | None = None
        self._time = world.time

    def follow(self, drawables: Sequence[Drawable]) -> Camera:
        """Move on to the world's present time."""
        dt, self._time = self._world.time - self._time, self._world.time
        crowd = self._subject(drawables)
        if crowd is not None:
            if self._shot is None or self._crowd is None or not 0 <= dt <= _LONGEST_GAP_S:
                self._shot = self._cut_to(crowd)
            else:
                self._shot.focus.value = self._shot.focus.value + _travel(self._crowd, crowd)
                self._shot = self._eased_toward(self._shot, crowd, dt)
        self._crowd = crowd
        self._shot = self._shot or self._cut_to(self._empty_scene())
        if crowd is not None and self._needs_indoor_camera(self._shot, crowd):
            return self._from_within(self._shot, crowd)
        if crowd is not None:
            self._indoors = None
        return self._indoors.camera if self._indoors else self._camera(self._shot)

    def _needs_indoor_camera(self, shot: _Shot, crowd: Sample) -> bool:
        """Whether the crowd is indoors or hidden from all sides. It may cut to another shot for a view."""
        if not self._scenery.has_obstacles:
            return False
        probes = crowd.positions[:: math.ceil(len(crowd.positions) / _PROBES)]
        enclosure = self._scenery.enclosure(probes)
        if self._indoors is not None:
            stays = self._indoors.is_fresh(self._time) or enclosure > _LEAVING_ENCLOSURE
            return stays or self._is_blocked(shot, probes)
        if enclosure > _ENTERING_ENCLOSURE:
            return True
        if not self._is_blocked(shot, probes):
            return False
        self._shot = self._cut_to(crowd)
        return self._is_blocked(self._shot, probes)

    def _is_blocked(self, shot: _Shot, probes: np.ndarray) -> bool:
        eye = np.array(self._camera(shot).position)
        is_cramped = np.isfinite(
            self._world.habitat.nearest(eye, _LEAST_EYE_ROOM * shot.distance).distance[0]
        )
        return bool(is_cramped or self._scenery.sight(eye, probes).mean() < _LEAST_SEEN_SHARE)

    def _from_within(self, shot: _Shot, crowd: Sample) -> Camera:
        if self._indoors is None or not self._indoors.follow(shot.focus.value, crowd.positions, self._time):
            self._indoors = IndoorCamera(
                self._scenery, self._size, shot.focus.value, crowd.positions, shot.distance, self._time
            )
        return self._indoors.camera

    def _subject(self, drawables: Sequence[Drawable]) -> Sample | None:
        sample = sample_animals(drawables)
        if sample is None:
            return None
        bounds = self._world.bounds
        if bounds is not None and bounds.edge == "wrap":
            box = _box_corners(bounds.min, bounds.max, is_flat=self._world.dimensions == 2)
            if np.ptp(box.positions, axis=0).max() < _LARGEST_BOX_IN_SPANS * sample.spans.mean():
                return box
        outline = self._scenery.outline
        if (
            outline is not None
            and np.ptp(outline, axis=0).max() < _LARGEST_POND_IN_SPANS * sample.spans.mean()
        ):
            return _box_corners(outline[0], outline[1], is_flat=True)
        if flock := self._picker.followed(drawables):
            return flock
        crowd = main_crowd(sample, self._shot.focus.value if self._shot else None)
        flock = self._picker.pick(drawables, crowd)
        self._angles.is_scenic = flock is not None
        return flock or crowd

    def _empty_scene(self) -> Sample:
        middle, width = np.zeros(3), _EMPTY_VIEW_M
        landscape = self._scenery.landscape
        if isinstance(landscape, BoundedLandscape):
            middle = landscape.terrain.bounds.mean(axis=0)
            middle[2] = landscape.highest
            width = _EMPTY_VIEW_SHARE * landscape.width
        elif landscape is not None:
            middle = np.array(self._world.observer or middle)
            middle[2] = landscape.surface_under(middle[None])[0] + width / 4
        elif (box := state_of(self._world.habitat).solids.box()) is not None:
            return _box_corners(box[0], box[1], is_flat=self._scenery.is_flat)
        half_size = np.array([width, width, 0]) / 2
        return _box_corners(middle - half_size, middle + half_size, is_flat=False)

    def _cut_to(self, crowd: Sample) -> _Shot:
        focus = _middle(crowd.positions)
        rough = self._fitting_distance(crowd, focus, 0.0, 0.0)
        best = self._angles.best(focus, crowd.positions - focus, rough, self._world.sky, None)
        log_distance = math.log(self._fitting_distance(crowd, focus, *best))
        eased = [_Eased(np.asarray(value)) for value in (focus, log_distance, *best)]
        return _Shot(eased[0], eased[1], eased[2], eased[3], best, -math.inf)

    def _eased_toward(self, shot: _Shot, crowd: Sample, dt: float) -> _Shot:
        focus = _middle(crowd.positions)
        if np.linalg.norm(focus - shot.focus.value) > _FARTHEST_JUMP * shot.distance:
            return self._cut_to(crowd)
        bearing = float(shot.bearing.value)
        if self._time - shot.chosen_at >= _CHOOSING_GAP_S:
            offsets, shot.chosen_at = crowd.positions - focus, self._time
            shot.goal = self._angles.best(focus, offsets, shot.distance, self._world.sky, bearing)
        shot.focus.pull(focus, _FOCUS_LAG, dt)
        shot.bearing.pull(bearing + turn_between(bearing, shot.goal.bearing), _BEARING_LAG, dt)
        shot.pitch.pull(shot.goal.pitch, _PITCH_LAG, dt)
        distance = self._fitting_distance(crowd, shot.focus.value, bearing, float(shot.pitch.value))
        lag = _RETREAT_LAG if distance > shot.distance else _APPROACH_LAG
        shot.log_distance.pull(math.log(distance), lag, dt)
        return shot

    def _fitting_distance(self, crowd: Sample, focus: np.ndarray, bearing: float, pitch: float) -> float:
        forward = self._forward(bearing, pitch)
        local = (crowd.positions - focus) @ camera_axes(forward).T
        fill = _FILL * (_SCENIC_FILL if self._angles.is_scenic else 1)
        needed = (np.abs(local[:, :2]) / (fill * self._half_view)).max(axis=1) - local[:, 2]
        fitting = float(np.quantile(needed, _FRAMED_SHARE, method="higher")) / float(np.linalg.norm(forward))
        if self._scenery.depth(focus) > 0:
            fitting = min(fitting, _FARTHEST_IN_SIGHTS * sight_under_water(self._world.sky))
        return max(fitting, _LEAST_DISTANCE_IN_SPANS * float(crowd.spans.max()))

    def _forward(self, bearing: float, pitch: float) -> np.ndarray:
        """The vector from the eye to the focus, for each meter of the shot's distance."""
        if self._world.dimensions == 2:
            return np.array([0.0, 0.0, -1.0])
        return np.array([*heading(bearing), math.tan(pitch)])

    def _camera(self, shot: _Shot) -> Camera:
        focus, bearing = shot.focus.value, float(shot.bearing.value)
        # Easing may lag behind rising ground, so this limit is hard.
        steepest = self._angles.steepest_clear_pitch(focus, np.array([bearing]), shot.distance)[0]
        eye = focus - shot.distance * self._forward(bearing, min(float(shot.pitch.value), steepest))
        if self._scenery.is_under_water(focus):
            eye = self._scenery.kept_in_water(eye, focus)
        position, target = (
            point.clip(-MAX_COORDINATE_M, MAX_COORDINATE_M).tolist() for point in (eye, focus)
        )
        return Camera(position=position, target=target, field_of_view=_FIELD_OF_VIEW)


def _middle(positions: np.ndarray) -> np.ndarray:
    outside = (1 - _FRAMED_SHARE) / 2
    return np.quantile(positions, (outside, 1 - outside), axis=0).mean(axis=0)


def _travel(before: Sample, after: Sample) -> np.ndarray:
    """How far the crowd has moved. Riding along with it leaves the springs only its changes of shape."""
    _, old_rows, new_rows = np.intersect1d(before.ids, after.ids, assume_unique=True, return_indices=True)
    if not len(old_rows):
        return np.zeros(3)
    steps = after.positions[new_rows] - before.positions[old_rows]
    lengths = np.linalg.norm(steps, axis=1)
    has_not_wrapped = lengths <= 4 * np.median(lengths)
    return steps[has_not_wrapped].mean(axis=0)


def _box_corners(
    low: Sequence[float] | np.ndarray, high: Sequence[float] | np.ndarray, *, is_flat: bool
) -> Sample:
    ends = np.zeros((2, 3))
    axes = 2 if is_flat else len(low)
    ends[:, :axes] = low[:axes], high[:axes]
    corners = np.stack(np.meshgrid(*ends.T), axis=-1).reshape(-1, 3)
    return Sample(-1 - np.arange(len(corners)), corners, np.zeros(len(corners)))
