"""What each animal knows of the solids around it, which saves most of its queries."""

from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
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
    bvh: np.ndarray
    clearance: np.ndarray
    """No solid is nearer than this to the center. It is used up by moving."""
    away: np.ndarray
    gap: np.ndarray
    """The distance to the nearest surface, if that is a plane that faces `away`, as last measured."""
    is_trapped: np.ndarray
    exit: np.ndarray
    """The way out of a solid that was put on top of it, or out of a cranny."""
    headway: np.ndarray
    """About the way that it has made in the last second."""
    dodge: np.ndarray
    """The direction that avoids what lies ahead, times the urgency."""
    frustration: np.ndarray
    """For how many seconds its goal has been hidden. It is negative while it has given up."""


def nearby_of(table: Table, bvh: np.ndarray) -> Nearby | None:
    if "clearance" not in table:
        return None
    return Nearby(bvh, *(table.flat(name) for name in Nearby._fields[1:]))


@inline
def measure_clearance(animals: Animals, nearby: Nearby, row: int, reach: float) -> None:
    found = nearest_surface(nearby.bvh, get(animals.position, row), reach)
    nearby.clearance[row] = found.measure * (1 - _ROUNDING_SHARE)
    nearby.gap[row] = found.measure
    put(nearby.away, row, found.normal)
