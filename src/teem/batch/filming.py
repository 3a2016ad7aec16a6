"""One run of a dataset, in a worker: the world is filmed by every camera at once."""

import contextlib
import io
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teem.batch.clip import Clip, ground_truth_of
from teem.batch.job import Report, Run
from teem.batch.randomization import JitteredRenderer, vary_colors, vary_light
from teem.habitat.habitat import state_of
from teem.render.camera.controller import observe_from
from teem.render.renderer import Renderer
from teem.simulation.frames import frames, warm_up
from teem.simulation.textures import check_textures
from teem.simulation.view import checked_camera
from teem.simulation.world import World

_PACKED_ALREADY = (".jpg", ".png")


class FilmSettings(NamedTuple):
    cameras: list[dict[str, Any] | None]
    """Each camera's settings as a table, or None for the scene's own camera."""
    randomize: list[str]
    seconds: float
    warmup: float | None
    fps: float
    size: tuple[int, int]
    quality: str
    images: str

    def clip_names(self, run: Run) -> list[str]:
        return [f"{run.name}-cam{number}" for number in range(1, len(self.cameras) + 1)]


def film(
    filming: FilmSettings, world: World, run: Run, scratch: Path, report: Report
) -> tuple[bytes, dict[str, Any]]:
    """A ZIP of the clips' folders, and what to note about their looks."""
    check_textures(world)
    gains = np.ones(3)
    if "light" in filming.randomize:
        gains = vary_light(world, fixed=[address[-1] for address, _ in run.changes if address[0] == "sky"])
    if "colors" in filming.randomize:
        vary_colors(world)
    warm_up(world)
    looks = {"sky": world.sky.model_dump(), "gains": gains.tolist()}
    with contextlib.ExitStack() as opened:
        renderers = [
            opened.enter_context(_renderer(filming, world, row)) for row in range(len(filming.cameras))
        ]
        clips = [Clip(scratch / name, filming.images, opened) for name in filming.clip_names(run)]
        for frame in frames(world, filming.seconds, filming.fps):
            if state_of(world.habitat).tiles is not None:
                observe_from(world, renderers[0].follow())
            truth = ground_truth_of(world)
            for renderer, clip in zip(renderers, clips, strict=True):
                clip.add(_exposed(renderer.draw(), gains), renderer.labels(), truth)
            report((frame + 1) * len(clips))
        for clip in clips:
            clip.finish(filming.fps)
    return _zipped(scratch), looks


def _renderer(filming: FilmSettings, world: World, row: int) -> Renderer:
    options: dict[str, Any] = {"quality": filming.quality, "camera": checked_camera(filming.cameras[row])}
    if "camera" in filming.randomize:
        return JitteredRenderer(world, filming.size, row, **options)
    return Renderer(world, filming.size, **options)


def _exposed(picture: np.ndarray, gains: np.ndarray) -> np.ndarray:
    for channel in np.flatnonzero(gains != 1):
        levels = np.rint(np.arange(256) * gains[channel]).clip(0, 255).astype(np.uint8)
        picture[..., channel] = levels[picture[..., channel]]
    return picture


def _zipped(folder: Path) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", compresslevel=1) as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            method = zipfile.ZIP_STORED if file.suffix in _PACKED_ALREADY else zipfile.ZIP_DEFLATED
            archive.write(file, file.relative_to(folder), method)
            file.unlink()
    return packed.getvalue()
