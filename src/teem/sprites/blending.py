"""Blending one texel over one pixel. `engine.compile.texel_lanes` has the formats, and blends eight."""

from typing import Any

import numpy as np

from teem.engine.native.lanes import FRACTION_BITS
from teem.engine.native.marks import inline


@inline
def texel_at(texels: np.ndarray, frame: tuple[int, int, int], u: int, v: int) -> int:
    """The texel at fixed-point `u`, `v` in a `frame`, which is its first texel, its columns and its rows."""
    first, columns, rows = frame
    column, row = u >> FRACTION_BITS, v >> FRACTION_BITS
    return texels[first + row * columns + column if 0 <= column < columns and 0 <= row < rows else 0]


@inline
def blend_one(pixels: np.ndarray, place: int, tint: int, packed: int, has_alpha: bool) -> None:
    """Blend one texel over a pixel. Unlike the vector code, this handles a pixel that is partly clear."""
    pixel: Any = np.int64(pixels[place])
    texel: Any = np.int64(packed)
    alpha = texel >> 24 & 255
    if alpha == 0:
        return
    under = (255 - alpha) * (pixel >> 24 if has_alpha else 255) // 255
    blended = (alpha + under) << 24
    for shift in (0, 8, 16):
        color = 255 * (texel >> shift & 255) + (texel >> 32 + shift & 255) * (tint >> shift & 255)
        blended |= min((color + under * (pixel >> shift & 255)) // (alpha + under), 255) << shift
    pixels[place] = blended
