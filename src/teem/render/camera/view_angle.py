"""From which side, and from how far below, a crowd looks best."""

import math
from typing import NamedTuple

import numpy as np

from teem.render.lighting.light import haze_distance
from teem.render.scenery import Scenery
from teem.simulation.view import Sky

# Angles are in radians. A bearing is the way the camera looks, clockwise from north, and a pitch is upward.
_BEARINGS = np.radians(np.arange(0, 360, 7.5))
_SKYLINE_FAN = np.radians([-15, -7.5, 0, 7.5, 15])
_SKYLINE_STEPS = 40
_SIGHT_LINE_SHARES = np.linspace(0.2, 1.1, 19)  # of the way from the crowd to the eye
_EYE_CLEARANCE = 0.035  # of the distance to the crowd

_NEAR_SKYLINE_BELOW_CROWD = math.radians(11)
_FAR_SKYLINE_BELOW_CROWD = math.radians(6)
_STEEPEST_PITCH = math.radians(13)  # any more, and the landscape leaves the picture
_SCENIC_PITCH = math.radians(6)  # for one flock of many, which is shown in its country
_LEVEL_PITCH = math.radians(-18)  # for a level that floats in the air, and is dull from below
_NEAR_GROUND = 0.08  # haze distances, within which ground is too dark a backdrop
_HAZY_SKYLINE_ALLOWANCE = math.radians(5)  # animals still show against far ground
_BEST_ANGLE_FROM_SUN = math.radians(55)
_WIDE_VISTA = math.radians(5)  # of far ground showing over the near

# What a bearing gains or loses. Each factor multiplies a number of about 0 to 1.
_WIDTH_WEIGHT = 0.5
_SUN_WEIGHT = 0.6
_VISTA_WEIGHT = 0.7
_MOUNTAINS_WEIGHT = 0.4
_DARK_BACKDROP_WEIGHT = 3.0
_TURN_WEIGHT = 1.2
_CLEAR_VIEW_WEIGHT = 3.0

# To see over trees and walls, the camera may look down by this much more, at a cost for each radian.
_CLIMBS = np.radians([0, 5, 11, 20, 34, 55])
_CLIMB_COST = 2.2
_STEEPEST_DIVE = math.radians(-80)
_PROBES = 4  # animals that stand for the crowd
# Nothing should loom within this radius of the start of the line of sight. Both are shares of its length.
_FOREGROUND_RADIUS, _FOREGROUND_LENGTH = 0.09, 0.55


class ViewAngle(NamedTuple):
    bearing: float
    pitch: float


def heading(bearing: float | np.ndarray) -> np.ndarray:
    return np.stack([np.sin(bearing), np.cos(bearing)], axis=-1)


def turn_between(start: float, end: float | np.ndarray) -> np.ndarray:
    return (np.subtract(end, start) + math.pi) % math.tau - math.pi


