"""Opening the files of a recording."""

import glob
import os
from pathlib import Path

from teem.errors import TeemError
from teem.files import PathLike, existing_file
from teem.readers.tracking.selection import TrackOptions, selected
from teem.readers.tracking.sightings import Tracks
from teem.readers.tracks import read_tracks
from teem.simulation.world_settings import Observed

_TRACK_FILES = (".npz", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".h5", ".slp")


def is_track_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in _TRACK_FILES


def open_recording(
    source: PathLike, options: TrackOptions, *, is_whole: bool = False
) -> tuple[Tracks, set[Path]]:
    """Its tracks, and their files. Of a bake only what its scene observes is kept, unless `is_whole`."""
    paths = _files(source)
    tracks = read_tracks(paths, options.reading)
    if tracks.observed and not is_whole:
        is_seen = Observed(**tracks.observed)._holds(tracks.positions)
        if not is_seen.any():
            raise TeemError(
                f"{source}: no animal is ever in its scene's [observed]; widen that, and bake it again"
            )
        tracks = tracks.rows(is_seen)
    return selected(tracks, options, Path(source).name), {path.absolute() for path in paths}


def _files(source: PathLike) -> list[Path]:
    """Trackers such as TRex write a file for each animal."""
    if "*" not in os.fspath(source):
        return [existing_file(source)]
    pattern = "*".join(map(glob.escape, str(Path(source).expanduser()).split("*")))
    return [existing_file(each) for each in sorted(glob.glob(pattern)) or [os.fspath(source)]]  # noqa: PTH207
