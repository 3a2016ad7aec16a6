"""Drawing thousands of sprites straight into a picture's pixels, each at its own angle, size and color.

A few are drawn exactly. In a crowd, angles, sizes and places are rounded, so that each turned frame is
worked out once and then copied from a `RotationCache`.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from teem.engine.native.kinds import Bools, F64s, I64s, Of, U32s, U64s
from teem.engine.native.lanes import FRACTION_BITS, PIXEL_LANES, blend_along, blend_strip, prefetch
from teem.engine.native.marks import inline, native
from teem.sprites.atlas import Atlas
from teem.sprites.blending import blend_one, texel_at

_ONE = 1 << FRACTION_BITS
_LEAST_SLOPE = 1e-5
_ANGLES = 96
_SIZES, _SIZES_AN_OCTAVE = 32, 8  # from 2 pixels a texel down
_MOST_STRIPS = 2**20  # 64 MiB, of which only the part in use is ever touched
_LOOK_AHEAD = 2  # sprites
_FAINT = 6  # alpha


class Canvas(NamedTuple):
    pixels: U32s
    """The pixels as flat uint32, with alpha in the highest byte."""
    pitch: int
    """The pixels from one row to the next."""
    window: tuple[int, int, int, int]
    """Left, top, right and bottom of what may be drawn on."""
    has_alpha: bool


class Blits(NamedTuple):
    """A row a sprite, from back to front."""

    frame: I64s
    x: F64s
    y: F64s
    angle: F64s
    """Radians counterclockwise, before it is mirrored."""
    size: F64s
    """Pixels to a texel."""
    is_mirrored: Bools
    color: Annotated[np.ndarray, Of(np.float32, 2)]
    """(n, 3) from 0 to 1."""


class RotationCache(NamedTuple):
    """One atlas's turned frames, each as the strips of eight pixels that show."""

    spans: Annotated[np.ndarray, Of(np.int32, 5)]
    """Each turned frame's first strip and the one past its last, or zeros, by frame, size, mirror, angle."""
    texels: U64s
    offsets: Annotated[np.ndarray, Of(np.int16, 2)]
    """(strips, 2): right of and below the pivot."""
    in_use: I64s


def cache_for(atlas: Atlas) -> RotationCache:
    spans = np.zeros((len(atlas.frames), _SIZES, 2, _ANGLES, 2), np.int32)
    texels, offsets = np.empty(_MOST_STRIPS * PIXEL_LANES, np.uint64), np.empty((_MOST_STRIPS, 2), np.int16)
    return RotationCache(spans, texels, offsets, np.ones(1, np.int64))


def blit(canvas: Canvas, atlas: Atlas, blits: Blits, cache: RotationCache, *, is_crowd: bool) -> None:
    sizes = np.rint((1 - np.log2(blits.size)) * _SIZES_AN_OCTAVE).astype(np.int64)
    scratch = np.empty(len(sizes), np.int64), np.zeros((len(sizes) + _LOOK_AHEAD, 2), np.int32)
    _blit(canvas, atlas, blits, cache, sizes if is_crowd else np.full_like(sizes, -1), *scratch)


@native
def _blit(
    canvas: Canvas,
    atlas: Atlas,
    blits: Blits,
    cache: RotationCache,
    sizes: I64s,
    angles: I64s,
    spans: Annotated[np.ndarray, Of(np.int32, 2)],
) -> None:
    _blit_all(canvas, atlas, blits, cache, sizes, angles, spans)


