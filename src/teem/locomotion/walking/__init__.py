"""Going on foot: over terrain and solids, up steps and perhaps walls, and never off an edge."""

from typing import ClassVar

from teem.engine.native.kinds import Bools, F32s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.rules import Pass
from teem.engine.runtime.table import Table
from teem.engine.runtime.writing import real_node, with_value
from teem.engine.vectors import ONE, ZERO
from teem.habitat.ground import is_wet
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.base import MotionRules
from teem.locomotion.clips import ClipBlend
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.flight import Flight
from teem.locomotion.resources import Mover
from teem.locomotion.room import Room
from teem.locomotion.walking import gaits
from teem.locomotion.walking.floors import WET, Floor, is_seen_from_above
from teem.locomotion.walking.on_foot import OnFoot, add_walking
from teem.settings import setting

_LIMITS = ("speed", "max_speed", "agility", "max_turn", "pace_spread")
"""The settings of `Flight` that follow from a walker's own."""


class Walk(OnFoot):
    """What a body on foot can do."""

    name: ClassVar[str] = "walk"
    noun: ClassVar[str] = "walker"
    clip_names: ClassVar[tuple[str, ...]] = gaits.CLIP_NAMES
    speed_unit: ClassVar[str] = "m/s"
    can_be_slowed: ClassVar[bool] = False
    ignores: ClassVar[tuple[str, ...]] = (
        "avoid_solids",
        "avoid_ground",
        "avoid_bounds",
        "keep_to_level",
        "keep_in_water",
        "go_to_target",
    )

    pace_spread: float = setting(0.12, "Each one's speeds differ by up to this share.", ge=0, le=0.5)
    runs_from: float = setting(0.6, "It runs when it goes faster than this.", unit="m/s", ge=0, le=1e4)
    cadence: float = setting(
        60.0, "The most bounds that it makes. Each is then longer.", unit="1/s", gt=0, le=200
    )
    hop: float = setting(
        0.0, "If not 0, it goes only by leaps, of up to this length.", unit="m", ge=0, le=1e3
    )
    sideways: bool = setting(False, "Whether it goes sideways, as a crab does.")
    climbs: bool = setting(False, "Whether it goes up walls, as an ant does.")
    swims: bool = setting(False, "Whether it goes into water, and swims on it.")

    def _limits(self) -> tuple[float, ...]:
        """The values of `_LIMITS`."""
        return min(self.speed, self.max_speed), self.max_speed, self.agility, self.max_turn, self.pace_spread

    def limits(self, flight: Flight, body_length: float) -> Flight:
        return Flight(**dict(zip(_LIMITS, self._limits(), strict=True)), min_speed=0, max_climb=0.5, beat=2)

    @native
    def with_limits(self, heap: Heap, flight: Node, body_length: float) -> Node:
        for index, value in enumerate(self._limits()):
            flight = with_value(heap, flight, _LIMITS[index], real_node(heap, value))
        return flight

    @native
    def suits(self, room: Room, floor: Floor) -> bool:
        """One that swims, and has no `shore`, starts afloat where there is water."""
        is_afloat = (
            self.swims and self.shore == 0 and (room.space.ground.has_water or is_wet(room.space.ground))
        )
        return floor.kind == WET if is_afloat else self.is_firm(room, floor)

    @native
    def bind(self, motion: MotionRules, mover: Mover, nearby: Nearby) -> None:
        legs, space = self.plain_legs(mover), mover.space
        goes_sideways, clings = (
            self.sideways and not space.is_side_view,
            self.climbs and not is_seen_from_above(space),
        )
        legs = legs._replace(
            nose=mover.size.radius if goes_sideways else legs.nose,
            climb=0.0 if clings else legs.climb,
            hop=self.hop,
            swims=self.swims,
            clings=clings,
            goes_sideways=goes_sideways,
        )
        add_walking(motion, mover, nearby, legs, self.stride, self.runs_from, self.cadence)

    @native
    def carry(self, tasks: Pass, mover: Mover, nearby: Nearby, flow: LiveFlow, is_carried: Bools) -> None:
        """The wind doesn't move it."""

    @native
    def clips(
        self, table: Table, rows: I64s, efforts: F32s, rest: int, length: float, blends: ClipBlend
    ) -> None:
        now, last, hidden = table.read("gait"), table.read("last_gait"), table.read("hidden")
        for rank, row in enumerate(rows):
            gait = now[row] if now[row] < gaits.DABBLE else gaits.COAST
            before = last[row] if last[row] < gaits.DABBLE else gaits.COAST
            gaits.put_walking_clips(blends, rank, gait, before, efforts[rank], hidden[row])

    @native
    def put_limp_clip(self, blends: ClipBlend, rank: int) -> None:
        gaits.put_walking_clips(blends, rank, gaits.IDLE, gaits.IDLE, ONE, ZERO)
