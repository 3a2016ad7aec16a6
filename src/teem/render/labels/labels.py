"""What a picture shows of each animal: its mask, its boxes, and how much of it is in sight."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from teem.render.labels.sheet import NO_COVERAGE, Coverage
from teem.render.lens import Lens

NOBODY = -1


@dataclass(frozen=True)
class Labels:
    """The arrays have a row for each animal that is in the frame, hidden or not, in id order.

    Pixels count from the picture's top left corner, so the first one's middle is at (0.5, 0.5).
    """

    mask: np.ndarray
    """(height, width) int64: the id of the animal that shows in each pixel, or -1."""
    ids: np.ndarray
    areas: np.ndarray
    """The number of pixels that show."""
    boxes: np.ndarray
    """(n, 4): left, top, width and height of those pixels, or zeros."""
    full_boxes: np.ndarray
    """The box of the whole animal, with what is hidden or out of the frame."""
    visibility: np.ndarray
    """The share of the whole animal's pixels that show."""
    intrinsics: np.ndarray
    """(3, 3): from the camera's axes, right, down and forward, to pixels."""
    extrinsics: np.ndarray
    """(3, 4): from the world to the camera's axes, in meters."""


def labels_from(coverage: Iterable[Coverage], lens: Lens) -> Labels:
    cover = Coverage(*map(np.concatenate, zip(NO_COVERAGE, *coverage, strict=True)))
    (width, height), (ids, owners) = lens.size, np.unique(cover.ids, return_inverse=True)
    is_inside = (cover.x >= 0) & (cover.x < width) & (cover.y >= 0) & (cover.y < height)

    rows = np.flatnonzero(is_inside & (cover.nearness > 0))
    pixels, nearest = cover.y[rows] * width + cover.x[rows], np.zeros(width * height, cover.nearness.dtype)
    np.maximum.at(nearest, pixels, cover.nearness[rows])
    is_front = cover.nearness[rows] == nearest[pixels]
    rows, pixels, mask = rows[is_front], pixels[is_front], np.full(width * height, NOBODY, np.int64)
    np.maximum.at(mask, pixels, cover.ids[rows])  # of two that are equally near
    rows = rows[mask[pixels] == cover.ids[rows]]

    areas = np.bincount(owners[rows], minlength=len(ids))
    boxes = _boxes(owners[rows], cover.x[rows], cover.y[rows], len(ids))
    full_boxes = _boxes(owners, cover.x, cover.y, len(ids))
    visibility = areas / np.bincount(owners, minlength=len(ids))
    kept = np.bincount(owners[is_inside], minlength=len(ids)) > 0
    columns = ids[kept], areas[kept], boxes[kept], full_boxes[kept], visibility[kept]
    return Labels(mask.reshape(height, width), *columns, *_matrices(lens))


def _boxes(owners: np.ndarray, x: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    boxes, limits = np.zeros((4, count), np.int64), np.iinfo(np.int64)
    for axis, places in enumerate((x.astype(np.int64), y.astype(np.int64))):
        low, high = np.full(count, limits.max), np.full(count, limits.min)
        np.minimum.at(low, owners, places)
        np.maximum.at(high, owners, places)
        shows = low <= high
        boxes[axis, shows], boxes[axis + 2, shows] = low[shows], high[shows] - low[shows] + 1
    return boxes.T


def _matrices(lens: Lens) -> tuple[np.ndarray, np.ndarray]:
    focal, (x, y) = 1 / lens.pixel_angle, lens.principal_point
    turn = lens.axes * [[1], [-1], [1]] + 0.0
    intrinsics = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
    return intrinsics, np.column_stack([turn, -turn @ lens.eye])
