"""Noise as a pure function of a seed and a place, so that neighboring tiles agree on their shared edge.

Each function takes the coordinates of a grid's columns (`x`) and rows (`y`), in lattice cells.
Directions are complex numbers, with the real part east and the imaginary part north.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_LOW_64_BITS = 2**64 - 1
_TURN = np.float32(2 * np.pi)


class _Corner(NamedTuple):
    """One of the four lattice points around each sample."""

    random_x: np.ndarray
    random_y: np.ndarray
    offset_x: np.ndarray
    offset_y: np.ndarray
    weight: np.ndarray


def swells(x: np.ndarray, y: np.ndarray, seed: int, layer: int) -> np.ndarray:
    """Smooth noise within about ±1. Each `layer` of a seed is independent of the others."""
    total = np.zeros((len(y), len(x)), np.float32)
    for corner in _corners(x, y, seed, layer):
        tilt = corner.random_x * corner.offset_x + corner.random_y * corner.offset_y
        total += corner.weight * tilt
    return 2 * total


def furrows(
    x: np.ndarray, y: np.ndarray, across: np.ndarray, seed: int, layer: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cosine and sine of broken stripes, one to a cell, that advance along the unit vectors `across`."""
    cosine = np.zeros((len(y), len(x)), np.float32)
    sine = np.zeros_like(cosine)
    across_x, across_y = _TURN * across.real, _TURN * across.imag
    for corner in _corners(x, y, seed, layer):
        phase = (corner.offset_x + corner.random_x / 2) * across_x
        phase += (corner.offset_y + corner.random_y / 2) * across_y
        cosine += corner.weight * np.cos(phase)
        sine += corner.weight * np.sin(phase)
    return cosine, sine


def _corners(x: np.ndarray, y: np.ndarray, seed: int, layer: int) -> Iterator[_Corner]:
    key = _scrambled(_scrambled(np.array([seed & _LOW_64_BITS], np.uint64)) + np.uint64(layer))
    # Noise is zero on its lattice. Unshifted, every seed would have the same ground at the origin.
    cells_x, column, within_x = _lattice(x + _signed_fraction(key))
    cells_y, row, within_y = _lattice(y + _signed_fraction(key >> 32))
    ease_x, ease_y = _eased(within_x), _eased(within_y)[:, None]
    for north, weight_y in enumerate((1 - ease_y, ease_y)):
        for east, weight_x in enumerate((1 - ease_x, ease_x)):
            row_key = _scrambled(key + (cells_y + north).view(np.uint64))
            bits = _scrambled(row_key[:, None] + (cells_x + east).view(np.uint64))
            random_x, random_y = (_signed_fraction(half)[:, column][row] for half in (bits, bits >> 32))
            yield _Corner(
                random_x, random_y, within_x - east, (within_y - north)[:, None], weight_x * weight_y
            )


def _lattice(coordinates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells that the coordinates touch, each one's index among them, and its place within its cell."""
    floor = np.floor(coordinates)
    cells, index = np.unique(floor.astype(np.int64), return_inverse=True)
    return cells, index, (coordinates - floor).astype(np.float32)


def _eased(fraction: np.ndarray) -> np.ndarray:
    """Rise from 0 to 1 with no slope or curvature at either end, which hides the lattice under lighting."""
    return fraction * fraction * fraction * (10 + fraction * (6 * fraction - 15))


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """One step of SplitMix64."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)


def _signed_fraction(bits: np.ndarray) -> np.ndarray:
    return (bits & 0xFFFF).astype(np.float32) / 0x8000 - 1
