"""Any table of settings as a tree, from its own metadata. So a new setting needs no code in the viewer."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from teem.settings import Settings, unit_of
from teem.species.moving import locomotion_of
from teem.species.species import Species


class Entry(NamedTuple):
    """A setting, or a table if it has `children`."""

    keys: tuple[str, ...]
    about: str
    value: Any = None
    unit: str = ""
    limits: tuple[float, float] = (-math.inf, math.inf)
    choices: tuple[Any, ...] = ()
    is_whole: bool = False
    """Whether its number can't have a fraction."""
    children: "tuple[Entry, ...]" = ()

    def leaves(self) -> Iterator["Entry"]:
        for child in self.children:
            yield from child.leaves() if child.children else (child,)


def species_outline(species: Species) -> Entry:
    own_first = {**species.behaviors, **species._all_behaviors}
    values = dict(species) | {"behaviors": own_first}
    way = locomotion_of(species)
    # Where a way of moving has its own speeds, `flight` follows from them.
    first = "behaviors", "routine", way.name if way.speed_unit else "flight"
    order = [*first, *(key for key in values if key not in (*first, "flight", "name"))]
    entries = [_entry((key,), Species.model_fields[key], values[key]) for key in order]
    # A table with nothing in it has nothing to tune.
    return Entry((), "", children=tuple(each for each in entries if each.children or _is_number(each.value)))


def outline(settings: Settings, keys: tuple[str, ...], without: Collection[str] = ()) -> Entry:
    fields, about = type(settings).model_fields, (type(settings).__doc__ or "").strip().partition("\n")[0]
    children = (_entry((*keys, key), fields[key], value) for key, value in settings if key not in without)
    return Entry(keys, about, settings, children=tuple(children))


def _entry(keys: tuple[str, ...], field: FieldInfo, value: Any) -> Entry:
    about = field.description or ""
    if isinstance(value, Settings):
        table = outline(value, keys)
        return table._replace(about=table.about or about)
    if isinstance(value, Mapping) and all(isinstance(each, Settings | Mapping) for each in value.values()):
        children = tuple(_table((*keys, key), each, about) for key, each in value.items() if each)
        return Entry(keys, about, value, children=children)
    kinds = (field.annotation, *get_args(field.annotation))
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    is_whole = int in kinds and float not in kinds
    return Entry(keys, about, value, unit_of(field), _limits(field), choices, is_whole)


def _table(keys: tuple[str, ...], table: Settings | Mapping[str, float], about: str) -> Entry:
    if isinstance(table, Settings):
        return outline(table, keys)
    weights = (Entry((*keys, name), about, weight, limits=(0, math.inf)) for name, weight in table.items())
    return Entry(keys, about, table, children=tuple(weights))


def _limits(field: FieldInfo) -> tuple[float, float]:
    found = {
        name: getattr(each, name)
        for each in field.metadata
        for name in ("ge", "gt", "le", "lt")
        if hasattr(each, name)
    }
    return found.get("ge", found.get("gt", -math.inf)), found.get("le", found.get("lt", math.inf))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)
