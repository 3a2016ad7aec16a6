"""Writing a looping GIF frame by frame, with Pillow's encoder and palettes.

Pillow's `save`, which imageio uses too, keeps every frame until the end. FFmpeg's palette filter does the
same, or else makes a palette for each frame, and then the colors flicker.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from teem.errors import TeemError
from teem.files import whole_output

# A delay is a 16-bit count of hundredths of a second, and browsers play one under 2 as 10.
_LEAST_FPS = 0.002
_MOST_FPS = 50
_TRAILER = b";"
_PALETTE_REFINEMENTS = 2
_PALETTE_SAMPLE_PIXELS = 40_000
# A palette is kept, so that colors don't flicker, until it fits this many times worse than at first.
_TOLERATED_MISFIT = 1.4
_DITHER_LEVELS = 7  # of 255
# An ordered pattern stands still from frame to frame, where error diffusion would crawl.
_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) / 16 - 0.5


@contextlib.contextmanager
def gif_writer(path: Path, fps: float) -> Iterator[Callable[[np.ndarray], None]]:
    if not _LEAST_FPS <= fps <= _MOST_FPS:
        raise TeemError(
            f"fps: a GIF plays {_LEAST_FPS} to {_MOST_FPS} frames a second, not {fps:g}; or write an .mp4"
        )
    numbers = itertools.count()
    palette = _Palette()
    with whole_output(path) as draft, draft.open("wb") as file:

        def write(picture: np.ndarray) -> None:
            number = next(numbers)
            image = palette.indexed(picture)
            if number == 0:
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0, "optimize": False})[0])
            # Rounding the times and not the delays keeps the whole film the right length.
            hundredths = round(100 * (number + 1) / fps) - round(100 * number / fps)
            chunks = GifImagePlugin.getdata(image, duration=10 * hundredths, include_color_table=True)
            file.writelines(chunks)
            chunks.clear()  # the list belongs to a class, which only the cycle collector frees

        yield write
        file.write(_TRAILER)


class _Palette:
    def __init__(self) -> None:
        self._colors: Image.Image | None = None
        self._first_misfit = 0.0

    def indexed(self, picture: np.ndarray) -> Image.Image:
        pixels = picture.reshape(1, -1, 3)
        sample = Image.fromarray(pixels[:, :: 1 + pixels.shape[1] // _PALETTE_SAMPLE_PIXELS])
        if self._colors is None or self._misfit(sample) > _TOLERATED_MISFIT * self._first_misfit:
            self._colors = sample.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=_PALETTE_REFINEMENTS)
            self._first_misfit = self._misfit(sample)
        rows, columns = (np.arange(side) % len(_BAYER) for side in picture.shape[:2])
        pattern = np.rint(_DITHER_LEVELS * _BAYER).astype(np.int16)[rows[:, None], columns, None]
        return self._nearest(Image.fromarray((picture + pattern).clip(0, 255).astype(np.uint8)))

    def _nearest(self, image: Image.Image) -> Image.Image:
        return image.quantize(palette=self._colors, dither=Image.Dither.NONE)

    def _misfit(self, sample: Image.Image) -> float:
        return float(np.std(np.asarray(self._nearest(sample).convert("RGB"), float) - np.asarray(sample)))
