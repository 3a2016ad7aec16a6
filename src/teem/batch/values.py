"""The values that a setting is varied over, from Python or from text."""

import json
import math
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.readers.toml import parsed

MOST_RUNS = 100_000

_NUMBER = r"\s*([-+]?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?)\s*"
_STEPS = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_BETWEEN = re.compile(rf"\s*(log:)?{_NUMBER}\.\.{_NUMBER}")
_PIECES = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|.""", re.DOTALL)


@dataclass(frozen=True)
class Between:
    """Any number from `low` to `high`, for a random sample. With `log`, each decade is as likely."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        ends = self.low, self.high
        if not all(isinstance(end, int | float | np.number) and math.isfinite(end) for end in ends):
            raise TeemError(f"a range should be between two numbers, not {self.low!r} and {self.high!r}")
        if self.low >= self.high or (self.log and self.low <= 0):
            cure = "put the lower end first" + ", and above 0" * self.log
            raise TeemError(f"there is nothing from {self.low:g} to {self.high:g}; {cure}")


def checked_values(given: Any) -> list[Any] | Between:
    """The distinct values of a setting, as plain data. Text is read as on the command line."""
    if isinstance(given, str) and (between := _BETWEEN.fullmatch(given)):
        return Between(float(between[2]), float(between[3]), log=bool(between[1]))
    if isinstance(given, Between):
        return given
    if isinstance(given, str):
        given = (value for item in _items(given) for value in _read(item))
    elif isinstance(given, set | frozenset):
        given = sorted(given, key=repr)
    elif isinstance(given, Mapping) or not isinstance(given, Iterable):
        given = [given]
    values = [_plain(value) for value in islice(given, MOST_RUNS + 1)]
    if not values:
        raise TeemError("has no values, so there is nothing to run; give some, such as 1,2,3 or 0:10:2")
    if len(values) > MOST_RUNS:
        raise TeemError(f"has over {MOST_RUNS:,} values; take larger steps")
    return list({json.dumps(value): value for value in values}.values())


def _items(text: str) -> list[str]:
    """Split at the commas that are outside of brackets and quotes."""
    items, depth = [""], 0
    for piece in _PIECES.findall(text):
        depth += (piece in "[{") - (piece in "]}")
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]


def _read(item: str) -> Iterable[Any]:
    if steps := _STEPS.fullmatch(item):
        return _stepped(steps[1], steps[2], steps[3] or "1")
    if _BETWEEN.fullmatch(item):
        raise TeemError(f"the range {item} can't be listed with other values; give it alone")
    if re.fullmatch(_NUMBER, item):
        return [int(item) if _is_whole(item) else float(item)]
    if item.lower() in ("true", "false"):
        return [item.lower() == "true"]
    if item[0] not in "[{\"'":
        return [item]
    try:
        return [parsed(f"value = {item}")["value"]]
    except ValueError:
        raise TeemError(
            f'can\'t read {reprlib.repr(item)}; write it as in a scene file, such as [0,10] or "text"'
        ) from None


def _stepped(*texts: str) -> Iterator[int | float]:
    """The values of a range, counted in decimals so that 0:1:0.1 has 0.3 and ends at 1."""
    start, stop, step = map(Decimal, texts)
    if not step or (stop - start) / step < 0:
        raise TeemError(f"{':'.join(texts)} has no values; write START:STOP:STEP, such as 0:10:2")
    kind = int if _is_whole(texts[0]) and _is_whole(texts[2]) else float
    return (kind(start + count * step) for count in range(int((stop - start) / step) + 1))


def _is_whole(number: str) -> bool:
    return number.lstrip("+-").isdigit()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TeemError(f"can't be {reprlib.repr(value)}; give numbers, text, lists or dicts, as in a scene file")
