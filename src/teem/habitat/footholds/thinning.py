"""Keeping points apart."""

import numpy as np

from teem.engine.compile.compiler import compiled


def spaced(points: np.ndarray, gap: float) -> np.ndarray:
    """A mask that keeps each point unless a kept one before it is within `gap`."""
    offsets = np.ascontiguousarray(points - points[:1])
    return _spaced(offsets, np.floor(offsets / gap).astype(np.int64), gap)


@compiled
def _spaced(points: np.ndarray, cells: np.ndarray, gap: float) -> np.ndarray:
    buckets = 4 * len(points) + 1
    latest, earlier = np.full(buckets, -1), np.full(len(points), -1)
    is_kept = np.ones(len(points), np.bool_)
    for row in range(len(points)):
        # The point's own cell comes last.
        for around in range(14, 14 + 27):
            x, y, z = around % 3 - 1, around // 3 % 3 - 1, around // 9 % 3 - 1
            bucket = (
                cells[row, 0] + x + 7919 * (cells[row, 1] + y) + 15485863 * (cells[row, 2] + z)
            ) % buckets
            other = latest[bucket]
            while other >= 0:
                squared = 0.0
                for axis in range(3):
                    squared += (points[row, axis] - points[other, axis]) ** 2
                is_kept[row] &= squared >= gap * gap
                other = earlier[other]
        if is_kept[row]:
            earlier[row], latest[bucket] = latest[bucket], row
    return is_kept
