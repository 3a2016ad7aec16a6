"""Unpacking a zlib stream a little at a time."""

import zlib
from collections.abc import Iterator

from teem.errors import TeemError
from teem.readers.raster import CUT_SHORT, damaged


class Inflater:
    """Unpacks only what is asked for, so memory doesn't depend on what the stream holds."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._zlib = zlib.decompressobj()

    def read(self, count: int) -> bytes:
        data = self._read_up_to(count)
        if len(data) < count:
            raise TeemError(CUT_SHORT)
        return data

    def finish(self) -> None:
        """Read on to the checksum, which follows the data."""
        self._read_up_to(1)

    def _read_up_to(self, count: int) -> bytes:
        parts = []
        while count and not self._zlib.eof:
            packed = self._zlib.unconsumed_tail or next(self._pieces, b"")
            try:
                part = self._zlib.decompress(packed, count)
            except zlib.error:
                raise damaged("its samples can't be unpacked") from None
            if not packed and not part:
                break
            parts.append(part)
            count -= len(part)
        return b"".join(parts)
