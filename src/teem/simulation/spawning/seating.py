"""Starting animals on perches."""

import math

from teem.engine.native.intrinsics import node_of
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.text import refuse_setting
from teem.engine.vectors import NOTHING, get, put
from teem.habitat.perch_store import PerchStore
from teem.locomotion.animals import Posture, get_posture, put_posture
from teem.locomotion.clips import IDLE
from teem.routines.base import CEILING, GROUND
from teem.simulation.groups.data import GroupData
from teem.simulation.groups.traits import variation
from teem.simulation.spawning.needs import species_name
from teem.simulation.spawning.phrases import ALL_NAMES, Names
from teem.simulation.spawning.seat_finder import Seats, can_sit


@native
def check_seating(group: GroupData, kinds: Node | None) -> None:
    """Refuse a group that can't sit, or not on these kinds of perch."""
    tuning, lead = group.tuning, group.tuning.lead
    for kind in tuning.species["kinds"]:
        if not can_sit(tuning.cohorts[kind["cohort"].whole()].profile) or "perch" not in group.table:
            name = kind["name"].text() if len(tuning.cohorts) > 1 else species_name(group)
            refuse_setting("seated", f"a {name} never sits; {lead.locomotion.seating_advice}")
    for each in kinds:  # type: ignore[union-attr]
        if lead.locomotion.needs_pads and lead.routine.liking(each.text()) == 0:
            pads = Names(node_of(lead.routine)["kinds"], ALL_NAMES, "' or '")
            refuse_setting(
                "seated",
                f"a {species_name(group)} stands only on '{pads}'; "
                f"use that, or add '{each.text()}' to routine.kinds",
            )


@native
def check_kinds_exist(perches: PerchStore, kinds: Node | None) -> None:
    perches.complete()
    for each in kinds:  # type: ignore[union-attr]
        kind, code = each.text(), perches.code_of(each.text())
        if (code < 0 or perches.kind_counts[code] == 0) and not (kind == GROUND or kind == CEILING):  # noqa: SIM109
            refuse_setting("seated", f"no perch is of the kind '{kind}'; add some, or name another kind")


@native
def seat(group: GroupData, start: int, seats: Seats) -> None:
    """Seat the newcomers from row `start` on, which are at their feet, and reserve their perches."""
    table, offsets, key = group.table, group.seats, group.seed.stream("heading")
    ids, positions, postures = table.read("id"), table.edit("position"), table.edit("posture")
    velocities, states, held = table.edit("velocity"), table.edit("state"), table.edit("perch")
    targets, has_target, own_seats = table.edit("target"), table.edit("has_target"), table.edit("seat")
    is_tucked, acts, hanging = table.edit("is_tucked"), table.edit("act"), table.edit("hangs")
    cohorts, statures = table.read("cohort"), table.read("stature")
    for index, perch in enumerate(seats.perches):
        row, hangs = start + index, seats.hangs[index]
        depth = -offsets.hanging_depths[cohorts[row]] if hangs else offsets.foot_depths[cohorts[row]]
        center = get(positions, row) + offsets.up * (depth * statures[row])
        for column in (positions, targets, own_seats):
            put(column, row, center)
        put(velocities, row, NOTHING)
        angle, flying = math.pi * variation(key, ids[row]), get_posture(postures, row)
        x, y = (math.copysign(1.0, angle), 0.0) if offsets.up.y else (math.cos(angle), math.sin(angle))
        put_posture(postures, row, Posture(x, y, -1.0 if hangs else 0.0, 0.0, flying.phase, flying.effort))
        states[row], held[row], has_target[row], is_tucked[row] = group.rest, perch, 1, 1
        if len(acts):
            acts[row] = IDLE
        if len(hanging):
            hanging[row] = hangs
        offsets.perches.give(perch, ids[row])
