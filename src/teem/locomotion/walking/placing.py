"""Where walkers start: on a floor that bears them."""

import math
from typing import ClassVar

from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.table import Table
from teem.engine.runtime.text import refuse_whole
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import NOWHERE, Vec, dot, get, highest, level, lowest, put
from teem.locomotion.animals import Posture, get_posture, put_posture
from teem.locomotion.placing import Placing
from teem.locomotion.room import Room
from teem.locomotion.walking.floors import (
    DRY,
    WET,
    Floor,
    Land,
    flattened,
    floor_below,
    is_seen_from_above,
    up_of,
    water_at,
)
from teem.locomotion.walking.stance import BALL
from teem.settings import setting

_DEEPEST_M = 1e4
# A place on the map is on a solid that is up to this high over the terrain, unless that is all taken.
_PAVING_M = 0.5
_RINGS, _SPOKES = 3, 8
# In radii of its ball, which is about one and a half body lengths.
_ELBOW_ROOM = 10.0


class FloorPlacing(Placing):
    # A rat may well live in a closed cellar.
    reaches_open_air: ClassVar[bool] = False
    has_best_cells: ClassVar[bool] = True
    starts_level: ClassVar[bool] = True
    seating_advice: ClassVar[str] = "leave this out, since it starts on its feet anyway"

    max_slope: float = setting(45.0, "The steepest floor that it walks on.", unit="°", ge=1, le=60)
    shore: float = setting(
        0.0, "Given no place, a group starts this near to any water. 0 is anywhere.", unit="m", ge=0, le=1e4
    )

    @native
    def check_habitat(self, room: Room, name: str) -> None:
        space = room.space
        has_bottom = space.is_side_view and space.box.low.y > -math.inf
        if not (is_seen_from_above(space) or space.ground.exists or room.has_solids or has_bottom):
            refuse_whole(
                f"the {name} needs ground to walk on, and this world has none; "
                "add a terrain or a solid floor first"
            )

    @native
    def suits(self, room: Room, floor: Floor) -> bool:
        """Whether one starts on such a floor, where teem chooses."""
        return self.is_firm(room, floor)

    @native
    def is_firm(self, room: Room, floor: Floor) -> bool:
        return floor.kind == DRY and dot(floor.normal, up_of(room.space)) >= math.cos(
            math.radians(self.max_slope)
        )

    @native
    def start_height(
        self, room: Room, place: Vec, spread: float, radius: float, is_over_solids: bool
    ) -> float:
        """In a level of several floors, `spread` picks among them."""
        space, floor = room.space, room.floor(place)
        if not space.ground.exists and room.has_solids:
            top = min(room.solids_high.z + room.radius / BALL, room.high.z)
            return top + (room.solids_low.z - top) * (1 - abs(spread)) ** 2 * (spread != 0)
        return (
            max(floor + _PAVING_M, room.on_the_floor(place, is_over_solids))
            if floor > -math.inf
            else room.on_the_floor(place, True)
        )

    @native
    def settled(self, room: Room, place: Vec, is_chosen: bool) -> Vec:
        space, land = room.space, Land(room.space, room.bvh)
        floor = floor_below(land, place, _DEEPEST_M)
        up = space.up
        if not (self.suits(room, floor) or (is_chosen and floor.kind in (DRY, WET))):
            return NOWHERE
        if is_seen_from_above(space):
            return place
        center = floor.point + up * (room.radius / BALL / max(dot(floor.normal, up), 0.5))
        return center if is_chosen or self._can_get_about(room, center, floor) else NOWHERE

    @native
    def _can_get_about(self, room: Room, center: Vec, floor: Floor) -> bool:
        """Whether the floor goes on in most directions, which it doesn't on a post or in a cranny."""
        land, reach, open_ways = Land(room.space, room.bvh), _ELBOW_ROOM * room.radius, 0
        for spoke in range(0, _SPOKES, _SPOKES // 2 if room.space.is_side_view else 1):
            turn = spoke * math.tau / _SPOKES
            way = flattened(Vec(math.cos(turn), math.sin(turn), 0.0), floor.normal) * reach
            beside = floor_below(land, center + way, 2 * room.radius / BALL)
            open_ways += self.suits(room, beside) and room.clear_share(center, way, room.radius) > 1
        return open_ways >= (1 if room.space.is_side_view else _SPOKES // 2)

    @native
    def extent(self, room: Room, low: Vec, high: Vec) -> tuple[Vec, Vec]:
        if room.space.is_flat or not room.has_solids:
            return low, high
        return highest(low, level(room.solids_low)), lowest(high, level(room.solids_high))

    @native
    def habitable(self, room: Room, cells: F64s, are_all: bool) -> F64s:
        count = 0
        for index in range(len(cells) // 3):
            cell = get(cells, index)
            top = (
                cell
                if room.space.is_flat
                else Vec(cell.x, cell.y, self.start_height(room, cell, 0.0, 0.0, False))
            )
            place = self.settled(room, top, False)
            if not math.isnan(place.x):
                put(cells, count, place if room.space.is_side_view else cell)
                count += 1
        return part(cells, 0, 3 * count) if count or not (are_all or room.space.is_side_view) else cells

    @native
    def best_cells(self, room: Room, cells: F64s) -> F64s:
        cells, count = self.habitable(room, cells, True), 0
        for index in range(len(cells) // 3 if self.shore > 0 else 0):
            if self._is_by_water(room, get(cells, index)):
                put(cells, count, get(cells, index))
                count += 1
        return part(cells, 0, 3 * count) if count else cells

    @native
    def finish(self, room: Room, table: Table, start: int, stop: int) -> None:
        """They stand still, and find their feet at their first tick."""
        postures = table.edit("posture")
        for row in range(start, stop):
            put(table.edit("velocity"), row, ORIGIN)
            # A cluster of fliers starts on one course, but walkers face every way.
            held, turn = get_posture(postures, row), 2.399963 * table.read("id")[row]
            east, north = (
                (math.copysign(1.0, math.cos(turn)), 0.0)
                if room.space.is_side_view
                else (math.cos(turn), math.sin(turn))
            )
            put_posture(postures, row, Posture(east, north, 0.0, 0.0, float(held.phase), 1.0))

    @native
    def _is_by_water(self, room: Room, place: Vec) -> bool:
        is_near = False
        for sample in range(_RINGS * _SPOKES):
            turn, out = sample * math.tau / _SPOKES, self.shore * (1 + sample // _SPOKES) / _RINGS
            is_near = (
                is_near
                or water_at(room.space, place + Vec(math.cos(turn), math.sin(turn), 0.0) * out) > -math.inf
            )
        return is_near
