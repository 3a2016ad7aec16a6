"""Random numbers without a state: each is a hash of seed, purpose, id and a counter such as the tick."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from teem.engine import blake2b
from teem.engine.blake2b import STATE_WORDS
from teem.engine.native.intrinsics import stack_array
from teem.engine.native.kinds import F64s, I64s, Key, U8s
from teem.engine.native.marks import inline, native
from teem.engine.runtime.arrays import bytes_of, part
from teem.engine.vectors import ONE, Vec, f32

# The constants of SplitMix64.
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)

_THIRD_MASK = np.uint64((1 << 21) - 1)
_THIRD_SCALE = f32(2 / (1 << 21))

u32: Any = np.uint32
# Multipliers that were found, by search, to mix 32 bits with little bias.
_FIRST_MULTIPLIER_32, _SECOND_MULTIPLIER_32, _STEP_32 = u32(0x21F0AAAD), u32(0x735A2D97), u32(0x9E3779B9)
_TENTH_MASK = u32((1 << 10) - 1)
_MOST_KNOTS = 1 << 30
_LONGEST_PURPOSE = 1024


def stream(seed: int, purpose: str) -> np.uint64:
    """The key of one purpose's random numbers."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


class Seed(NamedTuple):
    """A world's seed as compiled code has it."""

    digits: str

    def stream(self, purpose: str) -> Key:
        """What the function `stream` gives. Each purpose gets numbers that are unrelated to any other's."""
        words, phrase = stack_array(_LONGEST_PURPOSE, np.uint8), f"{self.digits} {purpose}"
        return _key_of(part(words, 0, min(phrase.spell(words, 0), _LONGEST_PURPOSE)))  # type: ignore[attr-defined]


@native
def _key_of(words: U8s) -> Key:
    state, key = stack_array(STATE_WORDS, np.uint64), stack_array(1, np.uint64)
    blake2b.begin(state, 8)
    blake2b.absorb(state, words)
    blake2b.finish(state, bytes_of(key))
    return key[0]


@inline
def _mix64(bits: Any) -> Any:
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@inline
def random_bits(key: Any, identity: Any, counter: Any) -> Any:
    return _mix64(_mix64(key + np.uint64(identity) * _STEP) + np.uint64(counter) * _STEP)


@inline
def random_vec(key: np.uint64, identity: int, counter: int) -> Vec:
    """Three independent numbers from -1 up to 1."""
    bits = random_bits(key, identity, counter)
    thirds = Vec(
        f32(np.int32(bits & _THIRD_MASK)),
        f32(np.int32((bits >> np.uint64(21)) & _THIRD_MASK)),
        f32(np.int32((bits >> np.uint64(42)) & _THIRD_MASK)),
    )
    return thirds * _THIRD_SCALE - Vec(ONE, ONE, ONE)


@inline
def _mix32(bits: Any) -> Any:
    bits = u32(u32(bits ^ (bits >> u32(16))) * _FIRST_MULTIPLIER_32)
    bits = u32(u32(bits ^ (bits >> u32(15))) * _SECOND_MULTIPLIER_32)
    return u32(bits ^ (bits >> u32(15)))


@inline
def rough_vec(key: Any, identity: int, counter: int) -> Vec:
    """Three numbers from -1 to 1, of ten bits each, by 32-bit sums that run on eight rows at once."""
    bits = _mix32(u32(_mix32(u32(u32(key) + u32(identity))) + u32(counter) * _STEP_32))
    tenths = Vec(
        f32(np.int32(bits & _TENTH_MASK)),
        f32(np.int32((bits >> u32(10)) & _TENTH_MASK)),
        f32(np.int32((bits >> u32(20)) & _TENTH_MASK)),
    )
    return tenths * f32(2 / _TENTH_MASK) - Vec(ONE, ONE, ONE)


@inline
def smooth_noise(key: np.uint64, identity: int, moment: float) -> Vec:
    """Three numbers from -1 to 1 that glide to new values as the float64 `moment` grows by 1."""
    knot = np.floor(moment)
    along = f32(moment - knot)
    count: Any = np.int32(knot - _MOST_KNOTS * np.floor(knot * (1 / _MOST_KNOTS)))
    before = rough_vec(key, identity, count)
    after = rough_vec(key, identity, (count + 1) & (_MOST_KNOTS - 1))
    return before + (after - before) * (along * along * (f32(3) - f32(2) * along))


@inline
def random_share(key: Key, identity: int, counter: int, place: int) -> float:
    """A float64 from 0 up to 1. Each `place` gives another."""
    bits = _mix64(random_bits(key, identity, counter) + np.uint64(place) * _STEP)
    return (bits >> np.uint64(11)) * 2.0**-53


def uniform(key: np.uint64, ids: np.ndarray, counter: int = 0, width: int = 1) -> np.ndarray:
    """Random float64 from 0 up to 1, with the shape (len(ids), width)."""
    numbers = np.empty((len(ids), width))
    _fill_uniform(key, ids, counter, width, numbers)
    return numbers


@native
def _fill_uniform(key: Key, ids: I64s, counter: int, width: int, numbers: F64s) -> None:
    for row in range(len(ids)):
        for place in range(width):
            numbers[row * width + place] = random_share(key, ids[row], counter, place)
