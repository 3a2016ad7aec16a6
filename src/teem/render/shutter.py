"""When the shutter is open, and how many sub-frames a picture needs to show no ghosts."""

import math
from collections.abc import Iterable

import numpy as np

from teem.render.lens import ALL_DEPTHS, Lens
from teem.render.motion import Motion
from teem.settings import Settings, setting
from teem.simulation.view import Camera

_STEP_PIXELS = 1.0  # the farthest that anything should move between two sub-frames
_STILL_PIXELS = 0.25
_TIP_SIZES_A_BEAT = 3.0  # a wing tip's top speed, in spans for each beat
_SCENERY_DEPTHS = (0.25, 1.0, 1000.0)  # in distances to the camera's target


class Shutter(Settings):
    shutter: float = setting(unit="°", ge=0, le=360)
    fps: float = setting(unit="1/s", ge=0.001, le=1000)

    @property
    def seconds(self) -> float:
        return self.shutter / 360 / self.fps

    def moments(self, pixels: float, most: int) -> list[float]:
        """Seconds from the frame's time to each sub-frame but its own, for a streak that is so long."""
        if pixels < _STILL_PIXELS:
            return []
        each_side = min(math.ceil(pixels / _STEP_PIXELS / 2), most // 2)
        step = self.seconds / (2 * each_side + 1)
        return [number * step for number in range(-each_side, each_side + 1) if number]


def animals_streak(motions: Iterable[Motion], lenses: tuple[Lens, Lens], seconds: float) -> float:
    """The most pixels that any part of an animal travels. `lenses` are at the opening and the closing."""
    longest = 0.0
    for motion in motions:
        middles, sizes = motion.drawable.poses.position, motion.drawable.sizes
        ends = [middles + motion.velocities * share * seconds for share in (-0.5, 0.5)]
        offsets = middles - (lenses[0].eye + lenses[1].eye) / 2
        reach = sizes + np.linalg.norm(motion.velocities, axis=1) * seconds
        is_seen = lenses[0].sees_spheres(offsets, reach) | lenses[1].sees_spheres(offsets, reach)
        # A quaternion turns half as fast as its body, whose tips are half a size out.
        tips = sizes * (_TIP_SIZES_A_BEAT * np.abs(motion.beats) + np.linalg.norm(motion.turns, axis=1))
        own = tips * seconds * lenses[0].pixels_per_meter(offsets @ lenses[0].axes[2])
        longest = max(longest, float((_streaks(lenses, *ends) + own)[is_seen].max(initial=0)))
    return longest


def scenery_streak(shot: Camera, lenses: tuple[Lens, Lens]) -> float:
    """The most pixels that things at the picture's corners travel, both near and far."""
    lens = Lens(shot, lenses[0].size)
    corners = np.array([(x, y, 1) for x in (-1, 1) for y in (-1, 1)])
    rays = corners @ lens.uniforms(ALL_DEPTHS)["to_ray"].T * math.dist(shot.position, shot.target)
    points = lens.eye + np.vstack([rays * depth for depth in _SCENERY_DEPTHS])
    return float(_streaks(lenses, points, points).max())


def _streaks(lenses: tuple[Lens, Lens], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.linalg.norm(_pixels(lenses[1], ends) - _pixels(lenses[0], starts), axis=1)


def _pixels(lens: Lens, points: np.ndarray) -> np.ndarray:
    local = (points - lens.eye) @ lens.axes.T
    return lens.principal_point + local[:, :2] * (1, -1) * lens.pixels_per_meter(local[:, 2:])
