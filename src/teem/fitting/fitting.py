"""From tracks to a fitted scene, step by step."""

import contextlib
import dataclasses
import importlib.util
import math
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teem.batch.job_spec import JobSpec
from teem.batch.journal import Journal
from teem.batch.running import Progress, check_progress, open_executor
from teem.errors import TeemError, TeemWarning
from teem.files import PathLike, check_replaceable, noting_inputs, whole_output
from teem.fitting.arena import arena_of
from teem.fitting.ranges import Range, dotted, groundwork, nested, ranges_for, with_room_for
from teem.fitting.recording import Recording, recording_of
from teem.fitting.results import Fit, FittedSetting, Score, draw_report, is_from_a_fit, score_table
from teem.fitting.scoring import MAIN, Target
from teem.fitting.search import POPULATION, Found, plan_for, search
from teem.fitting.trials import Trials, watching_for
from teem.fitting.writing import scene_text, species_text
from teem.measure.moments import Sampling
from teem.measure.recordings import is_track_file, open_recording
from teem.measure.samples import pooled
from teem.readers.toml import read_toml
from teem.readers.tracking.selection import TrackOptions
from teem.scene.loading import world_from
from teem.settings import Settings, setting
from teem.species.presets import locate
from teem.species.species import read_species

_FRESH_SEEDS = 8
_PINNED_WITHIN = 0.12
_AT_LIMIT = 0.02
# With a floor above this, the recording doesn't say how its animals move.
_HIGHEST_FLOOR = 0.5


class _Options(Settings):
    seconds: float | None = setting(gt=0, le=1e15)
    group: str | None
    span: int = setting(ge=1, le=10_000)
    lag: float = setting(gt=0, le=1e9)
    runs: int = setting(ge=50, le=1_000_000)
    seed: int = setting(ge=0, lt=2**63)
    settings: dict[str, Any] | None


def fit(
    tracks: PathLike,
    species: PathLike,
    output: PathLike | None = None,
    *,
    vary: Mapping[str, Any] | Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    runs: int = 500,
    seed: int = 0,
    seconds: float | None = None,
    group: str | None = None,
    span: int = 2,
    lag: float = 0.25,
    scheduler: Any = None,
    workers: int | None = None,
    restart: bool = False,
    progress: Progress | None = None,
    **reading: Any,
) -> Fit:
    """Fit a species to tracks. It raises a `TeemError` if there is too little data, or no good fit.

    Args:
        tracks: A file of tracks or a bake, as for `measure`.
        species: The preset or species file to start from.
        output: A `.toml` for the scene. The species and a picture of the report go beside it.
            With an output, an interrupted fit resumes.
        vary: The settings to search in place of the usual ones, or their ranges such as
            `{"flight.speed": (4, 9)}`.
        settings: Changes to the species that stay as they are given, such as `{"scale": 0.3}`.
        runs: About how many runs the search takes.
        seed: The same seed gives the same fit.
        seconds: How much of the recording to use. By default, all.
        group: The recording's group, if it has several.
        span, lag: As for `measure`.
        scheduler, workers, restart, progress: As for `sweep`.
        reading: `fps`, `start`, `ids`, `region`, `axes`, `unit`, `columns`, `body_part` and `likelihood`,
            as for `measure`.
    """
    options = _Options(
        seconds=seconds, group=group, span=span, lag=lag, runs=runs, seed=seed, settings=settings
    )
    of_tracks, sampling, files = TrackOptions(**reading), Sampling(options.span, options.lag), _files(output)
    check_progress(progress)
    if not is_track_file(tracks):
        raise TeemError(f"{tracks}: should be a CSV or an NPZ of tracks; to fit to a scene, bake it first")
    base, given = locate("species", species), dotted(options.settings or {})
    first = read_species(base).changed(name=base.stem)._tuned(nested(given))
    rows, sources = open_recording(tracks, of_tracks)
    with noting_inputs({*sources, base.absolute()}):
        for number, file in enumerate(files):
            check_replaceable(file, is_from_a_fit if number else None)
    recording = recording_of(
        rows, Path(tracks).name, sampling, options.group, of_tracks.start or 0, options.seconds or math.inf
    )
    target = Target(recording)
    floors = _floors(recording, target)

    fixed = groundwork(first, recording, given) | given
    start = first._tuned(nested(fixed))
    arena = arena_of(recording, start)
    ranges = ranges_for(
        start._tuned(arena.settings),
        vary,
        given,
        is_flat=recording.is_flat,
        is_enclosed="bounds" in arena.scene,
    )
    if not ranges:
        raise TeemError("settings: leave nothing to fit; name some with vary (--vary)")
    plan, fixed = plan_for(options.runs, len(ranges)), with_room_for(ranges, fixed)

    def settings_at(point: np.ndarray) -> dict[str, float]:
        return {each.name: each.value_at(share) for each, share in zip(ranges, point.tolist(), strict=True)}

    with contextlib.ExitStack() as stack:
        scene = Path(
            stack.enter_context(tempfile.TemporaryDirectory()), f"{recording.name[:40].replace('*', '')}.toml"
        )
        scene.write_text(scene_text(arena, base, scene.parent, fixed), encoding="utf-8")
        _check_runs(scene, first.name, recording)
        spec = JobSpec(
            scene, vary=None, derive=None, sample=None, seeds=POPULATION, seed=None, warmup=None, plugins=()
        )
        executor = stack.enter_context(open_executor(spec, scheduler, workers, 1))
        trials = Trials(spec, executor, watching_for(recording, sampling), plan.runs + _FRESH_SEEDS, progress)
        if files:
            fingerprint = trials.fingerprint | {
                "the tracks": repr(target.errors.tolist()),
                "the search": repr((ranges, plan, options.seed)),
            }
            trials.journal = Journal(Path(f"{files[0]}.partial"), fingerprint, restart=restart)
            stack.callback(trials.journal.remove_if_empty)

        def misses(points: np.ndarray, seeds: Sequence[int]) -> np.ndarray:
            return np.array(
                [
                    target.misses(each)
                    for each in trials.run([*zip(map(settings_at, points), seeds, strict=True)])
                ]
            )

        found = search(ranges, target, misses, plan, options.seed)
        # The search's seeds are all higher.
        fresh = trials.run([(settings_at(found.point), each) for each in range(_FRESH_SEEDS)], is_fresh=True)

    simulated = pooled({name: np.array(values) for name, values in each.items()} for each in fresh)
    held_out, fitted = recording.held_out, fixed | settings_at(found.point)
    scores = {
        name: Score(distance, floors[name], held_out[name], simulated[name])
        for name, distance in target.distances(simulated, held_out).items()
    }
    own = {
        name: value
        for name, value in fitted.items()
        if name not in dotted(arena.settings) and not name.startswith("behaviors.avoid_bounds")
    }
    result = Fit(recording.name, first._tuned(nested(own)), _judged(ranges, found), scores)
    missed = [name for name in MAIN if name in scores and scores[name].is_missed]
    if files and not missed:
        texts = (
            scene_text(arena, base, files[0].parent, fitted, result, recording.fps),
            species_text(base, files[0].parent, own, result),
        )
        result = dataclasses.replace(result, files=_written(files, texts, result))
    if trials.journal:
        trials.journal.remove()
    if missed:
        raise TeemError(
            f"a {first.name} can't move as the animals in {recording.name} do: at its best, it misses "
            f"their {' and '.join(missed)}. No scene is written. Start from another species, keep only the "
            f"animals that behave alike (--ids, --region), or search other settings (--vary).\n"
            + score_table(result)
        )
    return result


