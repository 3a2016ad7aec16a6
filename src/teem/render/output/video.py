"""Writing H.264 video that plays everywhere."""

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.files import whole_output

# Flocks are fine, fast detail, which the encoder's default of 23 smears.
# Holding its usual number of frames would take 140 MB more at 1280 × 720.
_ENCODER_OPTIONS = {"crf": "17", "preset": "fast", "rc-lookahead": "2", "bf": "0", "refs": "1"}
# FFmpeg's numbers. Without these tags a player guesses, and colors shift.
_BT709 = 1
_LIMITED_RANGE = 1
_SRGB_TRANSFER = 13
_LARGEST_RATE_DENOMINATOR = 1001  # as in 29.97 = 30000 / 1001


@contextlib.contextmanager
def mp4_writer(path: Path, size: tuple[int, int], fps: float) -> Iterator[Callable[[np.ndarray], None]]:
    import av  # on use, since it is slow to load
    from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

    if "libx264" not in av.codecs_available:
        raise TeemError(f"{path}: this PyAV has no H.264 encoder; run `pip install --force-reinstall av`")
    rate = Fraction(float(fps)).limit_denominator(_LARGEST_RATE_DENOMINATOR)
    # An absolute path, or FFmpeg would take a folder with a colon in its name for a protocol.
    with (
        whole_output(path) as draft,
        av.open(str(draft.absolute()), "w", format="mp4", options={"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream("libx264", rate=rate, options=dict(_ENCODER_OPTIONS))
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = _BT709
        codec.color_trc = _SRGB_TRANSFER
        codec.color_range = _LIMITED_RANGE
        reformatter = VideoReformatter()

        def write(picture: np.ndarray) -> None:
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame = reformatter.reformat(
                frame, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode(None))
