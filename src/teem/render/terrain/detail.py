"""Choosing the chunks of ground for one picture: those in view, each as coarse as it can be unnoticed."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from teem.render.lens import Lens
from teem.render.terrain.chunks import CHUNK_CELLS, Chunk
from teem.render.terrain.landscape import Landscape

# Errors are upper bounds; what shows is about half of this.
TOLERANCE_PIXELS = 2.0
# Smaller cells than this aren't worth their triangles, however rough the ground is.
LEAST_CELL_PIXELS = 3.0
# On ground that isn't flat, larger cells than this have blurred shading.
_MOST_CELL_PIXELS = 24.0
_FLAT_PIXELS = 0.5
_LEEWAY_PIXELS = 1.5
# Building a chunk takes milliseconds. So a picture splits only a few of those that the last one drew, and
# the rest wait, for as long as they would do at this many times their distance.
_SPLITS_A_PICTURE = 1
_PATIENCE = 1.3
# Beside the camera, longer triangles than this would lose precision, even if they are exact.
_LONGEST_NEAR_CELL_M = 200.0


class Choice(NamedTuple):
    chunk: Chunk
    distance: float
    nearest_depth: float
    farthest_depth: float
    leeway: float
    """The meters of error that its mesh may add, to save triangles."""


_Pending = list[tuple[Chunk, np.ndarray]]
"""Chunks of one level, each with the animals that may be over it."""


class DetailChooser:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._last: set[Chunk] = set()
        self._splits = 0

    def choose(self, lens: Lens, reach: float, animals: np.ndarray) -> list[Choice]:
        """The ground within `reach` meters, nearest first.

        `animals` has rows of x, y and clearance above the ground. No chunk's error exceeds the clearance
        of an animal over it, so none is drawn inside the ground.
        """
        landscape = self._landscape
        level = math.ceil(math.log2(reach / (CHUNK_CELLS * landscape.spacing.min())))
        size = Chunk(level, 0, 0).cell_size(landscape.spacing) * CHUNK_CELLS
        eye = lens.eye[:2] - landscape.origin
        columns, rows = (
            range(math.floor((place - reach) / side), math.floor((place + reach) / side) + 1)
            for place, side in zip(eye, size, strict=True)
        )
        roots = (Chunk(level, column, row) for column, row in itertools.product(columns, rows))
        choices: list[Choice] = []
        # A level at a time, so that each array operation serves many chunks.
        pending = [(root, animals) for root in roots]
        self._splits = 0
        while pending:
            pending = self._sort_out(pending, lens, reach, choices)
        self._last = {choice.chunk for choice in choices}
        return sorted(choices, key=lambda choice: choice.distance)

    def _sort_out(self, pending: _Pending, lens: Lens, reach: float, choices: list[Choice]) -> _Pending:
        """Add those that are fine enough to `choices`, and return the children of the rest."""
        bounded = [(each, bounds) for each in pending if (bounds := self._landscape.bounds(each[0]))]
        if not bounded:
            return []
        centers, half_sizes = np.array([bounds[:2] for _, bounds in bounded]).swapaxes(0, 1)
        offsets = centers - lens.eye
        gaps = np.maximum(np.abs(offsets) - half_sizes, 0)
        is_seen = (np.hypot(gaps[:, 0], gaps[:, 1]) <= reach) & lens.sees_boxes(offsets, half_sizes)
        ranges = np.column_stack([np.linalg.norm(gaps, axis=1), *lens.box_depths(offsets, half_sizes)])
        cell = 2 * float(half_sizes[0, :2].max()) / CHUNK_CELLS
        children: _Pending = []
        for row in np.flatnonzero(is_seen).tolist():
            (chunk, animals), (center, half_size, error) = bounded[row]
            distance, nearest, farthest = ranges[row].tolist()
            if len(animals):
                across, along = np.abs(animals[:, :2] - center[:2]).T
                animals = animals.compress((across <= half_size[0]) & (along <= half_size[1]), axis=0)
            room = float(animals[:, 2].min()) - error if len(animals) else math.inf
            if (error > 0 and room < 0) or self._splits_now(chunk, cell, error, distance, lens):
                children += ((child, animals) for child in chunk.children())
            else:
                leeway = min(room, _LEEWAY_PIXELS * distance * lens.pixel_angle)
                choices.append(Choice(chunk, distance, nearest, farthest, leeway))
        return children

    def _splits_now(self, chunk: Chunk, cell: float, error: float, distance: float, lens: Lens) -> bool:
        if not _too_coarse(chunk, cell, error, distance, lens):
            return False
        if chunk not in self._last:
            return True
        self._splits += 1
        return self._splits <= _SPLITS_A_PICTURE or _too_coarse(
            chunk, cell, error, _PATIENCE * distance, lens
        )


def _too_coarse(chunk: Chunk, cell: float, error: float, distance: float, lens: Lens) -> bool:
    is_beside_camera = distance < cell * CHUNK_CELLS / 4
    if chunk.level <= 0:
        return is_beside_camera and cell > _LONGEST_NEAR_CELL_M
    pixel = distance * lens.pixel_angle
    misses = error > TOLERANCE_PIXELS * pixel and cell > 2 * LEAST_CELL_PIXELS * pixel
    blurs = error > _FLAT_PIXELS * pixel and cell > _MOST_CELL_PIXELS * pixel
    return is_beside_camera or misses or blurs
