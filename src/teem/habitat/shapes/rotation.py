"""The ways to write a rotation."""

import bisect
import functools
import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pydantic

from teem.readers.gltf.animations import Channel
from teem.readers.gltf.nodes import quaternion_matrices
from teem.settings import Settings, setting

_QUARTER_TURN_DEGREES = 90
_QUARTER_TURNS = ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))


def _checked(value: Any) -> float | tuple[float, ...]:
    wrong = ValueError(
        "should be degrees about Z, three angles about X, Y and Z, or a quaternion x, y, z, w, "
        f"not {value!r:.60}"
    )
    try:
        numbers = np.asarray(value)
    except ValueError:
        raise wrong from None
    if numbers.dtype.kind not in "iuf" or numbers.shape not in ((), (3,), (4,)):
        raise wrong
    if not np.isfinite(numbers).all() or (numbers.shape == (4,) and not numbers.any()):
        raise wrong
    return tuple(map(float, numbers)) if numbers.ndim else float(numbers)


Rotation = Annotated[float | tuple[float, ...], pydantic.BeforeValidator(_checked)]


class Turn(Settings):
    rotation: Rotation = setting(
        0.0, "About Z; or about X, then Y, then Z; or a quaternion x, y, z, w.", unit="°"
    )


def rotation_matrix(rotation: float | Sequence[float]) -> np.ndarray:
    """The (3, 3) matrix that takes local column vectors to the world. Quarter turns are exact."""
    return _matrix(
        rotation if isinstance(rotation, float | tuple) else Turn(rotation=rotation).rotation
    ).copy()


# A solid that moves asks for the same few several times a frame.
@functools.lru_cache(maxsize=256)
def _matrix(rotation: Any) -> np.ndarray:
    turn = Turn(rotation=rotation).rotation
    angles = (0.0, 0.0, turn) if isinstance(turn, float) else turn
    if len(angles) == 4:
        return quaternion_matrices(np.array([angles]) / np.abs(angles).max())[0]
    return _about(2, angles[2]) @ _about(1, angles[1]) @ _about(0, angles[0])


def quaternion_of(matrices: np.ndarray) -> np.ndarray:
    """The (k, 4) quaternions of the rotations nearest to (k, 3, 3) matrices, by Davenport's method."""
    traces = np.trace(matrices, axis1=1, axis2=2)
    fit = np.empty((len(matrices), 4, 4))
    fit[:, :3, :3] = matrices + matrices.mT - traces[:, None, None] * np.eye(3)
    fit[:, 3, :3] = fit[:, :3, 3] = (matrices - matrices.mT)[:, [2, 0, 1], [1, 2, 0]]
    fit[:, 3, 3] = traces
    return np.linalg.eigh(fit)[1][..., -1]


def rotation_at(time: float, times: Sequence[float], rotations: Sequence[Any]) -> np.ndarray:
    """Interpolate keys of one form. Angles run through whole turns, and quaternions go the shorter way."""
    late = bisect.bisect(times, time)
    leg = slice(max(late - 1, 0), late + 1)
    keys = np.array(rotations[leg])
    is_quaternion = keys.shape[1:] == (4,)
    if is_quaternion:
        keys /= np.abs(keys).max(axis=1, keepdims=True)
        keys /= np.linalg.norm(keys, axis=1, keepdims=True)
    channel = Channel(np.array(times[leg]), keys.reshape(len(keys), -1), "LINEAR", is_quaternion)
    return channel.at(np.array([time])).reshape(keys.shape[1:])


def _about(axis: int, degrees: float) -> np.ndarray:
    quarters, rest = divmod(degrees, _QUARTER_TURN_DEGREES)
    radians = math.radians(degrees)
    cosine, sine = (math.cos(radians), math.sin(radians)) if rest else _QUARTER_TURNS[int(quarters) % 4]
    matrix = np.eye(3)
    plane = [(axis + 1) % 3, (axis + 2) % 3]
    matrix[np.ix_(plane, plane)] = [[cosine, -sine], [sine, cosine]]
    return matrix
