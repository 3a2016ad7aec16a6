"""A bounding volume hierarchy of two levels, over rounded triangles.

Each part has a tree of its own, built once, and a place. The small tree over the parts is built anew when
one comes, goes or moves. It is always built from the parts in order of serial, so that ties between equally
near surfaces fall the same way in a world that was restored.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from teem.engine.compile.compiler import compiled
from teem.engine.compile.lanes import LANES, NODE_FLOATS
from teem.engine.spatial.ordering import spatial_order

PIECE_FLOATS = 10
"""A piece is a rounded triangle, stored as three corners and a radius."""
FRAME_FLOATS = 12
"""A part's frame is stored as its origin and its local X, Y and Z axes."""
LINK_INTS = 8
# A link is the record by which rules reach a part: the addresses of its arrays, and facts about it. The
# hierarchy's own link has the same layout, with the parts' frames for pieces and their links for tags.
BOXES, CHILDREN, ROOT, PIECES, TAGS, SERIAL, HAS_TAGS, FRAME = range(LINK_INTS)
FLAGS = FRAME
"""The slot of a part's link that holds its flags, by which a sweep can pass over it."""
NO_ROOT = -1

# Boxes grow by more than float32's rounding, so that the tree never hides a piece.
SLACK = 1e-6

AddressOf = Callable[[np.ndarray], int]
"""Gives the address at which a processor finds an array that never changes."""


def host_address(array: np.ndarray) -> int:
    return array.ctypes.data


class Tree:
    """A tree over pieces that never change: corners (n, 3, 3), radii (n,), and a number that tags each."""

    def __init__(self, corners: np.ndarray, radii: np.ndarray, tags: np.ndarray) -> None:
        low = np.minimum(np.minimum(corners[:, 0], corners[:, 1]), corners[:, 2]) - radii[:, None]
        high = np.maximum(np.maximum(corners[:, 0], corners[:, 1]), corners[:, 2]) + radii[:, None]
        self._nodes = _Nodes.over(low, high)
        order = self._nodes.order
        self._pieces = np.column_stack([(corners[order] - self._nodes.center).reshape(-1, 9), radii[order]])
        self._tags = np.ascontiguousarray(tags[order], np.int64)
        self._has_tags = bool(self._tags.any())

    def __len__(self) -> int:
        return len(self._pieces)

    def link(self, serial: int, flags: int, address_of: AddressOf = host_address) -> tuple[int, ...]:
        pieces, tags = address_of(self._pieces), address_of(self._tags)
        return *self._nodes.link(address_of), pieces, tags, serial, self._has_tags, flags

    @property
    def center(self) -> np.ndarray:
        """The center of the box around the pieces, in their own frame."""
        return self._nodes.center

    @property
    def reach(self) -> float:
        """The distance from the center to the box's corners, in m."""
        return float(np.linalg.norm(self._nodes.half))

    def placed(self, origin: np.ndarray, rotation: np.ndarray) -> np.ndarray:
        """A placed tree as 18 floats: the frame at its center, then the low and high corners of its box."""
        center, half = origin + rotation @ self._nodes.center, np.abs(rotation) @ self._nodes.half
        return np.concatenate([center, rotation.T.ravel(), center - half, center + half])


class Part(NamedTuple):
    """A tree at a place in the world. `place` is what `Tree.placed` returns."""

    tree: Tree
    link: tuple[int, ...]
    place: np.ndarray

    @property
    def frame(self) -> np.ndarray:
        return self.place[:FRAME_FLOATS]

    @property
    def box(self) -> np.ndarray:
        return self.place[FRAME_FLOATS:].reshape(2, 3)

    def link_for(self, address_of: AddressOf) -> tuple[int, ...]:
        return self.tree.link(self.link[SERIAL], self.link[FLAGS], address_of)


