"""Triangles joined at their corners, and spots on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from teem.readers.model import distinct_rows

KINDS = ("ledge", "ridge", "rail", "top", "plaza")
LEDGE, RIDGE, RAIL, TOP, PLAZA = range(len(KINDS))
UP = np.array([0.0, 0.0, 1.0])

_WELD_M = 0.0005


class Spots(NamedTuple):
    feet: np.ndarray
    kinds: np.ndarray

    @classmethod
    def of(cls, kind: int, feet: np.ndarray) -> "Spots":
        return cls(feet, np.full(len(feet), kind))

    def where(self, rows: np.ndarray) -> "Spots":
        return Spots(self.feet[rows], self.kinds[rows])


def joined(spots: Sequence[Spots]) -> Spots:
    return Spots(*map(np.concatenate, zip(*spots, strict=True)))


class WeldedMesh(NamedTuple):
    points: np.ndarray
    faces: np.ndarray
    areas: np.ndarray
    normals: np.ndarray
    """The faces' unit normals. Open sheets have no reliable winding, so theirs point upward."""


def welded(corners: np.ndarray, encloses: np.ndarray) -> WeldedMesh:
    listed = corners.reshape(-1, 3)
    distinct, faces = distinct_rows(np.rint((listed - listed[0]) / _WELD_M).astype(np.int64))
    points = np.empty(distinct.shape)
    points[faces] = listed
    faces = faces.reshape(-1, 3).astype(np.int64)
    normals = np.cross(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    normals[~encloses & (normals[:, 2] < 0)] *= -1
    areas = np.linalg.norm(normals, axis=1) / 2
    has_area = areas > _WELD_M**2 / 100
    return WeldedMesh(points, faces[has_area], areas[has_area], directions(normals[has_area]))


def directions(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
