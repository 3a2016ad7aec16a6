"""Headerless heightmaps, as game engines and terrain tools write them."""

import math
from pathlib import Path
from typing import BinaryIO

import numpy as np

from teem.errors import TeemError
from teem.readers.raster import Raster, ReadingOptions, check_shape, new_grid, read_samples

_TYPES = {".r8": ("u1",), ".r16": ("u2",), ".r32": ("f4",), ".raw": ("u2", "u1")}
_SAMPLES_TO_JUDGE_BYTE_ORDER = 1 << 16
# Swapped bytes turn ground into noise, which is many times rougher.
_SUSPECT_ROUGHNESS_RATIO = 4


def read(path: Path, options: ReadingOptions) -> Raster:
    types = _TYPES["." + path.name.lower().rpartition(".")[2]]
    dtype, shape = _layout(path.stat().st_size, types, options.shape)
    if options.byte_order and dtype.itemsize == 1:
        raise TeemError("has 8-bit samples, which have no byte_order; leave it out")
    grid = new_grid(*shape)
    assumptions = []
    if dtype != types[0] and options.shape is None:
        assumptions.append(f"8-bit samples, from its length (set shape = {list(shape)})")
    with path.open("rb") as stream:
        is_big = options.byte_order == "big"
        if dtype == "u2" and options.byte_order is None and _looks_big_endian(stream, grid.size):
            is_big = True
            assumptions.append('big-endian samples, since others look like noise (set byte_order = "big")')
        stream.seek(0)
        read_samples(grid[::-1], stream, dtype.newbyteorder(">" if is_big else "<"), options.no_data)
    white = int(np.iinfo(dtype).max) if dtype.kind == "u" else None
    return Raster(grid, white=white, assumptions=tuple(assumptions))


def _layout(
    length: int, types: tuple[str, ...], shape: tuple[int, int] | None
) -> tuple[np.dtype, tuple[int, int]]:
    """The sample type and shape that account for every byte. Twice a square is never a square."""
    if shape:
        check_shape(*shape)
    for dtype in map(np.dtype, types):
        side = math.isqrt(length // dtype.itemsize)
        rows, columns = shape or (side, side)
        if rows * columns * dtype.itemsize == length:
            return dtype, (rows, columns)
    sample_bytes = np.dtype(types[0]).itemsize
    if shape:
        raise TeemError(
            f"has {length:,} bytes, but shape = {list(shape)} needs {math.prod(shape) * sample_bytes:,}; "
            "check the shape, and that the file is whole"
        )
    raise TeemError(
        f"has {length:,} bytes, which is no square of {8 * sample_bytes}-bit samples; "
        "set shape = [rows, columns], or check that the file is whole"
    )


def _looks_big_endian(stream: BinaryIO, samples: int) -> bool:
    count = min(samples, _SAMPLES_TO_JUDGE_BYTE_ORDER)
    stream.seek((samples - count) // 2 * 2)
    middle = stream.read(2 * count)
    little, big = (_roughness(np.frombuffer(middle, order + "u2").astype(float)) for order in "<>")
    return little > _SUSPECT_ROUGHNESS_RATIO * big


def _roughness(samples: np.ndarray) -> float:
    return float(np.abs(np.diff(samples)).mean() / (samples.std() or 1))
