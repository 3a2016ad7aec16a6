"""Finding a setting such as `group.starling.count` among a scene's tables, and changing it."""

import copy
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from teem.errors import TeemError, unknown
from teem.scene.loading import TOP_KEYS
from teem.species.presets import plain_name
from teem.species.species import FILE_KEYS, read_species

Address = tuple[str | int, ...]
Change = tuple[Address, Any]

_STEP = r'"[^"]+"|[^."]+'
_COORDINATES = ("x", "y", "z")
_EVERY = "*"


def addresses_of(name: str, scene: dict[str, Any], folder: Path) -> list[Address]:
    """The address of a setting, or several for a name with `*`. The scene's loader checks the keys."""
    if not re.fullmatch(rf"(?:{_STEP})(?:\.(?:{_STEP}))*", name):
        raise TeemError("should be keys with dots between, such as group.starling.count")
    steps = [step.strip().strip('"') for step in re.findall(_STEP, name)]
    if steps[0] in ("seed", "version"):
        raise TeemError("can't be varied" + "; use --seeds" * (steps[0] == "seed"))
    if steps[0] not in TOP_KEYS:
        cure = "(a group's setting is written like group.starling.count)"
        raise TeemError(f"{unknown('key', steps[0], TOP_KEYS)} {cure}")
    return list(_find(scene, steps, (), folder))


def with_changes(scene: dict[str, Any], changes: Iterable[Change]) -> dict[str, Any]:
    changed = copy.deepcopy(scene)
    # Whole tables go first, so that they don't undo the changes inside them.
    for address, value in sorted(changes, key=lambda change: len(change[0])):
        table: Any = changed
        try:
            for depth, step in enumerate(address[:-1]):
                inner = table[step] if isinstance(step, int) else table.get(step)
                table[step] = _opened(inner, address[: depth + 1])
                table = table[step]
            if _is_behavior(address) and type(value) in (int, float):
                value = _opened(table.get(address[-1]), address) | {"weight": value}
            table[address[-1]] = copy.deepcopy(value)
        except (LookupError, TypeError, AttributeError):
            raise TeemError(
                f"{'.'.join(map(str, address))}: is gone after another change; drop one"
            ) from None
    return changed


def _find(node: Any, steps: list[str], address: Address, folder: Path) -> Iterator[Address]:
    if not steps:
        yield address
    elif address == ("group",) and isinstance(node, dict):  # [group] is taken for [[group]]
        _rows([node], steps[0], address, folder)
        yield from _find(node, steps[1:], address, folder)
    elif isinstance(node, list):
        for row in _rows(node, steps[0], address, folder):
            yield from _find(node[row], steps[1:], (*address, row), folder)
    else:
        table = node if isinstance(node, dict) else {}
        # A group's `model` is short for its `body.model`, and would win over it.
        if steps[0] == "body" and steps[1:] and steps[1] in FILE_KEYS and steps[1] in table:
            steps = steps[1:]
        key = steps[0]
        if address[-1:] == ("behaviors",):
            key = next((each for each in table if plain_name(each) == plain_name(key)), key)
        yield from _find(table.get(key), steps[1:], (*address, key), folder)


def _rows(items: list[Any], step: str, address: Address, folder: Path) -> list[int]:
    """The rows of a list that a step picks: by name, by number from 1, or as a coordinate."""
    names = [_name(item, row, folder) for row, item in enumerate(items)]
    if step in names:
        return [names.index(step)]
    if step == _EVERY and items:
        return list(range(len(items)))
    if step.isdecimal() and len(step) < 10 and 1 <= int(step) <= len(items):
        return [int(step) - 1]
    raise TeemError(unknown(str(address[-1]), step, names, lists=True))


def _name(item: Any, row: int, folder: Path) -> str:
    if isinstance(item, dict) and "name" in item:
        return str(item["name"])
    if isinstance(item, dict) and "species" in item:
        return read_species(item["species"], folder).name
    return _COORDINATES[row] if isinstance(item, int | float) and row < len(_COORDINATES) else str(row + 1)


def _opened(value: Any, address: Address) -> Any:
    """The table that a short form stands for."""
    if isinstance(value, dict | list):
        return value
    if _is_behavior(address) and type(value) in (int, float):
        return {"weight": value}
    if isinstance(value, str) and address[-1] in ("routine", *FILE_KEYS):
        return {"name" if address[-1] == "routine" else "file": value}
    return {}


def _is_behavior(address: Address) -> bool:
    return address[-2:-1] == ("behaviors",)
