"""Plants as arrays, and the solid shapes that they have.

A plant is a few balls and capsules. They are the one description of its form: collisions use them as they
are, its perch is the top of the first, and its drawn models are fitted inside them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from teem.engine.native.kinds import F32s, F64s, U8s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, new_heap
from teem.engine.vectors import Vec, get, put

KINDS = ("broadleaf", "conifer", "bush", "flower", "rock", "cactus")
BROADLEAF, CONIFER, BUSH, FLOWER, ROCK, CACTUS = range(len(KINDS))
VARIANTS = 4

PERCH_KINDS = ("tree", "bush", "flower", "rock")
PERCH_KIND_OF = np.array([0, 0, 1, 2, 3, 1], np.uint16)
"""For each kind of plant, an index into `PERCH_KINDS`."""
_MOST_PIECES = 4

Spot = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Stand:
    """Plants as columns, with a row for each plant."""

    kind: np.ndarray
    """Each plant's kind, as a uint8 index into `KINDS`."""
    position: np.ndarray
    """Where each plant's foot is on the ground, as (n, 3) float64 in m."""
    height: np.ndarray
    """The float32 height from the ground to the top, in m."""
    width: np.ndarray
    """The float32 width of the cylinder that holds the plant, in m: `height` × `WIDTHS[kind, variant]`."""
    yaw: np.ndarray
    """The float32 turn in radians, counterclockwise seen from above."""
    variant: np.ndarray
    """Which of its kind's shapes and colors the plant has, as a uint8 below `VARIANTS`."""
    tint: np.ndarray
    """A float32 from 0 to 1, which makes like plants a little darker or lighter."""

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: np.ndarray | slice) -> "Stand":
        return Stand(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def joined(cls, stands: Sequence["Stand"]) -> "Stand":
        """All the plants of any number of stands."""
        if not stands:
            numbers, indices = np.empty(0, np.float32), np.empty(0, np.uint8)
            return cls(indices, np.empty((0, 3)), numbers, numbers, numbers, indices, numbers)
        return cls(
            *(np.concatenate([getattr(part, column.name) for part in stands]) for column in fields(cls))
        )


class Piece(NamedTuple):
    """A capsule, or a ball where its ends are equal, of a plant that is 1 high."""

    start: Spot
    end: Spot
    radius: float


def _ball(x: float, y: float, z: float, radius: float) -> Piece:
    return Piece((x, y, z), (x, y, z), radius)


def _upright(bottom: float, top: float, radius: float, x: float = 0.0) -> Piece:
    return Piece((x, 0.0, bottom), (x, 0.0, top), radius)


def _summit(radius: float, bottom: float | None = None) -> Piece:
    """The piece whose top is the plant's."""
    return _upright(1 - radius if bottom is None else bottom, 1 - radius, radius)


def _broadleaf(crown: float, *boughs: Piece) -> tuple[Piece, ...]:
    return _summit(crown), *boughs, _upright(-0.05, 1 - crown, 0.027)


def _conifer(skirt: float, girth: float) -> tuple[Piece, ...]:
    lowest = _ball(0, 0, skirt, girth)
    return (
        _summit(0.33 * girth, 0.7),
        _upright(skirt, 0.68, 0.64 * girth),
        lowest,
        _upright(-0.04, skirt, 0.018),
    )


def _flower(blossom: float, leaves: float) -> tuple[Piece, ...]:
    return _summit(blossom), _ball(0, 0, 0.1, leaves), _upright(-0.1, 1 - blossom, 0.014)


def _cactus(elbow: float, left: float, right: float) -> tuple[Piece, ...]:
    arms = _upright(elbow, left, 0.052, -0.2), _upright(elbow, right, 0.052, 0.2)
    return _summit(0.075, -0.1), *arms, Piece((-0.2, 0, elbow), (0.2, 0, elbow), 0.052)


SHAPES: tuple[tuple[tuple[Piece, ...], ...], ...] = (
    (
        _broadleaf(0.27, _ball(0.14, 0.03, 0.57, 0.2), _ball(-0.12, -0.07, 0.6, 0.21)),
        _broadleaf(0.24, _ball(0.09, 0.08, 0.58, 0.22), _ball(-0.15, 0.0, 0.64, 0.19)),
        _broadleaf(0.29, _ball(0.17, 0.0, 0.6, 0.17), _ball(-0.08, 0.12, 0.55, 0.19)),
        _broadleaf(0.2, _ball(0.06, 0.02, 0.6, 0.23), _ball(-0.12, -0.05, 0.5, 0.16)),
    ),
    (_conifer(0.38, 0.19), _conifer(0.42, 0.175), _conifer(0.39, 0.205), _conifer(0.44, 0.16)),
    (
        (_summit(0.6), _ball(0.42, 0.05, 0.22, 0.44), _ball(-0.3, 0.26, 0.18, 0.42)),
        (_summit(0.56), _ball(0.3, 0.2, 0.2, 0.46), _ball(-0.36, -0.1, 0.24, 0.44)),
        (_summit(0.66), _ball(0.5, 0.0, 0.14, 0.38), _ball(-0.2, -0.42, 0.18, 0.42)),
        (_summit(0.53), _ball(0.36, 0.05, 0.2, 0.42), _ball(-0.34, 0.2, 0.14, 0.36)),
    ),
    (_flower(0.135, 0.23), _flower(0.125, 0.22), _flower(0.14, 0.22), _flower(0.115, 0.23)),
    (
        (_summit(0.8), _ball(0.6, 0.1, 0.0, 0.55)),
        (_summit(0.85), _ball(-0.55, 0.5, -0.05, 0.45)),
        (_summit(0.68), _ball(0.42, 0.0, 0.08, 0.62), _ball(-0.5, 0.3, 0.0, 0.4)),
        (_summit(0.74), _ball(-0.4, -0.3, 0.05, 0.6)),
    ),
    (_cactus(0.42, 0.66, 0.78), _cactus(0.5, 0.8, 0.68), _cactus(0.34, 0.55, 0.72), (_summit(0.095, -0.1),)),
)
"""The pieces of each kind's variants. The first piece ends at the top, (0, 0, 1)."""


def _tables() -> tuple[np.ndarray, np.ndarray]:
    ends = np.zeros((len(KINDS), VARIANTS, _MOST_PIECES, 2, 3))
    radii = np.zeros(ends.shape[:3])
    for kind, variant in np.ndindex(radii.shape[:2]):
        for index, piece in enumerate(SHAPES[kind][variant]):
            ends[kind, variant, index], radii[kind, variant, index] = (piece.start, piece.end), piece.radius
    return ends, radii


_ENDS, _RADII = _tables()
WIDTHS = 2 * (np.hypot(_ENDS[..., 0], _ENDS[..., 1]).max(axis=-1) + _RADII).max(axis=-1)
"""Each kind's and variant's width for a height of 1."""


_FLAT_ENDS, _FLAT_RADII = _ENDS.ravel().copy(), _RADII.ravel().copy()


@native
def plant_pieces(
    heap: Heap, kinds: U8s, variants: U8s, positions: F64s, heights: F32s, yaws: F32s
) -> tuple[F64s, F64s]:
    """The corners and the radii of the plants' balls and capsules, in order."""
    count = 0
    for plant, kind in enumerate(kinds):
        first = (kind * VARIANTS + variants[plant]) * _MOST_PIECES
        for piece in range(first, first + _MOST_PIECES):
            count += _FLAT_RADII[piece] > 0
    corners, radii, count = heap.zeros(9 * count, np.float64), heap.zeros(count, np.float64), 0
    for plant, kind in enumerate(kinds):
        first, height = (kind * VARIANTS + variants[plant]) * _MOST_PIECES, np.float64(heights[plant])
        cosine, sine = math.cos(np.float64(yaws[plant])), math.sin(np.float64(yaws[plant]))
        for piece in range(first, first + _MOST_PIECES):
            if _FLAT_RADII[piece] > 0:
                for corner in range(3):
                    x, y, z = get(_FLAT_ENDS, 2 * piece + min(corner, 1))
                    turned = Vec(x * cosine - y * sine, x * sine + y * cosine, z)
                    put(corners, 3 * count + corner, turned * height + get(positions, plant))
                radii[count], count = _FLAT_RADII[piece] * height, count + 1
    return corners, radii


@native
def raise_to_tops(positions: F64s, heights: F32s) -> None:
    """Move the plants' feet to their perches, in place."""
    for plant, height in enumerate(heights):
        positions[3 * plant + 2] += height


def pieces_of(stand: Stand) -> tuple[np.ndarray, np.ndarray]:
    """The plants' pieces in order, as corners (n, 3, 3) and radii (n,): balls and capsules, in float64."""
    corners, radii = plant_pieces(
        new_heap(), stand.kind, stand.variant, stand.position, stand.height, stand.yaw
    )
    return corners.reshape(-1, 3, 3), radii


def perches_of(stand: Stand) -> tuple[np.ndarray, np.ndarray]:
    """Each plant's top as float64 (n, 3), and its kind by name: "tree", "bush", "flower" or "rock"."""
    tops = np.array(stand.position, np.float64, order="C")
    raise_to_tops(tops, stand.height)
    return tops, np.array(PERCH_KINDS)[PERCH_KIND_OF[stand.kind]]
