"""What each animal knows of the solids around it, which saves most of its queries."""

from typing import NamedTuple

import numpy as np

from teem.engine.native.intrinsics import columns_as
from teem.engine.native.kinds import F32s, I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.table import Column, Table
from teem.engine.spatial.bvh_queries import nearest_surface
from teem.engine.vectors import get, put
from teem.locomotion.animals import ROUTE_COLUMNS, Animals

# Clearance is kept in float32, so it is taken to be this much less than was measured.
_ROUNDING_SHARE = 1e-4

SOLID_COLUMNS = (
    Column("clearance", np.float32),
    Column("away", np.float32, (3,)),
    Column("gap", np.float32),
    Column("is_trapped", np.uint8),
    Column("exit", np.float32, (3,)),
    Column("headway", np.float32, (3,), fill=1),
    Column("dodge", np.float32, (3,)),
    Column("frustration", np.float32),
    *ROUTE_COLUMNS,
)


class Nearby(NamedTuple):
    """Its columns are empty for a group that isn't among solids."""

    bvh: I64s
    clearance: F32s
    """No solid is nearer than this to the center. It is used up by moving."""
    away: F32s
    gap: F32s
    """The distance to the nearest surface, if that is a plane that faces `away`, as last measured."""
    is_trapped: U8s
    exit: F32s
    """The way out of a solid that was put on top of it, or out of a cranny."""
    headway: F32s
    """About the way that it has made in the last second."""
    dodge: F32s
    """The direction that avoids what lies ahead, times the urgency."""
    frustration: F32s
    """For how many seconds its goal has been hidden. It is negative while it has given up."""


@native
def nearby_of(table: Table, bvh: I64s) -> Nearby:
    return columns_as(Nearby, table, bvh=bvh)


@inline
def is_among_solids(nearby: Nearby) -> bool:
    return len(nearby.clearance) > 0


@inline
def measure_clearance(animals: Animals, nearby: Nearby, row: int, reach: float) -> None:
    found = nearest_surface(nearby.bvh, get(animals.position, row), reach)
    nearby.clearance[row] = found.measure * (1 - _ROUNDING_SHARE)
    nearby.gap[row] = found.measure
    put(nearby.away, row, found.normal)