class AngleChooser:
    def __init__(self, scenery: Scenery) -> None:
        self._scenery, self._landscape = scenery, scenery.landscape
        self.is_scenic = False

    def best(
        self, focus: np.ndarray, offsets: np.ndarray, distance: float, sky: Sky, bearing_now: float | None
    ) -> ViewAngle:
        """The best angle for a crowd at `focus + offsets`, seen from about `distance` meters."""
        near_skyline, far_skyline = self._skylines(focus, distance)
        pitches = np.maximum(near_skyline + _NEAR_SKYLINE_BELOW_CROWD, far_skyline + _FAR_SKYLINE_BELOW_CROWD)
        pitches = np.minimum(pitches, _SCENIC_PITCH if self.is_scenic else _STEEPEST_PITCH)
        if self._landscape is None and self._scenery.has_shapes:
            pitches = np.minimum(pitches, _LEVEL_PITCH)
        pitches = np.minimum(pitches, self.steepest_clear_pitch(focus, _BEARINGS, distance))
        widths = (offsets[:, :2] @ heading(_BEARINGS + math.pi / 2).T).std(axis=0)
        from_sun = np.abs(turn_between(math.radians(sky.sun_azimuth), _BEARINGS))
        backdrops = np.maximum(near_skyline, far_skyline - _HAZY_SKYLINE_ALLOWANCE)
        scores = (
            _WIDTH_WEIGHT * widths / max(widths.max(), np.finfo(float).tiny)
            + _SUN_WEIGHT * np.exp(-((from_sun / _BEST_ANGLE_FROM_SUN - 1) ** 2))
            + _VISTA_WEIGHT * np.tanh((far_skyline - near_skyline) / _WIDE_VISTA)
            + _MOUNTAINS_WEIGHT
            * np.tanh(np.maximum(far_skyline, 0) / _WIDE_VISTA)
            * (far_skyline > near_skyline)
            - _DARK_BACKDROP_WEIGHT * np.maximum((backdrops - pitches) / _NEAR_SKYLINE_BELOW_CROWD + 1, 0)
        )
        if self._scenery.has_obstacles:
            pitches, merits = self._over_solids(focus, offsets, distance, pitches)
            scores += merits
        if bearing_now is not None:
            scores -= _TURN_WEIGHT * turn_between(bearing_now, _BEARINGS) ** 2
        best = scores.argmax()
        return ViewAngle(float(_BEARINGS[best]), float(pitches[best]))

    def steepest_clear_pitch(self, focus: np.ndarray, bearings: np.ndarray, distance: float) -> np.ndarray:
        """Looking up more steeply than this, the eye would be in or behind the ground, or under water."""
        # `distance` is level, so that the places tested don't depend on the answer.
        ranges = distance * _SIGHT_LINE_SHARES
        floor = self._scenery.floor(focus[:2] - heading(bearings)[:, None] * ranges[:, None], focus)
        return np.arctan(((focus[2] - floor) / ranges).min(axis=1) - _EYE_CLEARANCE)

    def _over_solids(
        self, focus: np.ndarray, offsets: np.ndarray, distance: float, pitches: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each bearing, the pitch that best clears the view, and what that view is worth."""
        slopes = np.tan(np.maximum(pitches[:, None] - _CLIMBS, _STEEPEST_DIVE))[..., None]
        levels = np.broadcast_to(heading(_BEARINGS)[:, None], (*slopes.shape[:2], 2))
        ways = distance * np.concatenate([levels, slopes], axis=-1)
        eyes = focus - ways
        seen = self._scenery.sight(eyes, focus + offsets[:: math.ceil(len(offsets) / _PROBES)]).mean(axis=-1)
        looming = self._scenery.free_lengths(
            eyes, eyes + _FOREGROUND_LENGTH * ways, _FOREGROUND_RADIUS * distance
        )
        merits = _CLEAR_VIEW_WEIGHT * (seen - 1 - 0.5 * np.isfinite(looming)) - _CLIMB_COST * _CLIMBS
        return np.arctan(slopes[np.arange(len(slopes)), merits.argmax(axis=1), 0]), merits.max(axis=1)

    def _skylines(self, focus: np.ndarray, distance: float) -> tuple[np.ndarray, np.ndarray]:
        """For each bearing, how high the near ground and all the ground rise behind the crowd."""
        if self._landscape is None:
            return np.zeros(len(_BEARINGS)), np.zeros(len(_BEARINGS))
        haze = haze_distance(self._landscape)
        ranges = np.geomspace(distance / 2, max(haze, 4 * distance), _SKYLINE_STEPS)
        ground = self._landscape.height_under(focus[:2] + heading(_BEARINGS)[:, None] * ranges[:, None])
        angles = np.arctan((ground - focus[2]) / (ranges + distance))
        is_near = ranges <= max(_NEAR_GROUND * haze, 2 * distance)
        fan = np.rint(_SKYLINE_FAN / _BEARINGS[1]).astype(int)
        near, far = (
            np.mean([np.roll(skyline, shift) for shift in fan], axis=0)
            for skyline in (angles[:, is_near].max(axis=1), angles.max(axis=1))
        )
        return near, far
