"""Sprites from the user's own picture."""

import math

import numpy as np
from PIL import Image

from teem.body_plans import BODY_PLANS
from teem.meshes.wave import CLIPS, swimming
from teem.species.body import Body
from teem.species.body_sprite import Sprite, frames_of
from teem.sprites.frames import Sprites

_MOST_PIXELS = 256  # along the body, unless more are asked for
_FAINT = 8  # alpha under this is not part of the animal
_SIDE_SWAY = 0.5  # a fish swings its tail from side to side, so less of that shows from the side


def pictured(body: Body, sprite: Sprite, view: str, pixels: int | None, phases: int) -> Sprites:
    frames = _cropped(_facing_right(frames_of(sprite), sprite.faces))
    rows, columns = frames.shape[1:3]
    plan = BODY_PLANS[body.shape]
    undulates = plan.deformer == "wave"
    # A body that undulates is measured from nose to tail, and anything else by its greater extent.
    extent = max(columns, rows // 4) if undulates else max(columns, rows)
    pixels = pixels or min(extent, _MOST_PIXELS)
    size = max(1, round(columns * pixels / extent)), max(1, round(rows * pixels / extent))
    blending = Image.Resampling.LANCZOS if sprite.smooth else Image.Resampling.NEAREST
    clips = np.array([[np.asarray(Image.fromarray(frame).resize(size, blending)) for frame in frames]])
    names: tuple[str, ...] = (plan.main_clip,)
    if len(frames) == 1 and undulates and sprite.sway:
        names = CLIPS if view == "top" else CLIPS[:2]
        sway = sprite.sway * (1 if view == "top" else _SIDE_SWAY)
        spine = np.linspace((0, 0, 0), (1, 0, 0), size[0])
        rises = swimming(spine, 1, 1, 2 * sway, phases)[: len(names), ..., 1] * size[0]
        clips = _sheared(clips[0, 0], rises if sprite.smooth else np.rint(rises))
    clips = np.pad(clips, ((0, 0), (0, 0), (1, 1), (1, 1), (0, 0)))  # so that its edges blend when turned
    dye = np.rint(clips[..., :3] * np.float32(sprite.tint)).astype(np.uint8)
    clips[..., :3] -= dye
    pivot = clips.shape[3] / 2, clips.shape[2] / 2
    return Sprites(names, clips, dye, pivot, max(body.length, body.span) / pixels, sprite.smooth)


def _facing_right(frames: np.ndarray, faces: str) -> np.ndarray:
    if faces == "left":
        return frames[:, :, ::-1]
    return np.rot90(frames, {"right": 0, "down": 1, "up": -1}[faces], axes=(1, 2))


def _cropped(frames: np.ndarray) -> np.ndarray:
    alpha = frames[..., 3].max(axis=0)
    rows, columns = np.nonzero(alpha >= min(_FAINT, alpha.max()))
    return frames[:, rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _sheared(still: np.ndarray, rises: np.ndarray) -> np.ndarray:
    """A frame for each (clip, phase) of `rises`, in which each column of pixels is raised by so many."""
    margin = math.ceil(np.abs(rises).max())
    covered = still.astype(np.float32)
    covered[..., :3] *= covered[..., 3:] / 255
    covered = np.pad(covered, ((2 * margin, 2 * margin + 1), (0, 0), (0, 0)))
    rows, columns = np.ogrid[margin : len(still) + 3 * margin, : still.shape[1]]
    frames = np.empty((*rises.shape[:2], len(rows), *still.shape[1:]), np.uint8)
    for frame in np.ndindex(rises.shape[:2]):
        whole, share = np.divmod(rises[frame], 1)
        upper, lower = (covered[rows + whole.astype(int) + step, columns] for step in (0, 1))
        mixed = upper + share[:, None] * (lower - upper)
        mixed[..., :3] *= 255 / np.maximum(mixed[..., 3:], 1e-3)
        frames[frame] = np.rint(mixed).clip(0, 255)
    return frames
