"""Which way an animal faces in its model's file, by its bones' names or else by its shape."""

import functools
import re
from typing import NamedTuple

import numpy as np

from teem.readers.rig import Rig

_AHEAD = {"head": 1, "face": 1, "beak": 1, "neck": 1, "jaw": 1, "tail": -1}
_CLEARLY_AHEAD = 0.25  # of the skeleton's extent: a bone nearer the middle tells nothing
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_POINTS = 40_000
_SLICES = 20
_END, _TIP = 0.18, 0.07  # of the length
_THIN = 0.4  # of the longest side: across less than this, a bend counts for less
# Sampling alone makes two halves of a shape differ by a fifth of the first.
_ALIKE, _UNLIKE_RATIO = 0.04, 1.5
_SLENDER = 2.0
_FEWEST_FACES_OF_A_BODY = 9
_CLEAR_EVIDENCE, _SOME_EVIDENCE = 1.0, 0.4


class Heading(NamedTuple):
    forward: str
    """An axis, such as "-z"."""
    is_sure: bool


class HeadingHints(NamedTuple):
    """What is known of the shape of a kind of animal. The defaults suit a bird."""

    is_slender: bool = False
    """The animal is always longer than it is wide, even if it was modeled with a bend."""
    is_widest_in_front: bool = False
    """The wings are widest ahead of their middle, as a butterfly's are. No other sign then counts."""
    has_rotor: bool = False
    """What reaches out to the sides is neither wing nor trunk."""
    narrows_before_tail: bool = False
    holds_head_high: bool = True


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def axis_vector(name: str) -> np.ndarray:
    return np.eye(3)["xyz".index(name[1])] * (-1 if name[0] == "-" else 1)


@functools.lru_cache(maxsize=8)
def heading_of(rig: Rig, up: str, hints: HeadingHints) -> Heading:
    if forward := _by_bones(rig.bones, axis_vector(up)):
        return Heading(forward, True)
    usual = "-y" if up[1] == "z" else "+z"
    other = "+" + next(axis for axis in "xyz" if axis not in (up[1], usual[1]))
    points = _surface_points(rig)
    if points is None:
        return Heading(usual, True)
    views = {name: points @ to_body_axes(name, up) for name in (usual, other)}
    # An animal's left and right are alike, and its front and back are not.
    unlike = {name: _unlikeness(view) for name, view in views.items()}
    lengths = {name: np.ptp(view[:, 0]) for name, view in views.items()}
    is_slender = hints.is_slender and max(lengths.values()) > _SLENDER * min(lengths.values())
    scores = lengths if is_slender else unlike
    name = other if scores[other] > _UNLIKE_RATIO * scores[usual] else usual
    if max(unlike.values()) < _ALIKE or not lengths[name]:
        name = name if is_slender else usual
        return Heading(name, _is_painted_alike(rig, name[1]))
    has_axis = max(scores.values()) > _UNLIKE_RATIO * min(scores.values())
    is_sketch = sum(len(part.faces) for part in rig.parts) < _FEWEST_FACES_OF_A_BODY
    evidence = _signs_of_a_head(views[name], hints, is_sketch).sum()
    if not has_axis and abs(evidence) > _CLEAR_EVIDENCE and lengths[other]:
        # It is lopsided, but may still look like an animal along one axis only.
        has_axis = abs(_signs_of_a_head(views[other], hints, is_sketch).sum()) < _SOME_EVIDENCE
    # Most files face the way that their format says, so it takes less to agree with that.
    if evidence < -_SOME_EVIDENCE * (name == usual):
        return Heading(("-" if name[0] == "+" else "+") + name[1], has_axis and evidence < -_CLEAR_EVIDENCE)
    return Heading(name, has_axis and evidence > (_SOME_EVIDENCE if name == usual else _CLEAR_EVIDENCE))


def to_body_axes(forward: str, up: str) -> np.ndarray:
    """The matrix that takes rows of the file's coordinates to forward, left and up."""
    ahead, above = axis_vector(forward), axis_vector(up)
    return np.array([ahead, np.cross(above, ahead), above]).T


def _by_bones(bones: list[tuple[str, np.ndarray]], up: np.ndarray) -> str | None:
    if not bones:
        return None
    places = np.array([place for _, place in bones])
    signs = np.array([sum(_AHEAD.get(word, 0) for word in words_of(name)) for name, _ in bones])
    ahead = signs @ (places - places.mean(axis=0)) * (up == 0)
    axis = np.abs(ahead).argmax()
    is_clear = abs(ahead[axis]) > _CLEARLY_AHEAD * np.ptp(places[:, axis])
    return "-+"[int(ahead[axis] > 0)] + "xyz"[axis] if is_clear else None


