"""A bounding volume hierarchy of two levels, over rounded triangles.

Each part has a tree of its own, built once, and a place. The small tree over the parts is built anew when
one comes, goes or moves. It is always built from the parts in order of serial, so that ties between equally
near surfaces fall the same way in a world that was restored.
"""

from collections.abc import Iterable

import numpy as np

from teem.engine.native.intrinsics import address_of
from teem.engine.native.kinds import F32s, F64s, I32s, I64s
from teem.engine.native.lanes import LANES, NODE_FLOATS
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import fill, part
from teem.engine.runtime.heap import Heap, Struct, new_heap
from teem.engine.runtime.lists import List, Reals, Wholes
from teem.engine.spatial.ordering import spatial_order
from teem.engine.spatial.point_tree import node_count
from teem.engine.spatial.poses import UPRIGHT, Pose, put_pose
from teem.engine.vectors import Vec, absolute, f32, get, highest, length, lowest, put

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
# Building takes this much scratch for each item.
_BUILDING_BYTES = 128


class Nodes(Struct):
    """The boxes of a tree over some items. Its arrays are used again while they are long enough."""

    center: Vec
    half: Vec
    boxes: F32s
    """Each node's sixteen child boxes, relative to `center`."""
    children: I32s
    """Each node's first child. A leaf's is an item, whose index is stored with its bits inverted."""
    root: int

    @native
    def reserve(self, items: int) -> None:
        if node_count(items) > len(self.children):
            boxes = self.heap.zeros(node_count(items) * NODE_FLOATS, np.float32)
            self.boxes, self.children = boxes, self.heap.zeros(node_count(items), np.int32)

    @native
    def fit(self, low: F64s, high: F64s) -> I32s:
        """Build it over boxes, given their flattened corners. Returns the items' order, which is scratch."""
        heap, count = self.heap, len(low) // 3
        self.reserve(count)
        least, most, lows, highs = (
            get(low, 0),
            get(high, 0),
            heap.scratch(3 * count, np.float64),
            heap.scratch(3 * count, np.float64),
        )
        for item in range(count):
            least, most = lowest(least, get(low, item)), highest(most, get(high, item))
            put(lows, item, get(low, item) + get(high, item))
        order = spatial_order(heap, None, 1, lows)
        self.center, self.half, self.root = (least + most) * 0.5, (most - least) * 0.5, node_count(count) - 1
        for item, source in enumerate(order):
            put(lows, item, get(low, source) - self.center)
            put(highs, item, get(high, source) - self.center)
        _fit_levels(lows, highs, part(self.boxes, 0, (self.root + 1) * NODE_FLOATS), self.children)
        return order

    @native
    def adopt(self, count: int, boxes: F32s) -> None:
        """Take the boxes of a stored tree over `count` items, but for those of absent children."""
        used, zeros = self.heap.scratch_used, self.heap.scratch(3 * count, np.float64)
        _fit_levels(zeros, zeros, self.boxes, self.children)
        for slot, value in enumerate(boxes):
            self.boxes[slot] = self.boxes[slot] if np.isnan(self.boxes[slot]) else value
        self.root, self.heap.scratch_used = node_count(count) - 1, used

    def write_link(self, link: np.ndarray) -> None:
        link[BOXES], link[CHILDREN], link[ROOT] = address_of(self.boxes), address_of(self.children), self.root


@inline
def _fit_levels(low: np.ndarray, high: np.ndarray, boxes: np.ndarray, children: np.ndarray) -> None:
    """Build the boxes and children, level by level from the leaves. `low` and `high` are overwritten."""
    fill(boxes, f32(np.nan))
    count, below, level = len(low) // 3, -1, 0
    while level < len(boxes) // NODE_FLOATS:
        parents = (count + LANES - 1) // LANES
        for parent in range(parents):
            first, node = parent * LANES, level + parent
            children[node] = ~first if below < 0 else below + first
            for axis in range(3):
                least, most = np.inf, -np.inf
                for lane in range(min(LANES, count - first)):
                    start, end = low[3 * (first + lane) + axis], high[3 * (first + lane) + axis]
                    slot = node * NODE_FLOATS + axis * LANES + lane
                    boxes[slot] = (start + end) / 2
                    boxes[slot + 3 * LANES] = (end - start) / 2 + SLACK * (1 + abs(start) + abs(end))
                    least, most = min(least, start), max(most, end)
                low[3 * parent + axis], high[3 * parent + axis] = least, most
        count, below, level = parents, level, level + parents


