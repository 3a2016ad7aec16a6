"""The samples of a TIFF's first band, decoded a few rows at a time.

Pillow can't open every type of sample, and would hold the whole image beside the grid. So it is only asked to
unpack single strips and tiles, as plain bytes.
"""

import io
import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, TiffImagePlugin

from teem.errors import TeemError
from teem.readers.inflate import Inflater
from teem.readers.raster import MAX_UNPACKED_BYTES, bands, copy_samples, damaged, new_grid
from teem.readers.tiff_tags import Tag, Tags

_UNCOMPRESSED = 1
_DEFLATE = (8, 32946)
_UNPACKED_BY_PILLOW = {5: "LZW", 32773: "PackBits", 34925: "LZMA", 50000: "Zstandard"}
_UNSUPPORTED = {7: "JPEG", 34887: "LERC", 50001: "WebP", 50002: "JPEG XL"}
_NO_PREDICTOR, _DIFFERENCES, _BYTE_PLANE_DIFFERENCES = 1, 2, 3
_INTERLEAVED = 1
_BLACK_IS_ZERO = 1
_LONG = 4
_KINDS = {1: "u", 2: "i", 3: "f"}
_BITS = {"u": (8, 16, 32, 64), "i": (8, 16, 32, 64), "f": (16, 32, 64)}
_PIECE_BYTES = 1 << 18
_MAX_ROW_BYTES = 1 << 24
# Pillow unpacks a strip or tile whole.
_MAX_BLOCK_BYTES = 1 << 30
_CONVERT = "convert it with `gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE`"


@dataclass(frozen=True)
class _Blocks:
    """How a file's strips or tiles are laid out."""

    rows: int
    columns: int
    channels: int
    dtype: np.dtype
    compression: int
    predictor: int

    @property
    def row_bytes(self) -> int:
        return self.columns * self.channels * self.dtype.itemsize


def sample_type(tags: Tags) -> np.dtype:
    kind = _KINDS.get(tags.integer(Tag.SAMPLE_FORMAT, 1), "")
    bits = tags.integer(Tag.BITS_PER_SAMPLE, 1)
    if bits not in _BITS.get(kind, ()):
        raise TeemError(f"has {bits}-bit samples of a kind that teem can't read; {_CONVERT}")
    return np.dtype(f"{tags.byte_order}{kind}{bits // 8}")


def read_grid(tags: Tags, no_data: float | None, *, row_step: int, column_step: int) -> np.ndarray:
    """Steps of 1 and −1 say which way the file's rows and columns run: 1 is northward or eastward."""
    rows, columns = tags.integer(Tag.HEIGHT), tags.integer(Tag.WIDTH)
    grid = new_grid(rows, columns)
    image = grid[::row_step, ::column_step]
    blocks = _blocks(tags, rows, columns)
    unpack = {_UNCOMPRESSED: _stored, **dict.fromkeys(_DEFLATE, _inflated)}.get(
        blocks.compression, _from_pillow
    )
    tiled = Tag.TILE_WIDTH in tags
    offsets = tags.integers(Tag.TILE_OFFSETS if tiled else Tag.STRIP_OFFSETS)
    lengths = tags.integers(Tag.TILE_BYTE_COUNTS if tiled else Tag.STRIP_BYTE_COUNTS)
    tops, lefts = range(0, rows, blocks.rows), range(0, columns, blocks.columns)
    if min(len(offsets), len(lengths)) < len(tops) * len(lefts):
        raise damaged("some of its strips or tiles are missing")
    for (top, left), offset, length in zip(itertools.product(tops, lefts), offsets, lengths, strict=False):
        target = image[top : top + blocks.rows, left : left + blocks.columns]
        if not length:  # A sparse file leaves out the blocks that hold no data.
            target[...] = np.nan if Tag.GDAL_NO_DATA in tags else 0
            continue
        row_bands = list(bands(len(target), blocks.columns * blocks.channels))
        unpacked = unpack(tags, blocks, range(int(offset), int(offset) + int(length)), row_bands)
        for band, data in zip(row_bands, unpacked, strict=True):
            lines = np.frombuffer(data, np.uint8).reshape(-1, blocks.row_bytes)
            copy_samples(target[band], _first_channel(lines, blocks)[:, : target.shape[1]], no_data)
    return grid


