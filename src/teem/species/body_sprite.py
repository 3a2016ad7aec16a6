"""The user's own picture of an animal in 2D: its settings, and the ways to write them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from teem.errors import TeemError
from teem.files import existing_file
from teem.readers.picture import read_frames
from teem.settings import SettingError, Settings, setting, text_keys
from teem.species.body_file import BodyFile, FilePath, Stored

MOST_FRAMES = 256


class Sprite(BodyFile):
    """A picture, drawn in 2D in place of the built-in body."""

    file: FilePath = setting(..., "A still, a sheet of frames, or an animated GIF, PNG or WebP.")
    faces: Literal["right", "left", "up", "down"] = setting("right", "Where its head is in the picture.")
    frames: int = setting(1, "How many frames of one beat a sheet holds.", ge=1, le=MOST_FRAMES)
    columns: int | None = setting(None, "Frames in each row of a sheet. By default, all.", ge=1, le=1024)
    sway: float = setting(0.08, "How far a still of a fish swings its tail, in body lengths.", ge=0, le=0.5)
    tint: float = setting(0.0, "How much each animal's color tints it.", ge=0, le=1)
    smooth: bool = setting(True, "False keeps the pixels of pixel art sharp.")

    def _read(self, path: Path) -> np.ndarray:
        return np.array(read_frames(path, MOST_FRAMES if self.frames == 1 else 1))

    @staticmethod
    def _to_stored(value: np.ndarray) -> Stored:
        return {}, {"frames": value}

    @staticmethod
    def _from_stored(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> np.ndarray:
        frames = arrays["frames"]
        if (frames.dtype, frames.ndim, frames.shape[-1]) != (np.uint8, 4, 4) or not frames[..., 3].any():
            raise ValueError("a sprite has the wrong shape")
        return frames


def frames_of(sprite: Sprite) -> np.ndarray:
    """(frames, rows, columns, 4) bytes as the file has them, or an error that says what is amiss."""
    path, frames = sprite.file, sprite._value()
    if sprite.frames > 1:
        columns = sprite.columns or sprite.frames
        rows, (height, width) = -(-sprite.frames // columns), frames.shape[1:3]
        if width % columns or height % rows:
            raise TeemError(
                f"{path}: {width} × {height} pixels don't divide into {columns} × {rows} frames; "
                "check `frames` and `columns`"
            )
        grid = frames[0].reshape(rows, height // rows, columns, width // columns, 4).swapaxes(1, 2)
        frames = grid.reshape(-1, *grid.shape[2:])[: sprite.frames]
    if not frames[..., 3].any():
        raise TeemError(f"{path}: is wholly transparent; choose a picture of an animal")
    return frames


def check_sprite(sprite: Sprite) -> None:
    """Fail now if the file can't be drawn later."""
    try:
        frames_of(sprite)
    except TeemError as error:
        raise SettingError(str(error), ("sprite",)) from None


def with_sprite_in_body(species: Mapping[str, Any], folder: Path | None = None) -> dict[str, Any]:
    """A species' settings, in which `sprite` is short for `body.sprite`, and its paths start at `folder`.

    A mix of pictures stays under `sprite`, as a list of tables.
    """
    table = dict(species)
    body = table.get("body", {})
    body = dict(body) if isinstance(body, Settings) and "sprite" in table else body
    if not isinstance(body, Mapping) or "sprite" not in {*table, *body}:
        table.pop("sprite", None)
        return table
    body = dict(body)
    sprite = table.pop("sprite", body.pop("sprite", None))
    if isinstance(sprite, Mapping) and (files := [key for key in sprite if "." in str(key)]):
        shared = {key: value for key, value in sprite.items() if key not in files}
        sprite = [shared | {"file": file, "weight": sprite[file]} for file in files]
    if isinstance(sprite, list | tuple):
        return table | {"body": body, "sprite": [_located(each, folder) for each in sprite]}
    return table | {"body": body | {"sprite": _located(sprite, folder)}}


def sprite_kinds(pictures: list[Any]) -> dict[str, tuple[Sprite, Any]]:
    """Each picture of a mix with its weight, by a name of its own."""
    if not pictures:
        raise SettingError("a mix should name at least one picture", ("sprite",))
    kinds: dict[str, tuple[Sprite, Any]] = {}
    for number, picture in enumerate(pictures, 1):
        if not isinstance(picture, Mapping | Sprite):
            raise SettingError(f"should be a path or a table, not {picture!r}", ("sprite", str(number)))
        table = text_keys(dict(picture))
        weight = table.pop("weight", 1.0)
        try:
            sprite = picture if isinstance(picture, Sprite) else Sprite(**table)
        except SettingError as error:
            raise error.within("sprite", str(number)) from None
        name = Path(sprite.file).stem
        kinds[f"{name} {number}" if name in kinds else name] = sprite, weight
    return kinds


def _located(sprite: Any, folder: Path | None) -> Any:
    sprite = {"file": sprite} if isinstance(sprite, str | os.PathLike) else sprite
    if not (folder and isinstance(sprite, Mapping) and isinstance(sprite.get("file"), str)):
        return sprite
    try:
        return {**sprite, "file": existing_file(sprite["file"], folder)}
    except TeemError as error:
        raise SettingError(str(error), ("sprite",)) from None