class Tree(Struct):
    """A tree over pieces, which stay as they are."""

    nodes: Nodes
    pieces: F64s
    """They are relative to the center."""
    tags: I64s
    has_tags: bool

    @native
    def __init__(self, heap: Heap, count: int) -> None:
        """It has room for `count` pieces, which is at least one, and `fill` gives it those."""
        self.nodes, self.pieces = Nodes(heap), heap.zeros(count * PIECE_FLOATS, np.float64)
        self.tags = heap.zeros(count, np.int64)
        self.nodes.reserve(count)

    def __len__(self) -> int:
        return len(self.tags)

    @native
    def fill(self, corners: F64s, radii: F64s, tags: I64s) -> None:
        """`corners` has three for each piece, or one. Without `radii` or `tags`, those are 0."""
        heap, count, used = self.heap, len(self), self.heap.scratch_used
        step = int(len(corners) > 3 * count)
        low, high = heap.scratch(3 * count, np.float64), heap.scratch(3 * count, np.float64)
        for piece in range(count):
            first, radius = piece * (1 + 2 * step), radii[piece] if len(radii) else 0.0
            a, b, c = get(corners, first), get(corners, first + step), get(corners, first + 2 * step)
            put(low, piece, lowest(lowest(a, b), c) - Vec(radius, radius, radius))
            put(high, piece, highest(highest(a, b), c) + Vec(radius, radius, radius))
        self.has_tags = False
        for piece, source in enumerate(self.nodes.fit(low, high)):
            floats = part(self.pieces, piece * PIECE_FLOATS, (piece + 1) * PIECE_FLOATS)
            for corner in range(3):
                put(floats, corner, get(corners, source * (1 + 2 * step) + corner * step) - self.center)
            floats[9], self.tags[piece] = (
                radii[source] if len(radii) else 0.0,
                tags[source] if len(tags) else 0,
            )
            self.has_tags |= self.tags[piece] != 0
        heap.scratch_used = used

    @property
    def center(self) -> Vec:
        """The center of the box around the pieces, in their own frame."""
        return self.nodes.center

    @property
    def reach(self) -> float:
        """The distance from the center to the box's corners, in m."""
        return length(self.nodes.half)

    def frame_at(self, pose: Pose) -> Pose:
        return pose.moved_to(pose.placed(self.center))

    def pose_at(self, frame: Pose) -> Pose:
        return frame.moved_to(frame.at - frame.turned(self.center))


def tree_over(corners: np.ndarray, radii: np.ndarray, tags: np.ndarray) -> Tree:
    """For Python: a tree in a heap of its own, which several worlds can share. `corners` is (n, 3, 3)."""
    tree = Tree(new_heap(), len(corners))
    tree.fill(corners, radii, tags)
    tree.heap.drop_scratch()
    return tree


class Part(Struct):
    """A tree at a place in the world."""

    serial: int
    tree: Tree
    flags: int
    frame: Pose
    """The pose of the tree's center."""
    half: Vec
    """The half sides of its box in the world."""

    @native
    def write_link(self, link: I64s) -> None:
        tree = self.tree
        tree.nodes.write_link(link)
        link[PIECES], link[TAGS], link[HAS_TAGS] = (
            address_of(tree.pieces),
            address_of(tree.tags),
            tree.has_tags,
        )
        link[SERIAL], link[FLAGS] = self.serial, self.flags