@inline
def _blit_all(
    canvas: Canvas,
    atlas: Atlas,
    blits: Blits,
    cache: RotationCache,
    sizes: np.ndarray,
    angles: np.ndarray,
    spans: np.ndarray,
) -> None:
    left, top, right, bottom = canvas.window
    # Looked up in a pass of their own, in which the waits for memory overlap.
    for row, size in enumerate(sizes):
        angles[row] = math.floor(blits.angle[row] * (_ANGLES / math.tau) + 0.5) % _ANGLES
        if 0 <= size < _SIZES:
            known = cache.spans[blits.frame[row], size, int(blits.is_mirrored[row]), angles[row]]
            spans[row, 0], spans[row, 1] = known[0], known[1]
    for row, size in enumerate(sizes):
        index, x, y, is_mirrored = blits.frame[row], blits.x[row], blits.y[row], blits.is_mirrored[row]
        extent = (
            abs(atlas.pivots[index, 0])
            + abs(atlas.pivots[index, 1])
            + atlas.frames[index, 1]
            + atlas.frames[index, 2]
        )
        reach = extent * blits.size[row]
        if not (left - reach < x < right + reach and top - reach < y < bottom + reach):
            continue
        tint, span = 0, spans[row]
        for channel in range(3):
            byte = 2 - channel if atlas.is_blue_first else channel
            tint |= int(255 * blits.color[row, channel] + 0.5) << 8 * byte
        if not span[0] and 0 <= size < _SIZES:
            span = cache.spans[index, size, int(is_mirrored), angles[row]]
            if not span[0]:
                turn = angles[row] * math.tau / _ANGLES, 2 ** (1 - size / _SIZES_AN_OCTAVE), is_mirrored
                span[0], span[1] = _keep(cache, atlas.texels, _placed(atlas, index, 0.0, 0.0, turn))
        if span[0]:
            pivot, coming = (math.floor(x + 0.5), math.floor(y + 0.5)), spans[row + _LOOK_AHEAD, 0]
            if row + 1 < len(sizes):
                _fetch_under(canvas, cache, spans[row + 1], blits.x[row + 1], blits.y[row + 1])
            _copy(canvas, cache, (span[0], span[1], coming), pivot, tint)
        else:
            turn = np.float64(blits.angle[row]), np.float64(blits.size[row]), is_mirrored
            _draw(canvas, atlas.texels, _placed(atlas, index, x, y, turn), tint)


class _Axis(NamedTuple):
    """One of a frame's two axes on the canvas, in fixed point. All but the steps are for row 0."""

    start: int
    """The place along it of column 0."""
    right: int
    down: int
    enter: int
    """The column at which the frame begins."""
    leave: int
    drift: int
    """How far `enter` and `leave` move from row to row."""


@inline
def _axis(size: int, right: float, down: float, x: float, y: float) -> _Axis:
    """The frame's middle is at `x` and `y`."""
    slope = math.copysign(max(abs(right), _LEAST_SLOPE), right)
    step, fall, drift = int(right * _ONE), int(down * _ONE), int(-down / slope * _ONE)
    start = int(size * _ONE / 2 + (0.5 - x) * step + (0.5 - y) * fall)
    middle, half = int((x + 0.5) * _ONE + (0.5 - y) * drift), int(size * _ONE / 2 / abs(slope))
    return _Axis(start, step, fall, middle - half, middle + half, drift)


class _Placed(NamedTuple):
    frame: tuple[int, int, int]
    u: _Axis
    v: _Axis
    top: int
    bottom: int


@inline
def _placed(atlas: Atlas, index: int, x: float, y: float, turn: tuple[float, float, bool]) -> _Placed:
    angle, size, is_mirrored = turn
    first, columns, rows = atlas.frames[index, 0], atlas.frames[index, 1], atlas.frames[index, 2]
    cos, sin, mirror = math.cos(angle), math.sin(angle), -1.0 if is_mirrored else 1.0
    along, down = (columns / 2 - atlas.pivots[index, 0]) * size, (rows / 2 - atlas.pivots[index, 1]) * size
    x, y = x + mirror * (cos * along + sin * down), y - sin * along + cos * down
    half = (abs(sin) * columns + abs(cos) * rows) * size / 2
    u = _axis(columns, mirror * cos / size, -sin / size, x, y)
    v = _axis(rows, mirror * sin / size, cos / size, x, y)
    return _Placed((first, columns, rows), u, v, math.floor(y - half + 0.5), math.floor(y + half + 0.5))


