"""A 2D world's regions of water, as a texture."""

from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from teem.habitat.layer import Layer
from teem.render.gl.program import Uniforms

_MOST_TEXELS = 1024
# How far the outline is blurred for the bank and for the shallows, as shares of the root of the water's area.
_BANK, _SHALLOWS = 0.035, 0.12
_SHORE_TEXELS = 1.5


class Shores:
    """Channels: the share of water close by, within a bank's width and far around, and the water's level."""

    def __init__(self, gl: Any, lakes: Layer) -> None:
        every = -(-max(lakes.values.shape) // _MOST_TEXELS)
        levels, cell = lakes.values[::every, ::every], np.multiply(lakes.cell, every)
        width = float(np.sqrt(np.isfinite(levels).sum()))
        margin = int(3 * _BANK * width) + 4
        levels = np.pad(levels, margin, constant_values=-np.inf)
        is_wet = np.isfinite(levels)
        self._origin, self._size = lakes.origin - margin * cell, cell * levels.shape[::-1]
        mask = Image.fromarray(is_wet * np.uint8(255))
        radii = _SHORE_TEXELS, _BANK * width, _SHALLOWS * width
        shares = [np.asarray(mask.filter(ImageFilter.GaussianBlur(radius))) / 255 for radius in radii]
        # From the side, the land around is as high as the highest water.
        tops = np.minimum(levels - self._origin[1], cell[1] * np.arange(1, len(levels) + 1)[:, None])
        heights = np.where(is_wet, np.minimum(levels - self._origin[1], tops.max()), max(tops.max(), 0))
        texels = np.dstack([*shares, heights]).astype(np.float32)
        self._texture = gl.texture(levels.shape[::-1], 4, texels, dtype="f4")
        self._texture.repeat_x = self._texture.repeat_y = False

    def uniforms(self, eye: np.ndarray) -> Uniforms:
        return {"cover": self._texture, "eye_on_shores": eye[:2] - self._origin, "shores_size": self._size}
