"""Each measure against time, with a line for each group of each source."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from teem.errors import TeemError
from teem.measure.order import MEASURES
from teem.measure.results import Measures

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
