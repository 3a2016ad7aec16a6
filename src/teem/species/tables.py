"""Applying a user's changes to those tables of a species whose keys are names."""

from collections.abc import Mapping
from typing import Any

from teem.behaviors.base import BEHAVIORS, Behavior
from teem.errors import unknown
from teem.routines.base import ROUTINES, Flocking, Routine
from teem.settings import SettingError, text_keys
from teem.species.kinds import Kind
from teem.species.presets import plain_name


def changed_kinds(old: Mapping[str, Kind], changes: Any) -> Any:
    if not isinstance(changes, Mapping):
        return changes
    kinds = dict(old)
    for name, change in text_keys(changes).items():
        try:
            kinds[name] = (
                kinds.get(name, Kind()).changed(**text_keys(change))
                if isinstance(change, Mapping)
                else change
            )
        except SettingError as error:
            raise error.within("kinds", name) from None
    return kinds


def changed_routine(old: Routine, change: Any) -> Routine:
    if isinstance(change, Routine):
        return change
    table = text_keys(change) if isinstance(change, Mapping) else {"name": change or Flocking.name}
    name = plain_name(str(table.pop("name", old.name)))
    if name not in ROUTINES:
        cure = "(register one of your own with @teem.routine or --plugin)"
        raise SettingError(f"{unknown('routine', name, ROUTINES)} {cure}", ("routine",))
    try:
        return old.changed(**table) if name == old.name else ROUTINES[name](**table)
    except SettingError as error:
        raise error.within("routine") from None


def check_nesting(key: str, tables: Any) -> None:
    """Modes and states are two tables deep: by name, and then by behavior."""
    example = f"as in {key} = {{ {'tight' if key == 'modes' else 'fly'} = {{ cohesion = 20 }} }}"
    if not isinstance(tables, Mapping):
        raise SettingError(f"should be a table of named tables, {example}", (key,))
    for name, weights in tables.items():
        if not isinstance(weights, Mapping):
            raise SettingError(f"should be a table of behaviors' weights, {example}", (key, str(name)))
        for behavior, weight in weights.items():
            if isinstance(weight, Mapping):
                fault = f"is a table, but {key} hold only a weight for each behavior, {example}"
                raise SettingError(fault, (key, str(name), str(behavior)))


def changed_weights(old: Mapping[str, Mapping[str, float]], changes: Any) -> Any:
    """False removes a table."""
    if not isinstance(changes, Mapping):
        return changes
    tables = {
        **old,
        **{
            name: {**old.get(name, {}), **each} if isinstance(each, Mapping) else each
            for name, each in changes.items()
        },
    }
    return {name: table for name, table in tables.items() if table is not False and table is not None}


def changed_behaviors(behaviors: Mapping[str, Behavior], changes: Any) -> dict[str, Behavior]:
    if not isinstance(changes, Mapping):
        raise SettingError(f"should be a table of behaviors by name, not {changes!r}", ("behaviors",))
    merged = dict(behaviors)
    for typed, change in text_keys(changes).items():
        name = plain_name(typed)
        if name not in BEHAVIORS:
            cure = "(register one of your own with @teem.behavior or --plugin)"
            raise SettingError(f"{unknown('behavior', typed, BEHAVIORS)} {cure}", ("behaviors",))
        try:
            if change is None or change is False:
                merged.pop(name, None)
            elif isinstance(change, Behavior):
                merged[name] = change
            else:
                table = (
                    {}
                    if change is True
                    else text_keys(change)
                    if isinstance(change, Mapping)
                    else {"weight": change}
                )
                merged[name] = merged[name].changed(**table) if name in merged else BEHAVIORS[name](**table)
        except SettingError as error:
            raise error.within("behaviors", name) from None
    # In a fixed order, so that equal settings give equal sums however they were arrived at.
    return dict(sorted(merged.items()))
