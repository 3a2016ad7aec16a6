"""PNG heightmaps of every depth and color type.

Pillow would cut 16-bit color to 8 bits, and hold the whole image beside the grid. So this module walks the
chunks itself, and hands Pillow only the slow part, undoing the row filters, one band at a time.
"""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from teem.errors import TeemError
from teem.readers.inflate import Inflater
from teem.readers.raster import Raster, ReadingOptions, bands, copy_samples, damaged, new_grid, read_exactly

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GRAY, _RGB, _PALETTE, _GRAY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_CHANNELS = {_GRAY: 1, _RGB: 3, _PALETTE: 1, _GRAY_ALPHA: 2, _RGBA: 4}
_DEPTHS = {
    _GRAY: (1, 2, 4, 8, 16),
    _RGB: (8, 16),
    _PALETTE: (1, 2, 4, 8),
    _GRAY_ALPHA: (8, 16),
    _RGBA: (8, 16),
}
# The first row, first column, row step and column step of each pass.
_ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
_ONE_PASS = ((0, 0, 1, 1),)
_LAST_FILTER_TYPE = 4
_PIECE_BYTES = 1 << 18
_PALETTE_ENTRIES = 256
_LUMA_THOUSANDTHS = np.array([299, 587, 114])
# Lossy tools tint gray a little. Beyond this share of white between channels, the image is truly in color.
_MOST_TINT = 0.05


@dataclass(frozen=True)
class _Header:
    columns: int
    rows: int
    depth: int
    color_type: int
    interlaced: bool
    palette: bytes
    transparency: bytes

    @property
    def channels(self) -> int:
        return _CHANNELS[self.color_type]

    @property
    def white(self) -> int:
        return 255 if self.color_type == _PALETTE else 2**self.depth - 1


def read(path: Path, options: ReadingOptions) -> Raster:
    with path.open("rb") as stream:
        header, image_data = _open(stream)
        grid = new_grid(header.rows, header.columns)
        inflater = Inflater(image_data)
        tint = 0
        for row, column, row_step, column_step in _ADAM7 if header.interlaced else _ONE_PASS:
            target = grid[::-1][row::row_step, column::column_step]
            for band, pixels in _pixel_bands(inflater, header, *target.shape):
                colors, clear = _colors(pixels, header)
                shades, band_tint = _shades(colors)
                copy_samples(target[band], np.ma.masked_array(shades, clear), options.no_data)
                tint = max(tint, band_tint)
        inflater.finish()
    in_color = tint > _MOST_TINT * header.white
    assumptions = ("that brightness is height, though it is in color (save it as gray)",) if in_color else ()
    return Raster(grid, white=header.white, assumptions=assumptions)


def _open(stream: BinaryIO) -> tuple[_Header, Iterator[bytes]]:
    """The header, and the packed image data in pieces."""
    if stream.read(len(_SIGNATURE)) != _SIGNATURE:
        raise TeemError("is not a PNG image, despite its name; save it as a gray PNG")
    chunks = _chunks(stream)
    tables = {}
    for kind, piece in chunks:
        if kind == b"IDAT":
            break
        if kind in (b"IHDR", b"PLTE", b"tRNS"):
            tables[kind] = piece
    else:
        raise damaged("it has no image data")
    try:
        columns, rows, depth, color_type, interlaced = struct.unpack(">IIBBxx?", tables.get(b"IHDR", b""))
    except struct.error:
        raise damaged("it has no header") from None
    palette = tables.get(b"PLTE", b"")
    if depth not in _DEPTHS.get(color_type, ()) or (color_type == _PALETTE and not palette):
        raise damaged("its header makes no sense")

    def image_data() -> Iterator[bytes]:
        yield piece
        yield from (later for kind, later in chunks if kind == b"IDAT")

    header = _Header(columns, rows, depth, color_type, interlaced, palette, tables.get(b"tRNS", b""))
    return header, image_data()


