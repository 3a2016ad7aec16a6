"""Sprites, masks and tiles, pixel for pixel."""

import itertools
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from teem.errors import TeemError

MOST_PIXELS = 8192**2

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "PPM")


def read_picture(path: Path | BinaryIO) -> np.ndarray:
    """(rows, columns, 4) RGBA bytes, from the top row."""
    return read_frames(path, 1)[0]


def read_frames(path: Path | BinaryIO, most: int) -> list[np.ndarray]:
    """The first frames of an animated picture, or the only one of a still."""
    Image.init()
    too_large = TeemError(f"{path}: has over {MOST_PIXELS:,} pixels; shrink it, or split it")
    try:
        quietly = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quietly, Image.open(path, formats=[kind for kind in _FORMATS if kind in Image.OPEN]) as image:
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
