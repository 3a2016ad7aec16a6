"""How animals get from one frame to the next. Playback and every engine's player follow these rules."""

from typing import NamedTuple

import numpy as np

from teem.export.info import BakeInfo
from teem.export.tracks import Tracks, counterparts, some_rows


class Links(NamedTuple):
    """How each animal gets from one frame to the next."""

    travels: np.ndarray
    """False where it jumps across a wrapped box, and so waits for the later frame."""
    plays_on: np.ndarray
    """False where a new clip starts at a phase of its own. Then the nearer frame's pose shows."""
    advance: np.ndarray
    """How far the phase goes, whole beats included."""


def links(before: Tracks, after: Tracks, info: BakeInfo) -> Links:
    travels = np.ones(len(before["id"]), bool)
    for axis in np.flatnonzero(info.wrap):
        travels &= np.abs(after["position"][:, axis] - before["position"][:, axis]) < info.wrap[axis] / 2
    plays_on = (before["clip"] == after["clip"]) | _have_swapped(before, after)
    change = after["phase"] - before["phase"]
    expected = (before["beat"] + after["beat"]) * np.float32(0.5 / info.fps)
    return Links(travels, plays_on, change + np.rint(expected - change))


def between(before: Tracks, after: Tracks, share: float, info: BakeInfo) -> Tracks:
    """The animals of `before`, `share` of the way to `after`. Those that are gone by then stay put."""
    rows, stays = counterparts(before["id"], after["id"])
    if not share or not stays.any():
        return before
    after = some_rows(after, rows)
    moves = stays & links(before, after, info).travels
    mixed = mixed_rows(before, after, np.float32(share), info)
    if moves.all():
        return mixed
    return {name: np.where(moves, mixed[name].T, before[name].T).T for name in before}


def mixed_rows(before: Tracks, after: Tracks, share: np.float32, info: BakeInfo) -> Tracks:
    """As `between`, for rows that are paired already."""
    link, nearer = links(before, after, info), before if share < 0.5 else after
    mixed = before | {
        name: before[name] + share * (after[name] - before[name]) for name in ("position", "velocity", "beat")
    }
    first, second = before["orientation"], after["orientation"]
    sides = np.copysign(share, np.einsum("ij,ij->i", first, second))
    turns = (1 - share) * first + sides[:, None] * second
    mixed["orientation"] = turns / np.linalg.norm(turns, axis=1, keepdims=True)

    phase = (before["phase"] + share * link.advance) % 1
    mixed["phase"] = np.where(link.plays_on, np.where(phase < 1, phase, 0), nearer["phase"])
    have_swapped = _have_swapped(before, after)
    is_one_pair = have_swapped | (link.plays_on & (before["blend_clip"] == after["blend_clip"]))
    goal = np.where(have_swapped, 1 - after["blend"], after["blend"])
    blend = np.where(is_one_pair, before["blend"] + share * (goal - before["blend"]), nearer["blend"])
    clip, other = (np.where(is_one_pair, before[name], nearer[name]) for name in ("clip", "blend_clip"))
    return mixed | {
        "clip": np.where(blend > 0.5, other, clip),
        "blend_clip": np.where(blend > 0.5, clip, other),
        "blend": np.minimum(blend, 1 - blend),
    }


def _have_swapped(before: Tracks, after: Tracks) -> np.ndarray:
    """Whether a blend of two clips has passed its middle."""
    return (
        (before["clip"] == after["blend_clip"])
        & (before["blend_clip"] == after["clip"])
        & (before["clip"] != after["clip"])
    )
