"""What a bake records of each animal at each frame, and the frames that flow from a source to a writer."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from teem.habitat.shapes import Shape
from teem.readers.tracks import BAKE_VERSION

FORMAT = "teem bake"
FORMAT_VERSION = BAKE_VERSION

Fields = dict[str, tuple[type, tuple[int, ...]]]

FIELDS: Fields = {
    "id": (np.int64, ()),
    "position": (np.float64, (3,)),
    "orientation": (np.float32, (4,)),
    "velocity": (np.float32, (3,)),
    "state": (np.uint8, ()),
    "clip": (np.uint8, ()),
    "blend_clip": (np.uint8, ()),
    "blend": (np.float32, ()),
    "phase": (np.float32, ()),
    "beat": (np.float32, ()),
    "size": (np.float32, ()),
    "color": (np.float32, (3,)),
    "kind": (np.uint8, ()),
}
EVENT_FIELDS: Fields = {
    "kind": (str, ()),
    "group": (str, ()),
    "time": (np.float64, ()),
    "id": (np.int64, ()),
    "position": (np.float64, (3,)),
    "count": (np.int64, ()),
}

Tracks = dict[str, np.ndarray]
"""Columns by name. A group's have the `FIELDS`, with a row an animal in id order."""


def no_rows(fields: Fields) -> Tracks:
    return {name: np.empty((0, *shape), dtype) for name, (dtype, shape) in fields.items()}


def some_rows(tracks: Tracks, rows: np.ndarray | slice) -> Tracks:
    return {name: values[rows] for name, values in tracks.items()}


class NamedShape(NamedTuple):
    name: str
    shape: Shape


class Frame(NamedTuple):
    time: float
    """Seconds from the first frame, as the events' times are."""
    groups: list[Tracks]
    events: Tracks = no_rows(EVENT_FIELDS)
    """The `EVENT_FIELDS` of what happened since the frame before."""
    solids: Mapping[int, NamedShape] = {}
    """The solids that may move, come or go, by serial."""


Frames = Iterator[Frame]


def counterparts(ids: np.ndarray, among: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray]:
    """The rows of `ids` among other rising ids, which mean nothing where the second array is false."""
    if np.array_equal(ids, among):
        return slice(None), np.ones(len(ids), bool)
    rows = np.searchsorted(among, ids).clip(max=len(among) - 1)
    return rows, among[rows] == ids if len(among) else np.zeros(len(ids), bool)


def unflipped(frames: Frames) -> Frames:
    """The frames, with each quaternion on the side of the one before.

    q and -q are one orientation, but a program that interpolates between keys would spin the long way round.
    """
    before = None
    for frame in frames:
        before = frame if before is None else _following(before, frame)
        yield before


def closed(frames: Frames, fps: float) -> Frames:
    """A loop's frames and then its first once more, for formats that interpolate up to their last key."""
    first = last = next(frames)
    yield first
    for last in frames:
        yield last
    yield _following(last, Frame(last.time + 1 / fps, first.groups, solids=first.solids))


def _following(before: Frame, frame: Frame) -> Frame:
    groups = []
    for old, new in zip(before.groups, frame.groups, strict=True):
        rows, was_there = counterparts(new["id"], old["id"])
        turns = new["orientation"]
        if was_there.any():
            is_opposed = was_there & (np.einsum("ij,ij->i", turns, old["orientation"][rows]) < 0)
            turns = turns * np.where(is_opposed, np.float32(-1), np.float32(1))[:, None]
        groups.append(new | {"orientation": turns})
    return frame._replace(groups=groups)
