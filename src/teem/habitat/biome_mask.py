"""Reading biomes from a painted map."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from teem.errors import TeemError
from teem.files import existing_file
from teem.generators.biomes import BIOMES
from teem.habitat.layer import MAX_LAYER_SIDE
from teem.readers.picture import opened_picture
from teem.readers.raster import bands
from teem.readers.texture import texture_from_image

Color = tuple[int, int, int]

MASK_COLORS: dict[str, Color] = {
    "meadow": (128, 224, 64),
    "forest": (0, 112, 0),
    "desert": (240, 208, 112),
    "rock": (128, 128, 128),
    "snow": (255, 255, 255),
    "water": (0, 64, 255),
    "city": (224, 0, 0),
}


def mask_pixels(mask: Any) -> np.ndarray:
    """RGB bytes with row 0 north, from a path, a Pillow image or an array."""
    if isinstance(mask, Image.Image):
        return _shrunk(mask)
    if not isinstance(mask, str | os.PathLike):
        return _shrunk(_image_of(mask))
    path = existing_file(mask)
    try:
        with opened_picture(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            return _shrunk(image)
    except Image.DecompressionBombError:
        raise TeemError(f"{path}: has too many pixels; shrink it to {MAX_LAYER_SIDE} a side") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise TeemError(f"{path}: is not a whole, readable picture; save it again as PNG") from None


def nearest_biomes(pixels: np.ndarray, legend: Mapping[str, Color]) -> np.ndarray:
    """The uint8 biome whose color is nearest to each pixel's."""
    colors = np.array(list(legend.values()), np.float32)
    indices = np.array([BIOMES.index(name) for name in legend], np.uint8)
    biomes = np.empty(pixels.shape[:2], np.uint8)
    for band in bands(len(pixels), pixels.shape[1]):
        # The squared distance, less the pixel's own square, which is the same for every color.
        distances = np.square(colors).sum(axis=1) - 2 * pixels[band].astype(np.float32) @ colors.T
        biomes[band] = indices[distances.argmin(axis=-1)]
    return biomes


def _image_of(mask: Any) -> Image.Image:
    fault = "should be a picture's path, or an array of rows × columns × 3 colors"
    try:
        pixels = np.asarray(mask)
    except (ValueError, TypeError):
        raise TeemError(fault) from None
    if pixels.shape[2:] not in ((3,), (4,)) or not pixels.size or pixels.dtype.kind not in "iuf":
        raise TeemError(fault)
    white = 1 if pixels.dtype.kind == "f" else 255
    if not 0 <= pixels.min() <= pixels.max() <= white:
        raise TeemError(f"colors of type {pixels.dtype} should be from 0 to {white}")
    return Image.fromarray((np.rint(pixels * 255) if white == 1 else pixels).astype(np.uint8, copy=False))


def _shrunk(image: Image.Image) -> np.ndarray:
    # Blending would make a third biome's color along the border of two.
    size = min(image.width, MAX_LAYER_SIDE), min(image.height, MAX_LAYER_SIDE)
    return texture_from_image(image.resize(size, Image.Resampling.NEAREST))
