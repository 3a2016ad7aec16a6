"""Measuring a world, a scene, a bake or a file of tracks."""

import glob
import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from teem.errors import TeemError, unknown
from teem.files import (
    PathLike,
    existing_file,
)
from teem.measure import moments
from teem.measure.custom import own_measures_of
from teem.measure.order import measures_of
from teem.measure.results import Measures
from teem.readers.tracking.columns import ROLES
from teem.readers.tracking.sightings import Reading, warn_unused
from teem.readers.tracks import read_tracks
from teem.scene.loading import load
from teem.settings import Settings, setting
from teem.simulation.world import World
from teem.typos import checks_keywords

_TRACK_FILES = (".npz", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".h5", ".slp")
_SPAN = 2
_SCENE_SECONDS, _SCENE_EVERY_S = 30.0, 0.5


class Options(Settings):
    seconds: float | None = setting(None, ge=0, le=1e9)
    warmup: float = setting(0.0, ge=0, le=1e9)
    every: float | None = setting(None, ge=0, le=1e9)
    fps: float | None = setting(None, gt=0, le=1e9)
    span: int = setting(2, ge=1, le=10_000)
    link: float | None = setting(None, gt=0, le=1e12)


class _TrackOptions(Settings):
    start: float | None = setting(None, ge=0, le=1e15)
    columns: dict[str, str] | None = None
    body_part: str | None = None
    likelihood: float | None = setting(None, ge=0, le=1)


@checks_keywords
def measure(
    source: World | PathLike,
    *,
    seconds: float | None = None,
    warmup: float = 0.0,
    every: float | None = None,
    fps: float | None = None,
    span: int = 2,
    link: float | None = None,
    start: float | None = None,
    columns: Mapping[str, str] | None = None,
    body_part: str | None = None,
    likelihood: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Measures:
    """Measure every group of a world, a scene, a bake, or a CSV or NPZ of tracks.

    Args:
        source: A world is run on, and left at the last moment. A path with `*` joins files as one recording.
        seconds: For how long. By default, 30 of a scene and all of a file.
        warmup: The seconds that a world or a scene runs first.
        every: The seconds between moments. By default, 0.5 in a scene and every frame of a file.
        fps: The frame rate of tracks that have no times.
        span: Tracks without velocities get them from the frames this many before and after.
        link: Neighbors this near are in one sub-flock. By default, 5 times the usual nearest distance.
        start: The seconds to leave out at the start of a recording.
        columns: The headings of a table's columns by their roles, such as `{"id": "track"}`.
        body_part: The one to follow. By default, the mean of all.
        likelihood: A body part that DeepLabCut is less sure of counts as hidden. By default, 0.6.
        progress: Called as `progress(done, total)` while a world runs.
    """
    asked = Options(seconds=seconds, warmup=warmup, every=every, fps=fps, span=span, link=link)
    recorded = _TrackOptions(start=start, columns=columns, body_part=body_part, likelihood=likelihood)
    for role in recorded.columns or ():
        if role not in ROLES:
            raise TeemError(f"columns: {unknown('role', role, ROLES, lists=True)}")
    reading = Reading(asked.fps, recorded.columns, recorded.body_part, recorded.likelihood)
    name = "world" if isinstance(source, World) else Path(source).name
    own_span = None if asked.span == _SPAN else asked.span
    if not isinstance(source, World) and is_track_file(source):
        paths = _track_files(source)
        tracks, files = read_tracks(paths, reading), {path.absolute() for path in paths}
        warn_unused(name, "it is a recording; to cut one, use start (--start)", warmup=asked.warmup or None)
        if tracks.velocities is not None:
            warn_unused(name, "it has its own velocities", span=own_span)
        first = recorded.start or 0
        last = first + (math.inf if asked.seconds is None else asked.seconds)
        found = moments.of_tracks(tracks, asked.span, first, last, asked.every or 0)
    else:
        warn_unused(name, "it is no recording", start=start, span=own_span, **reading._asdict())
        world = source if isinstance(source, World) else load(source)
        files = world._source_files()
        world.run(asked.warmup)
        lasts = _SCENE_SECONDS if asked.seconds is None else asked.seconds
        found = moments.of_world(
            world, lasts, _SCENE_EVERY_S if asked.every is None else asked.every, progress
        )
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for moment in found:
        rows[moment.group].append(
            {"time": moment.time}
            | measures_of(moment.positions, moment.velocities, moments.period_of(moment), asked.link)
            | own_measures_of(moment)
        )
        tallies[moment.group].update(moments.tally_of(moment))
    if not rows:
        raise TeemError(f"{name}: there is nothing to measure; add a group, or start earlier")
    series = {
        group: {key: np.array([row[key] for row in each], float) for key in each[0]}
        for group, each in rows.items()
    }
    shares = {
        group: {state: count / tally.total() for state, count in sorted(tally.items())}
        for group, tally in tallies.items()
    }
    return Measures(name, series, shares, files)


def is_track_file(source: PathLike) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in _TRACK_FILES


def _track_files(source: PathLike) -> list[Path]:
    """Trackers such as TRex write a file for each animal."""
    if "*" not in os.fspath(source):
        return [existing_file(source)]
    pattern = "*".join(map(glob.escape, str(Path(source).expanduser()).split("*")))
    return [existing_file(each) for each in sorted(glob.glob(pattern)) or [os.fspath(source)]]  # noqa: PTH207
