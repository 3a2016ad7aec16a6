"""Measures that users write, as NumPy functions of a group at one moment."""

import functools
import math
import re
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from teem.engine.runtime.table import read_only
from teem.errors import TeemError
from teem.measure.moments import Moment
from teem.measure.order import MEASURES
from teem.typos import checks_keywords

OWN_MEASURES: dict[str, Callable[[Moment], Any]] = {}
OTHER_COLUMNS = ("source", "run", "seed", "group", "time", "teem_version", "error")
"""What tables of measures hold besides."""


@checks_keywords
def register(function: Callable[[Moment], Any] | None = None, /, *, name: str | None = None) -> Any:
    """Register a function as a measure, which `measure` and `sweep` then take along with their own.

    The function takes a `Moment`, and returns one number, or None where it has no answer.
    """
    if function is None:
        return functools.partial(register, name=name)
    name = name or getattr(function, "__name__", "")
    if not callable(function) or not re.fullmatch(r"[a-z][a-z0-9_]*", str(name)):
        raise TeemError(
            f"a measure is a function named in lower case, digits and _, not {name!r}; pass name=…"
        )
    if name in (*MEASURES, *OTHER_COLUMNS) or str(name).startswith("time_in_"):
        raise TeemError(f"teem uses the name {name!r} itself; give your measure another")
    OWN_MEASURES[str(name)] = function
    return function


def own_measures_of(moment: Moment) -> dict[str, float]:
    """An empty group has none, which spares each function that case."""
    if not OWN_MEASURES or not len(moment.ids):
        return dict.fromkeys(sorted(OWN_MEASURES), math.nan)
    # Read-only arrays keep one measure from changing what the next sees.
    shown = Moment._make(read_only(part.view()) if isinstance(part, np.ndarray) else part for part in moment)
    return {name: _number(name, OWN_MEASURES[name](shown)) for name in sorted(OWN_MEASURES)}


def _number(name: str, answer: Any) -> float:
    if answer is None:
        return math.nan
    value = np.asarray(answer if np.isscalar(answer) or isinstance(answer, np.ndarray) else None)
    if value.size != 1 or value.dtype.kind not in "biuf":
        raise TeemError(f"measure {name!r} should return one number or None, not {reprlib.repr(answer)}")
    return float(value.item())
