"""A sweep's results, and the files that they go to."""

import csv
import importlib.util
import json
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from teem.batch.plots import plot_sweep
from teem.errors import TeemError, unknown
from teem.files import PathLike, noting_inputs, plain_cell, whole_output
from teem.measure.plots import PICTURES, new_figure

TABLES = (".csv", ".parquet")

_TEXT_COLUMNS = ("group", "teem_version", "error")
_ROWS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Table:
    """What `sweep` found. `table["polarization"]` is a column as an array."""

    rows: list[dict[str, Any]]
    """All have the same keys, with None for what isn't known. `pandas.DataFrame` takes them."""
    varied: tuple[str, ...]
    measures: tuple[str, ...]
    is_sample: bool = False
    _sources: Collection[Path] = field(default=(), compare=False)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.rows[0])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> np.ndarray:
        if column not in self.columns:
            raise TeemError(unknown("column", column, self.columns))
        values = [row[column] for row in self.rows]
        if column in self.measures:
            return np.array([math.nan if value is None else value for value in values], float)
        if all(type(value) in (int, float) for value in values):
            return np.array(values)
        return np.fromiter(values, object, len(values))

    def __repr__(self) -> str:
        shown = [name for name in (*self.varied, "seed", "group", "time") if name in self.columns]
        shown += [name for name in ("polarization", "rotation", "nearest_neighbor") if name in self.columns]
        lines = [shown, *([_short(row[name]) for name in shown] for row in self.rows[:_ROWS_SHOWN])]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        body = "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)
        return f"{body}\n({len(self):,} rows and {len(self.columns)} columns in all)"

    def write(self, output: PathLike, *, show: str | Iterable[str] = ()) -> None:
        """Write `.csv` or `.parquet`, or plot the measures in `show` to `.png`, `.svg` or `.pdf`."""
        kind, shown = check_output(output), checked_shown(show, self.measures)
        with noting_inputs(self._sources), whole_output(output) as draft:
            if kind in PICTURES:
                plot_sweep(draft, self.rows, self.varied, shown, is_sample=self.is_sample)
            elif kind == ".parquet":
                self._write_parquet(draft)
            else:
                with draft.open("w", encoding="utf-8", newline="") as file:
                    lines = (self.columns, *(row.values() for row in self.rows))
                    csv.writer(file).writerows(map(_cell, line) for line in lines)

    def _write_parquet(self, path: Path) -> None:
        import pyarrow
        import pyarrow.parquet

        columns = {}
        for name in self.columns:
            values = [row[name] for row in self.rows]
            kinds = {type(value) for value in values if value is not None}
            if name in self.measures:
                columns[name] = pyarrow.array(values, pyarrow.float64())
            elif name in _TEXT_COLUMNS or not (kinds <= {int, float} or kinds == {bool}):
                texts = [value if value is None else _text(value) for value in values]
                columns[name] = pyarrow.array(texts, pyarrow.string())
            else:
                is_huge = kinds == {int} and max(filter(None, values), default=0) >= 2**63
                columns[name] = pyarrow.array(values, pyarrow.uint64() if is_huge else None)
        pyarrow.parquet.write_table(pyarrow.table(columns), path)


def check_output(output: PathLike) -> str:
    """The output's suffix, once it is known that all that it takes to write it is installed."""
    kind = Path(output).suffix.lower()
    if kind not in (*TABLES, *PICTURES):
        raise TeemError(f"{output}: can't write that; use {', '.join((*TABLES, *PICTURES))}")
    if Path(output).is_dir():
        raise TeemError(f"{output}: this is a folder; name a file to write")
    if kind == ".parquet" and importlib.util.find_spec("pyarrow") is None:
        raise TeemError("Parquet needs PyArrow; run: pip install pyarrow")
    if kind in PICTURES:
        new_figure(1, 1)
    return kind


def checked_shown(show: str | Iterable[str], measures: Sequence[str]) -> list[str]:
    """The time in any state passes, since it has no column if nobody was in that state."""
    names = [name.strip() for name in (show.split(",") if isinstance(show, str) else show) if name.strip()]
    for name in names:
        if name not in measures and not name.startswith("time_in_"):
            raise TeemError(f"show: {unknown('measure', name, measures)}")
    return names or ["polarization", "rotation"]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(value: Any) -> Any:
    return value if value is None or type(value) in (int, float) else plain_cell(_text(value))


def _short(value: Any) -> str:
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else _text(value)
