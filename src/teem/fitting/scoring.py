"""How far apart two sets of distributions are."""

from collections.abc import Mapping

import numpy as np

from teem.fitting.recording import Distributions, Recording, joined
from teem.measure.samples import Distribution

SHARES = (10, 25, 50, 75, 90)
"""The percentiles that stand for a distribution."""
MAIN = ("speed", "turning", "acceleration", "nearest_neighbor", "vertical_speed", "polarization", "rotation")
"""The measures that a fit must meet. In the search, the others and the two of order count for less."""

_OTHERS = ("persistence", "from_center", "above_or_below")
_OTHERS_WEIGHT = 0.25
_SHARES_OF_ONE = ("polarization", "rotation")
_FEWEST_SAMPLES = 20
# A course is as good as straight if it turns less than this in a frame, or than this within the lag.
_STRAIGHT_DEGREES, _STRAIGHT_RADIANS = 0.05, 0.02
# A run that has no samples of a measure is this far off.
_FARTHEST = 3.0
_RESAMPLINGS, _LEAST_ERROR = 40, 0.02
# A fit aims at every percentile about alike, however well the recording knows it.
_TOLERANCES = 0.05, 0.1
# Beyond so many tolerances a miss counts only in proportion, so one that can't be met spoils no other.
_HOPELESS = 3.0


def percentiles_of(distributions: Mapping[str, Distribution]) -> dict[str, list[float]]:
    return {
        name: each.percentiles(SHARES).tolist() for name, each in distributions.items() if len(each.values)
    }


class Target:
    """The fitted half's percentiles, and how well the recording knows them.

    Percentiles are compared by the logarithm of their ratio, or by their difference if they are shares.
    Arrays are (measures, percentiles).
    """

    def __init__(self, recording: Recording) -> None:
        fitted, held_out = recording.fitted, recording.held_out
        self.names = [
            name
            for name in (*MAIN, *_OTHERS)
            if min(len(fitted[name].values), len(held_out[name].values)) >= _FEWEST_SAMPLES
            and fitted[name].values.any()
        ]
        self._percentiles = percentiles_of(fitted)
        self._least = {"turning": _STRAIGHT_DEGREES * recording.fps, "persistence": _STRAIGHT_RADIANS}
        is_heavy = [[name in MAIN and name not in _SHARES_OF_ONE] for name in self.names]
        self.importance = np.where(is_heavy, 1.0, _OTHERS_WEIGHT)
        blocks, random = recording.blocks[::2], np.random.default_rng(0)
        draws = random.integers(len(blocks), size=(_RESAMPLINGS, len(blocks)))
        resampled = [self.misses(percentiles_of(joined([blocks[each] for each in draw]))) for draw in draws]
        self.errors = np.hypot(np.std(resampled, axis=0), _LEAST_ERROR)
        self._tolerances = self.errors.clip(*_TOLERANCES)

    def misses(
        self, found: Mapping[str, list[float]], wanted: Mapping[str, list[float]] | None = None
    ) -> np.ndarray:
        apart = self._scaled(found) - self._scaled(wanted or self._percentiles)
        return np.nan_to_num(apart, nan=_FARTHEST).clip(-_FARTHEST, _FARTHEST)

    def loss(self, misses: np.ndarray) -> float:
        """Half the weighted sum of squares, while the misses are small."""
        return _HOPELESS * float((self.importance * np.hypot(_HOPELESS, misses / self._tolerances)).sum())

    def weights_near(self, misses: np.ndarray) -> np.ndarray:
        """The weights of the least squares that the loss is like, near these misses."""
        return self.importance / self._tolerances**2 / np.hypot(1, misses / self._tolerances / _HOPELESS)

    def distances(self, found: Distributions, wanted: Distributions) -> dict[str, float]:
        """Each measure's mean miss: 0.1 is about 10%."""
        misses = self.misses(percentiles_of(found), percentiles_of(wanted))
        return dict(zip(self.names, np.abs(misses).mean(axis=1).tolist(), strict=True))

    def _scaled(self, percentiles: Mapping[str, list[float]]) -> np.ndarray:
        rows = []
        for name in self.names:
            values, usual = (
                np.array(percentiles.get(name, [np.nan] * len(SHARES))),
                self._percentiles[name][-1],
            )
            if name == "persistence":
                values, usual = np.arccos(values), np.arccos(self._percentiles[name][0])
            # Near 0, a ratio would be all noise.
            noise = max(0.01 * usual, self._least.get(name, 1e-12))
            rows.append(values if name in _SHARES_OF_ONE else np.log(values + noise))
        return np.array(rows)
