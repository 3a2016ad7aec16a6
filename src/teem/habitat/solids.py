"""The solids that are loaded now, in one hierarchy."""

import weakref
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from teem.engine.bvh import FRAME_FLOATS, AddressOf, Bvh, Tree
from teem.errors import TeemError
from teem.generators.plants import Stand, pieces_of
from teem.habitat.shapes import Pieces, Shape, rotation_matrix, tessellate

MOST_SOLIDS = 200_000


class Structure(NamedTuple):
    """Pieces of a city, in the world's coordinates. The city's plan says how they look."""

    pieces: Pieces


Solid = Shape | Stand | Structure

# Shapes that share their arrays, as moved copies do, share a tree for as long as those arrays live.
_TREES: dict[int, Tree] = {}


class Solids:
    """Each solid has a serial number, which is never reused."""

    def __init__(self) -> None:
        self.bvh = Bvh()
        self.by_serial: dict[int, Solid] = {}
        self.next_serial = 0
        self.revision = 0
        self.changes: dict[int, np.ndarray | None] = {}
        """What animals haven't met yet: solids that are new (None), or moved, with their frame before."""

    def __len__(self) -> int:
        return len(self.by_serial)

    def add(self, solid: Solid, serial: int | None = None) -> int:
        if len(self) >= MOST_SOLIDS:
            raise TeemError(f"a world holds at most {MOST_SOLIDS:,} solids; join some into one Mesh")
        serial = self.next_serial if serial is None else serial
        self._put(serial, solid)
        self.next_serial = max(self.next_serial, serial + 1)
        self.changes[serial] = None
        return serial

    def move(self, serial: int, shape: Shape) -> None:
        self.changes.setdefault(serial, self.bvh[serial].frame)
        self._put(serial, shape)

    def remove(self, serial: int) -> None:
        self.bvh.remove(serial)
        del self.by_serial[serial]
        self.changes.pop(serial, None)
        self.revision += 1

    def take_changes(self, address_of: AddressOf) -> tuple[np.ndarray, np.ndarray]:
        """The changed solids' links, and for each its frame, its box and its frame before, or NaN."""
        changes, self.changes = sorted(self.changes.items()), {}
        unknown = np.full(FRAME_FLOATS, np.nan)
        places = [
            np.append(self.bvh[serial].place, unknown if old is None else old) for serial, old in changes
        ]
        links = [self.bvh[serial].tree.link(serial, address_of) for serial, _ in changes]
        return np.array(links, np.int64), np.array(places)

    def triangles(self) -> np.ndarray:
        parts = (
            solid.triangles() if isinstance(solid, Shape) else tessellate(_pieces(solid))
            for solid in self.by_serial.values()
        )
        return np.concatenate([np.empty((0, 3, 3)), *parts])

    def box(self) -> np.ndarray | None:
        return self.bvh.box()

    def shapes(self) -> Iterator[tuple[int, Shape]]:
        return ((serial, solid) for serial, solid in self.by_serial.items() if isinstance(solid, Shape))

    def stands(self) -> Iterator[tuple[int, Stand]]:
        return ((serial, solid) for serial, solid in self.by_serial.items() if isinstance(solid, Stand))

    def _put(self, serial: int, solid: Solid) -> None:
        if isinstance(solid, Shape):
            self.bvh.put(serial, tree_of(solid), np.array(solid.at), rotation_matrix(solid.rotation))
        else:
            self.bvh.put(serial, tree_of(solid))
        self.by_serial[serial] = solid
        self.revision += 1


def tree_of(solid: Solid) -> Tree:
    owner = solid.position if isinstance(solid, Stand) else solid.pieces.corners
    if id(owner) not in _TREES:
        _TREES[id(owner)] = Tree(*_pieces(solid))
        weakref.finalize(owner, _TREES.pop, id(owner), None)
    return _TREES[id(owner)]


def box_around(boxes: Sequence[np.ndarray]) -> np.ndarray | None:
    if not boxes:
        return None
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def checked_shapes(shapes: object, name: str = "solids") -> tuple[Shape, ...]:
    listed = (shapes,) if isinstance(shapes, Shape) else shapes
    if not isinstance(listed, list | tuple) or not all(isinstance(each, Shape) for each in listed):
        raise TeemError(f"{name}: should be shapes, such as teem.Box(…) or teem.Mesh.from_file(…)")
    return tuple(listed)


def _pieces(solid: Solid) -> Pieces:
    if not isinstance(solid, Stand):
        return solid.pieces
    corners, radii = pieces_of(solid)
    return Pieces(corners, radii, np.zeros(len(radii), bool))
