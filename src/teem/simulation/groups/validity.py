"""Checking the columns that a file has given a group, since rules trust them."""

import numpy as np

from teem.behaviors.directed import ASSIGNED_PERCH
from teem.behaviors.unease import FLEEING
from teem.engine.native.intrinsics import address_of, array_at
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import part
from teem.engine.runtime.documents import F32S, F64S, is_word_among
from teem.engine.runtime.table import NO_ROW
from teem.engine.spatial.point_tree import UNSEARCHED
from teem.habitat.perch_search import NO_PERCH
from teem.habitat.perch_store import PerchStore
from teem.locomotion.collision.riding import RIDE
from teem.settings import MAX_COORDINATE_M
from teem.simulation.groups.data import HELD, GroupData, is_set_aside

# These limits are far beyond any animal's own, at a scale of 1. Larger values overflow float32 on their way
# into a position.
_RATES, _MOST_RATE = (
    "velocity course course_change carried ride push turn_rate haste wildness trust intent",
    1e6,
)
_WAYS, _LONGEST_WAY = (
    "travel normal plane leap_launch whim away dodge bypass unease_way destination_radius waiting_radius",
    2 * MAX_COORDINATE_M,
)
_MOST_POSTURE = 1e3


@native
def fault_in_columns(group: GroupData, next_id: int) -> str:
    """What is wrong with the columns of a group whose rows are in id order, or nothing."""
    table, count, scale = group.table, len(group.table), max(group.tuning.lead.scale, 1.0)
    for column in table.storage:
        name, size = column.name, count * column.row_bytes
        table.fetch(name, False)
        most = (
            _LONGEST_WAY
            if is_word_among(name, "position destination den hub lamp spot food leap_start")
            else scale * _MOST_RATE
            if is_word_among(name, _RATES)
            else scale * _LONGEST_WAY
            if is_word_among(name, _WAYS)
            else scale * _MOST_POSTURE
            if name == "posture"
            else 1e300
        )
        singles = array_at(address_of(column.data), np.float32, size // 4 * (column.form == F32S))
        doubles = array_at(address_of(column.data), np.float64, size // 8 * (column.form == F64S))
        rows = array_at(address_of(column.data), np.int32, size // 4 * column.holds_rows)
        if not (_are_within(singles, -most, most) and _are_within(doubles, -most, most)):
            return (
                "a position is out of range" if name == "position" else "an animal's motion is out of range"
            )
        if not _are_within(rows, NO_ROW, count - 1):
            return "its neighbor lists are out of range"
    if not _are_within(part(table.read("cohort"), 0, count), 0, len(group.tuning.cohorts) - 1):
        return "an animal is of no known kind"
    if not _are_within(part(table.read("state"), 0, count), 0, len(group.tuning.stands) - 1):
        return "an animal is in no known state"
    for activity in part(table.read("activity"), 0, count * ("purpose" not in table)):
        if is_set_aside(activity):
            return "an animal is held or struck in a group that isn't in play"
    if not _are_within(part(table.read("unease"), 0, count * ("unease" in table)), 0, FLEEING):
        return "an animal is in no known state"
    ids, lists, counts = table.read("id"), table.read("neighbors"), table.read("neighbor_count")
    for row in range(count):
        if not (ids[row - 1] if row else -1) < ids[row] < next_id:
            return "its ids are out of order"
        first = row * group.list_width
        if not UNSEARCHED <= counts[row] <= group.list_width or not _are_within(
            part(lists, first, first + max(counts[row], 0)), 0, count
        ):
            return "its neighbor lists are out of range"
    return ""


@inline
def _are_within(values: np.ndarray, low: float, high: float) -> bool:
    are_all = True
    for each in values:
        are_all &= (each >= low) & (each <= high)
    return are_all


@native
def resume(group: GroupData, perches: PerchStore) -> bool:
    """Take up what follows from checked columns, and say whether every perch that is held exists."""
    table, count, is_whole = group.table, len(group.table), True
    ids, held, assigned = table.read("id"), table.read("perch"), table.read(ASSIGNED_PERCH)
    for row in range(count if len(held) else 0):
        is_whole &= held[row] == NO_PERCH or perches.row_of(held[row]) != NO_ROW or len(perches.changed) > 0
        perches.give(held[row], ids[row])
    for row in range(count if len(assigned) else 0):
        perches.give(assigned[row], ids[row])
    rides = table.read(RIDE.name)
    group.is_riding = not _are_within(part(rides, 0, min(len(rides), 3 * count)), 0, 0)
    if not _are_within(part(table.read("activity"), 0, count), 0, HELD - 1):
        group.set_activity(group.heap.copy_of(part(table.read("activity"), 0, count)))
    return is_whole
