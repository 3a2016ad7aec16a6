"""Which frame shows at each step of a clip, in each direction."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from teem.meshes.clips import PLAYED_ONCE
from teem.readers.aseprite import Tag
from teem.simulation.groups.sprite_posing import MOST_DIRECTIONS, STEPS

# These keep step with the animal's feet or its flight. Other tags of a sheet loop at the sheet's own pace.
_LED_BY_THE_ANIMAL = (*PLAYED_ONCE, "walk", "peck", "run", "reverse", "dabble", "step_left", "step_right")
_PHASES = (np.arange(STEPS) + 0.5) / STEPS
_WEST, _SOUTH = MOST_DIRECTIONS // 2, 3 * MOST_DIRECTIONS // 4


class Animation(NamedTuple):
    cells: np.ndarray
    """(directions, steps): twice a frame's number, plus 1 to mirror it."""
    seconds: float = 0.0
    """How long a loop lasts, or 0 to follow the pose's phase."""


def of_poses(clip: str, rows: Mapping[int, int], count: int, directions: int) -> Animation:
    """From a row of `count` frames at even phases for each of some directions."""
    phases = (_PHASES * (count - (clip in PLAYED_ONCE)) + 0.5).astype(int) % count
    return Animation(_all_around({way: row * count + phases for way, row in rows.items()}, directions))


def of_tags(action: str, tags: Mapping[int, Tag], directions: int) -> Animation:
    frames = {
        way: np.array(tag.frames)[np.searchsorted(np.cumsum(tag.seconds), _PHASES * sum(tag.seconds))]
        for way, tag in tags.items()
    }
    seconds = 0.0 if action in _LED_BY_THE_ANIMAL else sum(tags[min(tags)].seconds)
    return Animation(_all_around(frames, directions), seconds)


def held(animation: Animation) -> Animation:
    return Animation(animation.cells[:, :1].repeat(STEPS, axis=1))


def backward(animation: Animation) -> Animation:
    return animation._replace(cells=animation.cells[:, ::-1])


def _all_around(frames: Mapping[int, np.ndarray], directions: int) -> np.ndarray:
    """A direction that is missing is the opposite side's mirrored, or else the nearest, toward the viewer."""
    cells = {(_WEST - way) % MOST_DIRECTIONS: 2 * own + 1 for way, own in frames.items()}
    cells |= {way: 2 * own for way, own in frames.items()}

    def apart(one: int, other: int) -> int:
        return min((one - other) % MOST_DIRECTIONS, (other - one) % MOST_DIRECTIONS)

    ways = range(0, MOST_DIRECTIONS, MOST_DIRECTIONS // directions)
    nearest = (min((apart(own, way), apart(own, _SOUTH), own) for own in cells)[2] for way in ways)
    return np.array([cells[own] for own in nearest], np.int32)
