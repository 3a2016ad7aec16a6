"""A request for animals, as compiled code takes it."""

import math
from typing import NamedTuple

import numpy as np

from teem.engine.native.encoding import LIST, TEXT
from teem.engine.native.kinds import F64s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.text import Count, refuse_setting, refuse_whole
from teem.engine.vectors import NOWHERE, Vec, get
from teem.settings import MAX_COORDINATE_M
from teem.simulation.spawning.phrases import Place

MOST_ANIMALS = 20_000_000
WIDEST_RADIUS_M = 1e7
FASTEST_START = 1e5
NO_COUNT = -1


class Request(NamedTuple):
    count: int  # type: ignore[assignment]
    """With `NO_COUNT` there is one for each position, or else the species' density fills its biomes."""
    at: Vec
    """Its x is NaN for none, and its z for a place on the map."""
    radius: float
    """They start within this of `at`, in m. It is NaN for room enough."""
    positions: F64s
    """Flattened (n, 3), or empty. A z is NaN for a place on the map."""
    velocities: F64s
    """Flattened (n, 3), or one for all, or empty."""
    is_seated: bool
    """Whether they start on perches. Only then does the rest count."""
    kinds: Node | None
    """A list of kinds of perch, or None for those that the routine likes."""
    among: I64s
    """The ids of the only perches to take, if `is_among`."""
    is_among: bool

    @property
    def has_at(self) -> bool:
        return not math.isnan(self.at.x)

    @property
    def is_placed(self) -> bool:
        return self.has_at or not math.isnan(self.radius)


DEFAULT_REQUEST = Request(
    NO_COUNT, NOWHERE, math.nan, np.zeros(0), np.zeros(0), False, None, np.zeros(0, np.int64), False
)


@native
def default_request() -> Request:
    """`DEFAULT_REQUEST` with the declared types, so that compiled code can `_replace` any field."""
    return DEFAULT_REQUEST


@native
def check_request(request: Request, is_flat: bool) -> None:
    """Refuse all that is wrong whatever the habitat and the species."""
    count, given = request.count, len(request.positions) // 3
    if not NO_COUNT <= count <= MOST_ANIMALS:
        refuse_setting("count", f"should be from 0 to {Count(MOST_ANIMALS)}, not {Count(count)}")
    if request.has_at and not _is_within(request.at, MAX_COORDINATE_M, True):
        refuse_setting(
            "at", f"is {Place(request.at)}; numbers should be finite and within ±{MAX_COORDINATE_M}"
        )
    if request.radius < 0 or request.radius > WIDEST_RADIUS_M:
        refuse_setting("radius", f"should be from 0 to {WIDEST_RADIUS_M} m, not {request.radius}")
    if request.is_seated:
        if count == NO_COUNT or len(request.positions) or len(request.velocities):
            refuse_setting("seated", "needs a count, and goes with neither positions nor velocities")
        if request.kinds is not None and not _is_list_of_texts(request.kinds):
            refuse_setting("seated.kinds", "should be a list of names")
    if given and request.is_placed:
        refuse_whole("give either positions, or at and radius, not both")
    if count == NO_COUNT and request.is_placed:
        refuse_setting("count", "is required with `at` or `radius`")
    _check_rows("positions", request.positions, MAX_COORDINATE_M, True, is_flat)
    _check_rows("velocities", request.velocities, FASTEST_START, False, is_flat)
    if given and count != NO_COUNT:
        check_row_count("positions", given, count)


@native
def check_row_count(name: str, rows: int, count: int) -> None:
    if rows != count:
        refuse_setting(name, f"has {rows} rows for {count}; make them agree")


@native
def _check_rows(name: str, numbers: F64s, largest: float, may_lack_z: bool, is_flat: bool) -> None:
    if len(numbers) % 3:
        refuse_setting(name, f"should have three numbers a row, not {len(numbers)} in all")
    for index in range(len(numbers) // 3):
        row = get(numbers, index)
        if not _is_within(row, largest, may_lack_z):
            spelled = f"({row.x}, {row.y}, {row.z})"
            refuse_setting(name, f"row {index} is {spelled}; numbers should be finite and within ±{largest}")
        if is_flat and abs(row.z) > 0:
            refuse_setting(name, "z should be 0 in a 2D world")


@native
def _is_within(row: Vec, largest: float, may_lack_z: bool) -> bool:
    z = 0.0 if may_lack_z and math.isnan(row.z) else row.z
    return abs(row.x) <= largest and abs(row.y) <= largest and abs(z) <= largest


@native
def _is_list_of_texts(node: Node) -> bool:
    is_right = node.form == LIST
    for each in node:
        is_right &= each.form == TEXT
    return is_right
