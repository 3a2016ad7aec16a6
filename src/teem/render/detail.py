"""Choosing the chunks of ground for one picture: those in view, each as coarse as it can be unnoticed."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from teem.render.chunks import CHUNK_CELLS, Chunk
from teem.render.landscape import Landscape
from teem.render.lens import Lens

# Errors are upper bounds; what shows is about half of this.
TOLERANCE_PIXELS = 2.0
# Smaller cells than this aren't worth their triangles, however rough the ground is.
LEAST_CELL_PIXELS = 3.0
# On ground that isn't flat, larger cells than this have blurred shading.
_MOST_CELL_PIXELS = 24.0
_FLAT_PIXELS = 0.5
# Beside the camera, longer triangles than this would lose precision, even if they are exact.
_LONGEST_NEAR_CELL_M = 200.0


class Choice(NamedTuple):
    chunk: Chunk
    distance: float
    nearest_depth: float
    farthest_depth: float


class DetailChooser:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape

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
        choices = (choice for root in roots for choice in self._within(root, lens, reach, animals))
        return sorted(choices, key=lambda choice: choice.distance)

    def _within(self, chunk: Chunk, lens: Lens, reach: float, animals: np.ndarray) -> Iterator[Choice]:
        survey = self._landscape.survey(chunk)
        if survey is None:
            return
        center, half_size, error = survey
        offset = center - lens.eye
        gap = np.maximum(np.abs(offset) - half_size, 0)
        if math.hypot(gap[0], gap[1]) > reach or not lens.sees_box(offset, half_size):
            return
        animals = animals[animals[:, 2] < error]
        if len(animals):
            animals = animals[(np.abs(animals[:, :2] - center[:2]) <= half_size[:2]).all(axis=1)]
        distance = math.hypot(*gap)
        cell = 2 * max(half_size[0], half_size[1]) / CHUNK_CELLS
        if (error > 0 and len(animals)) or _too_coarse(chunk, cell, error, distance, lens):
            for child in chunk.children():
                yield from self._within(child, lens, reach, animals)
        else:
            yield Choice(chunk, distance, *lens.box_depths(offset, half_size))


def _too_coarse(chunk: Chunk, cell: float, error: float, distance: float, lens: Lens) -> bool:
    is_beside_camera = distance < cell * CHUNK_CELLS / 4
    if chunk.level <= 0:
        return is_beside_camera and cell > _LONGEST_NEAR_CELL_M
    pixel = distance * lens.pixel_angle
    misses = error > TOLERANCE_PIXELS * pixel and cell > 2 * LEAST_CELL_PIXELS * pixel
    blurs = error > _FLAT_PIXELS * pixel and cell > _MOST_CELL_PIXELS * pixel
    return is_beside_camera or misses or blurs
