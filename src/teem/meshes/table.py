"""The pose table, the form in which every body ends."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from teem.meshes.clips import PLAYED_ONCE, clip_index


class _ReadOnlyArrays:
    def __post_init__(self) -> None:
        for array in vars(self).values():
            if array is not None:
                array.setflags(write=False)


@dataclass(frozen=True)
class Coat(_ReadOnlyArrays):
    """A body's one texture, as sRGB bytes from the top row. An animal shows `colors + dye × own color`."""

    colors: np.ndarray
    """(rows, columns, 4): what all animals share. Where alpha is under a half there is a hole."""
    dye: np.ndarray
    """(rows, columns, 3): how much of the animal's own color is added."""

    def colored(self, color: ArrayLike) -> np.ndarray:
        """(rows, columns, 4) bytes, for an animal whose `Poses.color` is `color`."""
        dyed = np.minimum(self.colors[..., :3] + self.dye * np.asarray(color, np.float32), 255)
        return np.dstack([np.rint(dyed).astype(np.uint8), self.colors[..., 3]])


@dataclass(frozen=True)
class PosedMesh(_ReadOnlyArrays):
    """One level of detail in every pose, as read-only arrays."""

    positions: np.ndarray
    """(clips, poses, vertices, 3) float32, meters from the body's center. It faces +X with +Z up."""
    normals: np.ndarray
    """(clips, poses, vertices, 3) float32 unit vectors. Wings are single sheets: draw both sides."""
    triangles: np.ndarray
    """(triangles, 3) uint32, counterclockwise as seen from where the normals point."""
    colors: np.ndarray
    """(vertices, 3) float32 sRGB, as in `Coat`. Where the table has a coat, this and `dye` only sum it up."""
    dye: np.ndarray
    """(vertices, 3) float32: how much of the animal's own color is added."""
    translucency: np.ndarray
    """(vertices,) float32: the share of light from behind that shines through. Any excess over 1 glows."""
    uvs: np.ndarray
    """(vertices, 2) float32: places on the table's coat, with (0, 0) at its top left."""
    back_uvs: np.ndarray
    """Places on the coat for the back of each triangle, since a wing's lower side has its own pattern."""
    material: np.ndarray | None = None
    """For a model, (vertices,) int32 indices into the table's `material_names`."""
    source_uvs: np.ndarray | None = None
    """For a model, (vertices, 2) float32: places on that material's own textures."""

    def colored(self, color: ArrayLike) -> np.ndarray:
        """(vertices, 3) sRGB, for an animal whose `Poses.color` is `color`."""
        return np.minimum(self.colors + self.dye * np.asarray(color, np.float32), 1)


@dataclass(frozen=True)
class PoseTable:
    """A body's animations, at several levels of detail.

    Pose `i` of `n` is phase `i / n` of a loop, and phase `i / (n − 1)` of a clip that plays once.
    """

    clip_names: tuple[str, ...]
    levels: tuple[PosedMesh, ...]
    """The levels of detail, from the finest to the coarsest."""
    foot_depth: float
    """How far below the body's center the feet are in `idle`, in meters."""
    coat: Coat | None = None
    gloss: float = 0.0
    clip_seconds: Mapping[str, float] = field(default_factory=dict)
    """The length of each clip that came from a model's file."""
    source_file: str = ""
    """The path of that file."""
    material_names: tuple[str, ...] = ()

    @cached_property
    def radius(self) -> float:
        """How far from its center the body ever reaches, in meters."""
        squares = (np.einsum("...i,...i", level.positions, level.positions).max() for level in self.levels)
        return float(np.sqrt(max(squares)))

    @property
    def plays_once(self) -> tuple[bool, ...]:
        """For each clip, whether it ends at phase 1 instead of looping."""
        return tuple(name in PLAYED_ONCE for name in self.clip_names)

    def clip_index(self, name: str) -> int:
        """The row that plays this clip, or stands in for it."""
        return clip_index(name, self.clip_names)

    def pose(self, clip: str, phase: float, level: int = 0) -> np.ndarray:
        """(vertices, 3) positions, as the renderer draws them."""
        index = self.clip_index(clip)
        poses = self.levels[level].positions[index]
        place = min(max(phase, 0), 1) * (len(poses) - 1) if self.plays_once[index] else phase % 1 * len(poses)
        before, after = poses[int(place) % len(poses)], poses[(int(place) + 1) % len(poses)]
        return before + place % 1 * (after - before)
