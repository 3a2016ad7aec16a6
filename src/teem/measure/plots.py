"""Each measure against time or as a histogram, with a line for each group of each source."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.measure.order import MEASURES
from teem.measure.results import Measures
from teem.measure.samples import UNITS, Distribution

PICTURES = (".png", ".svg", ".pdf")
SHARES = ("polarization", "rotation", "largest_share")
"""The measures that run from 0 to 1."""

_COLUMNS = 4


def new_figure(width: float, height: float) -> Any:
    """A Matplotlib figure, whose size is in inches."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise TeemError("plots need Matplotlib; run: pip install matplotlib") from None
    return Figure(figsize=(width, height), layout="constrained")


def plain_label(text: str) -> str:
    """A dollar sign would start a formula."""
    return text.replace("$", r"\$")


def plot(path: Path, results: Sequence[Measures]) -> None:
    lines = [
        (f"{result.source}: {group}", series) for result in results for group, series in result.series.items()
    ]
    names = [name for name in lines[0][1] if name != "time" and all(name in series for _, series in lines)]
    rows = math.ceil(len(names) / _COLUMNS)
    figure = new_figure(13, 8 * rows / 3)
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, _COLUMNS, number)
        drawn = [
            axes.plot(series["time"] - series["time"][0], series[name], linewidth=1.2)[0]
            for _, series in lines
        ]
        axes.set(title=name.replace("_", " "), xlabel="s")
        if name in MEASURES:
            axes.set_ylim(0, 1.03 if name in SHARES else 1.1 * axes.get_ylim()[1])
    figure.legend(drawn, [plain_label(label) for label, _ in lines], loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=100)


def plot_distributions(path: Path, results: Sequence[Measures]) -> None:
    sources = {
        f"{result.source}: {group}": each
        for result in results
        for group, each in result.distributions.items()
    }
    figure = new_figure(13, 8)
    draw_histograms(figure, sources, {name: name.replace("_", " ") for name in UNITS})
    figure.savefig(path, dpi=100)


def draw_histograms(
    figure: Any, sources: Mapping[str, Mapping[str, Distribution]], titles: Mapping[str, str]
) -> None:
    """Lay the sources over each other, with the first filled, in a panel for each measure with a title."""
    drawn = {}
    for number, (name, title) in enumerate(titles.items(), 1):
        axes = figure.add_subplot(math.ceil(len(titles) / _COLUMNS), _COLUMNS, number)
        ends = np.concatenate([np.empty(0), *(each[name].percentiles((1, 99)) for each in sources.values())])
        edges = Distribution(ends[np.isfinite(ends)]).histogram()[1]
        for place, (label, each) in enumerate(sources.items()):
            shares = np.histogram(each[name].values, edges)[0] / max(len(each[name].values), 1)
            drawn[label] = axes.stairs(
                shares, edges, fill=not place, alpha=1 if place else 0.4, linewidth=1.6, color=f"C{place}"
            )
        axes.set(xlabel=UNITS[name], yticks=[])
        axes.set_title(title, fontsize="medium")
    figure.legend(drawn.values(), map(plain_label, drawn), loc="outside upper center", ncols=4)