@inline
def _columns(placed: _Placed, row: int) -> tuple[int, int]:
    u, v = placed.u, placed.v
    enter = max(u.enter + row * u.drift, v.enter + row * v.drift)
    return enter >> FRACTION_BITS, min(u.leave + row * u.drift, v.leave + row * v.drift) >> FRACTION_BITS


@inline
def _along(axis: _Axis, column: int, row: int) -> int:
    return axis.start + row * axis.down + column * axis.right


@inline
def _texel(texels: np.ndarray, placed: _Placed, column: int, row: int) -> int:
    return texel_at(texels, placed.frame, _along(placed.u, column, row), _along(placed.v, column, row))


@inline
def _draw(canvas: Canvas, texels: np.ndarray, placed: _Placed, tint: int) -> None:
    pixels, pitch, (left, top, right, bottom), has_alpha = canvas
    for row in range(max(placed.top, top), min(placed.bottom, bottom)):
        column, end = _columns(placed, row)
        column, end = max(column, left), min(end, right)
        while column < end and column + PIXEL_LANES <= right and not has_alpha:
            line = (
                _along(placed.u, column, row),
                _along(placed.v, column, row),
                placed.u.right,
                placed.v.right,
            )
            blend_along(pixels, row * pitch + column, tint, texels, placed.frame, line)
            column += PIXEL_LANES
        for rest in range(column, end):
            blend_one(pixels, row * pitch + rest, tint, _texel(texels, placed, rest, row), has_alpha)


@inline
def _keep(cache: RotationCache, texels: np.ndarray, placed: _Placed) -> tuple[int, int]:
    """Cache a turned frame. Returns its strips, or 0 and 0 if the cache is full."""
    first = strip = cache.in_use[0]
    for row in range(placed.top, placed.bottom):
        column, end = _columns(placed, row)
        while column < end:
            if np.int64(_texel(texels, placed, column, row)) >> 24 & 255 < _FAINT:
                column += 1
                continue
            if strip == _MOST_STRIPS:
                cache.in_use[0] = strip
                return 0, 0
            cache.offsets[strip, 0], cache.offsets[strip, 1] = column, row
            for lane in range(PIXEL_LANES):
                cache.texels[strip * PIXEL_LANES + lane] = _texel(texels, placed, column + lane, row)
            strip, column = strip + 1, column + PIXEL_LANES
    cache.in_use[0] = strip
    return first, strip


@inline
def _fetch_under(canvas: Canvas, cache: RotationCache, span: np.ndarray, x: float, y: float) -> None:
    middle = int(y + 0.5) * canvas.pitch + int(x) + PIXEL_LANES // 2
    for strip in range(np.uint64(span[0]), np.uint64(span[1])):
        prefetch(canvas.pixels, middle + cache.offsets[strip, 1] * canvas.pitch + cache.offsets[strip, 0])


@inline
def _copy(
    canvas: Canvas, cache: RotationCache, strips: tuple[int, int, int], pivot: tuple[int, int], tint: int
) -> None:
    """`strips` are the first, the one past the last, and the first of a sprite that comes soon."""
    first, stop, coming = strips
    for line in range(3):
        prefetch(cache.offsets, 2 * coming + 32 * line)
    pixels, pitch, (left, top, right, bottom), has_alpha = canvas
    for strip in range(first, stop):
        prefetch(cache.texels, (coming + strip - first) * PIXEL_LANES)
        column, row = (
            pivot[0] + cache.offsets[np.uint64(strip), 0],
            pivot[1] + cache.offsets[np.uint64(strip), 1],
        )
        if not top <= row < bottom:
            continue
        if left <= column <= right - PIXEL_LANES and not has_alpha:
            blend_strip(pixels, row * pitch + column, tint, cache.texels, strip * PIXEL_LANES)
            continue
        for lane in range(max(left - column, 0), min(right - column, PIXEL_LANES)):
            blend_one(
                pixels, row * pitch + column + lane, tint, cache.texels[strip * PIXEL_LANES + lane], has_alpha
            )
