"""Where hills and mountains hide the sun."""

import math
from typing import Any

import numpy as np

from teem.render.gl.program import Uniforms
from teem.render.terrain.landscape import Landscape
from teem.simulation.view import Sky

_LOWEST_SUN = 0.5  # degrees
_HIGHEST_SUN = 89.0
_SOFTNESS_TEXELS = 0.25
_FARTHEST_DRIFT = 0.1  # of the map's width
_STRIPS = 12  # which keep the temporary arrays small


class TerrainShadows:
    """A map, turned to face the sun, of the height up to which each place lies in shadow."""

    def __init__(self, gl: Any, landscape: Landscape, sky: Sky, eye: np.ndarray) -> None:
        self._landscape, self._sun = landscape, (sky.sun_azimuth, sky.sun_elevation)
        azimuth = math.radians(sky.sun_azimuth)
        sine, cosine = math.sin(azimuth), math.cos(azimuth)
        away_and_across = np.array([(-sine, -cosine), (cosine, -sine)])
        width, size = landscape.shade_width, landscape.shade_texels
        texel = width / size
        # Whole texels, so that shadows stay put when the map moves on with the eye.
        self._middle = (
            np.rint(away_and_across @ landscape.shade_middle(eye) / texel) * texel @ away_and_across
        )
        steps = ((np.arange(size) + 0.5) / size - 0.5) * width
        descent = steps * math.tan(math.radians(np.clip(sky.sun_elevation, _LOWEST_SUN, _HIGHEST_SUN)))
        self._softness = _SOFTNESS_TEXELS * texel

        heights_at = landscape.rough_heights(self._middle)
        texels = np.empty((size, size, 2), np.float32)
        for rows in np.array_split(np.arange(size), _STRIPS):
            places = self._middle + np.stack(np.meshgrid(steps, steps[rows]), axis=-1) @ away_and_across
            heights = heights_at(places)
            ceiling = np.maximum.accumulate(heights + descent, axis=1) - descent
            texels[rows] = np.stack([ceiling, ceiling - heights], axis=-1)
        self.texture = gl.texture((size, size), 2, texels, dtype="f4")
        self._to_map = away_and_across / width

    def serves(self, sky: Sky, eye: np.ndarray, lag: float) -> bool:
        drift = math.dist(self._landscape.shade_middle(eye), self._middle) / self._landscape.shade_width
        return math.dist(self._sun, (sky.sun_azimuth, sky.sun_elevation)) <= lag and drift < _FARTHEST_DRIFT

    def uniforms(self, eye: np.ndarray) -> Uniforms:
        return {
            "shade": self.texture,
            "to_shade": self._to_map,
            "eye_in_shade": self._to_map @ (eye[:2] - self._middle),
            "shade_softness": self._softness,
        }
