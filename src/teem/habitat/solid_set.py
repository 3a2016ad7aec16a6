"""The solids that are loaded now, in one hierarchy, and what animals have yet to learn of them."""

from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.text import Count, refuse
from teem.engine.spatial.bvh import Bvh, Part, Tree
from teem.engine.spatial.poses import Motion, Pose, motion_between
from teem.engine.vectors import Vec
from teem.habitat.extent import Extent
from teem.habitat.landmarks import Landmark
from teem.habitat.perch_search import NO_PERCH

MOST_SOLIDS = 200_000
UNCHANGED, MOVED, JUMPED = range(3)
PROP, FIXED, MESH, MAP = range(4)
"""A solid's role. All but a prop are the level, and the last two also set the default bounds."""


class SolidData(Struct):
    part: Part
    pose: Pose
    """Where it was last put. While it glides, its `part` is still on the way there."""
    change: int
    before: Pose
    """For one that has `MOVED`, its frame at the last tick. A new one has moved from where it is."""
    glide: Motion
    is_gliding: bool
    first_perch: int = NO_PERCH
    local_perches: F64s
    """The places of the perches that go along with it, in its own frame."""
    landmark: Landmark | None
    is_hollow: bool
    role: int
    extent: Extent
    """What a `MESH` or a `MAP` gives the default bounds."""
    found_up: Vec
    """Which way was up in its own frame when its perches were found, or zero if they never are anew."""

    @property
    def serial(self) -> int:
        return self.part.serial

    @property
    def has_motion(self) -> bool:
        """Whether it has moved in a way that animals haven't met yet."""
        return self.change == MOVED and not self.before.is_like(self.part.frame)

    @property
    def motion(self) -> Motion:
        return motion_between(self.part.tree.pose_at(self.before), self.part.tree.pose_at(self.part.frame))


SolidList = List[SolidData]


class SolidSet(Struct):
    """Each solid has a serial number, which is never reused."""

    bvh: Bvh
    all: SolidList
    """In the order of the hierarchy's parts."""
    changed: SolidList
    gliding: SolidList
    moving: SolidList
    threat_bodies: SolidList
    """These last two have the flags `MOVING` and `THREAT_BODY`."""
    next_serial: int
    revision: int

    @native
    def __init__(self, heap: Heap) -> None:
        self.bvh = Bvh(heap)

    def __len__(self) -> int:
        return len(self.all)

    @native
    def at(self, serial: int) -> SolidData | None:
        place = self.bvh.place_of(serial)
        return self.all[place] if place < len(self) and self.all[place].serial == serial else None

    @native
    def new(self, serial: int, tree: Tree, pose: Pose, flags: int) -> SolidData:
        """A solid that `insert` has room for, as do all the lists that it may get into."""
        if len(self) >= MOST_SOLIDS:
            refuse(f"a world holds at most {Count(MOST_SOLIDS)} solids; join some into one Mesh")
        self.bvh.reserve(1)
        for some in (self.all, self.changed, self.gliding, self.moving, self.threat_bodies):
            some.reserve(len(self.bvh.parts.room) - len(some))
        return SolidData(self.heap, Part(self.heap, serial, tree, flags), pose)

    @native
    def insert(self, solid: SolidData) -> None:
        self.all.insert(self.bvh.place_of(solid.serial), solid)
        self.bvh.add(solid.part, solid.pose)
        self.next_serial, self.revision = max(self.next_serial, solid.serial + 1), self.revision + 1
        self.note_change(solid, MOVED, solid.part.frame)

    @native
    def note_change(self, solid: SolidData, change: int, before: Pose) -> None:
        if solid.change == UNCHANGED:
            self.changed.append(solid)
        solid.change, solid.before = change, before

    @native
    def stand_at(self, solid: SolidData, pose: Pose, is_jump: bool) -> None:
        """Have animals meet a solid at a pose, which may be on the way to its own."""
        if is_jump or solid.change == UNCHANGED:
            self.note_change(solid, JUMPED if is_jump else MOVED, solid.part.frame)
        self.bvh.move(solid.part, pose)
        self.revision += 1

    @native
    def delete(self, solid: SolidData) -> None:
        place = self.bvh.place_of(solid.serial)
        self.all.cut(place, place + 1)
        self.bvh.remove(solid.part)
        for some in (self.changed, self.gliding, self.moving, self.threat_bodies):
            some.remove(solid)
        self.revision += 1

    @native
    def forget_changes(self) -> None:
        for solid in self.changed:
            solid.change = UNCHANGED
        self.changed.clear()

    @native
    def flag_only(self, flag: int, flagged: SolidList, serials: I64s) -> None:
        """Give a flag to these solids, and take it from the others in the list of those that have it."""
        is_same = len(flagged) == len(serials)
        for index in range(len(serials) if is_same else 0):
            is_same &= flagged[index].serial == serials[index]
        if is_same:
            return
        for solid in flagged:
            self.bvh.set_flag(solid.part, flag, False)
        flagged.clear()
        for serial in serials:
            named = self.at(serial)
            if named is not None and not named.part.flags & flag:
                self.bvh.set_flag(named.part, flag, True)
                flagged.append(named)
