"""A line of small text in a picture's corner."""

import contextlib
import unicodedata

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from teem.errors import TeemError

_MOST_CHARACTERS = 300
_TEXT_HEIGHT = 1 / 50  # of the picture's
_LEAST_TEXT_PIXELS = 10
_TEXT_OPACITY = 0.9
_HALO_OPACITY = 0.6
_SYSTEM_FONTS = ("DejaVuSans.ttf", "arial.ttf", "Arial.ttf", "NotoSans-Regular.ttf")


class Credit:
    """White on a dark halo, so that it reads on snow as on forest."""

    def __init__(self, text: str, size: tuple[int, int]) -> None:
        if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
            raise TeemError(f"credit: should be text of at most {_MOST_CHARACTERS} characters")
        pixels = max(_LEAST_TEXT_PIXELS, round(_TEXT_HEIGHT * size[1]))
        font, text = _font_for(" ".join(text.split()), pixels)
        letters = Image.new("L", (int(font.getlength(text)) + 2 * pixels, 2 * pixels + pixels // 2))
        ImageDraw.Draw(letters).text((pixels, pixels // 2), text, fill=255, font=font)
        letters.thumbnail(size)
        halo = letters.filter(ImageFilter.MaxFilter(3)).filter(ImageFilter.GaussianBlur(pixels / 8))
        self._letters = np.asarray(letters)[..., None] * (_TEXT_OPACITY / 255)
        self._halo = np.asarray(halo)[..., None] * (_HALO_OPACITY / 255)

    def stamped(self, picture: np.ndarray) -> np.ndarray:
        """Writes into `picture`, at the bottom right. Channels run to 255, and alpha is premultiplied."""
        height, width, _ = self._letters.shape
        corner = picture[-height:, -width:]
        black = np.array([0, 0, 0, 255])[: picture.shape[2]]
        shaded = corner * (1 - self._halo) + black * self._halo
        stamped = shaded * (1 - self._letters) + 255 * self._letters
        corner[:] = np.rint(stamped) if picture.dtype == np.uint8 else stamped
        return picture


def _font_for(text: str, pixels: int) -> tuple[ImageFont.FreeTypeFont | ImageFont.ImageFont, str]:
    """Pillow's own font has no accents. Without a system font that has, the text does without them."""
    if not text.replace("©", "").isascii():
        for name in _SYSTEM_FONTS:
            with contextlib.suppress(OSError):
                return ImageFont.truetype(name, pixels), text
    letters = unicodedata.normalize("NFKD", text)
    return ImageFont.load_default(pixels), "".join(
        each for each in letters if not unicodedata.combining(each)
    )
