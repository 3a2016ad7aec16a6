"""Small waves, and the net of light that they throw on what lies under them."""

import functools
from typing import Any

import numpy as np

from teem.engine.disk_cache import cached
from teem.render.gl.program import Uniforms

_TEXELS = 256
_RAYS_A_TEXEL = 3  # along a side
_WAVES_ACROSS = 7.0
_BENDING_TEXELS = 3.6
_BRIGHTEST = 5.0  # times the mean, as in waves.glsl
# For each of two layers: the width of one repeat in meters, its turn in radians, and its drift in m/s.
_WIDTHS_M = np.array([4.2, 5.9])
_TURNS = np.array([0.3, 2.1])
_DRIFTS = np.array([0.17 + 0.06j, -0.13 + 0.11j])
_SWELL_SHRINKING = 8  # as in waves.glsl


@functools.cache
@cached
def _pattern() -> np.ndarray:
    """Channels: where the waves gather light, their slopes along x and y, and their height."""
    side = _TEXELS * _RAYS_A_TEXEL
    across, along = np.fft.fftfreq(side, 1 / side)[:, None], np.fft.rfftfreq(side, 1 / side)
    phases = np.random.default_rng(5).random((side, len(along)))
    spectrum = np.exp(2j * np.pi * phases - ((np.hypot(across, along) / _WAVES_ACROSS - 1) / 0.45) ** 2)
    fields = np.array([np.fft.irfft2(spectrum * factor) for factor in (1j * along, 1j * across, 1)])
    fields /= fields.std(axis=(1, 2), keepdims=True)
    landings = np.indices((side, side))[::-1] / _RAYS_A_TEXEL + _BENDING_TEXELS * fields[:2]
    column, row = np.floor(landings).astype(int) % _TEXELS
    light = np.zeros((_TEXELS, _TEXELS))
    np.add.at(light, (row, column), 1)
    for axis in (0, 1):
        light = (np.roll(light, 1, axis) + 2 * light + np.roll(light, -1, axis)) / 4
    shape = 0.5 + fields[:, ::_RAYS_A_TEXEL, ::_RAYS_A_TEXEL] / 6
    return np.rint(255 * np.dstack([light / light.mean() / _BRIGHTEST, *shape]).clip(0, 1)).astype(np.uint8)


class Waves:
    def __init__(self, gl: Any) -> None:
        self._texture = gl.texture((_TEXELS, _TEXELS), 4, _pattern())
        self._texture.build_mipmaps()
        self._texture.filter = (gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR)

    def uniforms(self, eye: np.ndarray, time: float, scale: float = 1.0) -> Uniforms:
        to_waves = np.exp(1j * _TURNS) / _WIDTHS_M
        eye_in_waves = (complex(*eye[:2]) / scale - _DRIFTS * time) * to_waves
        return {
            "waves": self._texture,
            "to_waves": (to_waves / scale).view(float),
            "eye_in_waves": eye_in_waves.view(float) % _SWELL_SHRINKING,
            "wave_level": float(np.log2(_TEXELS / _WIDTHS_M.mean() / scale)),
        }
