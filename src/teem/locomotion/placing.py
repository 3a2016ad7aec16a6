"""Where new animals may start. `Placing` answers for the air, and other ways of moving override it."""

import math
from typing import ClassVar

from teem.engine.native.kinds import Bools, F64s
from teem.engine.native.marks import native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.lists import List
from teem.engine.runtime.table import Table
from teem.engine.vectors import NOWHERE, Vec, get, put
from teem.habitat.ground import AIR
from teem.locomotion.bands import fitted_band
from teem.locomotion.room import Room
from teem.settings import Settings

FLATNESS = 4.0
"""A flock starts this much wider than it is tall."""

TableList = List[Table]


class Placing(Settings):
    """The part of a `Locomotion` that places newcomers. Cells are flattened (n, 3) places on the map."""

    reaches_open_air: ClassVar[bool] = True
    """Whether they start only where a way leads to the sky, unless the user's own place is sealed off."""
    needs_pads: ClassVar[bool] = False
    """Whether they start seated where they can, and only ever sit on their routine's kinds of perch."""
    has_best_cells: ClassVar[bool] = False
    """Whether a flock starts in one of its `best_cells`, and not in any with the right biome."""
    starts_level: ClassVar[bool] = False
    """Whether those around a point that is given in full start at its height, and not in a ball."""
    biome_advice: ClassVar[str] = "change spawn.biomes, or give a place with `at`"
    seating_advice: ClassVar[str] = 'give it routine = "perching", or leave this out'

    @native
    def check_habitat(self, room: Room, name: str) -> None:
        """Refuse the species of this name if it can't live here at all."""

    @native
    def check_count(self, room: Room, count: int) -> None:
        """Refuse a group that would have so many."""

    @native
    def start_height(
        self, room: Room, place: Vec, spread: float, radius: float, is_over_solids: bool
    ) -> float:
        """The height at which one starts in 3D, where only x and y are given.

        `spread` is a random number from -1 to 1, and `radius` is that of its cluster. With `is_over_solids`,
        a solid there counts as the ground. If the height isn't free, another place is tried.
        `room.on_the_floor` gives the least that passes.
        """
        floor, band = room.footing(place, is_over_solids), room.needs.heights
        low, high = fitted_band(band[0], band[1], room.space.box.heights[1] - floor)
        return floor + (low + high) / 2 + spread * min(radius / FLATNESS, (high - low) / 2)

    @native
    def settled(self, room: Room, place: Vec, is_chosen: bool) -> Vec:
        """Where one really starts that is put at a place, in 2D too, or `NOWHERE` if it can't.

        A place that the user has chosen need only be possible, and one that teem tries must suit it.
        """
        return place

    @native
    def fault_of(self, room: Room, place: Vec) -> str:
        """If a user's place is outside the medium, what is wrong and the cure. Otherwise it is empty."""
        if room.space.ground.medium != AIR and room.highest(place) < 0:
            return "is in a lake; move it into the air"
        return ""

    @native
    def top_at(self, room: Room, place: Vec) -> float:
        """The height that a user's place is lowered to, to be clear of the medium's top."""
        return math.inf

    @native
    def extent(self, room: Room, low: Vec, high: Vec) -> tuple[Vec, Vec]:
        """The part of the bounds to look for room in, where there is no terrain."""
        return low, high

    @native
    def habitable(self, room: Room, cells: F64s, are_all: bool) -> F64s:
        """The cells that they can live in, moved to the front of some whose biome suits them.

        If those `are_all`, it returns at least one or refuses.
        """
        count = 0
        for index in range(0 if room.space.ground.exists else len(cells) // 3):
            if room.solid_top(get(cells, index)) > -math.inf:
                put(cells, count, get(cells, index))
                count += 1
        return part(cells, 0, 3 * count) if count else cells

    @native
    def own_spot(self, room: Room) -> Vec:
        """A place that is made for a flock of them, or `NOWHERE`."""
        return NOWHERE

    @native
    def best_cells(self, room: Room, cells: F64s) -> F64s:
        """The cells that suit a flock best, moved to the front. There is at least one."""
        return cells

    @native
    def is_seat_open(self, room: Room, center: Vec) -> bool:
        """Whether a body that sits there in a side view is in its medium."""
        return center.y > room.surface(center)

    @native
    def refuse_seats(
        self, room: Room, feet: F64s, taken: int, most: int, tables: TableList, is_refused: Bools
    ) -> None:
        """Mark the seats that are too tight, after the first, which are `taken`. `most` more are wanted."""

    @native
    def space_out(self, room: Room, places: F64s, own: Table, tables: TableList) -> None:
        """Move the places that teem has chosen, or refuse them."""

    @native
    def finish(self, room: Room, table: Table, start: int, stop: int) -> None:
        """Change the rows of newcomers, which have been added. It must not refuse, or allocate."""
