"""Running a world and writing what it looks like to a film or to stills."""

import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.files import PathLike, noting_inputs
from teem.habitat.habitat import state_of
from teem.render.camera.controller import observe_from
from teem.render.output.gif import gif_writer
from teem.render.output.stills import is_numbered, numbered_writer, still_writer
from teem.render.output.video import VIDEO_FORMATS, video_writer
from teem.render.quality import DEFAULT_QUALITY
from teem.render.renderer import DEFAULT_SIZE, Renderer, checked_size, checked_transparent
from teem.render.shutter import Shutter
from teem.settings import Settings, setting
from teem.simulation.frames import frame_count, frames, warm_up
from teem.simulation.textures import check_textures
from teem.simulation.view import AnyCamera
from teem.simulation.world import World
from teem.typos import checks_keywords

_KNOWN_OUTPUTS = ".mp4, .mov, .webm, .gif, .png (the last frame), or numbered frames such as frames/%04d.png"
_OUTPUTS_WITH_ALPHA = ".mov, .webm, .png, or numbered frames such as frames/%04d.png"


class _Numbering(Settings):
    first_frame: int = setting(ge=0, le=10**9)


@checks_keywords
def record(
    world: World,
    output: PathLike,
    *,
    seconds: float = 10,
    fps: float = 30,
    size: tuple[int, int] = DEFAULT_SIZE,
    quality: str = DEFAULT_QUALITY,
    camera: AnyCamera | None = None,
    overlays: Iterable[str] = (),
    credit: str | None = None,
    transparent: bool = False,
    shutter: float = 0,
    first_frame: int = 0,
    each_frame: Callable[[World], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Film `world` from now, or from the end of its warm-up. The output appears whole or not at all.

    Args:
        world: What to film. It is left at the time of the last frame.
        output: An `.mp4`, `.mov`, `.webm` or `.gif`, a `.png` of the last frame, or numbered frames:
            `frames/%04d.png` or `frames/####.png`.
        seconds: How long to film.
        fps: Frames a second.
        size: The width and height in pixels. An MP4 rounds odd ones up.
        quality: "low", "medium" or "high".
        camera: In place of the world's. Where tiles stream in, the camera is the world's observer.
        overlays: Names, such as "path" and "labels".
        credit: A line of small text for the bottom right corner. By default, that of a real city's data.
        transparent: Draw only the animals, with straight alpha. The habitat hides them, and doesn't show.
        shutter: The shutter angle for motion blur, from 0 to 360 degrees, centered on the frame.
        first_frame: The number in the name of the first of numbered frames.
        each_frame: Called with the world before each frame is drawn, to move threats and solids.
        progress: Called as `progress(done, total)` after each frame.
    """
    if not isinstance(output, str | os.PathLike):
        raise TeemError(f"output: should be the path of a file, not {output!r}")
    if progress is not None and not callable(progress):
        raise TeemError(f"progress: should be a function of (done, total), not {progress!r}")
    if each_frame is not None and not callable(each_frame):
        raise TeemError(f"each_frame: should be a function of the world, not {each_frame!r}")
    if not isinstance(world, World):
        raise TeemError(f"world: should be a World, such as teem.load('murmuration'), not {world!r}")
    path, total, size = Path(output), frame_count(seconds, fps), checked_size(size)
    check_output(path, transparent=transparent, shutter=shutter, first_frame=first_frame)
    kind = path.suffix.lower()
    if kind == ".mp4":
        size = (size[0] + size[0] % 2, size[1] + size[1] % 2)  # H.264 stores color for pairs of pixels
    first = _Numbering(first_frame=first_frame).first_frame
    writer = _writer(path, size, fps, range(first, first + total), transparent)
    first_drawn = total - 1 if kind == ".png" and not is_numbered(path) else 0

    check_textures(world)
    warm_up(world)
    with (
        noting_inputs(world._source_files()),
        Renderer(
            world,
            size,
            quality=quality,
            camera=camera,
            overlays=overlays,
            credit=credit,
            transparent=transparent,
            shutter=shutter,
            fps=fps,
        ) as renderer,
        writer as write,
    ):
        for frame in frames(world, seconds, fps):
            if each_frame:
                each_frame(world)
            if frame < first_drawn or state_of(world.habitat).tiles is not None:
                observe_from(world, renderer.follow())
            if frame >= first_drawn:
                write(renderer.draw())
            if progress:
                progress(frame + 1, total)
        check_textures(world)  # each_frame may have added some


def check_output(path: Path, *, transparent: bool, shutter: float, first_frame: int) -> None:
    """What can be told before there is a world."""
    kind = path.suffix.lower()
    if kind not in (*VIDEO_FORMATS, ".gif", ".png"):
        fault = f"can't write {path.suffix} files" if path.suffix else "has no extension"
        raise TeemError(f"{path}: {fault}; use {_KNOWN_OUTPUTS}")
    has_alpha = kind == ".png" or (kind in VIDEO_FORMATS and VIDEO_FORMATS[kind].pixels_with_alpha)
    if checked_transparent(transparent) and not has_alpha:
        raise TeemError(f"{path}: {kind} has no alpha for a transparent picture; use {_OUTPUTS_WITH_ALPHA}")
    if _Numbering(first_frame=first_frame).first_frame and not (kind == ".png" and is_numbered(path)):
        raise TeemError(f"{path}: has no frame numbers; write frames/%04d.png, or leave out the first frame")
    Shutter(shutter=shutter, fps=1)


def _writer(
    path: Path, size: tuple[int, int], fps: float, numbers: range, has_alpha: bool
) -> contextlib.AbstractContextManager[Callable[[np.ndarray], None]]:
    match path.suffix.lower():
        case ".gif":
            return gif_writer(path, fps)
        case ".png":
            return numbered_writer(path, numbers) if is_numbered(path) else still_writer(path)
    return video_writer(path, size, fps, has_alpha=has_alpha)
