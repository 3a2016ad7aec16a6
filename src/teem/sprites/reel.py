"""Sprites as hosts draw them: one row of frames, and a timetable by which the engine picks among them."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teem.species.sprite_tags import is_clip
from teem.sprites.frames import Sprites

SHADOW_OPACITY = 0.3
_BLOB_WIDTH, _BLOB_FLATNESS = 0.8, 0.45


class Reel(NamedTuple):
    sprites: Sprites
    timetable: dict[str, Any]

    @property
    def shadows(self) -> Sprites:
        colors = np.zeros_like(self.sprites.colors)
        colors[..., 3] = self.sprites.colors[..., 3] * SHADOW_OPACITY
        return dataclasses.replace(self.sprites, colors=colors, dye=np.zeros_like(self.sprites.dye))


def reel_of(sprites: Sprites, clip_names: Sequence[str]) -> Reel:
    """The frames that a group with these clips can show."""
    by_state = {name: own for name, own in sprites._by_name.items() if not is_clip(name)}
    animations = [*sprites._by_clip(clip_names), *by_state.values()]
    cells = np.array([own.cells for own in animations])
    used, numbers = np.unique(cells >> 1, return_inverse=True)
    colors, dye = (each.reshape(-1, *each.shape[2:])[used] for each in (sprites.colors, sprites.dye))
    numbers = numbers.reshape(cells.shape)
    if "hide" in clip_names and "hide" not in sprites._by_name:
        numbers[list(clip_names).index("hide")] = len(colors)
        colors, dye = (np.append(each, np.zeros_like(each[:1]), axis=0) for each in (colors, dye))
    # One picture that is turned is its own shadow. An upright figure's outline wouldn't lie on the ground.
    has_blob = cells.shape[1] > 1
    if has_blob:
        standing = sprites._by_clip(["idle"])[0].cells[0, 0] >> 1
        blob = _blob(sprites, sprites.colors[divmod(standing, sprites.colors.shape[1])])
        colors, dye = np.append(colors, blob[None], axis=0), np.append(dye, np.zeros_like(dye[:1]), axis=0)
    timetable = {
        "frames": len(colors),
        "directions": cells.shape[1],
        "shadow": len(colors) - 1 if has_blob else -1,
        "clips": np.arange(len(clip_names), dtype=np.int32),
        "states": {name: len(clip_names) + place for place, name in enumerate(by_state)},
        "seconds": np.array([own.seconds for own in animations], np.float32),
        "cells": (2 * numbers + (cells & 1)).astype(np.int32),
    }
    row = Sprites(("all",), colors[None], dye[None], sprites.pivot, sprites.pixel_size, sprites.is_smooth)
    return Reel(row, timetable)


def _blob(sprites: Sprites, figure: np.ndarray) -> np.ndarray:
    """A black oval about the pivot, a little narrower than the figure."""
    (rows, columns), (x, y) = figure.shape[:2], sprites.pivot
    across = max(min(_BLOB_WIDTH * figure[..., 3].any(axis=0).sum() / 2, x - 1, columns - x - 1), 1)
    down = max(min(_BLOB_FLATNESS * across, y - 1, rows - y - 1), 1)
    row, column = np.ogrid[:rows, :columns]
    inside = 1 - np.hypot((column + 0.5 - x) / across, (row + 0.5 - y) / down)
    blob = np.zeros_like(figure)
    blob[..., 3] = 255 * (np.clip(4 * inside, 0, 1) if sprites.is_smooth else inside > 0)
    return blob
