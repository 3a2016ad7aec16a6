"""What a fit found, and its report."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from teem.measure.plots import draw_histograms, new_figure, plain_label
from teem.measure.results import aligned, short
from teem.measure.samples import PERCENTILES, Distribution
from teem.species.species import Species

SIGNATURE = "Made by `teem fit`"
"""It tells the files beside the scene from those of the user's own."""

# A measure is missed if it is farther off than this, and than this many times its floor.
_MOST_DISTANCE, _MOST_FLOORS = 0.3, 2.0


class FittedSetting(NamedTuple):
    start: float
    value: float
    error: float
    """About two standard errors, as a share of the value."""
    is_pinned: bool
    """Whether the data pins it down."""
    is_at_limit: bool
    """Whether it ended at an end of its range."""

    @property
    def verdict(self) -> str:
        if self.is_at_limit:
            return "not pinned down: at the end of its range"
        within = f"±{self.error:.0%}" if self.error < 1 else "the data says little of it"
        return f"pinned down to {within}" if self.is_pinned else f"not pinned down: {within}"


class Score(NamedTuple):
    """Distances are mean differences between percentiles, as ratios: 0.1 is about 10%."""

    distance: float
    """From runs with fresh seeds to the half of the data that was held out."""
    floor: float
    """From the half that was fitted to the half that was held out."""
    real: Distribution
    """The samples that were held out."""
    simulated: Distribution

    @property
    def is_missed(self) -> bool:
        return self.distance > max(_MOST_DISTANCE, _MOST_FLOORS * self.floor)


@dataclass(frozen=True)
class Fit:
    """What `fit` found. Printed, it is the report."""

    source: str
    species: Species
    """The fitted species, without what belongs to the recording's place."""
    settings: Mapping[str, FittedSetting]
    scores: Mapping[str, Score]
    """By measure."""
    files: tuple[Path, ...] = ()
    """Those that were written: the scene, the species, and the picture."""

    def __repr__(self) -> str:
        return f"{score_table(self)}\n\n{setting_table(self)}"


def score_table(fit: Fit) -> str:
    shares = " / ".join(map(str, PERCENTILES))
    rows = [["", f"held out, {shares}%", "samples", "simulated", "distance", "floor", ""]]
    for name, score in fit.scores.items():
        real, simulated = (
            " / ".join(map(short, each.percentiles())) for each in (score.real, score.simulated)
        )
        rows.append(
            [
                name,
                real,
                f"{len(score.real.values):,}",
                simulated,
                f"{score.distance:.0%}",
                f"{score.floor:.0%}",
                "missed" * score.is_missed,
            ]
        )
    return aligned(rows)


def setting_table(fit: Fit) -> str:
    rows = [[name, short(each.start), short(each.value)] for name, each in fit.settings.items()]
    lines = aligned([["", "start", "fitted"], *rows]).splitlines()
    return "\n".join(
        f"{line}  {note}".rstrip()
        for line, note in zip(lines, ["", *(each.verdict for each in fit.settings.values())], strict=True)
    )


def draw_report(path: Path, fit: Fit, title: str) -> None:
    figure = new_figure(13, 9 + 0.2 * len(fit.settings))
    top, bottom = figure.subfigures(2, height_ratios=(8, 1 + 0.2 * len(fit.settings)))
    sources = {
        f"{fit.source}, the half that was held out": {name: each.real for name, each in fit.scores.items()},
        "simulated, with fresh seeds": {name: each.simulated for name, each in fit.scores.items()},
    }
    titles = {
        name: f"{name.replace('_', ' ')}: {each.distance:.0%} off, floor {each.floor:.0%}"
        for name, each in fit.scores.items()
    }
    draw_histograms(top, sources, titles)
    bottom.text(0.01, 0.98, plain_label(f"{title}\n\n{setting_table(fit)}"), family="monospace", va="top")
    figure.savefig(path, dpi=100, metadata={"Software": SIGNATURE})


def is_from_a_fit(path: Path) -> bool:
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(1024)
