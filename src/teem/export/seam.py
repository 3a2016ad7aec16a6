"""Closing one group's lap: its end fades into the end of the lap before, which leads into its start."""

import numpy as np

from teem.engine.vectors import shortest_ways
from teem.export.tracks import FIELDS
from teem.habitat.space import wrap_points
from teem.simulation.directing.laps import STILL_S
from teem.simulation.environment import Environment
from teem.simulation.groups.state import GroupState
from teem.spool import Spool

RECORD = np.dtype([("is_here", bool), *((name, dtype, shape) for name, (dtype, shape) in FIELDS.items())])

_LONGEST_FADE_S = 4.0
# A fade may add this share of the cruising speed sideways, on average.
_MOST_DRIFT = 0.3
# The two laps must head within this cosine of each other, and sit within this many body radii.
_ALIKE, _SAME_SEAT = 0.0, 0.25
# A faded track keeps this share of the body's radius clear.
_CLEAR = 0.9


class Seam:
    def __init__(
        self, environment: Environment, group: GroupState, laps: tuple[Spool, Spool], count: int, fps: float
    ) -> None:
        """`laps` are the last and the one before, each of `count` frames."""
        self._environment, self._group, self._count, self._fps = environment, group, count, fps
        self._lap, self._before = laps
        end, old_end = self._lap.read(count - 1), self._before.read(count - 1)
        self.sits = old_end["state"] == group.rest
        self._longest = max(1, min(round(_LONGEST_FADE_S * fps), count // 2))
        self._fades = np.where(self.sits, min(max(round(STILL_S * fps), 1), self._longest), self._longest)
        # Where the beat is slow, holding it back would run it backward.
        lag = (old_end["phase"] - end["phase"]) % 1
        self._lags = lag - ((lag > 0.5) & (end["beat"] * self._fades / fps > 2 * (1 - lag)))

    def frame(self, number: int) -> np.ndarray:
        if number < self._count - self._longest:
            return self._lap.read(number)
        lap, before = self._lap.read(number), self._before.read(number)
        along = (1 - (self._count - 1 - number) / self._fades).clip(0, 1)
        share = (along * along * (3 - 2 * along)).astype(np.float32)[:, None]
        rate = (6 * along * (1 - along) * self._fps / self._fades)[:, None]
        faded = np.where(share[:, 0] > 0.5, before, lap)
        apart = shortest_ways(before["position"] - lap["position"], self._environment.space.box.period)
        position = lap["position"] + apart * share
        wrap_points(self._environment.space.box, position)
        faded["position"] = position
        faded["velocity"] = lap["velocity"] + (before["velocity"] - lap["velocity"]) * share + apart * rate
        sides = np.copysign(share, np.einsum("ij,ij->i", lap["orientation"], before["orientation"])[:, None])
        turns = lap["orientation"] * (1 - share) + before["orientation"] * sides
        faded["orientation"] = turns / np.maximum(np.linalg.norm(turns, axis=1, keepdims=True), 1e-9)
        phase = ((lap["phase"] + self._lags * share[:, 0]) % 1).astype(np.float32)
        faded["phase"], faded["beat"] = np.where(phase < 1, phase, 0), lap["beat"] + self._lags * rate[:, 0]
        faded["clip"], faded["blend_clip"], faded["blend"] = _mixed_clips(lap, before, share[:, 0])
        return np.where(along > 0, faded, lap)

    def sound_rows(self) -> np.ndarray:
        """Those whose fade looks like their own motion, and touches nothing."""
        scaled, first = self._group.scaled, self._count - self._longest
        last = self.frame(max(first - 1, 0))
        is_sound, radii = last["is_here"].copy(), scaled.radius * last["size"] / scaled.scale
        most_apart = _MOST_DRIFT * scaled.flight.speed * self._longest / self._fps
        for number in range(first, self._count):
            lap, before, faded = self._lap.read(number), self._before.read(number), self.frame(number)
            is_fading = number >= self._count - self._fades
            ways = shortest_ways(before["position"] - lap["position"], self._environment.space.box.period)
            apart = np.linalg.norm(ways, axis=1)
            is_seated = (lap["state"] == self._group.rest) & (before["state"] == self._group.rest)
            is_alike = np.einsum("ij,ij->i", _nose(lap), _nose(before)) >= _ALIKE
            is_fine = np.where(
                self.sits, is_seated & (apart < _SAME_SEAT * radii), is_alike & (apart < most_apart)
            )
            is_sound &= lap["is_here"] & before["is_here"] & (is_fine | ~is_fading)
            # A track that hardly leaves the lap is as clear as that was.
            moved = np.flatnonzero(is_sound & ~self.sits & (apart > (1 - _CLEAR) * radii))
            is_sound[moved] = self._is_clear(last["position"][moved], faded["position"][moved], radii[moved])
            last = faded
        return is_sound

    def _is_clear(self, starts: np.ndarray, ends: np.ndarray, radii: np.ndarray) -> np.ndarray:
        habitat, is_clear = self._environment.habitat, np.ones(len(ends), bool)
        if len(ends) and len(habitat.solids):
            starts = ends + shortest_ways(starts - ends, self._environment.space.box.period)
            is_clear &= np.isinf(habitat.sweep(starts, ends, _CLEAR * radii.min()).distance)
            is_clear &= habitat.nearest(ends, radii.max()).distance >= _CLEAR * radii
        if len(ends) and not self._environment.space.is_flat:
            is_clear &= self._group.medium.is_clear(habitat, ends, _CLEAR * radii)
        return is_clear


def _nose(records: np.ndarray) -> np.ndarray:
    x, y, z, w = records["orientation"].T
    return np.column_stack([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)])


def _mixed_clips(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, ...]:
    """The two clips that weigh most in a fade between two blends, and the share of the lesser."""
    rows, names = np.arange(len(first)), ("clip", "blend_clip")
    clips = 2 + max(each[name].max(initial=0) for each in (first, second) for name in names)
    weights = np.zeros((len(first), clips), np.float32)
    for records, part in ((first, 1 - share), (second, share)):
        weights[rows, records["clip"]] += part * (1 - records["blend"])
        weights[rows, records["blend_clip"]] += part * records["blend"]
    most, next_most = np.argsort(-weights, axis=1, kind="stable")[:, :2].T
    blend = weights[rows, next_most] / (weights[rows, most] + weights[rows, next_most])
    return most, np.where(blend > 0, next_most, second["blend_clip"]), blend
