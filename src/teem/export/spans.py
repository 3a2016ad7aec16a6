"""A run of frames in 12 bytes an animal a frame. docs/formats.md has the layout, and the players undo it.

Over a second an animal keeps near a straight line. So each slot has a key with that line and with all that
stays the same, and a frame holds only a small offset from the line, at a scale that suits that animal.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

LONGEST = 32
"""The most frames in a span."""
EMPTY, RESTARTS, PLAYS_ON = 0, 1, 2
"""How a slot's animation follows from the frame before. `PLAYS_ON` has any whole beats added, plus one."""

_KEY = np.dtype(
    [
        ("anchor", "<f4", 3),
        ("step", "<f4"),
        ("drift", "<i2", 3),
        ("size", "<u2"),
        ("color", "u1", 3),
        ("beats", "u1"),
    ]
)
_RECORD = np.dtype([("turn", "<u4"), ("offset", "<u4"), ("link", "u1"), ("phase", "u1"), ("clips", "u1")])
# Rounding the drift to whole steps moves the end of the line by up to half a step a frame.
_MARGIN = LONGEST // 2
_OFFSET_STEPS, _DRIFT_STEPS, _TURN_STEPS = 2047 - 2 * _MARGIN, 32767, 511
_SIZE_STEPS_AN_OCTAVE, _SIZE_OCTAVES = 2048, 16
_PHASE_STEPS, _BLEND_STEPS, _MOST_LINK = 256, 30, 7
# A span is split until no place is off along an axis by more than the larger of these.
_ERROR_M, _ERROR_IN_LENGTHS = 0.00055, 1 / 2000


class Slots(NamedTuple):
    """Each array is (frames, slots), or (frames, parts, slots). An animal's frames are all in one run."""

    link: np.ndarray
    place: np.ndarray
    turn: np.ndarray
    phase: np.ndarray
    clips: np.ndarray
    blend: np.ndarray
    size: np.ndarray
    color: np.ndarray

    def part(self, start: int, stop: int) -> "Slots":
        return Slots(*(each[start:stop] for each in self))


def spans_of(slots: Slots, body_length: float) -> Iterator[tuple[int, bytes]]:
    """The number of frames and the bytes of each span. A new one starts where a size or a color changes."""
    is_there = slots.link != EMPTY
    changes = (slots.size[1:] != slots.size[:-1]) | (slots.color[1:] != slots.color[:-1]).any(axis=1)
    cuts = 1 + np.flatnonzero((changes & is_there[1:] & is_there[:-1]).any(axis=1))
    for start, stop in itertools.pairwise([0, *cuts.tolist(), len(is_there)]):
        yield from _precise_spans(slots.part(start, stop), body_length)


def _precise_spans(slots: Slots, body_length: float) -> Iterator[tuple[int, bytes]]:
    frames, count = slots.link.shape
    is_there, columns = slots.link != EMPTY, np.arange(count)
    first, last = is_there.argmax(axis=0), frames - 1 - is_there[::-1].argmax(axis=0)
    start, size = slots.place[first, :, columns].T, slots.size[first, columns]
    ages = (np.arange(frames)[:, None] - first).astype(np.float32)[:, None]
    ways = slots.place - np.ascontiguousarray(start)
    drift = np.ascontiguousarray(ways[last, :, columns].T) / np.maximum(last - first, 1).astype(np.float32)
    bends = (ways - drift * ages) * is_there[:, None]
    low = bends.min(axis=0)
    step = np.maximum((bends.max(axis=0) - low) / _OFFSET_STEPS, np.abs(drift) / _DRIFT_STEPS).max(axis=0)
    if frames > 1 and (step / 2 > np.maximum(_ERROR_M, size * body_length * _ERROR_IN_LENGTHS)).any():
        yield from _precise_spans(slots.part(0, frames // 2), body_length)
        yield from _precise_spans(slots.part(frames // 2, frames), body_length)
        return

    step = np.maximum(step, np.float32(1e-9))
    drift, low = np.rint(drift / step), low - _MARGIN * step
    offsets = np.rint((ways - low) / step - drift * ages).clip(0, 2047).astype(np.uint32)
    plays_on = slots.link >= PLAYS_ON
    beats = np.where(plays_on, slots.link, 255).min(axis=0) - PLAYS_ON
    links = np.minimum(slots.link - beats * plays_on, _MOST_LINK)

    keys = np.empty(count, _KEY)
    keys["anchor"], keys["step"], keys["drift"] = (start + (low - drift * step * first)).T, step, drift.T
    keys["size"] = np.rint((np.log2(size + (size == 0)) + _SIZE_OCTAVES) * _SIZE_STEPS_AN_OCTAVE).clip(
        0, 65535
    )
    keys["color"], keys["beats"] = slots.color[first, :, columns], beats
    records = np.empty((frames, count), _RECORD)
    records["turn"] = _smallest_three(slots.turn)
    records["offset"] = offsets[:, 0] | offsets[:, 1] << 11 | offsets[:, 2] << 22
    blends = np.rint(_BLEND_STEPS * slots.blend.clip(0, 0.5)).astype(np.uint8)
    records["link"] = (offsets[:, 2] >> 10).astype(np.uint8) | links << 1 | blends << 4
    records["phase"], records["clips"] = (slots.phase * _PHASE_STEPS).clip(0, _PHASE_STEPS - 1), slots.clips
    yield frames, keys.tobytes() + records.tobytes()


def _smallest_three(turns: np.ndarray) -> np.ndarray:
    """A quaternion in 32 bits: which part is the largest, and the other three, in their order."""
    x, y, z, w = turns.transpose(1, 0, 2)
    sizes = np.abs(turns).transpose(1, 0, 2)
    is_late = np.maximum(sizes[2], sizes[3]) > np.maximum(sizes[0], sizes[1])
    is_odd = (is_late & (sizes[3] > sizes[2])) | (~is_late & (sizes[1] > sizes[0]))
    which = 2 * is_late.view(np.uint8) + is_odd.view(np.uint8)
    largest = x * (which == 0) + y * (which == 1) + z * (which == 2) + w * (which == 3)
    scale, bits = np.copysign(np.float32(_TURN_STEPS * 2**0.5), largest), which.astype(np.uint32)
    for place, (early, late) in enumerate(((x, y), (y, z), (z, w))):
        part = early + (late - early) * (which <= place)
        bits = bits << 10 | (part * scale + (_TURN_STEPS + 0.5)).clip(0, 2 * _TURN_STEPS).astype(np.uint32)
    return bits
