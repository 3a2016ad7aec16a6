"""The form in which every sprite ends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from teem.meshes.clips import PLAYED_ONCE, clip_index
from teem.simulation.poses import Poses

_STANDING = ("idle", "walk", "peck")


@dataclass(frozen=True, eq=False)
class Sprites:
    """A body's frames, by clip and phase. It faces right, and from the side its back is at the top.

    An animal shows `colors + dye × own color`. Alpha is not premultiplied.
    """

    clip_names: tuple[str, ...]
    colors: np.ndarray
    """(clips, phases, rows, columns, 4) sRGB bytes, from the top row: what all animals share."""
    dye: np.ndarray
    """(clips, phases, rows, columns, 3) bytes: how much of the animal's own color is added."""
    pivot: tuple[float, float]
    """Where the body's center is, in pixels to the right of and below a frame's top left corner."""
    pixel_size: float
    """A pixel's side in meters, for a pose's `size` of 1."""
    is_smooth: bool = True
    """False for pixel art, which is scaled and turned without blending."""

    def __post_init__(self) -> None:
        self.colors.setflags(write=False)
        self.dye.setflags(write=False)

    @property
    def size(self) -> tuple[float, float]:
        """A frame's width and height in meters, for a pose's `size` of 1."""
        return self.colors.shape[3] * self.pixel_size, self.colors.shape[2] * self.pixel_size

    def colored(self, color: ArrayLike, frame: tuple[int, ...] = ()) -> np.ndarray:
        """RGBA bytes for an animal whose `Poses.color` is `color`: all frames, or one by clip and phase."""
        shared = self.colors[frame]
        dyed = np.minimum(shared[..., :3] + self.dye[frame] * np.asarray(color, np.float32), 255)
        return np.concatenate([np.rint(dyed).astype(np.uint8), shared[..., 3:]], axis=-1)

    def _holds_still(self, clip_names: Sequence[str]) -> np.ndarray:
        """Whether each clip stays at its first frame, as a picture of a wing beat does on the ground."""
        return np.array([name in _STANDING and self.clip_names == ("flap",) for name in clip_names])

    def frames_for(self, poses: Poses, clip_names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The clip and the phase that show each pose, as indices. `clip_names` are its group's."""
        clips = np.array([clip_index(name, self.clip_names) for name in clip_names])[poses.clip]
        count = self.colors.shape[1]
        steps = np.array([count - (name in PLAYED_ONCE) for name in self.clip_names], np.float32)
        is_held = self._holds_still(clip_names)
        return clips, ~is_held[poses.clip] * ((poses.phase * steps[clips] + 0.5).astype(np.intp) % count)