def _is_painted_alike(rig: Rig, axis: str) -> bool:
    """Whether both ends look alike: no pictures or vertex colors, and no material nearer to one end."""
    if any(part.material.texture is not None or part.colors is not None for part in rig.parts):
        return False
    along = rig.positions(None, np.zeros(1), None)[0, :, "xyz".index(axis)]
    parts = np.split(along, np.cumsum([len(part.positions) for part in rig.parts[:-1]], dtype=int))
    return bool(np.ptp([(part.min() + part.max()) / 2 for part in parts]) <= _TIP * np.ptp(along))


def _surface_points(rig: Rig) -> np.ndarray | None:
    """Spread evenly over it at rest, around the origin, with a longest side of 1. None if it has no area."""
    starts = np.cumsum([0] + [len(part.positions) for part in rig.parts])
    faces = np.vstack([part.faces + start for part, start in zip(rig.parts, starts, strict=False)])
    corners = rig.positions(None, np.zeros(1), None)[0][faces]
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    corners = (corners - (low + high) / 2) / ((high - low).max() or 1)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    if not areas.sum() > 0:
        return None
    random = np.random.default_rng(0)
    chosen = np.searchsorted(np.cumsum(areas), (np.arange(_POINTS) + 0.5) / _POINTS * areas.sum())
    return np.einsum("nc,nci->ni", random.dirichlet((1, 1, 1), _POINTS), corners[chosen])


def _unlikeness(points: np.ndarray) -> float:
    """How unlike front and back are: the strength of the slow waves that change sign in a mirror."""
    shares = 0.5 + points / np.maximum(np.ptp(points, axis=0), _THIN)
    x, y, z = np.cos(np.pi * shares.T[..., None] * np.arange(6))
    return float(np.linalg.norm(np.einsum("ni,nj,nk->ijk", x[:, 1::2], y[:, :4], z[:, :2]) / len(points)))


def _signs_of_a_head(points: np.ndarray, hints: HeadingHints, is_sketch: bool) -> np.ndarray:
    """Several signs, each from −1 to 1, and above 0 if the head seems to lie toward +X."""
    x, out = points[:, 0], np.abs(points[:, 1])
    length, half_span = np.ptp(x), out.max()
    has_wings = not hints.has_rotor and half_span > max(0.35 * length, 0.6 * np.ptp(points[:, 2]))
    sweep = _mean(x[out > 0.8 * half_span]) - _mean(x[out < 0.6 * half_span]) if has_wings else 0.0
    if hints.is_widest_in_front:
        return np.clip([10 * sweep / length] * 2, -1, 1)
    trunk = points[out < max(0.3 * half_span, 0.15 * length)] if has_wings or hints.has_rotor else points
    if len(trunk) < _POINTS / 100 or not np.ptp(trunk[:, 0]):
        trunk = points
    along = (trunk[:, 0] - trunk[:, 0].min()) / np.ptp(trunk[:, 0])
    front, back = trunk[along > 1 - _END], trunk[along < _END]
    nose, tail = (_breadths(trunk[tip])[1] for tip in (along > 1 - _TIP, along < _TIP))
    slices = np.minimum(along * _SLICES, _SLICES - 1).astype(int)
    narrow, wide = np.transpose([_breadths(trunk[slices == each]) for each in range(_SLICES)])
    girths, half = narrow**2, _SLICES // 2
    waists = np.minimum(np.maximum.accumulate(wide), np.maximum.accumulate(wide[::-1])[::-1]) - wide
    (thick, round_), (back_thick, back_round) = _thickness(front), _thickness(back)
    # A paper dart has no bulk to go by, and nor has a cone, which is thickest at its very end.
    has_bulk = not is_sketch and max(narrow[[0, -1]]) <= 1.05 * narrow[2:-2].max()
    signs = [
        # A head is thick and round, and a tail is thin or flat.
        has_bulk
        * (1.5 * (round_ - back_round) + 2 * (thick - back_thick) / (thick + back_thick + 0.01 * length)),
        # A beak or a snout comes to a point, and a tail fans out.
        (tail - nose) / (tail + nose + _TIP * length),
        # The bulk is in front, unless a bird's neck is long.
        has_bulk * (4 if has_wings else 8) * girths @ np.linspace(-0.5, 0.5, _SLICES) / (girths.sum() + 1e-6),
        # A fish narrows before its tail fin.
        3 * (waists[:half].max() - waists[half:].max()) / (wide.max() + 1e-6) * hints.narrows_before_tail,
        # Wings sweep back.
        -8 * sweep / length,
        # A bird holds its head higher than its tail.
        3 * (_mean(front[:, 2]) - _mean(back[:, 2])) / length * hints.holds_head_high,
    ]
    return np.clip(signs, -1, 1)


def _breadths(points: np.ndarray) -> np.ndarray:
    """Seen from ahead, the narrower and then the wider."""
    return np.sort(np.ptp(points[:, 1:], axis=0)) if len(points) else np.zeros(2)


def _thickness(points: np.ndarray) -> tuple[float, float]:
    """The points' least spread in any direction, and its share of the next: 0 for any sheet."""
    if len(points) < 2:
        return 0.0, 0.0
    least, middle, _ = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(points.T))))
    return least, least / (middle + 1e-6)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else 0.0
