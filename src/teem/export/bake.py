"""From a source of frames, which is a world or an earlier bake, to a writer."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from pathlib import Path

from numpy.typing import ArrayLike

from teem.errors import TeemError
from teem.export.bake_file import BakeFile
from teem.export.formats import format_of
from teem.export.info import BakeInfo
from teem.export.live import live_frames, live_info
from teem.export.looping import check_loop, looped_frames, shortest_loop
from teem.export.playback import Playback, is_bake
from teem.export.stored_bodies import LEVELS
from teem.export.tracks import Frames, unflipped
from teem.files import PathLike, noting_inputs
from teem.scene.loading import load
from teem.settings import Settings, setting
from teem.simulation.frames import frame_count, warm_up
from teem.simulation.textures import check_textures
from teem.simulation.view import Place
from teem.simulation.world import World
from teem.typos import checks_keywords

_USUAL_SECONDS, _USUAL_FPS = 10.0, 30.0


class _Options(Settings):
    loop: bool
    habitat: bool | None
    detail: int | None = setting(ge=0, lt=LEVELS)
    origin: Place | None


@checks_keywords
def bake(
    source: World | PathLike,
    output: PathLike,
    *,
    seconds: float | None = None,
    fps: float | None = None,
    loop: bool = False,
    habitat: bool | None = None,
    detail: int | None = None,
    origin: ArrayLike | None = None,
    each_frame: Callable[[World], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Run a world into a file or a package, or convert an NPZ bake. The output appears whole or not at all.

    Args:
        source: A world, which starts as it stands or after its warm-up; a scene; or an NPZ bake's path.
        output: Its name ends in `.npz`, `.csv`, `.glb`, `.usdc`, `.usda`, `.usd`, `.godot` or `.three`.
        seconds: By default, 10 of a world, or as long as its loop needs, and all of a bake.
        fps: By default, 30 for a world and a bake's own.
        loop: Lead the animals round, so that the frame after the last is the first.
        habitat: Whether to include it as meshes. By default an NPZ has it only for playback.
        detail: The bodies' level of detail, from 0, the finest, to 3. By default, what suits their number.
        origin: The place that becomes (0, 0, 0) in an engine. By default, the world's own, if that is near.
        each_frame: Called with the world before each frame is read, to move things and add animals.
        progress: Called as `progress(done, total)` after each frame.
    """
    if not isinstance(output, str | os.PathLike):
        raise TeemError(f"output: should be a path, not {output!r}")
    kind, options = format_of(output), _Options(loop=loop, habitat=habitat, detail=detail, origin=origin)
    for name, function in (("each_frame", each_frame), ("progress", progress)):
        if function is not None and not callable(function):
            raise TeemError(f"{name}: should be a function, not {function!r}")
    if isinstance(source, str | os.PathLike) and not is_bake(os.fspath(source)):
        source = load(source)
    with contextlib.ExitStack() as stack:
        stack.enter_context(noting_inputs(source._source_files() if isinstance(source, World) else ()))
        if isinstance(source, World) and not isinstance(source, Playback):
            seconds, fps = timing(source, seconds, fps, loop=options.loop)
            total = frame_count(seconds, fps)
            if options.loop:
                check_loop(source, seconds, fps, each_frame)
            warm_up(source)
            info = dataclasses.replace(live_info(source, fps), loop=options.loop)
            if options.loop:
                frames, progress = looped_frames(source, seconds, fps, progress), None
            else:
                frames = live_frames(source, seconds, fps, each_frame)
        elif each_frame is not None:
            raise TeemError("each_frame: a bake can't be changed as it is converted; leave it out")
        else:
            total, info, frames = _from_file(_opened(source, stack), seconds, fps)
            if options.loop and not info.loop:
                raise TeemError("loop: a bake can't be made into one; bake its scene with loop instead")
        info = kind.fitted(dataclasses.replace(info, detail=options.detail), options.habitat, options.origin)
        if kind.name != "csv":
            frames = _textured(frames, info, source)
        frames = _reported(frames, total, progress)
        kind.write(Path(output), info, unflipped(frames) if kind.keeps_signs else frames)


def timing(
    source: World | BakeFile, seconds: float | None, fps: float | None, *, loop: bool = False
) -> tuple[float, float]:
    """The seconds and the frame rate: those given, or else a bake's own, or else the usual ones."""
    if isinstance(source, Playback | BakeFile):
        own = source.duration, source.fps
    else:
        own = max(_USUAL_SECONDS, shortest_loop(source) if loop else 0), _USUAL_FPS
    return own[0] if seconds is None else seconds, own[1] if fps is None else fps


def _opened(source: object, stack: contextlib.ExitStack) -> BakeFile:
    if isinstance(source, Playback):
        return source._file
    if not isinstance(source, str | os.PathLike):
        raise TeemError(f"source: should be a World, a scene such as 'meadow', or an .npz, not {source!r}")
    file = BakeFile(source)
    stack.callback(file.close)
    return file


def _from_file(file: BakeFile, seconds: float | None, fps: float | None) -> tuple[int, BakeInfo, Frames]:
    seconds, fps = timing(file, seconds, fps)
    total, one_round = frame_count(seconds, fps), frame_count(file.duration, fps)
    if total > one_round and not file.info.loop:
        raise TeemError(f"seconds: {file.path} lasts {file.duration:g} s, not {seconds:g}; ask for no more")
    loop = file.info.loop and total % one_round == 0
    # A loop must take a whole number of frames, so it is stretched by less than half of one.
    pace = one_round / file.duration if loop else fps
    frames = (frame._replace(time=number / fps) for number, frame in enumerate(file.frames(total, pace)))
    return total, dataclasses.replace(file.info, fps=float(fps), loop=loop), frames


def _textured(frames: Frames, info: BakeInfo, source: World | PathLike) -> Frames:
    """The frames, with a check of the textures at both ends, since `each_frame` may add solids."""
    if isinstance(source, World) or info.with_habitat:
        world = source if isinstance(source, World) else info.stage()
        check_textures(world, habitat=info.with_habitat)
        yield from frames
        check_textures(world, habitat=info.with_habitat)
    else:
        yield from frames


def _reported(frames: Frames, total: int, progress: Callable[[int, int], object] | None) -> Frames:
    for done, frame in enumerate(frames, 1):
        yield frame
        if progress:
            progress(done, total)
