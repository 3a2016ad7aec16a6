"""Each measure against time, with a line for each group of each source."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from teem.errors import TeemError
from teem.measure.order import MEASURES

if TYPE_CHECKING:
    from teem.measure.report import Measures

_SHARES = ("polarization", "rotation", "largest_share")


def plot(path: Path, results: Sequence["Measures"]) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise TeemError("plots need Matplotlib; run: pip install matplotlib") from None
    figure = Figure(figsize=(13, 8), layout="constrained")
    lines = [
        (f"{result.source}: {group}", series) for result in results for group, series in result.series.items()
    ]
    for axes, name in zip(figure.subplots(3, 4).flat, MEASURES, strict=True):
        drawn = [
            axes.plot(series["time"] - series["time"][0], series[name], linewidth=1.2)[0]
            for _, series in lines
        ]
        axes.set(
            title=name.replace("_", " "),
            xlabel="s",
            ylim=(0, 1.03 if name in _SHARES else 1.1 * axes.get_ylim()[1]),
        )
    # A dollar sign would start a formula.
    figure.legend(
        drawn, [label.replace("$", r"\$") for label, _ in lines], loc="outside upper center", ncols=4
    )
    figure.savefig(path, dpi=100)
