"""Each animal's own speed, turning and spacing. They come from positions alone, whatever the source."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from teem.engine.spatial.neighbors import nearest
from teem.engine.vectors import shortest_ways
from teem.measure.history import History, frames_sampled
from teem.measure.order import polarization, rotation

UNITS = {
    "speed": "m/s",
    "turning": "°/s",
    "acceleration": "m/s²",
    "climbing": "m/s",
    "vertical_speed": "m/s",
    "persistence": "",
    "nearest_neighbor": "m",
    "from_center": "m",
    "above_or_below": "m",
    "polarization": "",
    "rotation": "",
}
"""The measures that have distributions, with their units if the source is in meters."""
PER_ANIMAL = ("turning", "acceleration", "climbing", "vertical_speed", "persistence", "from_center")
"""Those whose medians join the measures of the whole group."""
PERCENTILES = (10, 50, 90)

_MOST_SAMPLED = 2000

Samples = dict[str, np.ndarray]


class Distribution(NamedTuple):
    """Every sample of one measure."""

    values: np.ndarray

    def percentiles(self, shares: Iterable[float] = PERCENTILES) -> np.ndarray:
        """The values below which so many percent lie. They are NaN if there are no samples."""
        wanted = np.array(list(shares), float)
        return np.percentile(self.values, wanted) if len(self.values) else wanted * np.nan

    def histogram(self, bins: int = 30) -> tuple[np.ndarray, np.ndarray]:
        """The counts and the bins' edges, which leave out the farthest half percent at each end."""
        low, high = np.nan_to_num(self.percentiles((0.5, 99.5))).tolist()
        return np.histogram(self.values, np.linspace(low, max(high, low + 1e-6 * (abs(low) or 1)), bins + 1))


def samples_of(history: History) -> Samples:
    """One frame's samples, less those that an animal wasn't in view long enough for."""
    frame = history.frame(history.center)
    if frame is None or not len(frame.ids):
        return {}
    some = slice(None, None, -(-len(frame.ids) // _MOST_SAMPLED))
    first, early, now, late, last, old, older = (
        history.sighting(history.center + step, frame.ids[some])
        for step in frames_sampled(history.span, history.lag)
    )
    velocity, before, after = (
        history.velocity(early, late),
        history.velocity(first, now),
        history.velocity(now, last),
    )
    lasts = late[0] - early[0]
    found = {
        "speed": _lengths(velocity),
        "turning": np.degrees(np.arccos(_cosines(before, after))) / lasts,
        "acceleration": _lengths(after - before) / lasts,
        "climbing": velocity[:, 2],
        "vertical_speed": np.abs(velocity[:, 2]),
        "persistence": _cosines(velocity, history.velocity(old, older)),
    }
    if len(frame.ids) > 1:
        places, is_known = frame.positions, np.isfinite(found["speed"])
        others = nearest(places, frame.ids, history.period, 1, np.inf, threads=1)[some, 0]
        outward = shortest_ways(places - places[0], history.period)
        outward = (outward - outward.mean(axis=0))[some]
        found |= {
            "nearest_neighbor": _lengths(shortest_ways(places[others] - places[some], history.period)),
            "from_center": _lengths(outward),
            "above_or_below": np.abs(outward[:, 2]),
            "polarization": np.array([polarization(velocity[is_known])]),
            "rotation": np.array([rotation(outward, velocity)]),
        }
    return {name: values[np.isfinite(values)] for name, values in found.items()}


def pooled(moments: Iterable[Mapping[str, np.ndarray]]) -> dict[str, Distribution]:
    every = list(moments)
    return {
        name: Distribution(np.concatenate([np.empty(0), *(each[name] for each in every if name in each)]))
        for name in UNITS
    }


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One that stands still has no heading."""
    lengths = _lengths(first) * _lengths(second)
    return np.clip(np.einsum("ij,ij->i", first, second) / np.where(lengths > 0, lengths, np.nan), -1, 1)