def _chunks(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk's kind and content, with long chunks in several pieces."""
    while True:
        left, kind = struct.unpack(">I4s", read_exactly(stream, 8))
        if kind == b"IEND":
            return
        checksum = zlib.crc32(kind)
        is_critical = kind[:1].isupper()
        while True:
            piece = read_exactly(stream, min(left, _PIECE_BYTES))
            checksum = zlib.crc32(piece, checksum)
            left -= len(piece)
            if not left and int.from_bytes(read_exactly(stream, 4)) != checksum and is_critical:
                raise damaged(f"a checksum fails at byte {stream.tell() - 4:,}")
            if piece:
                yield kind, piece
            if not left:
                break


def _pixel_bands(
    inflater: Inflater, header: _Header, rows: int, columns: int
) -> Iterator[tuple[slice, np.ndarray]]:
    """Bands of one pass, as (rows, columns, channels) of stored values."""
    if not rows or not columns:
        return
    pixel_bits = header.channels * header.depth
    above = np.zeros((columns * pixel_bits + 7) // 8, np.uint8)
    for band in bands(rows, columns):
        count = band.stop - band.start
        filtered = np.frombuffer(inflater.read(count * (1 + above.size)), np.uint8).reshape(count, -1)
        lines = _unfiltered(filtered, above, max(1, pixel_bits // 8))
        above = lines[-1]
        if header.depth < 8:
            shifts = np.arange(8 - header.depth, -1, -header.depth, dtype=np.uint8)
            values = ((lines[..., None] >> shifts) & (2**header.depth - 1)).reshape(count, -1)[:, :columns]
        else:
            values = lines.view(f">u{header.depth // 8}")
        yield band, values.reshape(count, columns, header.channels)


def _unfiltered(filtered: np.ndarray, above: np.ndarray, pixel_bytes: int) -> np.ndarray:
    """Filters relate only like bytes of neighboring pixels, so each byte makes a gray image of its own."""
    if filtered[:, 0].max() > _LAST_FILTER_TYPE:
        raise damaged("a row has an unknown filter")
    count, columns = len(filtered), above.size // pixel_bytes
    lines = np.empty((count, above.size), np.uint8)
    # The first row, left unfiltered, carries over the last one of the band above.
    gray = np.zeros((1 + count, 1 + columns), np.uint8)
    gray[1:, 0] = filtered[:, 0]
    for byte in range(pixel_bytes):
        gray[0, 1:] = above[byte::pixel_bytes]
        gray[1:, 1:] = filtered[:, 1 + byte :: pixel_bytes]
        image = Image.frombytes("L", (columns, 1 + count), zlib.compress(gray.data, level=0), "zip", "L")
        lines[:, byte::pixel_bytes] = np.asarray(image)[1:]
    return lines


def _colors(pixels: np.ndarray, header: _Header) -> tuple[np.ndarray, np.ndarray | bool]:
    """The gray or RGB channels, and which pixels are wholly transparent."""
    if header.color_type in (_GRAY_ALPHA, _RGBA):
        return pixels[..., :-1], pixels[..., -1] == 0
    if header.color_type == _PALETTE:
        colors = np.frombuffer(
            header.palette.ljust(3 * _PALETTE_ENTRIES, b"\0"), np.uint8, 3 * _PALETTE_ENTRIES
        )
        alphas = np.frombuffer(header.transparency.ljust(_PALETTE_ENTRIES, b"\xff"), np.uint8)
        return colors.reshape(-1, 3)[pixels[..., 0]], alphas[pixels[..., 0]] == 0
    if len(header.transparency) == 2 * header.channels:
        return pixels, (pixels == np.frombuffer(header.transparency, ">u2")).all(axis=-1)
    return pixels, False


def _shades(colors: np.ndarray) -> tuple[np.ndarray, int]:
    """Each pixel's brightness, which is exact for gray, and the widest gap between two channels."""
    if colors.shape[-1] == 1:
        return colors[..., 0], 0
    wide = colors.astype(np.int32)
    return wide @ _LUMA_THOUSANDTHS / 1000, int(np.abs(np.diff(wide, axis=-1)).max())
