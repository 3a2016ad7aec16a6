"""Rounded parts and jointed limbs, from which bodies with legs are put together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.meshes.parts import Part, around, hull, ovals, unit, vectors

Tile = Callable[[ArrayLike, ArrayLike], np.ndarray]
"""From places along and across a part to places on the coat."""


class Grain(NamedTuple):
    rows: int
    sides: int


LARGE = (Grain(13, 14), Grain(6, 6), Grain(4, 4), Grain(3, 4))
SMALL = (Grain(7, 8), Grain(4, 4), Grain(3, 4), Grain(3, 3))
"""How finely a trunk and a lesser part are divided, at each level of detail."""

_PLUMPING = 3.0  # few rows and sides would look thinner than the round part


def ovoid(radii: ArrayLike, grain: Grain, tile: Tile, *, taper: float = 0.0, boxy: float = 0.0) -> Part:
    """An egg along X, about the origin. A `taper` up to 1 narrows its front, and one below 0 its rear."""
    angle = np.linspace(0, np.pi, grain.rows)
    ahead, (half_length, half_width, half_height) = np.cos(angle), np.broadcast_to(radii, 3)
    girth = np.sin(angle) ** (1 - boxy / 2) * (1 - taper * ahead) * (1 + _PLUMPING / grain.sides**2)
    rings = ovals(half_width * girth, half_height * girth, grain.sides)
    rings[..., 0] = half_length * ahead[:, None]
    return hull(rings, uvs=tile((1 - ahead[:, None]) / 2, around(grain.sides)))


def ball(center: ArrayLike, radii: ArrayLike, grain: Grain, tile: Tile, *, taper: float = 0.0) -> Part:
    part = ovoid(radii, grain, tile, taper=taper)
    return part.moved_to(part.positions + center)


def chain(*joints: ArrayLike) -> np.ndarray:
    """(..., joints, 3), from joints that are each (3,) or (..., 1, 3)."""
    return np.concatenate(np.broadcast_arrays(*(np.atleast_2d(joint) for joint in joints)), axis=-2)


def tube(
    joints: np.ndarray, radii: ArrayLike, sides: int, tile: Tile, *, across: ArrayLike, flat: float = 1.0
) -> Part:
    """A skin through (..., joints, 3), pointed at both ends, which never runs in the direction `across`.

    It has its `radii` in that direction, and `flat` times as much in the other.
    """
    back = unit(np.gradient(joints, axis=-2))
    top = unit(np.cross(np.asarray(across, float), back))
    left = np.cross(back, top)
    sizes = np.asarray(radii, float)
    ring = ovals(sizes, flat * sizes, sides)
    rings = joints[..., None, :] + ring[..., 1:2] * left[..., None, :] + ring[..., 2:] * top[..., None, :]
    return hull(rings, uvs=tile(np.linspace(0, 1, joints.shape[-2])[:, None], around(sides)))


def knee(hip: np.ndarray, foot: np.ndarray, upper: float, lower: float, toward: ArrayLike) -> np.ndarray:
    """Where two bones meet, bent `toward` a direction. A foot that is out of reach stretches them."""
    reach = np.linalg.norm(foot - hip, axis=-1, keepdims=True).clip(1e-6)
    along = (foot - hip) / reach
    span = reach.clip(abs(upper - lower) + 1e-6, upper + lower)
    down = (span**2 + upper**2 - lower**2) / (2 * span)
    out = unit(np.asarray(toward) - along * (along * toward).sum(axis=-1, keepdims=True))
    return hip + along * down * np.maximum(reach / span, 1) + out * np.sqrt((upper**2 - down**2).clip(0))


def arched_leg(
    hip: np.ndarray, foot: np.ndarray, length: float, thickness: float, level: int, tile: Tile
) -> Part:
    """An insect's or a crab's leg, which rises to its knee and stands on a point."""
    out = unit((foot - hip) * (1, 1, 0))
    ankle = foot + length * (vectors(0, 0, 0.17) - 0.08 * out)
    bend = knee(hip, ankle, 0.41 * length, 0.41 * length, (0, 0, 1))
    across = np.cross((0, 0, 1), out)
    if level:
        return tube(chain(hip, bend, foot), [0, 1.5 * thickness, 0], 3, tile, across=across)
    joints = chain(hip, mix(hip, bend, 0.1), mix(hip, bend, 0.6), bend, mix(bend, ankle, 0.3), ankle, foot)
    return tube(joints, thickness * np.array([0, 0.9, 1.2, 0.8, 0.9, 0.6, 0]), 5, tile, across=across)


def mix(start: ArrayLike, end: ArrayLike, share: ArrayLike) -> np.ndarray:
    return np.asarray(start) + np.asarray(share) * np.subtract(end, start)


def moved(parts: Sequence[Part], motion: Callable[[np.ndarray], np.ndarray]) -> list[Part]:
    return [part.moved_to(motion(part.positions)) for part in parts]


def paired(left: Sequence[Part], right: Sequence[Part] | None = None) -> list[Part]:
    """Both sides. The `right` parts are modeled on the left as well, and by default are the same."""
    return [*left, *(part.mirrored() for part in (left if right is None else right))]
