"""Pictures to drape over the ground, as RGB bytes of a size that every graphics card takes."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from teem.errors import TeemError
from teem.readers.picture import opened_picture

MAX_TEXTURE_SIDE = 4096

_SIXTEEN_BIT_MODES = ("I;16", "I;16B", "I;16L", "I")
_SIXTEEN_BITS_PER_BYTE_STEP = 257


def read_texture(path: Path) -> np.ndarray:
    try:
        with opened_picture(path) as image:
            image.draft("RGB", _fitted(image.size))
            ImageOps.exif_transpose(image, in_place=True)
            return texture_from_image(image)
    except Image.DecompressionBombError:
        raise TeemError(
            f"{path}: has too many pixels for a texture; shrink it to {MAX_TEXTURE_SIDE} a side"
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise TeemError(f"{path}: is not a whole, readable picture; save it again as PNG or JPEG") from None


def texture_from_array(pixels: np.ndarray) -> np.ndarray:
    """Copy gray, RGB or RGBA pixels, which are integers from 0 to 255 or fractions from 0 to 1."""
    is_picture = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if not is_picture or not pixels.size or pixels.dtype.kind not in "iuf":
        raise TeemError("texture: should be a picture's path, or an array of rows × columns × 3 colors")
    white = 1 if pixels.dtype.kind == "f" else 255
    if not 0 <= pixels.min() <= pixels.max() <= white:
        raise TeemError(f"texture: colors of type {pixels.dtype} should be from 0 to {white}")
    if white == 1:
        pixels = np.rint(pixels * 255)
    return texture_from_image(Image.fromarray(pixels.astype(np.uint8, copy=False)))


def texture_from_image(image: Image.Image) -> np.ndarray:
    if image.mode in _SIXTEEN_BIT_MODES:
        image = image.convert("I").point(lambda shade: shade / _SIXTEEN_BITS_PER_BYTE_STEP)
    elif "transparency" in image.info:
        image = image.convert("RGBA")
    if image.mode != "RGB":
        image = image.convert("RGB")
    if max(image.size) > MAX_TEXTURE_SIDE:
        image = image.resize(_fitted(image.size), Image.Resampling.BILINEAR, reducing_gap=1)
    return np.asarray(image)


def _fitted(size: tuple[int, int]) -> tuple[int, int]:
    return min(size[0], MAX_TEXTURE_SIDE), min(size[1], MAX_TEXTURE_SIDE)
