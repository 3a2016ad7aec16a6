"""Seamless random patterns, from which ground detail, clouds and far hills are made."""

import functools
from typing import Any

import numpy as np

from teem.engine.disk_cache import cached

PATTERN_SIZE = 512
_SEED = 7
_CROWNS_ACROSS = 40
_DEVIATIONS_IN_RANGE = 6  # of a channel, from 0 to 1


def fractal(size: int, *, longest: float, falloff: float, seed: int) -> np.ndarray:
    """(size, size) noise with mean 0 and deviation 1, whose longest waves fit `longest` times across."""
    frequency = np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], np.fft.rfftfreq(size, 1 / size))
    strength = frequency**2 * (frequency**2 + longest**2) ** (-1 - falloff / 2)
    strength *= np.exp(-((frequency / (0.35 * size)) ** 2))  # waves of two texels would show the grid
    white = np.random.default_rng([_SEED, seed]).standard_normal((size, size))
    field = np.fft.irfft2(np.fft.rfft2(white) * strength)
    return field / field.std()


@functools.cache
@cached
def noise_pattern() -> np.ndarray:
    """Channels: a rough height, its slopes along x and y, and unrelated patches. All center on a half."""
    height = fractal(PATTERN_SIZE, longest=5, falloff=1.9, seed=0)
    creased = -np.abs(height) + 0.5 * fractal(PATTERN_SIZE, longest=5, falloff=1.9, seed=1)
    patches = fractal(PATTERN_SIZE, longest=3, falloff=1.45, seed=2)
    return _packed(creased, *_slopes(creased), patches)


@functools.cache
@cached
def crown_pattern() -> np.ndarray:
    """A forest from above. Channels: the canopy's height, its slopes along x and y, and each tree's tone."""
    random = np.random.default_rng(_SEED)
    trees = random.random((4, _CROWNS_ACROSS, _CROWNS_ACROSS))
    x, y = np.meshgrid(*[np.arange(PATTERN_SIZE) * _CROWNS_ACROSS / PATTERN_SIZE] * 2)
    canopy, tone = np.zeros((2, *x.shape))
    for east, north in np.ndindex(3, 3):
        column, row = x.astype(int) + east - 1, y.astype(int) + north - 1
        shift_x, shift_y, vigor, hue = trees[:, row % _CROWNS_ACROSS, column % _CROWNS_ACROSS]
        crown = 0.35 + 0.5 * vigor - (x - column - shift_x) ** 2 - (y - row - shift_y) ** 2
        tone = np.where(crown > canopy, hue, tone)
        canopy = np.maximum(canopy, crown)
    return _packed(canopy, *_slopes(canopy), tone)


def upload_pattern(gl: Any, pattern: np.ndarray) -> Any:
    texture = gl.texture((PATTERN_SIZE, PATTERN_SIZE), 4, pattern)
    texture.build_mipmaps()
    return texture


def _slopes(height: np.ndarray) -> list[np.ndarray]:
    return [np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0)]


def _packed(*channels: np.ndarray) -> np.ndarray:
    scaled = [
        0.5 + (channel - channel.mean()) / (_DEVIATIONS_IN_RANGE * channel.std()) for channel in channels
    ]
    return np.rint(255 * np.stack(scaled, axis=-1).clip(0, 1)).astype(np.uint8)
