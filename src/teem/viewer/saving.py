"""Writing changed settings into a scene's text, and leaving the rest of it as it was."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from teem.errors import TeemError

_PLACEHOLDER = "teem-placeholder"
# The key that a lone value is short for. For any other table, it is a behavior's weight.
_SHORT_FOR = {"routine": "name", "model": "file", "sprite": "file"}


class Place(NamedTuple):
    """The address of a setting."""

    group: str | None
    """The group's name, or None for the world's own settings."""
    keys: tuple[str, ...]


def nested(keys: tuple[str, ...], value: Any) -> Any:
    return {keys[0]: nested(keys[1:], value)} if keys else value


def with_edits(text: str, edits: Mapping[Place, Any], groups: list[str]) -> str:
    """`groups` names the file's groups in order. A value of None takes its key out."""
    for place, value in edits.items():
        start: tuple[Any, ...] = ()
        scene = tomllib.loads(text)
        if place.group is not None:
            start = ("group", groups.index(place.group)) if isinstance(scene["group"], list) else ("group",)
        keys = place.keys
        if keys[:2] in (("body", "model"), ("body", "sprite")) and keys[1] in _descend(scene, start):
            keys = keys[1:]  # A group's own `model` wins over its body's.
        text = _edited(text, scene, (*start, *keys), _plain(value))
    return text


def value_at(text: str, place: Place, groups: list[str]) -> Any:
    """What a scene's text says of a setting, or of the table that is written short for it. It may be None."""
    found: Any = tomllib.loads(text)
    if place.group is not None:
        found = (
            found["group"][groups.index(place.group)] if isinstance(found["group"], list) else found["group"]
        )
    for key in place.keys:
        found = found.get(key) if isinstance(found, dict) else found
    return found


def relative_to(folder: Path, key: str, value: Any) -> Any:
    """A setting whose paths start at a scene's folder, so that the scene can move."""
    value = _plain(value)
    if isinstance(value, dict):
        return {name: relative_to(folder, name, each) for name, each in value.items()}
    if isinstance(value, list):
        return [relative_to(folder, key, each) for each in value]
    if key not in ("file", "model", "sprite") or not isinstance(value, str):
        return value
    try:
        return Path(os.path.relpath(Path(value).expanduser(), folder)).as_posix()
    except ValueError:  # on another drive
        return value


def toml_text(value: Any) -> str:
    """A value as it is typed in a scene file."""
    return _item(_plain(value)).as_string()


def _edited(text: str, wanted: dict[str, Any], path: tuple[Any, ...], value: Any) -> str:
    """TOML has many spellings, so each way of writing is read back, until one says what is wanted."""
    table, depth = wanted, 0
    while depth < len(path) - 1 and isinstance(_get(table, path[depth]), dict | list):
        table, depth = table[path[depth]], depth + 1
    key, below, old = path[depth], path[depth + 1 :], _get(table, path[depth])
    if value is None and (below or old is None):
        return text
    if below and old is not None:  # such as `cohesion = 8`, which is short for a table
        short = {} if isinstance(old, bool) else {_SHORT_FOR.get(key, "weight"): old}
        value = value if below == tuple(short) else short | nested(below, value)
        path, below = path[: depth + 1], ()
    if value is None:
        del table[key]
    else:
        table[key] = nested(below, value)
    for attempt in _attempts(text, path, depth, value, is_new=old is None):
        try:
            if tomllib.loads(attempt) == wanted:
                return attempt
        except tomllib.TOMLDecodeError:
            continue
    name = ".".join(each for each in path if isinstance(each, str))
    raise TeemError(f"{name} can't be fitted into this file's layout; set it there to {toml_text(value)}")


def _attempts(text: str, path: tuple[Any, ...], depth: int, value: Any, *, is_new: bool) -> Iterator[str]:
    """`path[:depth]` leads through tables that exist."""
    if is_new and depth == 0 and (len(path) > 1 or isinstance(value, dict)):
        lines = "".join(f"{key} = {toml_text(each)}\n" for key, each in nested(path[1:], value).items())
        yield f"{text.rstrip()}\n\n[{path[0]}]\n{lines}"
    if is_new:
        for header in range(depth, -1, -1):
            document = tomlkit.parse(text)
            table = _descend(document, path[:header])
            if isinstance(table, Table) and not table.is_super_table():
                table[_PLACEHOLDER] = 0
                yield _in_place_of_placeholder(document.as_string(), path[header:], value)
                break
    document = tomlkit.parse(text)
    try:
        table = _descend(document, path[:depth])
        if value is None:
            del table[path[depth]]
        elif isinstance(value, dict) and isinstance(table.get(path[depth]), Table):
            _refill(table[path[depth]], value)
        else:
            table[path[depth]] = _item(nested(path[depth + 1 :], value))
        yield document.as_string()
    except (TOMLKitError, ValueError):
        return


def _refill(table: Table, values: dict[str, Any]) -> None:
    for key in table.keys() - values.keys():
        del table[key]
    for key, value in values.items():
        table[key] = _item(value)


def _in_place_of_placeholder(text: str, keys: tuple[str, ...], value: Any) -> str:
    """The new line goes under the table's last key, since comments after that may head the next table."""
    lines = text.splitlines(keepends=True)
    row = next(row for row, line in enumerate(lines) if line.lstrip().startswith(_PLACEHOLDER))
    del lines[row]
    while row and (not lines[row - 1].strip() or lines[row - 1].lstrip().startswith("#")):
        row -= 1
    dotted = ".".join(tomlkit.key(key).as_string() for key in keys)
    lines.insert(row, f"{dotted} = {toml_text(value)}\n")
    return "".join(lines)


def _descend(table: Any, path: tuple[Any, ...]) -> Any:
    for key in path:
        table = table[key]
    return table


def _get(table: Any, key: Any) -> Any:
    return table[key] if isinstance(table, list) else table.get(key)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items() if each is not None}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _item(value: Any) -> Any:
    return tomlkit.value(_inline(value))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {_inline(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomlkit.item(value).as_string()
