"""Filming a scene many times, with exact labels."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from teem.batch.dataset_folder import INDEX_FILE, DatasetFolder, check_folder
from teem.batch.filming import FilmSettings, film
from teem.batch.job_spec import JobSpec
from teem.batch.randomization import KINDS
from teem.batch.running import Progress, check_progress, open_executor, outcomes, report_failures
from teem.errors import TeemError, unknown
from teem.files import PathLike, noting_inputs
from teem.render.gl.context import close_context, open_context_aside
from teem.render.quality import DEFAULT_QUALITY, checked_quality
from teem.render.renderer import DEFAULT_SIZE, checked_size
from teem.settings import Settings
from teem.simulation.frames import frame_count
from teem.simulation.view import AnyCamera, checked_camera
from teem.typos import checks_keywords
from teem.version import __version__

MOST_CAMERAS = 32
# A run's pictures are in memory together on their way back from the worker.
MOST_PICTURES_IN_A_RUN = 20_000


class _Options(Settings):
    warmup: float | None
    images: Literal["jpg", "png"]


@checks_keywords
def dataset(
    scene: PathLike,
    output: PathLike,
    *,
    cameras: AnyCamera | Iterable[AnyCamera | Mapping[str, Any] | None] = (),
    randomize: str | Iterable[str] = (),
    seeds: int | Iterable[int] = 1,
    seed: int | None = None,
    seconds: float = 5,
    warmup: float | None = None,
    fps: float = 30,
    size: tuple[int, int] = DEFAULT_SIZE,
    quality: str = DEFAULT_QUALITY,
    images: str = "jpg",
    vary: Mapping[str, Any] | None = None,
    derive: Mapping[str, str] | None = None,
    sample: int | None = None,
    plugins: PathLike | Iterable[PathLike] = (),
    scheduler: Any = None,
    workers: int | None = None,
    threads: int | None = None,
    restart: bool = False,
    progress: Progress | None = None,
) -> list[Path]:
    """Film a clip for each seed, camera and combination of settings, and return the clips' folders.

    Args:
        scene: A scene file, or a built-in scene's name.
        output: A new or empty folder, or an earlier dataset's to resume or to add seeds to.
        cameras: All film the same run. None, and the default, is the scene's own.
        randomize: What differs by seed: any of "light", "camera" and "colors", or "all".
        seconds: The length of each clip.
        warmup: The seconds to run first. By default, the scene's.
        fps: Frames a second.
        size: The width and height in pixels.
        quality: "low", "medium" or "high".
        images: "jpg" or "png".
        progress: Called as `progress(done, total)`, in pictures.

    The rest are as for `sweep`.
    """
    if not isinstance(output, str | os.PathLike):
        raise TeemError(f"output: should be the path of a folder, not {output!r}")
    folder, asked = Path(output), _Options(warmup=warmup, images=images)
    checked_quality(quality)
    shots, kinds, frames = _camera_tables(cameras), _kinds(randomize), frame_count(seconds, fps)
    timing = float(seconds), asked.warmup, float(fps)
    filming = FilmSettings(shots, kinds, *timing, checked_size(size), quality, asked.images)
    if (pictures := frames * len(shots)) > MOST_PICTURES_IN_A_RUN:
        raise TeemError(
            f"each run would have {pictures:,} pictures, over {MOST_PICTURES_IN_A_RUN:,}; "
            "film shorter clips of more seeds"
        )
    check_progress(progress)
    check_folder(folder)
    spec = JobSpec(
        scene, vary=vary, derive=derive, sample=sample, seeds=seeds, seed=seed, warmup=warmup, plugins=plugins
    )
    if scheduler is None:
        close_context(open_context_aside())

    errors: dict[str, str] = {}
    with open_executor(spec, scheduler, workers, threads) as executor, noting_inputs() as inputs:
        task = functools.partial(film, filming)
        job, fingerprint = spec.job(task, filming._asdict(), executor.threads, with_measures=False)
        inputs |= spec.sources
        store = DatasetFolder(folder, fingerprint, restart=restart)
        looks = {run.name: store.notes_of(run.name, filming.clip_names(run)) for run in spec.runs}
        left = [run for run in spec.runs if looks[run.name] is None]
        with outcomes(executor, job, spec, left, progress, pictures) as ended:
            for run, outcome in ended:
                if outcome.error is None:
                    store.add(run.name, filming.clip_names(run), *outcome.result)
                    looks[run.name] = outcome.result[1]
                else:
                    errors[run.name] = outcome.error

    runs: list[dict[str, Any]] = [
        spec.without_folders({"seed": run.seed, "settings": run.settings, "error": errors.get(run.name)})
        | {"clips": [] if run.name in errors else filming.clip_names(run), **(looks[run.name] or {})}
        for run in spec.runs
    ]
    clips = [clip for run in runs for clip in run["clips"]]
    index = {"teem_version": __version__, "scene": spec.path.name, **filming._asdict(), "runs": runs}
    store.write_lists(clips, index)
    report_failures(spec, errors, str(folder / INDEX_FILE), is_fatal=True)
    return [store.clips / clip for clip in clips]


def _camera_tables(cameras: Any) -> list[dict[str, Any] | None]:
    is_one = isinstance(cameras, AnyCamera | Mapping | str) or not isinstance(cameras, Iterable)
    checked = [checked_camera(camera) for camera in ([cameras] if is_one else cameras)] or [None]
    if len(checked) > MOST_CAMERAS:
        raise TeemError(f"cameras: there are {len(checked)}, and a dataset takes at most {MOST_CAMERAS}")
    return [None if camera is None else camera.model_dump(mode="json") for camera in checked]


def _kinds(randomize: Any) -> list[str]:
    if not isinstance(randomize, Iterable):
        raise TeemError(f'randomize: should be any of {", ".join(KINDS)}, or "all", not {randomize!r}')
    given = randomize.split(",") if isinstance(randomize, str) else randomize
    names = {str(name).strip().lower() for name in given} - {""}
    for name in sorted(names - {*KINDS, "all"}):
        raise TeemError(f"randomize: {unknown('name', name, (*KINDS, 'all'), lists=True)}")
    return [kind for kind in KINDS if names & {kind, "all"}]
