"""The combinations of settings to run: a whole grid, or a random sample."""

import itertools
import math
import random
from collections.abc import Iterable, Mapping
from typing import Any

from teem.batch.formulas import Formula
from teem.batch.values import MOST_RUNS, Between, checked_values
from teem.errors import TeemError
from teem.scene.loading import TOP_KEYS
from teem.scene.tables import within

Point = dict[str, Any]
"""A value for each varied name."""


class Grid:
    def __init__(self, vary: Any, derive: Any, sample: int | None, seed: int) -> None:
        self.axes: dict[str, list[Any] | Between] = {}
        for name, values in _by_name("vary", vary, '{"group.starling.count": [100, 200]}').items():
            with within(f"vary {name}"):
                self.axes[name] = checked_values(values)
        self._formulas: dict[str, Formula] = {}
        for name, text in _by_name("derive", derive, '{"group.starling.radius": "2 * x"}').items():
            with within(f"derive {name}"):
                if name in self.axes:
                    raise TeemError("is varied too; choose one")
                self._formulas[name] = Formula(text)
        self.is_sample = sample is not None
        self.points = self._all() if sample is None else self._sample(sample, random.Random(f"sample {seed}"))
        self.rows = [self.completed(point) for point in self.points]
        """The points, with what is derived from them."""
        used = set().union(*(formula.names for formula in self._formulas.values()))
        self.variables = {name for name in used if name.isidentifier() and name not in TOP_KEYS}
        """The names that are only for formulas, and set nothing themselves."""

    def completed(self, point: Point) -> Point:
        row = dict(point)
        for name, formula in self._formulas.items():
            with within(f"derive {name}"):
                row[name] = formula.value(row)
        return row

    def _all(self) -> list[Point]:
        lists = []
        for name, axis in self.axes.items():
            if isinstance(axis, Between):
                raise TeemError(
                    f"vary {name}: a range without steps is for a random sample; add --sample 50, "
                    f"or write {axis.low:g}:{axis.high:g}:STEP"
                )
            lists.append(axis)
        if (size := math.prod(map(len, lists))) > MOST_RUNS:
            raise TeemError(f"the grid has {size:,} points, over {MOST_RUNS:,}; thin it, or use --sample")
        return self._named(itertools.product(*lists))

    def _sample(self, count: int, rng: random.Random) -> list[Point]:
        if not self.axes:
            raise TeemError("sample: there is nothing to sample; vary a setting, or ask for more seeds")
        lists = [axis for axis in self.axes.values() if isinstance(axis, list)]
        if len(lists) < len(self.axes):
            columns = [_strata(axis, count, rng) for axis in self.axes.values()]
            return self._named(zip(*columns, strict=True))
        if count >= math.prod(map(len, lists)):
            return self._all()
        picks: set[tuple[int, ...]] = set()
        while len(picks) < count:
            picks.add(tuple(int(rng.random() * len(values)) for values in lists))
        return self._named(map(list.__getitem__, lists, pick) for pick in sorted(picks))

    def _named(self, combinations: Iterable[Iterable[Any]]) -> list[Point]:
        return [dict(zip(self.axes, values, strict=True)) for values in combinations]


def _strata(axis: list[Any] | Between, count: int, rng: random.Random) -> list[Any]:
    """One value from each of `count` equal parts, in a random order: a side of a Latin hypercube."""
    shares = sorted(((part + rng.random()) / count for part in range(count)), key=lambda _: rng.random())
    if isinstance(axis, Between):
        low, high = float(axis.low), float(axis.high)
        return [low * (high / low) ** share if axis.log else low + (high - low) * share for share in shares]
    return [axis[min(int(share * len(axis)), len(axis) - 1)] for share in shares]


def _by_name(option: str, given: Any, example: str) -> Mapping[str, Any]:
    if given is not None and not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
        raise TeemError(f"{option}: should be a dict by the settings' names, such as {example}")
    return given or {}
