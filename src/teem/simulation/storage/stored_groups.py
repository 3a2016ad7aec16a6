"""A group in a snapshot: its species, its modes and its columns."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import behavior
from teem.behaviors.directed import ASSIGNED_PERCH
from teem.engine.runtime.table import Column
from teem.engine.spatial.point_tree import MOST_NEIGHBORS
from teem.errors import TeemError
from teem.habitat.landmarks import place_from, point_from, spot_from
from teem.habitat.perch_search import NO_PERCH
from teem.routines.base import ROUTINES
from teem.routines.custom import routine
from teem.settings import Coordinate, Settings, setting
from teem.simulation.groups.cohorts import CohortData
from teem.simulation.groups.modes import Modes, ModeSwitch, Switch
from teem.simulation.groups.state import GroupState
from teem.simulation.groups.validity import fault_in_columns, resume
from teem.simulation.registry import free_name
from teem.simulation.storage import archive
from teem.simulation.storage.old_perches import rematch_perches
from teem.simulation.storage.stored_species import write_species
from teem.simulation.world_state import WorldState
from teem.species.neighbors import is_capped

_NEW_IN_VERSION_2 = ("cohort", "stature", "sitting_radius", "ride", "hangs", "was_seated", "offered_at")
_WORKED_OUT = ("is_afloat",)
"""The rules fill these in again by themselves, so a snapshot may lack them."""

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
        "modes": [_switches_of(group.modes, cohort) for cohort in group.tuning.cohorts],
        "has_cluster_mode": group.tuning.has_cluster_mode,
        "past_contacts": group.past_contacts,
        "reviewed_from": place_from(group.reviewed_from),
        "is_among_solids": group.is_among_solids,
        "settled_tiles": None if group.settled_tiles is None else sorted(group.settled_tiles),
    }


def read_group(
    facts: dict[str, Any], reader: archive.Reader, folder: str, state: WorldState, version: int
) -> GroupState:
    tiles = facts["settled_tiles"]
    group = GroupState(
        state.heap,
        free_name("group", facts["name"], state.groups),
        facts["species"],
        state.environment,
        state.processor,
        lives_on_tiles=tiles is not None,
    )
    if group.settled_tiles is not None:
        group.settled_tiles |= {(int(column), int(row)) for column, row in tiles}
    if facts.get("has_cluster_mode"):
        group.add_cluster_mode()
    group.past_contacts = int(facts["past_contacts"])
    group.reviewed_from = point_from(_Review(place=facts["reviewed_from"]).place)
    modes = [(facts["mode"], None)] * len(group.cohorts) if version == 1 else facts["modes"]
    _resume_modes(group.modes, modes, state.clock.time)
    is_fixed, stored = is_capped(group.species.neighbors), reader.array(f"{folder}/neighbors")
    width = group.list_width if is_fixed else _Lists(width=stored.shape[1]).width
    around = {
        "is_among_solids": bool(facts["is_among_solids"]),
        "is_in_play": reader.has(f"{folder}/purpose"),
    }
    group.declare(group.circumstances._replace(**around), width)
    columns = _columns(group, reader, folder, version)
    # States go by name, in case the routine has changed since.
    numbers = [
        group.state_names.index(name) if name in group.state_names else 0 for name in facts["state_names"]
    ]
    group.append(columns | {"state": np.array(numbers)[columns["state"]]})
    if fault := fault_in_columns(group, state.groups.next_id):
        raise ValueError(fault)
    if version == 1:
        group.tuning.traits.write(group.table, 0, len(group.table))
    if version == 1 and not state.environment.space.is_flat:
        rematch_perches(group, state.environment.habitat)
    if not resume(group, state.environment.habitat.perches):
        raise ValueError("an animal holds a perch that doesn't exist")
    return group


def _switches_of(modes: Modes, cohort: CohortData) -> list[dict[str, Any] | None]:
    def stored(switch: ModeSwitch, field: str) -> dict[str, Any]:
        weights = {each.name: getattr(each, field) for each in cohort.behaviors}
        before = {name: weight for name, weight in weights.items() if not math.isnan(weight)}
        return switch._asdict() | {"before": before, "around": switch.around.as_place()}

    return [
        stored(modes.switch, "before"),
        stored(modes.replaced, "before_replaced") if modes.is_replaced else None,
    ]


def _resume_modes(modes: Modes, stored: list[Any], time: float) -> None:
    for cohort, pair in zip(modes.cohorts, stored, strict=True):
        switch, replaced = (Switch(**each or {}) for each in pair)
        for each in cohort.behaviors:
            each.before, each.before_replaced = (
                one.before.get(each.name, math.nan) for one in (switch, replaced)
            )
        modes.switch, modes.replaced = (
            ModeSwitch(one.mode, one.start, one.blend, spot_from(one.around)) for one in (switch, replaced)
        )
        modes.is_replaced = pair[1] is not None
    modes.fill(time)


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


def _columns(group: GroupState, reader: archive.Reader, folder: str, version: int) -> dict[str, np.ndarray]:
    """The stored columns. Memory that a behavior has gained since starts afresh."""
    ids = reader.array(f"{folder}/id")
    columns = {
        name: _fitting(reader.array(f"{folder}/{name}"), column, len(ids))
        for name, column in group.table.columns.items()
        if reader.has(f"{folder}/{name}")
        or not ("." in name or name in _WORKED_OUT or (version == 1 and name in _NEW_IN_VERSION_2))
    }
    if (
        ASSIGNED_PERCH in columns
        and (columns[ASSIGNED_PERCH] != NO_PERCH).any()
        and not group.species.routine.takes_orders
    ):
        raise ValueError("an animal that can't land is sent to a perch")
    return columns


def _fitting(array: np.ndarray, column: Column, count: int) -> np.ndarray:
    if array.shape == (count, math.prod(column.shape) * bool(count)):
        array = array.reshape(count, *column.shape)
    if array.dtype != column.dtype or array.shape != (count, *column.shape) or not np.isfinite(array).all():
        raise ValueError(f"the column {column.name} doesn't fit its group")
    return array
