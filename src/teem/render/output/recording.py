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
from teem.render.output.mp4 import mp4_writer
from teem.render.output.stills import is_numbered, numbered_writer, still_writer
from teem.render.quality import DEFAULT_QUALITY
from teem.render.renderer import DEFAULT_SIZE, Renderer, checked_size
from teem.simulation.frames import frame_count, frames, warm_up
from teem.simulation.textures import check_textures
from teem.simulation.view import AnyCamera
from teem.simulation.world import World
from teem.typos import checks_keywords

_KNOWN_OUTPUTS = ".mp4, .gif, .png (the last frame), or numbered frames such as frames/%04d.png"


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
    each_frame: Callable[[World], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Film `world` from now, or from the end of its warm-up. The output appears whole or not at all.

    Args:
        world: What to film. It is left at the time of the last frame.
        output: An `.mp4`, a `.gif`, a `.png` of the last frame, or numbered frames: `frames/%04d.png`
            or `frames/####.png`, counted from 0.
        seconds: How long to film.
        fps: Frames a second.
        size: The width and height in pixels. An MP4 rounds odd ones up.
        quality: "low", "medium" or "high".
        camera: In place of the world's. Where tiles stream in, the camera is the world's observer.
        overlays: Names, such as "path" and "labels".
        credit: A line of small text for the bottom right corner. By default, that of a real city's data.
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
    kind = path.suffix.lower()
    if kind == ".mp4":
        size = (size[0] + size[0] % 2, size[1] + size[1] % 2)  # H.264 stores color for pairs of pixels
    writer = _writer(path, size, fps, total)
    first_drawn = total - 1 if kind == ".png" and not is_numbered(path) else 0

    check_textures(world)
    warm_up(world)
    with (
        noting_inputs(world._source_files()),
        Renderer(world, size, quality=quality, camera=camera, overlays=overlays, credit=credit) as renderer,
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


def _writer(
    path: Path, size: tuple[int, int], fps: float, total: int
) -> contextlib.AbstractContextManager[Callable[[np.ndarray], None]]:
    match path.suffix.lower():
        case ".mp4":
            return mp4_writer(path, size, fps)
        case ".gif":
            return gif_writer(path, fps)
        case ".png":
            return numbered_writer(path, total) if is_numbered(path) else still_writer(path)
    fault = f"can't write {path.suffix} files" if path.suffix else "has no extension"
    raise TeemError(f"{path}: {fault}; use {_KNOWN_OUTPUTS}")
