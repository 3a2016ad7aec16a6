"""A group in a snapshot: its species, its modes and its columns."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import behavior
from teem.behaviors.directed import ASSIGNED_PERCH
from teem.engine.runtime.table import NO_ROW, Column
from teem.engine.spatial.point_tree import MOST_NEIGHBORS, UNSEARCHED
from teem.errors import TeemError
from teem.habitat.perches import NO_PERCH
from teem.locomotion.collision.riding import RIDE
from teem.routines.base import ROUTINES
from teem.routines.custom import routine
from teem.settings import MAX_COORDINATE_M, Coordinate, Settings, setting
from teem.simulation.groups.modes import Switch
from teem.simulation.groups.state import ASLEEP, GroupState
from teem.simulation.registry import free_name
from teem.simulation.storage import archive
from teem.simulation.storage.stored_species import write_species
from teem.simulation.world_state import WorldState
from teem.species.neighbors import is_capped

# Far beyond any animal's own, at a scale of 1. Larger ones overflow float32 on their way into a position.
_MOST_MAGNITUDES = {
    **dict.fromkeys(("velocity", "course", "course_change", "carried", "ride", "push", "turn_rate"), 1e6),
    "posture": 1e3,
    **dict.fromkeys(("whim", "away", "dodge", "bypass"), 2 * MAX_COORDINATE_M),
}
_NEW_IN_VERSION_2 = ("cohort", "stature", "sitting_radius", "ride", "hangs", "was_seated", "offered_at")

StoredPlace = tuple[Coordinate, Coordinate, Coordinate]


class _Lists(Settings):
    width: int = setting(ge=1, le=MOST_NEIGHBORS)


class _Review(Settings):
    place: StoredPlace | None


def write_group(
    group: GroupState, writer: archive.Writer, folder: str, files: dict[str, Any]
) -> dict[str, Any]:
    try:
        species = write_species(group.species, writer, files)
    except ValueError as error:
        raise TeemError(
            f"group {group.name!r} has a setting that is not plain data, so it can't be saved: {error}"
        ) from None
    columns = group.table.columns
    for name in columns:
        writer.array(f"{folder}/{name}", group.table.by_id(name))
    return {
        "name": group.name,
        "species": species,
        "state_names": group.state_names,
        "state_weights": {state: dict(each) for state, each in group.species.routine.state_weights.items()},
        "memory": {name: np.asarray(column.fill).tolist() for name, column in columns.items() if "." in name},
        "modes": [
            [each and each.model_dump(mode="json") for each in (cohort.modes.switch, cohort.modes.replaced)]
            for cohort in group.cohorts
        ],
        "past_contacts": group.past_contacts,
        "reviewed_from": group.reviewed_from,
        "is_among_solids": group.is_among_solids,
        "settled_tiles": None if group.settled_tiles is None else sorted(group.settled_tiles),
    }


def read_group(
    facts: dict[str, Any], reader: archive.Reader, folder: str, state: WorldState, version: int
) -> GroupState:
    tiles = facts["settled_tiles"]
    group = GroupState(
        free_name("group", facts["name"], state.groups),
        facts["species"],
        state.environment.settings.seed,
        state.processor,
        lives_on_tiles=tiles is not None,
    )
    if group.settled_tiles is not None:
        group.settled_tiles |= {(int(column), int(row)) for column, row in tiles}
    group.notice_flow(state.environment.has_flow(group.medium))
    if facts["is_among_solids"]:
        group.notice_solids()
    group.past_contacts = int(facts["past_contacts"])
    group.reviewed_from = _Review(place=facts["reviewed_from"]).place
    modes = [(facts["mode"], None)] * len(group.cohorts) if version == 1 else facts["modes"]
    for cohort, (switch, replaced) in zip(group.cohorts, modes, strict=True):
        cohort.modes.resume(Switch(**switch), state.clock.time)
        cohort.modes.replaced = replaced and Switch(**replaced)
    if not is_capped(group.species.neighbors):
        group.set_list_width(_Lists(width=reader.array(f"{folder}/neighbors").shape[1]).width)
    columns = _columns(group, reader, folder, state.groups.next_id, version)
    # States go by name, in case the routine has changed since.
    numbers = [
        group.state_names.index(name) if name in group.state_names else 0 for name in facts["state_names"]
    ]
    group.append(columns | {"state": np.array(numbers)[columns["state"]]})
    group.is_riding = RIDE.name in columns and bool(columns[RIDE.name].any())
    if version == 1:
        group.renew_traits()
    if (columns["activity"] == ASLEEP).any():
        group.set_activity(columns["activity"])
    if "perch" in columns:
        if (
            np.isnan(state.environment.habitat.perches.places(columns["perch"][columns["perch"] >= 0])).any()
            and not state.environment.habitat.perches.changed
        ):
            raise ValueError("an animal holds a perch that doesn't exist")
        state.environment.habitat.perches.assign(columns["perch"], columns["id"])
    if ASSIGNED_PERCH in columns:
        state.environment.habitat.perches.assign(columns[ASSIGNED_PERCH], columns["id"])
    return group


def register_functions(functions: Mapping[str, Callable[..., Any]], facts: dict[str, Any]) -> None:
    """Register the functions that were handed over, with the memory and states that they had when saved."""

    def is_new(name: str, known: Mapping[str, Any], role: str) -> bool:
        if name not in known and name not in functions:
            raise TeemError(f"uses the {role} {name!r}; register it first, or pass it in functions=[…]")
        return name in functions and getattr(known.get(name), "function", None) is not functions[name]

    def memory_of(name: str) -> dict[str, Any]:
        return {
            key.partition(".")[2]: first
            for key, first in facts["memory"].items()
            if key.partition(".")[0] == name
        }

    kinds = (kind.get("settings") or {} for kind in facts["species"]["kinds"].values())
    for name in (name for each in (facts["species"], *kinds) for name in each.get("behaviors", ())):
        if is_new(name, BEHAVIORS, "behavior"):
            behavior(functions[name], name=name, memory=memory_of(name))
    name = facts["species"]["routine"]["name"]
    if is_new(name, ROUTINES, "routine"):
        routine(
            functions[name],
            name=name,
            memory=memory_of(name),
            states=facts["state_names"],
            weights=facts["state_weights"],
        )


def _columns(
    group: GroupState, reader: archive.Reader, folder: str, next_id: int, version: int
) -> dict[str, np.ndarray]:
    """The stored columns, checked, since compiled code trusts them.

    Memory that a behavior has gained since starts afresh.
    """
    ids = reader.array(f"{folder}/id")
    columns = {
        name: _fitting(reader.array(f"{folder}/{name}"), column, len(ids))
        for name, column in group.table.columns.items()
        if reader.has(f"{folder}/{name}") or not ("." in name or (version == 1 and name in _NEW_IN_VERSION_2))
    }
    if columns.get("cohort", np.zeros(0)).max(initial=0) >= len(group.cohorts):
        raise ValueError("an animal is of no known kind")
    if (np.diff(ids, prepend=-1, append=next_id) <= 0).any():
        raise ValueError("its ids are out of order")
    if np.abs(columns["position"]).max(initial=0) > 2 * MAX_COORDINATE_M:
        raise ValueError("a position is out of range")
    for name in _MOST_MAGNITUDES.keys() & columns.keys():
        if np.abs(columns[name]).max(initial=0) > _MOST_MAGNITUDES[name] * max(group.species.scale, 1):
            raise ValueError("an animal's motion is out of range")
    if (
        ASSIGNED_PERCH in columns
        and (columns[ASSIGNED_PERCH] != NO_PERCH).any()
        and not group.species.routine.takes_orders
    ):
        raise ValueError("an animal that can't land is sent to a perch")
    if "partner" in columns and not ((columns["partner"] >= NO_ROW) & (columns["partner"] < len(ids))).all():
        raise ValueError("a partner is out of range")
    rows, counts = columns["neighbors"], columns["neighbor_count"]
    is_listed = np.arange(rows.shape[1]) < counts[:, None]
    in_range = (rows >= np.where(is_listed, 0, NO_ROW)) & (rows < len(ids))
    if not (in_range.all() and ((counts >= UNSEARCHED) & (counts <= rows.shape[1])).all()):
        raise ValueError("its neighbor lists are out of range")
    return columns


def _fitting(array: np.ndarray, column: Column, count: int) -> np.ndarray:
    if array.dtype != column.dtype or array.shape != (count, *column.shape) or not np.isfinite(array).all():
        raise ValueError(f"the column {column.name} doesn't fit its group")
    return array
