"""The sun's views of what the camera sees: a series of squares, each three times as wide as the last."""

import math
from typing import NamedTuple

import numpy as np

from teem.render.gl.program import Uniforms
from teem.render.lens import Lens, camera_axes

# shadows.glsl has these three too.
CASCADES = 8
ATLAS_COLUMNS = 4
_RATIO = 3.0
_DEPTH_SPAN_M = 16_000.0
# A square moves in steps of this share of its width, and so its shadows are seldom drawn anew.
_STRIDE = 1 / 8
_BLUR_ROOM = 1.04


class Cascade(NamedTuple):
    """One shadow map's view. Like a lens, it places things relative to its `eye`, its square's middle."""

    slot: int
    steps: tuple[int, ...]
    width: float
    texels: int
    axes: np.ndarray
    """Rows: across, down and away from the sun."""
    reach: float
    """The cascade serves what is nearer the camera than this many meters."""

    @property
    def eye(self) -> np.ndarray:
        return np.multiply(self.steps, _STRIDE * self.width) @ self.axes

    @property
    def identity(self) -> tuple[object, ...]:
        return self.steps, self.width, self.axes.tobytes()

    @property
    def viewport(self) -> tuple[int, int, int, int]:
        row, column = divmod(self.slot, ATLAS_COLUMNS)
        return column * self.texels, row * self.texels, self.texels, self.texels

    def sees_spheres(
        self, offsets: np.ndarray, radii: np.ndarray, sunward: np.ndarray | float = math.inf
    ) -> np.ndarray:
        """Whether they can shade the square. None counts that is over `sunward` meters toward the sun."""
        across, down, away = self.axes @ offsets.T
        half = self.width / 2 + radii
        return (np.maximum(np.maximum(np.abs(across), np.abs(down)), away) < half) & (away > -half - sunward)

    def pixels_per_meter(self, ranges: np.ndarray) -> np.ndarray:
        return np.full(np.shape(ranges), self.texels / self.width)

    def uniforms(self) -> Uniforms:
        to_clip = np.eye(4)
        to_clip[:3, :3] = 2 * self.axes / np.array([[self.width], [self.width], [_DEPTH_SPAN_M]])
        return {
            "to_clip": to_clip,
            "texel_width": self.width / self.texels,
            "picture_size": (self.texels, self.texels),
            "picture_corner": self.viewport[:2],
        }


def atlas_size(texels: int) -> tuple[int, int]:
    return ATLAS_COLUMNS * texels, CASCADES // ATLAS_COLUMNS * texels


def cascades_for(lens: Lens, sun: np.ndarray, last_reach: float, texels: int) -> list[Cascade]:
    """A square's width doesn't depend on where the camera looks, and it moves by whole texels."""
    axes = camera_axes(-sun) * np.array([[1], [-1], [1]])  # flipped as the lens is, so faces wind alike
    # A ball around all that is in view from a quarter of the reach out to the reach, in reaches.
    cosine, nearest = math.cos(lens.half_angle), 0.25
    ahead = min((1 + nearest) / (2 * cosine), cosine)
    radius = max(math.sqrt(far**2 + ahead**2 - 2 * far * ahead * cosine) for far in (nearest, 1))
    cascades = []
    for slot in range(CASCADES):
        reach = last_reach / _RATIO ** (CASCADES - 1 - slot)
        width = 2 * radius * reach * _BLUR_ROOM / (1 - _STRIDE)
        steps = np.rint(axes @ (lens.eye + ahead * reach * lens.axes[2]) / (_STRIDE * width))
        cascades.append(Cascade(slot, tuple(map(int, steps)), width, texels, axes, reach))
    return cascades


def lookup_uniforms(cascades: list[Cascade], eye: np.ndarray) -> Uniforms:
    first = cascades[0]
    return {
        "to_sun_view": first.axes,
        "cascades": np.array([[*(each.axes @ (eye - each.eye)), 1 / each.width] for each in cascades]),
        "first_shadow_reach": first.reach,
        "shadow_texel": 1 / first.texels,
        "shadow_depth_scale": 1 / _DEPTH_SPAN_M,
    }
