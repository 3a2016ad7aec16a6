"""Writing measures to a table or a plot."""

import csv
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.files import PathLike, noting_inputs, plain_cell, sources_of, whole_output
from teem.measure.plots import PICTURES, plot, plot_distributions
from teem.measure.results import Measures
from teem.typos import checks_keywords

_WRITTEN = (5, 10, 25, 50, 75, 90, 95)


@checks_keywords
def write(output: PathLike, *results: Measures, series: bool = False, distributions: bool = False) -> None:
    """Write medians, or with `series` every moment, as `.csv` or `.json`. A picture's name gives plots.

    With `distributions`, a table has each measure's percentiles and histogram, and a picture the histograms.
    """
    kind = check_output(output)
    if series and distributions:
        raise TeemError("a file holds either series or distributions; write one of each")
    with noting_inputs(sources_of(*results)), whole_output(output) as draft:
        if kind in PICTURES:
            (plot_distributions if distributions else plot)(draft, results)
            return
        rows = [
            row
            for result in results
            for row in (_distribution_rows(result) if distributions else _rows(result, series))
        ]
        with draft.open("w", encoding="utf-8", newline="") as file:
            if kind == ".json":
                json.dump(rows, file, indent=1)
            else:
                names = list(dict.fromkeys(name for row in rows for name in row))
                lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
                csv.writer(file).writerows(
                    [plain_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
                )


def check_output(output: PathLike) -> str:
    kind = Path(output).suffix.lower()
    if kind not in (".csv", ".json", *PICTURES):
        raise TeemError(f"{output}: can't write that; use .csv, .json, {', '.join(PICTURES)}")
    return kind


def _distribution_rows(result: Measures) -> list[dict[str, Any]]:
    rows = []
    for group, distributions in result.distributions.items():
        for name, each in distributions.items():
            row: dict[str, Any] = {
                "source": result.source,
                "group": group,
                "measure": name,
                "samples": len(each.values),
            }
            if len(each.values):
                counts, edges = each.histogram()
                row |= {
                    f"p{share}": value
                    for share, value in zip(_WRITTEN, each.percentiles(_WRITTEN).tolist(), strict=True)
                }
                row |= {"bins_from": float(edges[0]), "bins_to": float(edges[-1])}
                row |= {f"bin_{number}": count for number, count in enumerate(counts.tolist(), 1)}
            rows.append(row)
    return rows


def _rows(result: Measures, is_series: bool) -> list[dict[str, str | float | None]]:
    rows: list[dict[str, str | float | None]] = []
    for group, columns in result.series.items():
        each_moment = (
            dict(zip(columns, values, strict=True))
            for values in np.column_stack([*columns.values()]).tolist()
        )
        for numbers in each_moment if is_series else [result.medians[group]]:
            known = {name: None if math.isnan(number) else number for name, number in numbers.items()}
            rows.append({"source": result.source, "group": group, **known})
    return rows
