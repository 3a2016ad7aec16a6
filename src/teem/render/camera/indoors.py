"""The camera indoors. There is no room to circle, so it finds a good spot, stands there and pans."""

import math

import numpy as np

from teem.render.camera.view_angle import heading
from teem.render.scenery import Scenery
from teem.simulation.view import Camera

_FIELD_OF_VIEW = 47.0  # degrees
_SPOTS = 144
_GOLDEN_RATIO = 0.6180339887
_LOWEST_SLOPE, _HIGHEST_SLOPE = -0.3, 0.2  # from an animal to a spot
_SHORT_OF_WALLS = 0.88  # of the way to them
_DISTANCE_SHARE = 0.95  # of an outdoor shot's, which with this wider lens leaves room to wander
_PROBES = 32  # animals that stand for the crowd
_GROUND_CLEARANCE = 0.03  # of the distance
_FINALISTS = 12
_OUTDOORS_COST = 1.5
_LEAST_KEPT_SHARE = 0.5  # of the animals that it saw at first
_SHORTEST_SHOT_S = 2.5


class IndoorCamera:
    def __init__(
        self,
        scenery: Scenery,
        size: tuple[int, int],
        focus: np.ndarray,
        crowd: np.ndarray,
        distance: float,
        time: float,
    ) -> None:
        """`distance` would frame the crowd, if there were room."""
        self._scenery, self._placed_at = scenery, time
        half_view = math.tan(math.radians(_FIELD_OF_VIEW) / 2) * math.sqrt(size[0] / size[1])
        self._least_cosine = math.cos(math.atan(half_view))
        distance *= _DISTANCE_SHARE
        spots = self._spots(focus, crowd, distance)
        shares = self._shown_shares(spots, focus, crowd)
        ways = focus - spots
        ranges = np.maximum(np.linalg.norm(ways, axis=1), np.finfo(float).tiny)
        merits = shares + 0.5 * np.minimum(ranges / distance, 1) - 0.6 * np.abs(ways[:, 2]) / ranges
        # A spot may have slipped out through a window.
        best = max(
            np.argsort(-merits)[:_FINALISTS],
            key=lambda row: merits[row] + _OUTDOORS_COST * scenery.enclosure(spots[row, None]),
        )
        self._eye, self._first_share = spots[best], shares[best]
        self.camera = self._aimed_at(focus)

    def is_fresh(self, time: float) -> bool:
        return 0 <= time - self._placed_at < _SHORTEST_SHOT_S

    def follow(self, focus: np.ndarray, crowd: np.ndarray, time: float) -> bool:
        """Pan to the focus, and tell whether the spot is still good."""
        self.camera = self._aimed_at(focus)
        share = self._shown_shares(self._eye[None], focus, crowd)[0]
        return bool(share > 0 and (self.is_fresh(time) or share >= _LEAST_KEPT_SHARE * self._first_share))

    def _spots(self, focus: np.ndarray, crowd: np.ndarray, distance: float) -> np.ndarray:
        """Places for the eye. Each is in a straight line from an animal, and so lies in the same air."""
        steps = np.arange(_SPOTS)
        slopes = np.interp(steps * _GOLDEN_RATIO % 1, (0, 1), (_LOWEST_SLOPE, _HIGHEST_SLOPE))
        ways = np.column_stack([heading(steps * math.tau / _SPOTS), slopes])
        starts = crowd[(steps * _GOLDEN_RATIO**2 % 1 * len(crowd)).astype(int)]
        ways = focus + distance * ways - starts
        lengths = np.linalg.norm(ways, axis=1)
        free = self._scenery.free_lengths(starts, starts + ways / _SHORT_OF_WALLS)
        spots = starts + ways * np.minimum(_SHORT_OF_WALLS * free / lengths, 1)[:, None]
        floor = self._scenery.floor(spots[:, :2], focus) + _GROUND_CLEARANCE * distance
        return spots[spots[:, 2] > floor] if (spots[:, 2] > floor).any() else starts

    def _shown_shares(self, eyes: np.ndarray, focus: np.ndarray, crowd: np.ndarray) -> np.ndarray:
        probes = crowd[:: math.ceil(len(crowd) / _PROBES)]
        ways, forward = probes - eyes[:, None], (focus - eyes)[:, None]
        lengths = np.linalg.norm(ways, axis=-1) * np.linalg.norm(forward, axis=-1)
        is_framed = (ways * forward).sum(axis=-1) >= self._least_cosine * lengths
        return (is_framed & self._scenery.sight(eyes, probes)).mean(axis=1)

    def _aimed_at(self, focus: np.ndarray) -> Camera:
        target = focus if math.dist(focus, self._eye) > 1e-3 else focus + np.array([0, 1, 0])
        return Camera(position=self._eye.tolist(), target=target.tolist(), field_of_view=_FIELD_OF_VIEW)