class Bvh(Struct):
    parts: List[Part]
    """In order of serial."""
    link: I64s
    nodes: Nodes
    frames: Reals
    links: Wholes
    center: F64s
    is_stale: bool
    builds: int

    @native
    def __init__(self, heap: Heap) -> None:
        self.link, self.nodes, self.center = (
            heap.zeros(LINK_INTS, np.int64),
            Nodes(heap),
            heap.zeros(3, np.float64),
        )
        self.link[ROOT] = NO_ROOT

    def __len__(self) -> int:
        return len(self.parts)

    @native
    def place_of(self, serial: int) -> int:
        """Where among the `parts` the one of this serial is, or would be."""
        low, high = 0, len(self.parts)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if self.parts[middle].serial < serial else (low, middle)
        return low

    @native
    def reserve(self, more: int) -> None:
        """Have room for so many more parts, so that neither adding them nor the next build can fail."""
        count = len(self.parts) + more
        self.is_stale = True
        self.parts.reserve(more)
        self.nodes.reserve(len(self.parts.room))
        self.frames.reserve(len(self.parts.room) * FRAME_FLOATS)
        self.links.reserve(len(self.parts.room) * LINK_INTS)
        self.heap.reserve_scratch(_BUILDING_BYTES * (count + 1))

    @native
    def add(self, part: Part, pose: Pose) -> None:
        self.reserve(1)
        self.parts.insert(self.place_of(part.serial), part)
        self.move(part, pose)

    @native
    def move(self, part: Part, pose: Pose) -> None:
        half = part.tree.nodes.half
        part.frame, self.is_stale = part.tree.frame_at(pose), True
        part.half = absolute(pose.x) * half.x + absolute(pose.y) * half.y + absolute(pose.z) * half.z

    @native
    def set_flag(self, part: Part, flag: int, is_set: bool) -> None:
        flags = part.flags | flag if is_set else part.flags & ~flag
        self.is_stale |= flags != part.flags
        part.flags = flags

    @native
    def remove(self, part: Part) -> None:
        place = self.place_of(part.serial)
        self.parts.cut(place, place + 1)
        self.is_stale = True

    @native
    def current(self) -> I64s:
        """The link that queries take. It is always the same array, so this call also updates bound rules."""
        if self.is_stale:
            self._rebuild()
            self.is_stale, self.builds = False, self.builds + 1
        return self.link

    def _rebuild(self) -> None:
        heap, link, count, used = self.heap, self.link, len(self.parts), self.heap.scratch_used
        if count == 0:
            link[ROOT] = NO_ROOT
            return
        low, high = heap.scratch(3 * count, np.float64), heap.scratch(3 * count, np.float64)
        for index, each in enumerate(self.parts):
            put(low, index, each.frame.at - each.half)
            put(high, index, each.frame.at + each.half)
        for index, source in enumerate(self.nodes.fit(low, high)):
            put_pose(self.frames.room, 4 * index, self.parts[source].frame)
            self.parts[source].write_link(part(self.links.room, index * LINK_INTS, (index + 1) * LINK_INTS))
        put(self.center, 0, self.nodes.center)
        self.nodes.write_link(link)
        link[PIECES], link[TAGS], link[FRAME] = (
            address_of(self.frames.room),
            address_of(self.links.room),
            address_of(self.center),
        )
        heap.scratch_used = used

    def corners(self) -> tuple[Vec, Vec]:
        """Those of the box around all parts, of which it has some."""
        self.current()
        return self.nodes.center - self.nodes.half, self.nodes.center + self.nodes.half

    def box(self) -> np.ndarray | None:
        """For Python: the `corners` as an array."""
        return np.array(self.corners()) if len(self) else None


def bvh_over(trees: Iterable[Tree | tuple[Tree, Pose]]) -> Bvh:
    """For Python: a hierarchy in a heap of its own, which keeps its trees alive."""
    bvh = Bvh(new_heap())
    for serial, each in enumerate(trees):
        tree, pose = each if isinstance(each, tuple) else (each, UPRIGHT)
        bvh.add(Part(bvh.heap, serial, tree), pose)
        bvh.keep_alive(serial, tree)
    return bvh