def _blocks(tags: Tags, rows: int, columns: int) -> _Blocks:
    compression = tags.integer(Tag.COMPRESSION, _UNCOMPRESSED)
    if compression not in (_UNCOMPRESSED, *_DEFLATE, *_UNPACKED_BY_PILLOW):
        name = _UNSUPPORTED.get(compression, f"method {compression}")
        raise TeemError(f"is compressed with {name}, which teem can't read; {_CONVERT}")
    interleaved = tags.integer(Tag.PLANAR_CONFIGURATION, _INTERLEAVED) == _INTERLEAVED
    blocks = _Blocks(
        rows=tags.integer(Tag.TILE_HEIGHT, min(rows, tags.integer(Tag.ROWS_PER_STRIP, rows))),
        columns=tags.integer(Tag.TILE_WIDTH, columns),
        channels=tags.integer(Tag.SAMPLES_PER_PIXEL, 1) if interleaved else 1,
        dtype=sample_type(tags),
        compression=compression,
        predictor=_NO_PREDICTOR
        if compression == _UNCOMPRESSED
        else tags.integer(Tag.PREDICTOR, _NO_PREDICTOR),
    )
    known_predictor = blocks.predictor in (_NO_PREDICTOR, _DIFFERENCES, _BYTE_PLANE_DIFFERENCES)
    if not (blocks.rows and 0 < blocks.row_bytes <= _MAX_ROW_BYTES and known_predictor):
        raise damaged("the layout of its samples makes no sense")
    unpacked = rows * len(range(0, columns, blocks.columns)) * blocks.row_bytes
    if unpacked > MAX_UNPACKED_BYTES:
        raise TeemError(
            f"unpacks to {unpacked:,} bytes, past the limit of {MAX_UNPACKED_BYTES:,}; {_CONVERT}"
        )
    return blocks


def _stored(tags: Tags, blocks: _Blocks, span: range, row_bands: list[slice]) -> Iterator[bytes]:
    """Like the other two ways to unpack, this yields the bytes of each band of the block at `span`."""
    if span.start + row_bands[-1].stop * blocks.row_bytes > span.stop:
        raise damaged(f"the block at byte {span.start:,} is too short")
    for band in row_bands:
        yield tags.read_at(
            span.start + band.start * blocks.row_bytes, (band.stop - band.start) * blocks.row_bytes
        )


def _inflated(tags: Tags, blocks: _Blocks, span: range, row_bands: list[slice]) -> Iterator[bytes]:
    inflater = Inflater(tags.read_at(at, min(_PIECE_BYTES, span.stop - at)) for at in span[::_PIECE_BYTES])
    for band in row_bands:
        yield inflater.read((band.stop - band.start) * blocks.row_bytes)
    inflater.finish()


def _from_pillow(tags: Tags, blocks: _Blocks, span: range, row_bands: list[slice]) -> Iterator[bytes]:
    width, height, length = blocks.row_bytes, row_bands[-1].stop, span.stop - span.start
    if max(width * height, length) > _MAX_BLOCK_BYTES:
        raise TeemError(f"has a strip or tile past the limit of {_MAX_BLOCK_BYTES:,} bytes; {_CONVERT}")
    header = _gray_tiff_header(width, height, blocks.compression, length)
    try:
        with io.BytesIO(header + tags.read_at(span.start, length)) as wrapped:
            image = TiffImagePlugin.TiffImageFile(wrapped)
            # Given its memory, Pillow doesn't apply its own, lower limit on size.
            image.im = Image.new("L", image.size, None).im
            image.load()
    except OSError:
        name = _UNPACKED_BY_PILLOW[blocks.compression]
        raise damaged(f"the {name} block at byte {span.start:,} can't be unpacked") from None
    for band in row_bands:
        yield image.crop((0, band.start, width, band.stop)).tobytes()


def _gray_tiff_header(width: int, height: int, compression: int, length: int) -> bytes:
    """What makes the `length` packed bytes that follow into a TIFF of one 8-bit strip."""
    fields = {
        Tag.WIDTH: width,
        Tag.HEIGHT: height,
        Tag.BITS_PER_SAMPLE: 8,
        Tag.COMPRESSION: compression,
        Tag.PHOTOMETRIC: _BLACK_IS_ZERO,
        Tag.STRIP_OFFSETS: 0,
        Tag.ROWS_PER_STRIP: height,
        Tag.STRIP_BYTE_COUNTS: length,
    }
    start, entry, end = b"II*\0" + struct.pack("<IH", 8, len(fields)), struct.Struct("<HHII"), bytes(4)
    fields[Tag.STRIP_OFFSETS] = len(start) + len(fields) * entry.size + len(end)
    return start + b"".join(entry.pack(tag, _LONG, 1, value) for tag, value in fields.items()) + end


def _first_channel(lines: np.ndarray, blocks: _Blocks) -> np.ndarray:
    """Turn rows of bytes into rows of samples, undoing the predictor."""
    dtype = blocks.dtype
    if blocks.predictor == _BYTE_PLANE_DIFFERENCES:
        # A row holds every sample's highest byte, then every second byte, and so on.
        planes = np.cumsum(lines[:, :: blocks.channels], axis=1, dtype=np.uint8)
        planes = planes.reshape(len(lines), dtype.itemsize, blocks.columns)
        return np.ascontiguousarray(planes.transpose(0, 2, 1)).view(dtype.newbyteorder(">"))[..., 0]
    if blocks.predictor == _DIFFERENCES:
        steps = lines.view(f"{dtype.str[0]}u{dtype.itemsize}")[:, :: blocks.channels]
        return np.cumsum(steps, axis=1, dtype=f"u{dtype.itemsize}").view(dtype.newbyteorder("="))
    return lines.view(dtype)[:, :: blocks.channels]
