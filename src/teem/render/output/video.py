"""Writing video: H.264 that plays everywhere, and ProRes and VP9, which can hold alpha."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from teem.errors import TeemError
from teem.files import whole_output


class _Format(NamedTuple):
    title: str
    encoder: str
    options: Mapping[str, str]
    pixels: str
    pixels_with_alpha: str | None = None


VIDEO_FORMATS = {
    # Flocks are fine, fast detail, which the encoder's default of 23 smears.
    # Holding its usual number of frames would take 140 MB more at 1280 × 720.
    ".mp4": _Format(
        "H.264",
        "libx264",
        {"crf": "17", "preset": "fast", "rc-lookahead": "2", "bf": "0", "refs": "1"},
        "yuv420p",
    ),
    ".mov": _Format(
        "ProRes", "prores_ks", {"profile": "4444", "vendor": "apl0"}, "yuv444p10le", "yuva444p10le"
    ),
    ".webm": _Format(
        "VP9", "libvpx-vp9", {"crf": "12", "b": "0", "cpu-used": "4", "row-mt": "1"}, "yuv420p", "yuva420p"
    ),
}
# FFmpeg's numbers. Without these tags a player guesses, and colors shift.
_BT709 = 1
_LIMITED_RANGE = 1
_SRGB_TRANSFER = 13
_LARGEST_RATE_DENOMINATOR = 1001  # as in 29.97 = 30000 / 1001
_BLEED_BLOCKS = (2, 8)  # pixels: those that share a color, and those that are coded together


@contextlib.contextmanager
def video_writer(
    path: Path, size: tuple[int, int], fps: float, *, has_alpha: bool = False
) -> Iterator[Callable[[np.ndarray], None]]:
    import av  # on use, since it is slow to load
    from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

    suffix = path.suffix.lower()
    kind = VIDEO_FORMATS[suffix]
    if kind.encoder not in av.codecs_available:
        raise TeemError(
            f"{path}: this PyAV has no {kind.title} encoder; run `pip install --force-reinstall av`"
        )
    pixels = (has_alpha and kind.pixels_with_alpha) or kind.pixels
    rate = Fraction(float(fps)).limit_denominator(_LARGEST_RATE_DENOMINATOR)
    options = {} if suffix == ".webm" else {"movflags": "+faststart"}
    # An absolute path, or FFmpeg would take a folder with a colon in its name for a protocol.
    with (
        whole_output(path) as draft,
        av.open(str(draft.absolute()), "w", format=suffix[1:], options=options) as container,
    ):
        stream = container.add_stream(kind.encoder, rate=rate, options=dict(kind.options))
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = size
        stream.pix_fmt = pixels
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = _BT709
        codec.color_trc = _SRGB_TRANSFER
        codec.color_range = _LIMITED_RANGE
        reformatter = VideoReformatter()

        def write(picture: np.ndarray) -> None:
            frame = av.VideoFrame.from_ndarray(
                _bled(picture) if has_alpha else picture, format="rgba" if has_alpha else "rgb24"
            )
            frame = reformatter.reformat(
                frame, format=pixels, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode(None))


def _bled(picture: np.ndarray) -> np.ndarray:
    """Clear pixels take their neighbors' colors, or the encoder would smear their black into the edges."""
    bled = picture.copy()
    bled[..., 3] = (picture[..., 3] > 0) * 255
    height, width, _ = picture.shape
    for block in _BLEED_BLOCKS:
        # Pillow weighs colors by their alpha.
        means = np.asarray(Image.fromarray(bled).reduce(block))
        around = means.repeat(block, axis=0).repeat(block, axis=1)[:height, :width]
        is_filled = (bled[..., 3] == 0) & (around[..., 3] > 0)
        bled[is_filled] = around[is_filled]
        bled[is_filled, 3] = 255
    bled[..., 3] = picture[..., 3]
    return bled
