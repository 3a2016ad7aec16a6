"""Where hills and mountains hide the sun."""

import math
from typing import Any

import numpy as np

from teem.render.landscape import Landscape
from teem.render.program import Uniforms
from teem.simulation.view import Sky

_MAP_SIZE = 768
_MAP_DIAGONALS = 1.5  # of the true ground
_LOWEST_SUN = 0.5  # degrees
_HIGHEST_SUN = 89.0
_SOFTNESS_TEXELS = 0.25


class Shade:
    """A map, turned to face the sun, of the height up to which each place lies in shadow."""

    def __init__(self, gl: Any, landscape: Landscape, sky: Sky) -> None:
        azimuth = math.radians(sky.sun_azimuth)
        sine, cosine = math.sin(azimuth), math.cos(azimuth)
        away_and_across = np.array([(-sine, -cosine), (cosine, -sine)])
        width = _MAP_DIAGONALS * math.dist(landscape.true_min, landscape.true_max)
        middle = (landscape.true_min + landscape.true_max) / 2
        steps = ((np.arange(_MAP_SIZE) + 0.5) / _MAP_SIZE - 0.5) * width
        descent = steps * math.tan(math.radians(np.clip(sky.sun_elevation, _LOWEST_SUN, _HIGHEST_SUN)))
        self._softness = _SOFTNESS_TEXELS * width / _MAP_SIZE

        texels = np.empty((_MAP_SIZE, _MAP_SIZE, 2), np.float32)
        for rows in np.array_split(np.arange(_MAP_SIZE), 12):
            places = middle + np.stack(np.meshgrid(steps, steps[rows]), axis=-1) @ away_and_across
            heights = landscape.height(places[..., 0], places[..., 1])
            ceiling = np.maximum.accumulate(heights + descent, axis=1) - descent
            texels[rows] = np.stack([ceiling, ceiling - heights], axis=-1)
        self.texture = gl.texture((_MAP_SIZE, _MAP_SIZE), 2, texels, dtype="f4")
        self._to_map = away_and_across / width
        self._middle = landscape.origin + middle

    def uniforms(self, eye: np.ndarray) -> Uniforms:
        return {
            "shade": self.texture,
            "to_shade": self._to_map,
            "eye_in_shade": self._to_map @ (eye[:2] - self._middle),
            "shade_softness": self._softness,
        }
