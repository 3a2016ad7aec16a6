"""The form in which every sprite ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from teem.locomotion.clips import PERCHED_CLIP_NAMES
from teem.meshes.clips import clip_index
from teem.simulation.groups.sprite_posing import STEPS
from teem.simulation.poses import Poses
from teem.species.sprite_tags import is_clip
from teem.sprites.animations import Animation, backward, held, of_poses

_STANDING = ("idle", "walk", "peck", *PERCHED_CLIP_NAMES)
_STILL = ("idle", "peck", "preen", "stretch", "coast", "dabble")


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
    _animations: Mapping[str, Animation] | None = None
    """By the name of a clip or a state. Without them, each row is a clip at even phases."""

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

    @property
    def _by_name(self) -> Mapping[str, Animation]:
        rows = enumerate(self.clip_names)
        return self._animations or {
            clip: of_poses(clip, {0: row}, self.colors.shape[1], 1) for row, clip in rows
        }

    def _by_clip(self, clip_names: Sequence[str]) -> list[Animation]:
        """The likest for each."""
        animations = self._by_name
        own = [name for name in animations if is_clip(name)] or list(animations)
        chosen = ((name, own[clip_index(name, own)]) for name in clip_names)
        return [_standing_in(animations[likest], likest, name) for name, likest in chosen]

    def frames_for(self, poses: Poses, clip_names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The clip and the phase that show each pose, as indices. `clip_names` are its group's."""
        cells = np.array([animation.cells[0] for animation in self._by_clip(clip_names)], np.intp)
        steps = np.minimum((poses.phase * np.float64(STEPS)).astype(np.intp), STEPS - 1)
        return np.divmod(cells[poses.clip, steps] >> 1, self.colors.shape[1])


def _standing_in(animation: Animation, own_clip: str, clip: str) -> Animation:
    """A wing beat stays at its first frame on the ground, and so does a walk while the animal is still."""
    if (own_clip == "flap" and clip in _STANDING) or (own_clip == "walk" and clip in _STILL):
        return held(animation)
    return backward(animation) if (own_clip, clip) == ("walk", "reverse") else animation
