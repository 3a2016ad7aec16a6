"""Sprites, masks and tiles, pixel for pixel."""

import contextlib
import io
import itertools
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from teem.errors import TeemError

MOST_PIXELS = 8192**2

# Pillow knows other formats, and for EPS it would start Ghostscript.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "DDS", "PPM", "AVIF")


class _File(io.BufferedReader):
    """A file that caps each read at its size, since Pillow asks for all that a damaged chunk claims."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size and min(size, os.fstat(self.fileno()).st_size))


@contextlib.contextmanager
def opened_picture(source: Path | BinaryIO) -> Iterator[Image.Image]:
    """Open a picture in one of the allowed formats. A bad one raises Pillow's errors."""
    Image.init()
    # Pillow warns of images well within real use, and refuses those twice as large.
    quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
    formats = [kind for kind in _FORMATS if kind in Image.OPEN]
    opened = _File(io.FileIO(source)) if isinstance(source, Path) else contextlib.nullcontext(source)
    with quietly, opened as file, Image.open(file, formats=formats) as image:
        yield image


def read_picture(path: Path | BinaryIO) -> np.ndarray:
    """A picture's RGBA bytes as (rows, columns, 4), from the top row."""
    return read_frames(path, 1)[0]


def read_frames(path: Path | BinaryIO, most: int) -> list[np.ndarray]:
    """The first frames of an animated picture, or the only one of a still."""
    too_large = TeemError(f"{path}: has over {MOST_PIXELS:,} pixels; shrink it, or split it")
    try:
        with opened_picture(path) as image:
            count = min(getattr(image, "n_frames", 1), most)
            if image.width * image.height * count > MOST_PIXELS:
                raise too_large
            return [_rgba(frame) for frame in itertools.islice(ImageSequence.Iterator(image), count)]
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError):
        raise TeemError(f"{path}: is not a whole, readable picture; save it again as PNG") from None


def _rgba(image: Image.Image) -> np.ndarray:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGBA"))
