"""BLAKE2b (RFC 7693) without a key, for compiled code. It gives the digests of `hashlib.blake2b`.

Call `begin`, `absorb` any number of times, and `finish`, with one array of `STATE_WORDS` uint64.
"""

from typing import Any

import numpy as np

from teem.engine.native.intrinsics import stack_array
from teem.engine.native.marks import inline, shared

u64: Any = np.uint64

# The state is the hash so far, the block that is being filled, and the number of bytes absorbed.
_BLOCK, _LENGTH = 8, 24
STATE_WORDS = 25

_INITIAL = np.array(
    [
        *(0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1),
        *(0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179),
    ],
    np.uint64,
)
# The order in which each round takes the block's words, as hexadecimal digits from the left.
_ORDERS = np.array(
    [
        *(0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8),
        *(0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A),
        *(0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0, 0x0123456789ABCDEF, 0xEA489FD61C02B753),
    ],
    np.uint64,
)


@inline
def _rotate_right(word: Any, bits: int) -> Any:
    return (word >> u64(bits)) | (word << u64(64 - bits))


@inline
def _mix(work: np.ndarray, a: int, b: int, c: int, d: int, state: np.ndarray, order: Any) -> Any:
    """Mix two of the block's words into four of `work`, and return what is left of `order`."""
    for first, second in ((32, 24), (16, 63)):
        work[a] += work[b] + state[u64(_BLOCK) + (order >> u64(60))]
        work[d] = _rotate_right(work[d] ^ work[a], first)
        work[c] += work[d]
        work[b] = _rotate_right(work[b] ^ work[c], second)
        order <<= u64(4)
    return order


@shared
def _compress(state: np.ndarray, is_last: bool) -> None:
    """Fold the block into the hash, and clear it."""
    work = stack_array(16, np.uint64)
    for index in range(8):
        work[index], work[8 + index] = state[index], _INITIAL[index]
    work[12] ^= state[_LENGTH]
    if is_last:
        work[14] = ~work[14]
    for index in range(12):
        order = _ORDERS[index]
        for a in range(4):
            order = _mix(work, a, 4 + a, 8 + a, 12 + a, state, order)
        for a in range(4):
            order = _mix(work, a, 4 + (a + 1 & 3), 8 + (a + 2 & 3), 12 + (a + 3 & 3), state, order)
    for index in range(8):
        state[index] ^= work[index] ^ work[8 + index]
    for index in range(_BLOCK, _LENGTH):
        state[index] = 0


@shared
def begin(state: np.ndarray, digest_size: int) -> None:
    """Start a hash whose digest will have `digest_size` bytes, from 1 to 64."""
    for index in range(STATE_WORDS):
        state[index] = _INITIAL[index] if index < _BLOCK else u64(0)
    state[0] ^= u64(0x01010000 | digest_size)


@shared
def absorb(state: np.ndarray, data: np.ndarray) -> None:
    """Add `data`, an array of uint8, to what is hashed."""
    taken = 0
    while taken < len(data):
        filled = np.int64(state[_LENGTH] & u64(127))
        # A full block waits for more data, since the last one is compressed differently.
        if filled == 0 and state[_LENGTH] != u64(0):
            _compress(state, False)
        if filled == 0 and len(data) - taken >= 128:
            count = 128
            for index in range(16):
                word = u64(0)
                for byte in range(8):
                    word |= u64(data[u64(taken + 8 * index + byte)]) << u64(8 * byte)
                state[_BLOCK + index] = word
        else:
            count = min(128 - int(filled), len(data) - taken)
            for index in range(count):
                place = filled + index
                state[_BLOCK + (place >> 3)] |= u64(data[taken + index]) << u64(8 * (place & 7))
        taken += count
        state[_LENGTH] += u64(count)


@shared
def finish(state: np.ndarray, digest: np.ndarray) -> None:
    """Fill `digest`, an array of as many uint8 as `begin` was told. The state is then spent."""
    _compress(state, True)
    for index in range(len(digest)):
        digest[index] = (state[index >> 3] >> u64(8 * (index & 7))) & u64(255)
