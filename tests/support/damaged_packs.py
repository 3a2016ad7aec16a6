"""Packs with one value changed and the checksum made good, as docs/formats.md describes them."""

import hashlib
import math
import random
import struct

_LIST, _TABLE = 5, 6
_WORDS = [
    *(struct.pack("<q", each) for each in (0, 1, -1, 2, 17, 255, 2**31, 2**62, -(2**63))),
    *(struct.pack("<d", each) for each in (math.nan, math.inf, -math.inf, -1.0, 1e-300, 1e300, 1e11, 1e5)),
    *(struct.pack("<ff", each, each) for each in (math.nan, math.inf, -3e38, 1e9)),
]


def _nodes(data, start, stop, path=()):
    """Each node's path of keys, its place, that of its value, and the value's size."""
    while start < stop:
        form, key_size, size = struct.unpack_from("<iiq", data, start)
        own, value = (*path, bytes(data[start + 16 :][:key_size])), start + 16 + key_size + -key_size % 8
        yield own, start, value, size
        if form in (_LIST, _TABLE):
            yield from _nodes(data, value, value + size, own)
        start = value + size + -size % 8


def mutated_packs(pack, folder, count, seed=0):
    """Settings are most of a pack's values, so they get a fifth of the changes."""
    rng, nodes, files = random.Random(seed), list(_nodes(memoryview(pack), 40, len(pack))), []
    state = [each for each in nodes if b"species" not in each[0]]
    for number in range(count):
        data, (_, start, value, size) = bytearray(pack), rng.choice(state if number % 5 else nodes)
        if size and rng.random() < 0.8:
            place = value + 8 * rng.randrange((size + 7) // 8)
            data[place : place + 8] = rng.choice(_WORDS)
        else:
            data[start + rng.choice([0, 4, 8, 16 * (value > start + 16)])] ^= 1 << rng.randrange(5)
        data[24:40] = hashlib.blake2b(data[40:], digest_size=16).digest()
        files.append(folder / f"{number}.teempack")
        files[-1].write_bytes(data)
    return files
