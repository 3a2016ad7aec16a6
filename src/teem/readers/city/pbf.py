"""A look through an .osm.pbf file, for what osmium would not survive."""

import zlib
from collections.abc import Iterator

from teem.errors import TeemError

_MOST_BLOCK_BYTES = 32 * 2**20  # by the specification
_NUMBER, _BYTES = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}


def block_sizes(data: bytes) -> Iterator[int]:
    """Check each block, and yield its unpacked size in bytes."""
    rest = memoryview(data)
    try:
        while rest:
            start = 4 + int.from_bytes(rest[:4])
            header = dict(_fields(rest[4:start]))
            end = start + _number(header[3])[0]
            block, rest = _unpacked(dict(_fields(rest[start:end]))), rest[end:]
            if header[1] == b"OSMData":
                for field, table in _fields(block):
                    # osmium ends each tag with a zero, and reads past its memory if there is one too many.
                    if field == 1 and any(0 in bytes(text) for _, text in _fields(table)):
                        raise ValueError
            yield len(block)
    except (LookupError, ValueError, zlib.error):
        raise TeemError("is not a whole OpenStreetMap file: a block is damaged; export it again") from None


def _unpacked(blob: dict[int, memoryview]) -> memoryview:
    if blob.keys() - {1, 2, 3} or blob.keys() >= {1, 3}:
        raise TeemError(
            "is damaged, or packed by another method than zlib; run `osmium cat IN -o OUT.osm.pbf`"
        )
    return blob[1] if 1 in blob else memoryview(zlib.decompressobj().decompress(blob[3], _MOST_BLOCK_BYTES))


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and the bytes of each field of a Protocol Buffers message."""
    while message:
        key, message = _number(message)
        if key & 7 == _BYTES:
            length, message = _number(message)
        else:
            length = len(message) - len(_number(message)[1]) if key & 7 == _NUMBER else _FIXED_WIDTHS[key & 7]
        yield key >> 3, message[:length]
        message = message[length:]


def _number(data: memoryview) -> tuple[int, memoryview]:
    """The number at the start, and what follows it."""
    number = 0
    for place, byte in enumerate(data[:10]):
        number |= (byte & 127) << 7 * place
        if byte < 128:
            return number, data[place + 1 :]
    raise ValueError
