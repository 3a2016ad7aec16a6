"""One block: the streets around it, and what stands on its sidewalks."""

import math
import random
from typing import NamedTuple

import shapely

from teem.city_plan import Area, Barrier, CityPlan, Place, Plant, PowerLine, Prop, Rectangle, Street

EAST, NORTH, WEST, SOUTH = (quarter * math.pi / 2 for quarter in range(4))
_HEADINGS = {EAST: (1, 0), NORTH: (0, 1), WEST: (-1, 0), SOUTH: (0, -1)}

_ROAD_WIDTH_M = 9.0
_SIDEWALK_WIDTHS_M = {"downtown": 5.5, "suburb": 2.5}
_CROSSING_WIDTH_M = 3.0
_POLE_GAP_M = 30.0
_SLOT_M = 6.5
_BARRIER_COLORS = {
    "fence": ("#f0eee6", "#f0eee6", "#a8865c"),
    "hedge": ("#3f6030", "#4a6a32"),
    "wall": ("#a5654c", "#a9a294"),
}


class Side(NamedTuple):
    """An edge of a rectangle, which runs counterclockwise."""

    start: Place
    facing: float
    """The outward direction, in radians counterclockwise from east."""
    length: float

    def at(self, along: float, inward: float = 0.0) -> Place:
        east, north = _HEADINGS[self.facing]
        return self.start[0] - north * along - east * inward, self.start[1] + east * along - north * inward

    def box(self, start: float, end: float, near: float, far: float) -> shapely.Polygon:
        """A rectangle along the side, whose first edge is the one nearest the side."""
        corners = ((start, near), (end, near), (end, far), (start, far))
        return shapely.polygons([self.at(*corner) for corner in corners])


def sides_of(rectangle: Rectangle) -> list[Side]:
    """A rectangle's sides, in the order south, east, north and west."""
    west, south, east, north = rectangle
    return [
        Side((west, south), SOUTH, east - west),
        Side((east, south), EAST, north - south),
        Side((east, north), NORTH, east - west),
        Side((west, north), WEST, north - south),
    ]


def shrunk(rectangle: Rectangle, by: float) -> Rectangle:
    west, south, east, north = rectangle
    return west + by, south + by, east - by, north - by


def middle_of(rectangle: Rectangle) -> Place:
    return (rectangle[0] + rectangle[2]) / 2, (rectangle[1] + rectangle[3]) / 2


class Block:
    """A block's plan in the making. `rectangle` runs along its streets' middles, which no solid reaches."""

    STREET_REACH_M = 10.0
    """A street's paving reaches this far from its middle, at most."""

    def __init__(self, rectangle: Rectangle, seed: str, style: str, has_ponds: bool = True) -> None:
        self.plan, self.style, self.rng = CityPlan(rectangle), style, random.Random(seed)
        self.curb = shrunk(rectangle, _ROAD_WIDTH_M / 2)
        self.lot = shrunk(self.curb, _SIDEWALK_WIDTHS_M[style])
        self.has_ponds = has_ponds
        self.driveways: list[Place] = []

    def add(self, kind: str, at: Place, facing: float = 0.0) -> None:
        self.plan.props.append(Prop(kind, at, facing))

    def cover(self, kind: str, rectangle: Rectangle) -> None:
        self.plan.areas.append(Area(kind, shapely.box(*rectangle)))

    def pave(self, kind: str, width: float, *places: Place) -> None:
        self.plan.streets.append(Street(kind, shapely.linestrings(places), width))

    def enclose(self, kind: str, height: float, *places: Place, color: str | None = None) -> None:
        color = color or self.barrier_color(kind)
        self.plan.barriers.append(Barrier(kind, shapely.linestrings(places), height, color))

    def barrier_color(self, kind: str) -> str:
        return self.rng.choice(_BARRIER_COLORS[kind])

    def plant(self, kind: str, at: Place, least: float, most: float) -> None:
        self.plan.plants.append(Plant(kind, at, self.rng.uniform(least, most)))

    def lay_streets(self) -> None:
        """Lay the streets around the block. Two neighbors give the same bits for the street between them."""
        road, sidewalk = _ROAD_WIDTH_M, _SIDEWALK_WIDTHS_M[self.style]
        west, south, east, north = self.plan.extent
        self.cover("built", shrunk(self.plan.extent, -road / 2 - sidewalk))
        for y in (south, north):
            self.pave("avenue", road, (west, y), (east, y))
        for x in (west, east):
            self.pave("avenue" if self.style == "downtown" else "road", road, (x, south), (x, north))
        back = road / 2 + 0.6 + _CROSSING_WIDTH_M / 2
        for y in (south, north):
            for x in (west + back, east - back):
                self.pave("crossing", _CROSSING_WIDTH_M, (x, y - road / 2), (x, y + road / 2))
        if self.style == "downtown":
            for x in (west, east):
                for y in (south + back, north - back):
                    self.pave("crossing", _CROSSING_WIDTH_M, (x - road / 2, y), (x + road / 2, y))

    def furnish_sidewalks(self, has_power_line: bool) -> None:
        for index, side in enumerate(sides_of(self.curb)):
            # Traffic keeps right, so it meets the corner at which the side starts.
            self.add("stop_sign", side.at(4.6, 0.6), side.facing + math.pi / 2)
            if index == 0 and has_power_line and (self.style == "suburb" or self.rng.random() < 0.6):
                self._string_wires(side)
            else:
                self._fill_slots(side)

    def _string_wires(self, side: Side) -> None:
        spans = round((side.length - 16) / _POLE_GAP_M)
        alongs = [8 + (side.length - 16) * pole / spans for pole in range(spans + 1)]
        alongs = [along + 4 * self._blocks_driveway(side.at(along)) for along in alongs]
        poles = [side.at(along, 0.6) for along in alongs]
        self.plan.power_lines.append(PowerLine(shapely.linestrings(poles)))
        for kind, along in (("transformer", alongs[1] + 3), ("trash_can", alongs[-1] - 3)):
            if not self._blocks_driveway(side.at(along)):
                self.add(kind, side.at(along, 0.9), side.facing)

    def _fill_slots(self, side: Side) -> None:
        slots = int((side.length - 18) / _SLOT_M)
        for slot in range(slots + 1):
            along = 9 + (side.length - 18) * slot / slots
            if self._blocks_driveway(side.at(along)):
                continue
            if slot % 4 == 0:
                self.add("street_lamp", side.at(along, 0.6), side.facing)
            elif self.style == "suburb":
                continue
            elif slot % 4 == 2:
                self.plant("broadleaf", side.at(along, 1.3), 6.5, 8.5)
            else:
                kind = self.rng.choice(("bench", "bench", "trash_can", "news_rack", "mailbox", "", "", ""))
                for extra in range(self.rng.randint(2, 3) if kind == "news_rack" else bool(kind)):
                    model = "letter_box" if kind == "mailbox" else kind
                    self.add(model, side.at(along + 0.7 * extra, 1.0), side.facing + math.pi)

    def _blocks_driveway(self, place: Place) -> bool:
        return any(abs(place[0] - x) < 2 and abs(place[1] - y) < 6 for x, y in self.driveways)