def _files(output: PathLike | None) -> tuple[Path, ...]:
    if output is None:
        return ()
    scene = Path(output)
    if scene.suffix.lower() != ".toml":
        raise TeemError(f"{output}: a fit is written as a scene; end its name with .toml")
    if importlib.util.find_spec("matplotlib") is None:
        warnings.warn(
            "the report's picture needs Matplotlib; run: pip install matplotlib", TeemWarning, stacklevel=3
        )
        return scene, scene.with_suffix(".species.toml")
    return scene, scene.with_suffix(".species.toml"), scene.with_suffix(".report.png")


def _check_runs(scene: Path, species: str, recording: Recording) -> None:
    try:
        world_from(read_toml(scene), scene.parent, threads=1)
    except TeemError as error:
        fault = str(error).removeprefix("[[group]] 1: ").partition(";")[0]
        cure = "" if recording.is_flat else "leave out the heights (--axes x,y), or "
        raise TeemError(
            f"a {species} can't be fitted to {recording.name}, since a fit's scene is empty space: {fault}; "
            f"{cure}start from another species"
        ) from None


def _floors(recording: Recording, target: Target) -> dict[str, float]:
    floors = target.distances(recording.fitted, recording.held_out)
    for name in ("speed", "turning"):
        if floors.get(name, math.inf) > _HIGHEST_FLOOR:
            raise TeemError(
                f"{recording.name}: too little data: its two halves disagree on {name} by over "
                f"{_HIGHEST_FLOOR:.0%}; give it a longer recording, or a stretch with one way of moving"
            )
    return floors


def _judged(ranges: Sequence[Range], found: Found) -> dict[str, FittedSetting]:
    judged = {}
    for each, share, error in zip(ranges, found.point.tolist(), (2 * found.errors).tolist(), strict=True):
        is_at_limit = min(share, 1 - share) < _AT_LIMIT
        judged[each.name] = FittedSetting(
            each.start, each.value_at(share), error, error < _PINNED_WITHIN and not is_at_limit, is_at_limit
        )
    return judged


def _written(files: tuple[Path, ...], texts: tuple[str, str], result: Fit) -> tuple[Path, ...]:
    """They all appear, or none does."""
    with contextlib.ExitStack() as stack:
        drafts = [stack.enter_context(whole_output(file)) for file in files]
        for draft, text in zip(drafts, texts, strict=False):
            draft.write_text(text, encoding="utf-8")
        for draft in drafts[len(texts) :]:
            draw_report(draft, result, f"The {result.species.name}, fitted to {result.source}")
    return files