class Bvh:
    def __init__(self) -> None:
        self._parts: dict[int, Part] = {}
        self._link = np.full(LINK_INTS, NO_ROOT, np.int64)
        self._is_stale = False
        self._box: np.ndarray | None = None
        self._kept_alive: tuple[Any, ...] = ()
        self.builds = 0

    def __len__(self) -> int:
        return len(self._parts)

    def __contains__(self, serial: int) -> bool:
        return serial in self._parts

    def __getitem__(self, serial: int) -> Part:
        return self._parts[serial]

    def put(
        self, serial: int, tree: Tree, origin: np.ndarray | None = None, rotation: np.ndarray | None = None
    ) -> None:
        """Add a part, or move one."""
        place = tree.placed(
            np.zeros(3) if origin is None else origin, np.eye(3) if rotation is None else rotation
        )
        old = self._parts.get(serial)
        link = old.link if old and old.tree is tree else tree.link(serial, old.link[FLAGS] if old else 0)
        self._parts[serial] = Part(tree, link, place)
        self._is_stale = True

    def set_flag(self, serial: int, flag: int, is_set: bool = True) -> None:
        part = self._parts[serial]
        flags = part.link[FLAGS] | flag if is_set else part.link[FLAGS] & ~flag
        if flags != part.link[FLAGS]:
            self._parts[serial], self._is_stale = part._replace(link=part.tree.link(serial, flags)), True

    def remove(self, serial: int) -> None:
        del self._parts[serial]
        self._is_stale = True

    def current(self) -> np.ndarray:
        """The link that queries take. It is always the same array, so this call also updates bound rules."""
        if self._is_stale:
            self._rebuild()
            self._is_stale, self.builds = False, self.builds + 1
        return self._link

    def relocated(self, address_of: AddressOf) -> np.ndarray:
        """The link that `current` gives, with the addresses of a processor that has its own memory."""
        if self.current()[ROOT] == NO_ROOT:
            return self._link
        parts, nodes, frames, _ = self._kept_alive
        links = [parts[index].link_for(address_of) for index in nodes.order]
        return np.array(_top_link(nodes, frames, np.array(links, np.int64), address_of), np.int64)

    def box(self) -> np.ndarray | None:
        """The low and high corners around all parts."""
        self.current()
        return self._box

    def _rebuild(self) -> None:
        parts = [self._parts[serial] for serial in sorted(self._parts)]
        if not parts:
            self._link[ROOT], self._kept_alive, self._box = NO_ROOT, (), None
            return
        places, links = (
            np.array([part.place for part in parts]),
            np.array([part.link for part in parts], np.int64),
        )
        nodes = _Nodes.over(places[:, FRAME_FLOATS:-3], places[:, -3:])
        frames, links = np.ascontiguousarray(places[nodes.order, :FRAME_FLOATS]), links[nodes.order]
        self._link[:] = _top_link(nodes, frames, links, host_address)
        self._kept_alive = parts, nodes, frames, links
        self._box = nodes.center + np.outer([-1, 1], nodes.half)


class _Nodes(NamedTuple):
    order: np.ndarray
    center: np.ndarray
    half: np.ndarray
    boxes: np.ndarray
    """Each node's sixteen child boxes, relative to `center`."""
    children: np.ndarray
    """Each node's first child. A leaf's is an item, whose index is stored with its bits inverted."""

    @classmethod
    def over(cls, low: np.ndarray, high: np.ndarray) -> "_Nodes":
        least, most = low.min(axis=0), high.max(axis=0)
        center, order = (least + most) / 2, spatial_order(low + high, threads=1)
        return cls(order, center, (most - least) / 2, *_fit(low[order] - center, high[order] - center))

    def link(self, address_of: AddressOf) -> tuple[int, int, int]:
        return address_of(self.boxes), address_of(self.children), len(self.children) - 1


def _top_link(nodes: _Nodes, frames: np.ndarray, links: np.ndarray, address_of: AddressOf) -> tuple[int, ...]:
    return *nodes.link(address_of), address_of(frames), address_of(links), 0, 0, address_of(nodes.center)


@compiled
def _fit(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Build the boxes and children, level by level from the leaves. `low` and `high` are overwritten."""
    count, nodes = len(low), 0
    while count > 1 or not nodes:
        count = (count + LANES - 1) // LANES
        nodes += count
    boxes, children = np.full(nodes * NODE_FLOATS, np.nan, np.float32), np.empty(nodes, np.int32)
    count, below, level = len(low), -1, 0
    while level < nodes:
        parents = (count + LANES - 1) // LANES
        for parent in range(parents):
            first, node = parent * LANES, level + parent
            children[node] = ~first if below < 0 else below + first
            for axis in range(3):
                least, most = np.inf, -np.inf
                for lane in range(min(LANES, count - first)):
                    start, end = low[first + lane, axis], high[first + lane, axis]
                    slot = node * NODE_FLOATS + axis * LANES + lane
                    boxes[slot] = (start + end) / 2
                    boxes[slot + 3 * LANES] = (end - start) / 2 + SLACK * (1 + abs(start) + abs(end))
                    least, most = min(least, start), max(most, end)
                low[parent, axis], high[parent, axis] = least, most
        count, below, level = parents, level, level + parents
    return boxes, children
