"""OpenEXR heightmaps, for which GDAL's wheels have no driver."""

import contextlib
from pathlib import Path

import numpy as np
import OpenEXR

from teem.errors import TeemError
from teem.readers.raster import (
    MAX_UNPACKED_BYTES,
    Raster,
    ReadingOptions,
    bands,
    check_shape,
    copy_samples,
    damaged,
    new_grid,
)

_HEIGHT_CHANNELS = ("height", "y", "r", "z")
_MOST_SAMPLE_BYTES = 4


def read(path: Path, options: ReadingOptions) -> Raster:
    try:
        # OpenEXR prints what is wrong with a part, and leaves it out.
        with path.open("rb") as stream, contextlib.redirect_stdout(None):
            _check_size(OpenEXR.File(stream, header_only=True))
            stream.seek(0)
            found = OpenEXR.File(stream, separate_channels=True).channels()
        # Blender puts a layer's name before each channel's.
        channels = {name.rpartition(".")[2].lower(): channel.pixels for name, channel in found.items()}
    except (RuntimeError, ValueError, LookupError):
        raise damaged("its pixels can't be unpacked") from None
    alpha = channels.pop("a", None) if len(channels) > 1 else None
    name = (
        next(iter(channels), "")
        if len(channels) == 1
        else next(filter(channels.__contains__, _HEIGHT_CHANNELS), "")
    )
    if name not in channels:
        raise TeemError(f"has the channels {', '.join(found)[:80]}; export the heights alone, or as Y or R")
    heights = channels[name]
    grid = new_grid(*heights.shape)
    for band in bands(*grid.shape):
        clear = alpha is not None and alpha.shape == heights.shape and alpha[band] == 0
        copy_samples(grid[::-1][band], np.ma.masked_array(heights[band], clear), options.no_data)
    others = (channels[each] for each in "gb" if each in channels and name == "r")
    in_color = any(each.any() and not np.array_equal(each, heights, equal_nan=True) for each in others)
    doubt = "that red is height, though it is in color (is it meant as the texture?)"
    # Terrain tools write either meters or fractions of their own range of heights.
    is_fractions = 0 <= np.fmin.reduce(grid, axis=None) <= np.fmax.reduce(grid, axis=None) <= 1
    return Raster(grid, white=1 if is_fractions else None, assumptions=(doubt,) if in_color else ())


def _check_size(file: OpenEXR.File) -> None:
    size = 0
    for part in file.parts:
        if part.type() not in (OpenEXR.scanlineimage, OpenEXR.tiledimage):
            raise TeemError("is a deep image, with many samples a pixel; export it flat")
        (left, top), (right, bottom) = (map(int, corner) for corner in part.header["dataWindow"])
        check_shape(rows := bottom - top + 1, columns := right - left + 1)
        size += rows * columns * len(part.header["channels"]) * _MOST_SAMPLE_BYTES
    if size > MAX_UNPACKED_BYTES:
        raise TeemError(
            f"unpacks to {size:,} bytes, past the limit of {MAX_UNPACKED_BYTES:,}; export the heights alone"
        )
