"""Sprites from the user's own picture."""

import math

import numpy as np
from PIL import Image

from teem.body_plans import BODY_PLANS
from teem.errors import TeemError
from teem.meshes.wave import CLIPS, swimming
from teem.readers.picture import MOST_PIXELS
from teem.species.body import Body, build_of, foot_depth_of
from teem.species.body_sprite import Sprite, actions_in, is_smooth, sheet_of
from teem.species.sprite_tags import DIRECTIONS, Actions
from teem.sprites.animations import Animation, held, of_poses, of_tags
from teem.sprites.frames import Sprites

_MOST_PIXELS = 256  # along the body, unless more are asked for
_FAINT = 8  # alpha under this is not part of the animal
_SIDE_SWAY = 0.5  # a fish swings its tail from side to side, so less of that shows from the side
_FACES = {"right": "e", "up": "n", "left": "w", "down": "s"}


def pictured(body: Body, sprite: Sprite, view: str, pixels: int | None, phases: int) -> Sprites:
    sheet, smooth = sheet_of(sprite), is_smooth(sprite)
    actions, plan = actions_in(sprite, sheet), BODY_PLANS[body.shape]
    main_clip = plan.main_clip_of(build_of(body))
    named = {way for tags in actions.values() for way in tags if way is not None}
    directions = 1 if view == "side" else _count_of(named, sprite.upright)
    # Frames that face several ways stay as they are drawn.
    frames, corner = _cropped(sheet.frames if named else _facing_right(sheet.frames, sprite.faces))
    animations = _animations(actions, DIRECTIONS.index(_FACES[sprite.faces]) if named else 0, directions)
    rows, columns = frames.shape[1:3]
    undulates, greatest = plan.deformer == "wave", max(body.length, body.span)
    # A body that undulates is measured from nose to tail, and anything else by its greater extent.
    extent: float = max(columns, rows // 4) if undulates else max(columns, rows)
    pivot = np.array([columns, rows]) / 2
    if main_clip == "walk" and columns >= rows:
        extent = columns * greatest / body.length  # its wings, if it has any, are folded
    stands = "idle" in animations or main_clip == "walk"
    if stands and not undulates and (view == "side" or directions > 1):
        # One that stands is measured as it stands, and its feet are on the ground.
        idle = frames[np.unique(animations["idle"].cells[0] >> 1)] if "idle" in animations else frames
        standing, (_, top) = _cropped(idle)
        extent = standing.shape[2] * greatest / body.length
        pivot[1] = top + standing.shape[1] - foot_depth_of(body) / greatest * extent
    if sheet.body_pixels and sheet.pivot and sprite.faces == "right":
        extent, pivot = sheet.body_pixels * greatest / body.length, np.subtract(sheet.pivot, corner)
    along = pixels or min(extent, _MOST_PIXELS)
    size = max(1, round(columns * along / extent)), max(1, round(rows * along / extent))
    if len(frames) * size[0] * size[1] > 2 * MOST_PIXELS:
        raise TeemError(f"{sprite.file}: its frames are too large for so many; crop them, or draw it smaller")
    blending = Image.Resampling.LANCZOS if smooth else Image.Resampling.NEAREST
    clips = np.array([[np.asarray(Image.fromarray(frame).resize(size, blending)) for frame in frames]])
    names: tuple[str, ...] = (main_clip,)
    pivot *= np.divide(size, (columns, rows))
    if len(frames) == 1 and undulates and sprite.sway and not named:
        names, animations = CLIPS if view == "top" else CLIPS[:2], {}
        sway = sprite.sway * (1 if view == "top" else _SIDE_SWAY)
        spine = np.linspace((0, 0, 0), (1, 0, 0), size[0])
        rises = swimming(spine, 1, 1, 2 * sway, phases)[: len(names), ..., 1] * size[0]
        clips = _sheared(clips[0, 0], rises if smooth else np.rint(rises))
        pivot[1] = clips.shape[2] / 2
    animations = animations or {
        name: of_poses(name, {0: row}, clips.shape[1], directions) for row, name in enumerate(names)
    }
    clips = np.pad(clips, ((0, 0), (0, 0), (1, 1), (1, 1), (0, 0)))  # so that its edges blend when turned
    dye = np.rint(clips[..., :3] * np.float32(sprite.tint)).astype(np.uint8)
    clips[..., :3] -= dye
    return Sprites(names, clips, dye, tuple((pivot + 1).tolist()), greatest / along, smooth, animations)


def _count_of(named: set[int], is_upright: bool) -> int:
    """How many directions are drawn. With 1, the picture is turned."""
    if not named:
        return 2 if is_upright else 1
    return next(count for count in (2, 4, 8) if not any(way % (len(DIRECTIONS) // count) for way in named))


def _animations(actions: Actions, usual_way: int, directions: int) -> dict[str, Animation]:
    # The first stands in for a clip that has none like it.
    first = [action for action in ("flap", "swim", "glide", "walk") if action in actions]
    animations = {}
    for action in dict.fromkeys([*first, *actions]):
        ways = {usual_way: actions[action][None]} if None in actions[action] else {}
        ways |= {way: tag for way, tag in actions[action].items() if way is not None}
        animations[action] = of_tags(action, ways, directions)
    if "idle" not in animations and (afoot := animations.get("walk") or animations.get("peck")):
        animations["idle"] = held(afoot)
    return animations


def _facing_right(frames: np.ndarray, faces: str) -> np.ndarray:
    if faces == "left":
        return frames[:, :, ::-1]
    return np.rot90(frames, {"right": 0, "down": 1, "up": -1}[faces], axes=(1, 2))


def _cropped(frames: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The part that shows, and the column and row of its corner."""
    alpha = frames[..., 3].max(axis=0)
    rows, columns = np.nonzero(alpha >= min(_FAINT, alpha.max()))
    left, top = int(columns.min()), int(rows.min())
    return frames[:, top : rows.max() + 1, left : columns.max() + 1], (left, top)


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
