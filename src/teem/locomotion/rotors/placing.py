"""Where helicopters start: on pads if there are enough, and always apart."""

import math
from typing import ClassVar

import numpy as np

from teem.engine.native.kinds import Bools, F64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import copy_into, part
from teem.engine.runtime.table import Table
from teem.engine.runtime.text import Count, refuse_setting
from teem.engine.vectors import NOTHING, ZERO, Vec, get, length, put
from teem.locomotion.animals import Posture, get_posture, put_posture
from teem.locomotion.placing import Placing, TableList
from teem.locomotion.room import Room
from teem.locomotion.rotors.airspace import OVER_A_PAD, has_room, spacing
from teem.settings import setting

MOST_HELICOPTERS = 1000

# A newcomer is lifted by a radius at a time, or by this share of the spacing if that is more.
_LEAST_LIFT = 0.125
_MOST_LIFTS = 16 * MOST_HELICOPTERS


class PadPlacing(Placing):
    needs_pads: ClassVar[bool] = True

    gap: float = setting(unit="m")

    @native
    def check_count(self, room: Room, count: int) -> None:
        if room.space.is_flat:
            refuse_setting("routine", "helicopters need a world of 3 dimensions")
        if count > MOST_HELICOPTERS:
            refuse_setting("count", f"a group holds at most {Count(MOST_HELICOPTERS)} helicopters; add fewer")

    @native
    def refuse_seats(
        self, room: Room, feet: F64s, taken: int, most: int, tables: TableList, is_refused: Bools
    ) -> None:
        """Only the first pads with room for the group's largest helicopter pass."""
        radius, count, kept = room.radius, taken, room.heap.scratch(3 * (taken + most), np.float64)
        copy_into(kept, part(feet, 0, 3 * taken))
        for index in range(taken, len(is_refused)):
            pad = get(feet, index)
            if (
                count < taken + most
                and room.nearest_solid(pad + Vec(0.0, 0.0, OVER_A_PAD * radius), radius)[0] == math.inf
                and _has_room(tables, pad, part(kept, 0, 3 * count), radius, 0.0)
            ):
                put(kept, count, pad)
                count += 1
            else:
                is_refused[index] = True

    @native
    def space_out(self, room: Room, places: F64s, own: Table, tables: TableList) -> None:
        """Those that are in another's way are moved up."""
        radius, gap, top = room.radius, self.gap, room.space.box.heights[1]
        lift = Vec(0.0, 0.0, max(radius, _LEAST_LIFT * spacing(radius, gap)))
        for row in range(len(places) // 3):
            place, earlier, lifts = get(places, row), part(places, 0, 3 * row), 0
            while not (_has_room(tables, place, earlier, radius, gap) and has_room(own, place, radius, gap)):
                place, lifts = place + lift, lifts + 1
                if place.z + radius > top or lifts > _MOST_LIFTS:
                    refuse_setting("count", "there is no room to keep so many apart; widen the radius")
            put(places, row, place)

    @native
    def finish(self, room: Room, table: Table, start: int, stop: int) -> None:
        """Newcomers stand or hover level, with the rotors where they are parked."""
        postures, velocities, aims = table.edit("posture"), table.edit("velocity"), table.edit("aim")
        positions, sizes, radii = table.read("position"), table.read("size"), table.edit("rotor_radius")
        for row in range(start, stop):
            held = get_posture(postures, row)
            put_posture(postures, row, Posture(held.heading_x, held.heading_y, ZERO, ZERO, ZERO, held.effort))
            put(velocities, row, NOTHING)
            put(aims, row, get(positions, row))
            radii[row] = room.needs.usual_radius * sizes[row]


@native
def _has_room(tables: TableList, place: Vec, others: F64s, radius: float, gap: float) -> bool:
    """Whether a newcomer may start there, after `others` like it."""
    for other in range(len(others) // 3):
        if length(get(others, other) - place) < spacing(radius, gap):
            return False
    for table in tables:  # noqa: SIM110
        if not has_room(table, place, radius, gap):
            return False
    return True
