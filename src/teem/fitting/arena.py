"""A scene that is laid out as the recording is: a stream, an enclosure, a swarm's spot, or open space."""

import math
from typing import Any, NamedTuple

import numpy as np

from teem.fitting.recording import Recording
from teem.species.species import Species

# A track of a stream lasts less than this share of the recording, and crosses this share of the view.
_PASSING_SHARE, _CROSSING_SHARE = 0.25, 0.3
_TRACKS_FOR_A_SOURCE, _MOST_SOURCES = 4, 16
# In an enclosure, the animals' center keeps within this share of all that they cover.
_STAYING_SHARE = 0.75
_MILLING = 0.5
# The pull round a mill starts at this many times what its circle needs.
_MILL_PULL = 3.0
_OF_OPEN_SPACE = ("roam", "flock_attraction", "flock_shape")
_LEAST_TICK_RATE = 50
_WARMUP_S, _MILLING_WARMUP_S = 6.0, 15.0


class Arena(NamedTuple):
    about: str
    scene: dict[str, Any]
    """All of the scene but its group."""
    placement: dict[str, Any]
    settings: dict[str, Any]
    """The settings of the group that belong to this place, and not to the species."""


def rounded(value: Any, digits: int = 3) -> Any:
    if np.ndim(value):
        return [rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}")


def arena_of(recording: Recording, species: Species) -> Arena:
    """Only the fitted half of the recording is looked at."""
    fps, dimensions = rounded(recording.fps, 4), 2 if recording.is_flat else 3
    scene: dict[str, Any] = {"tick_rate": fps * math.ceil(_LEAST_TICK_RATE / fps), "warmup": _WARMUP_S}
    scene |= {"dimensions": 2} if recording.is_flat else {}
    view = _View(recording, dimensions)
    if view.is_stream:
        return _stream(view, scene, species.name, fps)
    from_center = recording.fitted["from_center"].percentiles([90])[0]
    placement = {"count": recording.in_view, "at": view.place(np.median(view.places, axis=0))}
    placement |= {"radius": rounded(from_center)} if from_center > 0 else {}
    if markers := getattr(species.routine, "markers", None):
        scene["marker"] = [{"name": markers, "at": placement["at"]}]
        return Arena("They swarm about one spot.", scene, placement, {})
    if not view.is_enclosed:
        return Arena("They travel through open space.", scene, placement, {})
    low, high = view.box(0.1)
    room = species.radius * species.scale
    scene["bounds"] = {"min": view.place(low - room), "max": view.place(high + room)}
    if not recording.fitted["rotation"].percentiles([50])[0] > _MILLING:
        return Arena("They keep within a box.", scene, placement, {})
    # What leads a group across open space would break up a mill.
    behaviors: dict[str, Any] = {
        name: {"weight": 0.0} for name in _OF_OPEN_SPACE if name in species.behaviors
    }
    behaviors |= {"wander": {"shared_turn": 0.0}} if "wander" in species.behaviors else {}
    weight = _MILL_PULL * species.flight.speed**2 / (from_center / species.scale)
    circle = {
        "weight": rounded(weight),
        "around": placement["at"],
        "clockwise": view.is_clockwise,
        "radius": rounded(from_center / species.scale),
    }
    scene["warmup"] = _MILLING_WARMUP_S
    return Arena(
        "They mill within a box.",
        scene,
        {"count": recording.in_view},
        {"behaviors": behaviors | {"circle": circle}, "spawn": {"together": False, "cluster": 1}},
    )


