"""Walking a scene's tables, so that an error can say which one it is in."""

import contextlib
from collections.abc import Iterator
from typing import Any

from teem.errors import TeemError
from teem.settings import SettingError


@contextlib.contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except TeemError as error:
        raise TeemError(f"{place}: {error}") from None


def single(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SettingError("should be one table, with its keys on the lines below")
    return value


def numbered(
    scene: dict[str, Any], name: str
) -> Iterator[tuple[contextlib.AbstractContextManager[None], dict[str, Any]]]:
    """Each table of a kind, with the `within` to handle it in. `[group]` is taken for `[[group]]`."""
    value = scene.get(name, [])
    tables = [value] if isinstance(value, dict) else value
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise SettingError(f"should be tables that each start with [[{name}]]", (name,))
    return ((within(f"[[{name}]] {number}"), table) for number, table in enumerate(tables, 1))
