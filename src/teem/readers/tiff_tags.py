"""The tags of the first image in a TIFF or BigTIFF file."""

import enum
import io
import struct
from typing import BinaryIO

import numpy as np

from teem.errors import TeemError
from teem.readers.raster import CUT_SHORT, damaged, read_exactly


class Tag(enum.IntEnum):
    WIDTH = 256
    HEIGHT = 257
    BITS_PER_SAMPLE = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    STRIP_OFFSETS = 273
    SAMPLES_PER_PIXEL = 277
    ROWS_PER_STRIP = 278
    STRIP_BYTE_COUNTS = 279
    PLANAR_CONFIGURATION = 284
    PREDICTOR = 317
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_BYTE_COUNTS = 325
    SAMPLE_FORMAT = 339
    PIXEL_SCALE = 33550
    TIEPOINTS = 33922
    TRANSFORMATION = 34264
    GEO_KEYS = 34735
    GEO_NUMBERS = 34736
    GEO_TEXT = 34737
    GDAL_METADATA = 42112
    GDAL_NO_DATA = 42113


_BYTE_ORDERS = {b"II": "<", b"MM": ">"}
_CLASSIC, _BIG = 42, 43
_FIELD_TYPES = {1: "u1", 2: "u1", 3: "u2", 4: "u4", 8: "i2", 9: "i4", 11: "f4", 12: "f8", 16: "u8"}
_MAX_TAGS = 4096
_MAX_TAG_BYTES = 1 << 26


class Tags:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._length = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        start = stream.read(4)
        self.byte_order = _BYTE_ORDERS.get(start[:2], "")
        version = int.from_bytes(start[2:], "big" if self.byte_order == ">" else "little")
        if not self.byte_order or version not in (_CLASSIC, _BIG):
            raise TeemError("is not a TIFF image, despite its name; export it as a GeoTIFF")
        self._pointer = struct.Struct(self.byte_order + ("Q" if version == _BIG else "I"))
        counter = struct.Struct(self.byte_order + ("Q" if version == _BIG else "H"))
        entry = struct.Struct(self.byte_order + ("HHQ8s" if version == _BIG else "HHI4s"))
        (directory,) = self._pointer.unpack(self.read_at(self._pointer.size, self._pointer.size))
        (count,) = counter.unpack(self.read_at(directory, counter.size))
        if count > _MAX_TAGS:
            raise damaged("its list of tags makes no sense")
        entries = entry.iter_unpack(self.read_at(directory + counter.size, count * entry.size))
        self._entries = {tag: field for tag, *field in entries}

    def __contains__(self, tag: Tag) -> bool:
        return tag in self._entries

    def read_at(self, offset: int, count: int) -> bytes:
        if offset + count > self._length:
            raise TeemError(CUT_SHORT)
        self._stream.seek(offset)
        return read_exactly(self._stream, count)

    def numbers(self, tag: Tag) -> np.ndarray:
        """A tag's values, or none if it is absent."""
        if tag not in self:
            return np.empty(0, np.uint8)
        field_type, count, data = self._entries[tag]
        if field_type not in _FIELD_TYPES:
            raise damaged(f"tag {tag} has the wrong type")
        dtype = np.dtype(self.byte_order + _FIELD_TYPES[field_type])
        if count * dtype.itemsize > _MAX_TAG_BYTES:
            raise damaged(f"tag {tag} is too long")
        if count * dtype.itemsize > len(data):
            data = self.read_at(self._pointer.unpack(data)[0], count * dtype.itemsize)
        return np.frombuffer(data, dtype, count)

    def integers(self, tag: Tag) -> np.ndarray:
        values = self.numbers(tag)
        if values.dtype.kind == "f" or (values < 0).any():
            raise damaged(f"tag {tag} has the wrong type")
        return values

    def integer(self, tag: Tag, default: int | None = None) -> int:
        values = self.integers(tag)
        if len(values):
            return int(values[0])
        if default is None:
            raise damaged(f"tag {tag} is missing")
        return default

    def text(self, tag: Tag) -> str:
        return self.numbers(tag).tobytes().decode("latin-1").strip("\0 ")
