"""Measuring a world, a scene, a bake or a file of tracks."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError
from teem.files import (
    PathLike,
)
from teem.measure import moments
from teem.measure.custom import OWN_MEASURES, own_measures_of
from teem.measure.order import measures_of
from teem.measure.recordings import is_track_file, open_recording
from teem.measure.results import Measures
from teem.measure.samples import PER_ANIMAL, Samples, pooled, samples_of
from teem.measure.watching import of_world
from teem.readers.tracking.selection import TrackOptions
from teem.readers.tracking.sightings import warn_unused
from teem.scene.loading import load
from teem.settings import Settings, setting
from teem.simulation.world import World
from teem.typos import checks_keywords

_SCENE_SECONDS, _SCENE_EVERY_S = 30.0, 0.5


class Options(Settings):
    seconds: float | None = setting(None, ge=0, le=1e9)
    warmup: float = setting(0.0, ge=0, le=1e9)
    every: float | None = setting(None, ge=0, le=1e9)
    fps: float | None = setting(None, gt=0, le=1e9)
    span: int = setting(2, ge=1, le=10_000)
    lag: float = setting(0.25, gt=0, le=1e9)
    link: float | None = setting(None, gt=0, le=1e12)


@checks_keywords
def measure(
    source: World | PathLike,
    *,
    seconds: float | None = None,
    warmup: float = 0.0,
    every: float | None = None,
    fps: float | None = None,
    span: int = 2,
    lag: float = 0.25,
    link: float | None = None,
    start: float | None = None,
    columns: Mapping[str, str] | None = None,
    body_part: str | None = None,
    likelihood: float | None = None,
    ids: Iterable[int | str] | None = None,
    region: ArrayLike | None = None,
    axes: str | None = None,
    unit: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Measures:
    """Measure every group of a world, a scene, a bake, or a CSV or NPZ of tracks.

    Args:
        source: A world is run on, and left at the last moment. A path with `*` joins files as one recording.
        seconds: For how long. By default, 30 of a scene and all of a file.
        warmup: The seconds that a world or a scene runs first.
        every: The seconds between moments. By default, 0.5 in a scene and every frame of a file.
        fps: The frame rate of tracks that have no times, or that at which a scene is watched.
        span: Rates are differences between the frames this many before and after.
        lag: Persistence compares headings this many seconds apart.
        link: Neighbors this near are in one sub-flock. By default, 5 times the usual nearest distance.
        start: The seconds to leave out at the start of a recording.
        columns: The headings of a table's columns by their roles, such as `{"id": "track"}`.
        body_part: The one to follow. By default, the mean of all.
        likelihood: A body part that DeepLabCut is less sure of counts as hidden. By default, 0.6.
        ids: The only animals to keep, as the file names them.
        region: Keep only what is in this box, given as its low corner and then its high one.
        axes: The file's axes that point east, north and up, such as "x,-z,y".
        unit: The meters in one of the file's units of length.
        progress: Called as `progress(done, total)` while a world runs.
    """
    asked = Options(seconds=seconds, warmup=warmup, every=every, fps=fps, span=span, lag=lag, link=link)
    of_tracks: dict[str, Any] = {
        "start": start,
        "columns": columns,
        "body_part": body_part,
        "likelihood": likelihood,
    }
    of_tracks |= {"ids": ids, "region": region, "axes": axes, "unit": unit}
    recorded, sampling = (
        TrackOptions(fps=fps, **of_tracks),
        moments.Sampling(asked.span, asked.lag, asked.fps),
    )
    name = "world" if isinstance(source, World) else Path(source).name
    if not isinstance(source, World) and is_track_file(source):
        tracks, files = open_recording(source, recorded)
        warn_unused(name, "it is a recording; to cut one, use start (--start)", warmup=asked.warmup or None)
        first = recorded.start or 0
        last = first + (math.inf if asked.seconds is None else asked.seconds)
        found = moments.of_tracks(tracks, sampling, first, last, asked.every or 0)
    else:
        warn_unused(name, "it is no recording", **of_tracks)
        world = source if isinstance(source, World) else load(source)
        files = world._source_files()
        world.run(asked.warmup)
        lasts = _SCENE_SECONDS if asked.seconds is None else asked.seconds
        found = of_world(
            world, lasts, _SCENE_EVERY_S if asked.every is None else asked.every, sampling, progress
        )
    samples: dict[str, list[Samples]] = defaultdict(list)
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for moment in found:
        samples[moment.group].append(own := samples_of(moment.history))
        rows[moment.group].append(
            {"time": moment.time}
            | measures_of(moment.positions, moment.velocities, moments.period_of(moment), asked.link)
            | {name: np.median(own[name]) if len(own.get(name, ())) else math.nan for name in PER_ANIMAL}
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
    rate = moment.history.fps
    distributions = {group: pooled(each) for group, each in samples.items()}
    return Measures(name, series, shares, distributions, rate, files, tuple(OWN_MEASURES))
