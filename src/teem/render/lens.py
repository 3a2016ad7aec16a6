"""A camera's geometry for one picture. All that is drawn is placed relative to the eye."""

import copy
import itertools
import math
from typing import NamedTuple

import numpy as np

from teem.render.gl.program import Uniforms
from teem.settings import MAX_COORDINATE_M
from teem.simulation.view import Camera


class Slab(NamedTuple):
    """A range of depths in meters, which has the whole depth buffer to itself."""

    near: float
    far: float


# One 24-bit buffer can't span a feather and a mountain range. Within a ratio of 2,000, it resolves
# depth to 0.012% at worst, which is a quarter of a pixel's width. Listed from far to near.
SLABS = tuple(Slab(near, far) for far, near in itertools.pairwise(0.01 * 2000.0 ** np.arange(3, -1, -1)))
ALL_DEPTHS = Slab(SLABS[-1].near, SLABS[0].far)
"""The slab for what is drawn without the depth buffer."""
_SLAB_OVERLAP = 1.03  # float32 places a far plane only to a percent or so, and no seam may show
_STRAIGHT_DOWN = 1e-9
_LEAST_SIGHT_M = 1e-3


def camera_axes(forward: np.ndarray) -> np.ndarray:
    """Rows: right, up and forward."""
    forward = forward / np.linalg.norm(forward)
    level = math.hypot(forward[0], forward[1])
    right = (
        np.array([forward[1], -forward[0], 0]) / level if level > _STRAIGHT_DOWN else np.array([1.0, 0, 0])
    )
    return np.array([right, np.cross(right, forward), forward])


def camera_at(eye: np.ndarray, target: np.ndarray, field_of_view: float) -> Camera:
    eye, target = (point.clip(1 - MAX_COORDINATE_M, MAX_COORDINATE_M - 1) for point in (eye, target))
    if math.dist(eye, target) < _LEAST_SIGHT_M:
        target = eye + np.array([0, _LEAST_SIGHT_M, 0])
    return Camera(position=eye.tolist(), target=target.tolist(), field_of_view=field_of_view)


class Lens:
    def __init__(self, camera: Camera, size: tuple[int, int]) -> None:
        self.size = size
        self.eye = np.array(camera.position)
        self.axes = camera_axes(camera.target - self.eye)
        cosine, sine = math.cos(math.radians(camera.roll)), math.sin(math.radians(camera.roll))
        self.axes[:2] = np.array([[cosine, sine], [-sine, cosine]]) @ self.axes[:2]
        self.pixel_angle = 2 * math.tan(math.radians(camera.field_of_view) / 2) / size[1]
        """The width of a pixel in meters, one meter from the eye."""
        self._half_view = np.multiply(size, self.pixel_angle / 2)
        self._middle = np.multiply(camera.shift, 2 * self._half_view[1])
        """How far right and up the picture's middle is, one meter from the eye."""
        self.half_angle = math.atan(math.hypot(*self._half_view + np.abs(self._middle)))
        """The angle from the line of sight to the farthest corner, in radians."""
        right, up, forward = self.axes
        sides = [
            forward * (half - sign * middle) + sign * axis
            for half, middle, axis in zip(self._half_view, self._middle, (right, up), strict=True)
            for sign in (-1, 1)
        ]
        self._inward = np.array([side / np.linalg.norm(side) for side in sides])

    @property
    def principal_point(self) -> np.ndarray:
        """Where the line of sight meets the picture, in pixels from the top left."""
        return np.multiply(self.size, 1 + self._middle / self._half_view * (-1, 1)) / 2

    def sees_spheres(self, offsets: np.ndarray, radii: np.ndarray) -> np.ndarray:
        return (self._inward @ offsets.T).min(axis=0) > -radii

    def pixels_per_meter(self, ranges: np.ndarray) -> np.ndarray:
        return 1 / (self.pixel_angle * np.maximum(ranges, SLABS[-1].near))

    def scaled(self, size: tuple[int, ...]) -> "Lens":
        """The same view, in another number of pixels."""
        twin = copy.copy(self)
        twin.size, twin.pixel_angle = (size[0], size[1]), self.pixel_angle * self.size[1] / size[1]
        return twin

    def sees_boxes(self, offsets: np.ndarray, half_sizes: np.ndarray) -> np.ndarray:
        return (self._inward @ offsets.T + np.abs(self._inward) @ half_sizes.T).min(axis=0) >= 0

    def box_depths(self, offsets: np.ndarray, half_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        middles, spreads = offsets @ self.axes[2], half_sizes @ np.abs(self.axes[2])
        return middles - spreads, middles + spreads

    def uniforms(self, slab: Slab) -> Uniforms:
        near, far = slab.near, slab.far * _SLAB_OVERLAP
        # Y is flipped, so that the rows come back from OpenGL with the top one first.
        scale = (1 / self._half_view[0], -1 / self._half_view[1], (far + near) / (far - near))
        to_clip = np.zeros((4, 4))
        sheared = self.axes - np.outer((*self._middle, 0), self.axes[2])
        to_clip[:3, :3] = sheared * np.array(scale)[:, None]
        to_clip[2, 3] = -2 * far * near / (far - near)
        to_clip[3, :3] = self.axes[2]
        return {
            "to_clip": to_clip,
            "to_ray": self.axes.T
            @ np.column_stack([np.eye(3, 2) * self._half_view * (1, -1), (*self._middle, 1)]),
            "pixel_angle": self.pixel_angle,
            "picture_size": self.size,
            "view_axes": self.axes.T,
            "eye_height": self.eye[2],
        }
