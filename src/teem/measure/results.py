"""What measuring found, and its medians as text."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from teem.measure.order import OF_MANY
from teem.measure.samples import PER_ANIMAL, PERCENTILES, Distribution


@dataclass(frozen=True)
class Measures:
    """What `measure` found. Each part is by group."""

    source: str
    series: Mapping[str, Mapping[str, np.ndarray]]
    """`"time"` and each measure, with a number for each moment."""
    states: Mapping[str, Mapping[str, float]]
    """The share of all the animals' time that was spent in each state."""
    distributions: Mapping[str, Mapping[str, Distribution]] = field(default_factory=dict)
    """The samples of each measure that has them, from all the animals at all the moments."""
    fps: float | None = None
    """The frame rate at which those were taken."""

    _sources: Collection[Path] = field(default=(), repr=False, compare=False)
    _own: Collection[str] = field(default=(), repr=False, compare=False)
    """The names of the user's measures, which may be those of `PER_ANIMAL` too."""

    @property
    def medians(self) -> dict[str, dict[str, float]]:
        """Each measure's median over the moments, then each state's share as `time_in_…`."""
        return {
            group: {name: _median(series, name) for name in series if name != "time"}
            | {
                name: float(each.percentiles([50])[0])
                for name, each in self.distributions.get(group, {}).items()
                if name in PER_ANIMAL and name not in self._own
            }
            | {f"time_in_{state}": share for state, share in self.states[group].items()}
            for group, series in self.series.items()
        }

    def __repr__(self) -> str:
        return table(self)


def table(*results: Measures) -> str:
    """The medians as text, with a column for each group of each source."""
    columns = [
        (result.source, group, medians) for result in results for group, medians in result.medians.items()
    ]
    names = dict.fromkeys(name for *_, medians in columns for name in medians)
    rows = [["", *(column[0] for column in columns)], ["", *(column[1] for column in columns)]]
    rows += [[name, *(short(medians.get(name, math.nan)) for *_, medians in columns)] for name in names]
    return aligned(rows)


def percentile_table(*results: Measures) -> str:
    """The 10th, 50th and 90th percentiles as text, with the number of samples."""
    rows = [["", *(f"{each}%" for each in PERCENTILES), "samples"]]
    for result in results:
        for group, distributions in result.distributions.items():
            rows.append([f"{result.source}: {group}, at {result.fps or 0:.4g} fps", *[""] * 4])
            for name, each in distributions.items():
                rows.append([f"  {name}", *map(short, each.percentiles()), f"{len(each.values):,}"])
    return aligned(rows)


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    )


def _median(series: Mapping[str, np.ndarray], name: str) -> float:
    known = series[name][~np.isnan(series[name])]
    # The few moments that had enough animals don't speak for the rest.
    if name in OF_MANY and 2 * len(known) < np.count_nonzero(series["count"]):
        return math.nan
    return float(np.median(known)) if len(known) else math.nan


def short(number: float) -> str:
    if math.isnan(number):
        return "-"
    return f"{number:.0f}" if abs(number) >= 1000 or number % 1 == 0 else f"{number:.3g}"
