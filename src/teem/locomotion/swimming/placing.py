"""Where in the water fish start."""

import math
from typing import ClassVar

from teem.engine.native.kinds import F64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.text import refuse_whole
from teem.engine.vectors import NOWHERE, Vec, get, highest, lowest, put
from teem.habitat.ground import has_surface
from teem.locomotion.bands import fitted_band
from teem.locomotion.placing import FLATNESS, Placing
from teem.locomotion.room import Room

# In bodies: the depths in which a fish starts, and past which deeper is no better.
_LEAST_DEPTH, _AMPLE_DEPTH = 1.5, 60.0


class UnderwaterPlacing(Placing):
    # A fish may well live in a closed tank.
    reaches_open_air: ClassVar[bool] = False
    has_best_cells: ClassVar[bool] = True
    biome_advice: ClassVar[str] = "raise the water's level above the ground"
    seating_advice: ClassVar[str] = "leave this out"

    @native
    def check_habitat(self, room: Room, name: str) -> None:
        if room.space.ground.exists and not room.space.ground.has_water:
            refuse_whole(
                f"a {name} needs water, and this habitat has ground but none; "
                "add [water] with a level, or Habitat(water=teem.Water(level=…))"
            )

    @native
    def start_height(
        self, room: Room, place: Vec, spread: float, radius: float, is_over_solids: bool
    ) -> float:
        (low, high), (bed, surface) = room.space.box.heights, room.water_column(place)
        bed, surface = max(bed, low), min(surface, high)
        surface = surface if math.isfinite(surface) else 0.0
        is_from_bed = room.needs.has_height_band and math.isfinite(bed)
        band = room.needs.heights if is_from_bed else room.needs.depths
        near, far = fitted_band(band[0], band[1], max(surface - bed, 0.0))
        middle = bed + (near + far) / 2 if is_from_bed else surface - (near + far) / 2
        return middle + spread * min(radius / FLATNESS, (far - near) / 2)

    @native
    def fault_of(self, room: Room, place: Vec) -> str:
        if place.z > room.water_column(place)[1] or _depth(room, place) < 1:
            return (
                "is not in the water; "
                "move it to where the water is deep enough, or leave it out for teem to choose"
            )
        return ""

    @native
    def top_at(self, room: Room, place: Vec) -> float:
        return room.water_column(place)[1] - room.radius

    @native
    def extent(self, room: Room, low: Vec, high: Vec) -> tuple[Vec, Vec]:
        ground = room.space.ground
        if not ground.has_water or ground.sea != -math.inf:
            return low, high
        lakes = ground.lakes
        first = Vec(lakes.west, lakes.south, 0.0)
        last = first + Vec(lakes.columns / lakes.columns_per_m, lakes.rows / lakes.rows_per_m, 0.0)
        return lowest(highest(first, low), high), lowest(highest(last, low), high)

    @native
    def habitable(self, room: Room, cells: F64s, are_all: bool) -> F64s:
        cells = _as_deep_as(room, cells, _LEAST_DEPTH)
        if are_all and not len(cells):
            refuse_whole(
                f"no water is deep enough for a {room.needs.largest}; raise its level, or lower `scale`"
            )
        return cells

    @native
    def own_spot(self, room: Room) -> Vec:
        """The middle of a tank."""
        if not has_surface(room.space.ground):
            for solid in room.solids.all:
                if solid.is_hollow:
                    return solid.part.frame.at
        return NOWHERE

    @native
    def best_cells(self, room: Room, cells: F64s) -> F64s:
        """Those where the water is at least half as deep as a school could want."""
        deepest = 0.0
        for index in range(len(cells) // 3):
            deepest = max(deepest, _depth(room, get(cells, index)))
        return _as_deep_as(room, cells, min(deepest, _AMPLE_DEPTH) / 2)

    @native
    def is_seat_open(self, room: Room, center: Vec) -> bool:
        return True


@native
def _depth(room: Room, place: Vec) -> float:
    """That of the water at a place on the map, in bodies."""
    bed, surface = room.water_column(place)
    return (surface - bed) / (2 * room.radius) if surface > bed else 0.0


@native
def _as_deep_as(room: Room, cells: F64s, depth: float) -> F64s:
    count = 0
    for index in range(len(cells) // 3):
        if _depth(room, get(cells, index)) >= depth:
            put(cells, count, get(cells, index))
            count += 1
    return part(cells, 0, 3 * count)
