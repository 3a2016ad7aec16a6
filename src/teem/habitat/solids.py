"""The solids that are loaded now, in one hierarchy."""

import weakref
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from teem.engine.spatial.bvh import Bvh, Tree
from teem.errors import TeemError
from teem.generators.plants import Stand, pieces_of
from teem.habitat.poses import Motion, Pose
from teem.habitat.shapes import Pieces, Shape, local_pieces, settings_of, tessellate
from teem.habitat.solid_flags import FOLIAGE, NO_FOOTING

MOST_SOLIDS = 200_000


class Structure(NamedTuple):
    """Pieces of a city, in the world's coordinates. The city's plan says how they look."""

    pieces: Pieces


Solid = Shape | Stand | Structure

# Shapes that share their arrays, as moved copies do, share a tree for as long as those arrays live.
_TREES: dict[int, Tree] = {}


class Solids:
    """The loaded solids. Each has a serial number, which is never reused."""

    def __init__(self) -> None:
        self.bvh = Bvh()
        self.by_serial: dict[int, Solid] = {}
        self.next_serial = 0
        self.revision = 0
        self.changes: dict[int, np.ndarray | None] = {}
        """The changes that animals haven't met yet: a moved solid's old frame, or None for a jump."""
        self._flagged: dict[int, set[int]] = {}

    def __len__(self) -> int:
        return len(self.by_serial)

    def add(self, solid: Solid, serial: int | None = None) -> int:
        if len(self) >= MOST_SOLIDS:
            raise TeemError(f"a world holds at most {MOST_SOLIDS:,} solids; join some into one Mesh")
        serial = self.next_serial if serial is None else serial
        self._put(serial, solid)
        self.bvh.set_flag(serial, FOLIAGE, isinstance(solid, Stand))
        self.bvh.set_flag(
            serial, NO_FOOTING, not isinstance(solid, Shape) or settings_of(solid).perches is False
        )
        self.next_serial = max(self.next_serial, serial + 1)
        self.changes[serial] = self.bvh[serial].frame
        return serial

    def move(self, serial: int, shape: Shape, *, is_jump: bool) -> None:
        self.changes[serial] = None if is_jump else self.changes.get(serial, self.bvh[serial].frame)
        self._put(serial, shape)

    def remove(self, serial: int) -> None:
        self.bvh.remove(serial)
        del self.by_serial[serial]
        self.changes.pop(serial, None)
        self.revision += 1

    def stand_at(self, serial: int, pose: Pose) -> None:
        """Have animals meet a shape at a pose on the way to its own."""
        self.bvh.put(serial, self.bvh[serial].tree, *pose)
        self.revision += 1

    def motion_of(self, serial: int) -> Motion | None:
        """The motion that animals haven't met yet. A new solid that stands where it was added has none."""
        before, part = self.changes.get(serial), self.bvh[serial]
        if before is None or np.array_equal(before, part.frame):
            return None
        return Motion(_pose_of(before, part.tree), _pose_of(part.frame, part.tree))

    def flag_only(self, flag: int, serials: Collection[int]) -> None:
        """Give a flag to these solids, and take it from those that it was last given to."""
        before, self._flagged[flag] = self._flagged.get(flag, set()), set(serials)
        for serial in before.symmetric_difference(serials) & self.by_serial.keys():
            self.bvh.set_flag(serial, flag, serial in serials)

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
            self.bvh.put(serial, tree_of(solid), *Pose.of(solid))
        else:
            self.bvh.put(serial, tree_of(solid))
        self.by_serial[serial] = solid
        self.revision += 1


def _pose_of(frame: np.ndarray, tree: Tree) -> Pose:
    rotation = frame[3:].reshape(3, 3).T
    return Pose(frame[:3] - rotation @ tree.center, rotation)


def tree_of(solid: Solid) -> Tree:
    owner = solid.position if isinstance(solid, Stand) else _pieces(solid).corners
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
    if isinstance(solid, Shape):
        return local_pieces(solid)
    if isinstance(solid, Structure):
        return solid.pieces
    corners, radii = pieces_of(solid)
    return Pieces(corners, radii, np.zeros(len(radii), bool))
