"""The pose table, the form in which every body ends."""

from dataclasses import dataclass

import numpy as np

FLIGHT_CLIPS = ("flap", "glide", "climb")
POSES_PER_CLIP = 24
PHASES = np.arange(POSES_PER_CLIP) / POSES_PER_CLIP


@dataclass(frozen=True)
class PosedMesh:
    """One level of detail in every pose, as read-only arrays. Pose `i` of `n` is phase `i / n` of a loop."""

    positions: np.ndarray
    """(clips, poses, vertices, 3) float32, meters from the body's center. It faces +X with +Z up."""
    normals: np.ndarray
    """(clips, poses, vertices, 3) float32 unit vectors. Wings are single sheets: draw both sides."""
    triangles: np.ndarray
    """(triangles, 3) uint32, counterclockwise as seen from where the normals point."""
    colors: np.ndarray
    """(vertices, 3) float32, sRGB from 0 to 1: the markings that all animals share."""
    tint: np.ndarray
    """(vertices,) float32: the share of the animal's own color, which is mixed into `colors`."""
    translucency: np.ndarray
    """(vertices,) float32: the share of light from behind that shines through."""

    def __post_init__(self) -> None:
        for array in vars(self).values():
            array.setflags(write=False)

    def colored(self, color: tuple[float, float, float] | np.ndarray) -> np.ndarray:
        """(vertices, 3) sRGB, for an animal whose `Poses.color` is `color`."""
        return self.colors + self.tint[:, None] * (np.asarray(color, np.float32) - self.colors)


@dataclass(frozen=True)
class PoseTable:
    """A body's animations, at several levels of detail."""

    clip_names: tuple[str, ...]
    levels: tuple[PosedMesh, ...]
    """From the finest to the coarsest."""

    @property
    def radius(self) -> float:
        """How far from its center the body ever reaches, in meters."""
        return max(float(np.linalg.norm(level.positions, axis=-1).max()) for level in self.levels)
