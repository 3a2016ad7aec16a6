"""A sweep as a picture: lines for one varied setting or for time, and heat maps for two."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teem.measure.plots import SHARES, new_figure, plain_label

Row = dict[str, Any]

_PANEL_INCHES = (4.6, 3.8)
_PANELS_ACROSS = 3
_MOST_TICKS = 12
_MOST_IN_LEGEND = 12
_LOG_RATIO = 50  # Values that span so much, and are mostly small, get a logarithmic axis.
_LONGEST_LABEL = 44  # characters


def plot_sweep(
    path: Path, all_rows: list[Row], settings: Sequence[str], measures: Sequence[str], *, is_sample: bool
) -> None:
    """A panel for each group and measure. Seeds, and varied `settings` past the second, are averaged."""
    is_series = "time" in all_rows[0]
    rows = [row for row in all_rows if row["error"] is None]
    varied = [name for name in settings if len(_levels(all_rows, name)) > 1]
    by_group = _split(rows, lambda row: row["group"])
    panels = [(group, measure) for group in by_group for measure in measures]
    across = min(len(measures), _PANELS_ACROSS) if len(measures) > 1 else min(len(panels), _PANELS_ACROSS)
    across, down = max(across, 1), max(math.ceil(len(panels) / max(across, 1)), 1)
    figure = new_figure(_PANEL_INCHES[0] * across, _PANEL_INCHES[1] * down)
    for number, (group, measure) in enumerate(panels, 1):
        axes, own = figure.add_subplot(down, across, number), by_group[group]
        axes.set_title(plain_label(f"{group}: " * (len(by_group) > 1) + measure.replace("_", " ")))
        if is_series:
            _lines(axes, own, "time", varied, measure)
        elif len(varied) < 2:
            _lines(axes, own, varied[0] if varied else "seed", [], measure)
        elif is_sample:
            _dots(axes, own, *varied[:2], measure=measure)
        else:
            _heat_map(axes, own, [_levels(all_rows, name) for name in varied[:2]], varied[:2], measure)
    if len(varied) > 2 and not is_series:
        note = "Also varied: " if is_sample else "Averaged over "
        figure.suptitle(plain_label(note + ", ".join(varied[2:])), fontsize="small", wrap=True)
    figure.savefig(path, dpi=100)


def _lines(axes: Any, rows: list[Row], along: str, apart: list[str], measure: str) -> None:
    """The mean, in a band from the least to the greatest."""
    place = _scale(axes, "x", rows, along)
    lines = _split(rows, lambda row: ", ".join(_shown(row[name]) for name in apart))
    for label, own in lines.items():
        at = _split(own, lambda row: place(row[along]))
        xs = sorted(at)
        low, mean, high = np.array([_summary(at[x], measure) for x in xs]).T
        (line,) = axes.plot(xs, mean, marker="" if along == "time" else "o", markersize=4, label=label)
        axes.fill_between(xs, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    if measure in SHARES:
        axes.set_ylim(0, 1.03)
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        axes.legend(title="\n".join(map(_title, apart)), fontsize="small", title_fontsize="small")


def _heat_map(axes: Any, rows: list[Row], levels: list[list[Any]], names: list[str], measure: str) -> None:
    cells = _split(rows, lambda row: json.dumps([row[name] for name in names]))
    means = [[_summary(cells.get(json.dumps([x, y]), []), measure)[1] for x in levels[0]] for y in levels[1]]
    image = axes.imshow(means, origin="lower", aspect="auto", interpolation="nearest", **_limits(measure))
    axes.figure.colorbar(image, ax=axes)
    for axis, name, values in zip((axes.xaxis, axes.yaxis), names, levels, strict=True):
        ticks = range(0, len(values), math.ceil(len(values) / _MOST_TICKS))
        axis.set_ticks(ticks, [_shown(values[tick]) for tick in ticks])
        axis.set_label_text(_title(name))


def _dots(axes: Any, rows: list[Row], across: str, up: str, *, measure: str) -> None:
    x_of, y_of = _scale(axes, "x", rows, across), _scale(axes, "y", rows, up)
    at = _split(rows, lambda row: (x_of(row[across]), y_of(row[up])))
    means = [_summary(own, measure)[1] for own in at.values()]
    axes.figure.colorbar(axes.scatter(*zip(*at, strict=True), c=means, **_limits(measure)), ax=axes)


def _scale(axes: Any, side: str, rows: list[Row], name: str) -> Callable[[Any], float]:
    """Label an axis, and return what places a value on it."""
    axis, levels = getattr(axes, f"{side}axis"), _levels(rows, name)
    axis.set_label_text("time, s" if name == "time" else _title(name))
    if _are_numbers(levels):
        low, middle, high = levels[0], float(np.median(levels)), levels[-1]
        if 0 < low * _LOG_RATIO <= high and middle < high / 4:
            axes.set(**{f"{side}scale": "log"})
        elif all(type(level) is int for level in levels):
            axis.get_major_locator().set_params(integer=True)
        return float
    axis.set_ticks(range(len(levels)), [_shown(level) for level in levels])
    return levels.index


def _levels(rows: list[Row], name: str) -> list[Any]:
    values = list({json.dumps(row[name]): row[name] for row in rows}.values())
    return sorted(values) if _are_numbers(values) else values


def _are_numbers(values: list[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _split(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    parts = defaultdict(list)
    for row in rows:
        parts[key(row)].append(row)
    return dict(parts)


def _summary(rows: list[Row], measure: str) -> tuple[float, float, float]:
    values = [value for row in rows if (value := row.get(measure)) is not None and math.isfinite(value)]
    return (min(values), sum(values) / len(values), max(values)) if values else (math.nan,) * 3


def _limits(measure: str) -> dict[str, float]:
    return {"vmin": 0, "vmax": 1} if measure in SHARES else {}


def _shown(value: Any) -> str:
    return plain_label(
        f"{value:g}" if type(value) is float else json.dumps(value, ensure_ascii=False).strip('"')
    )


def _title(name: str) -> str:
    while len(name) > _LONGEST_LABEL and "." in name:
        name = name.partition(".")[2]
    return plain_label(name)
