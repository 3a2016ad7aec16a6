"""A city as plain data, which the generator and the readers both return.

Places are meters east and north, and heights are meters above the ground, which the plan knows nothing of.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import shapely

Place = tuple[float, float]
Rectangle = tuple[float, float, float, float]
"""West, south, east and north."""


class Building(NamedTuple):
    """An upright solid. A building of several parts is several of these with one `site`."""

    outline: shapely.Polygon
    """The footprint, whose holes are courtyards."""
    site: Place
    """The place on the ground from which the building's heights count."""
    top: float
    base: float = 0.0
    roof: str = "flat"
    """The roof's form: "flat", "gabled" or "hipped" on a rectangle, "pyramidal" or "dome"."""
    roof_height: float = 0.0
    """The part of `top` that is above the eaves."""
    facade: str = "masonry"
    """The walls' look: "masonry", "glass", "ribbon", "house", "garage" or "plain"."""
    color: str = "#c9bfae"
    roof_color: str = "#77777a"


class Area(NamedTuple):
    kind: str
    """One of "built", "lawn", "park", "parking", "plaza" and "water". Later ones lie over earlier ones."""
    outline: shapely.Polygon


class Street(NamedTuple):
    kind: str
    """One of "road", "avenue" (a road with a center line), "crossing", "path", "trail", "rail", "tram"."""
    line: shapely.LineString
    width: float


class Bridge(NamedTuple):
    """A street in the air. Bridges and streets join where their lines share a corner."""

    kind: str
    line: shapely.LineString
    width: float
    clearance: float
    """The room that the bridge needs beneath it, in m."""


class Deck(NamedTuple):
    """A bridge, or a ramp up to one, once the ground is known."""

    kind: str
    line: shapely.LineString
    width: float
    heights: np.ndarray
    """The height of the deck's top at each corner of the line, in m."""
    piers: tuple[int, ...] = ()
    """The corners of the line that have a pier."""
    parapets: np.ndarray | None = None
    """Which edges have a parapet on the right and on the left, as (2, edges). None for a solid ramp."""

    @property
    def top(self) -> float:
        return float(self.heights.max())


class Barrier(NamedTuple):
    kind: str
    """One of "fence", "hedge" and "wall"."""
    line: shapely.LineString
    height: float
    color: str


class PowerLine(NamedTuple):
    """A pole at each corner of the line, and wires between them."""

    line: shapely.LineString
    scale: float = 1.0


class Prop(NamedTuple):
    kind: str
    """The name of the prop's model in `habitat.city.furniture`."""
    at: Place
    yaw: float = 0.0
    """The way that it faces, in radians counterclockwise from east."""


class Helipad(NamedTuple):
    at: Place
    site: Place
    """The site of the building under the pad, or else `at`."""
    height: float = 0.0


class Plant(NamedTuple):
    kind: str
    """One of "broadleaf", "conifer", "bush" and "flower"."""
    at: Place
    height: float


_LISTS: dict[str, Any] = {
    "buildings": Building,
    "areas": Area,
    "streets": Street,
    "barriers": Barrier,
    "power_lines": PowerLine,
    "props": Prop,
    "helipads": Helipad,
    "plants": Plant,
    "bridges": Bridge,
}
_SHAPE_FIELDS, _PLACE_FIELDS = ("outline", "line"), ("at", "site")


@dataclass(eq=False)
class CityPlan:
    extent: Rectangle
    buildings: list[Building] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    streets: list[Street] = field(default_factory=list)
    barriers: list[Barrier] = field(default_factory=list)
    power_lines: list[PowerLine] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    helipads: list[Helipad] = field(default_factory=list)
    plants: list[Plant] = field(default_factory=list)
    credit: str | None = None
    bridges: list[Bridge] = field(default_factory=list)
    decks: list[Deck] = field(default_factory=list)
    """The decks, which are made from the bridges for one terrain, and so are neither stored nor mapped."""

    @classmethod
    def joined(cls, extent: Rectangle, plans: Iterable["CityPlan"]) -> "CityPlan":
        """One plan with all that these have. A street that two of them have is kept once."""
        whole = cls(extent)
        for plan in plans:
            for name in _LISTS:
                getattr(whole, name).extend(getattr(plan, name))
        whole.streets = list(dict.fromkeys(whole.streets))
        return whole

    def outlines(self, *kinds: str) -> list[shapely.Polygon]:
        return [area.outline for area in self.areas if area.kind in kinds]

    def shapes(self) -> np.ndarray:
        """The outline, line or place of everything in it."""
        things = [thing for name in _LISTS for thing in getattr(self, name)]
        shapes = [getattr(thing, key) for thing in things for key in _SHAPE_FIELDS if hasattr(thing, key)]
        places = np.reshape([thing.at for thing in things if hasattr(thing, "at")], (-1, 2))
        return np.append(np.array(shapes, object), shapely.points(places))

    def mapped(self, move: Callable[[np.ndarray], np.ndarray]) -> "CityPlan":
        """The plan with all its places passed through `move`, a function of (n, 2) points."""
        extent = shapely.transform(shapely.box(*self.extent), move).bounds
        moved = CityPlan(extent, credit=self.credit)
        for name, kind in _LISTS.items():
            columns = dict(zip(kind._fields, zip(*getattr(self, name), strict=True), strict=False))
            for key in columns.keys() & _SHAPE_FIELDS:
                columns[key] = tuple(shapely.transform(columns[key], move))
            for key in columns.keys() & _PLACE_FIELDS:
                columns[key] = tuple(map(tuple, move(np.array(columns[key])).tolist()))
            setattr(moved, name, [kind(*row) for row in zip(*columns.values(), strict=True)])
        return moved

    def to_json(self) -> str:
        lists = {name: getattr(self, name) for name in _LISTS}
        return json.dumps(
            {"extent": self.extent, "credit": self.credit, **lists}, default=lambda shape: shape.wkb_hex
        )

    @classmethod
    def from_json(cls, text: str | bytes) -> "CityPlan":
        """Undo `to_json`. Damaged text raises one of Python's usual errors."""
        stored = {"bridges": []} | json.loads(text)  # the first release had none
        west, south, east, north = map(float, stored["extent"])
        plan = cls((west, south, east, north), credit=stored["credit"])
        for name, kind in _LISTS.items():
            setattr(plan, name, [kind(*map(_field_from_json, kind._fields, row)) for row in stored[name]])
        return plan


def _field_from_json(key: str, value: Any) -> Any:
    if key in _PLACE_FIELDS:
        return float(value[0]), float(value[1])
    if key in _SHAPE_FIELDS and (value := shapely.from_wkb(value, on_invalid="ignore")) is None:
        raise ValueError("a shape of its city can't be read")
    return value