class _View:
    def __init__(self, recording: Recording, dimensions: int) -> None:
        self.recording, self.tracks = recording, recording.tracks
        self.positions = self.tracks.positions[:, :dimensions]
        self.places = self.positions[recording.is_fitted]
        firsts = np.flatnonzero(np.diff(self.tracks.ids, prepend=-1))
        lasts = np.append(firsts[1:], len(self.tracks.ids)) - 1
        is_kept = recording.is_fitted[firsts] & (lasts - firsts > 4)
        self.firsts, self.lasts = firsts[is_kept], lasts[is_kept]
        self.extent = float(np.linalg.norm(np.subtract(*self.box(1))))

    def box(self, percent: float) -> np.ndarray:
        return np.percentile(self.places, (percent, 100 - percent), axis=0)

    def place(self, point: np.ndarray) -> list[float]:
        """To a thousandth of the view, however far from the origin that is."""
        return np.round(point, 3 - math.floor(math.log10(self.extent or 1))).tolist()

    @property
    def is_stream(self) -> bool:
        seconds = self.tracks.times[self.lasts] - self.tracks.times[self.firsts]
        ways = np.linalg.norm(self.positions[self.lasts] - self.positions[self.firsts], axis=1)
        return len(seconds) > 0 and bool(
            np.median(seconds) < _PASSING_SHARE * self.recording.seconds
            and np.median(ways) > _CROSSING_SHARE * self.extent
        )

    @property
    def is_enclosed(self) -> bool:
        """Either their center stays put, or they have gone several times the width of all that they cover."""
        frames = np.unique(self.tracks.times[self.recording.is_fitted], return_inverse=True)[1]
        centers = np.array([np.bincount(frames, each) for each in self.places.T]) / np.bincount(frames)
        gone = self.recording.fitted["speed"].percentiles([50])[0] * self.recording.seconds
        drift = np.linalg.norm(np.ptp(centers, axis=1))
        return bool(drift < (1 - _STAYING_SHARE) * min(self.extent, gone) or gone > 5 * self.extent)

    @property
    def is_clockwise(self) -> bool:
        x, y = (self.positions - self.places.mean(axis=0)).T[:2]
        return bool(np.median((x[:-1] * y[1:] - y[:-1] * x[1:])[np.diff(self.tracks.ids) == 0]) < 0)


def _stream(view: _View, scene: dict[str, Any], group: str, fps: float) -> Arena:
    firsts = view.firsts[view.tracks.times[view.firsts] > view.tracks.times.min()]
    firsts = firsts if len(firsts) else view.firsts
    places, ways = view.positions[firsts], view.positions[firsts + 4] - view.positions[firsts]
    ways /= np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-30)
    count = int(np.clip(len(firsts) // _TRACKS_FOR_A_SOURCE, 1, _MOST_SOURCES))
    labels, scene["source"] = _clusters(np.hstack([4 * places / view.extent, ways]), count), []
    for own in (labels == each for each in np.unique(labels)):
        toward = ways[own].mean(axis=0)
        toward = toward / np.linalg.norm(toward) if toward.any() else ways[own][0]
        angles = np.degrees(np.arccos((ways[own] @ toward).clip(-1, 1)))
        scene["source"].append(
            {
                "group": group,
                "at": view.place(places[own].mean(axis=0)),
                # An evenly filled box with the same spread.
                "size": rounded(np.maximum(math.sqrt(12) * places[own].std(axis=0), 0.05 * view.extent)),
                "rate": rounded(own.sum() / (view.recording.seconds / 2)),
                "toward": toward.round(3).tolist(),
                "scatter": rounded(min(1.5 * angles.mean(), 180)),
            }
        )
    (low, high), whole = view.box(1), view.box(0)
    scene["observed"] = {"at": view.place((low + high) / 2), "size": rounded(high - low), "fps": fps}
    if len(low) == 3:
        across = np.cross(ways.mean(axis=0), (0, 0, 1)) + np.array([0, -1e-6, 0])
        eye = (low + high) / 2 + view.extent * (across / np.linalg.norm(across) + np.array([0, 0, 0.15]))
        scene["camera"] = {"position": view.place(eye), "target": scene["observed"]["at"]}
    size = np.ptp(whole, axis=0) + 0.5 * view.extent
    scene["sink"] = [{"at": view.place(whole.mean(axis=0)), "size": rounded(size), "outside": True}]
    return Arena(
        "They stream through the cameras' view, from the places at which tracks begin.",
        scene,
        {"count": 0},
        {},
    )


def _clusters(points: np.ndarray, count: int) -> np.ndarray:
    """Each point's cluster, by Lloyd's method from centers that are far apart."""
    centers = points[:1]

    def distances() -> np.ndarray:
        return np.linalg.norm(points[:, None] - centers, axis=-1)

    while len(centers) < count:
        centers = np.vstack([centers, points[distances().min(axis=1).argmax()]])
    for _ in range(10):
        labels = distances().argmin(axis=1)
        centers = np.array([points[labels == each].mean(axis=0) for each in np.unique(labels)])
    return distances().argmin(axis=1)
