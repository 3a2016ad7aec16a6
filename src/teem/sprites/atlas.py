"""An atlas of frames that are finer than the screen, and blurred to one of its pixels.

The nearest texel is then as good as a filtered one, and animals glide between pixels.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from teem.engine.native.kinds import Of, U64s
from teem.sprites.frames import Sprites


class Atlas(NamedTuple):
    """The frames of several bodies, ready to blit."""

    texels: U64s
    """uint64: premultiplied color and alpha, then dye. The first is clear."""
    frames: Annotated[np.ndarray, Of(int, 2)]
    """(frames, 3) int64: the first texel, the columns and the rows."""
    pivots: Annotated[np.ndarray, Of(float, 2)]
    """(frames, 2): where the body's center is in each frame, in texels."""
    is_blue_first: bool
    """The order of a pixel's bytes."""


def atlas_of(bodies: list[tuple[Sprites, int]], is_blue_first: bool) -> Atlas:
    """Each body comes with its texels to a pixel. Frames count by body, then clip, then phase."""
    texels, frames, pivots, first = [np.zeros(1, np.uint64)], [], [], 1
    order = [2, 1, 0, 3, 6, 5, 4, 3] if is_blue_first else [0, 1, 2, 3, 4, 5, 6, 3]
    for sprites, fineness in bodies:
        for index in np.ndindex(sprites.colors.shape[:2]):
            frame = np.dstack([sprites.colors[index], sprites.dye[index]])[..., order].astype(np.float32)
            frame, corner = _blurred(frame, fineness)
            frames.append((first, frame.shape[1], frame.shape[0]))
            pivots.append(sprites.pivot - corner)
            texels.append(np.ascontiguousarray(frame).view(np.uint64).ravel())
            first += len(texels[-1])
    return Atlas(np.concatenate(texels), np.array(frames, np.int64), np.array(pivots), is_blue_first)


def _blurred(frame: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The frame blurred, premultiplied and cropped to what shows, with the place of its corner."""
    rows, columns = np.nonzero(frame[..., 3]) if frame[..., 3].any() else np.zeros((2, 1), int)
    frame = frame[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    covered = frame * (frame[..., 3:4] / 255)
    covered[..., 3], covered[..., 7] = frame[..., 3], 0
    covered = np.pad(covered, ((width - 1,) * 2, (width - 1,) * 2, (0, 0)))
    for axis in (0, 1):
        covered = sum(np.moveaxis(sliding_window_view(covered, width, axis), -1, 0)) / width
    return np.rint(covered).astype(np.uint8), np.array([columns.min(), rows.min()]) - (width - 1) / 2
