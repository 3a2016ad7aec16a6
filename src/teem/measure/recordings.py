"""Opening the files of a recording."""

import glob
import os
from pathlib import Path

from teem.files import PathLike, existing_file
from teem.readers.tracking.selection import TrackOptions, selected
from teem.readers.tracking.sightings import Tracks
from teem.readers.tracks import read_tracks
from teem.simulation.world_settings import Observed

_TRACK_FILES = (".npz", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".h5", ".slp")


def is_track_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in _TRACK_FILES


def open_recording(source: PathLike, options: TrackOptions) -> tuple[Tracks, set[Path]]:
    """Its tracks, and the files that they are from. Of a bake, only what its scene observes is kept."""
    paths = _files(source)
    tracks = read_tracks(paths, options.reading)
    if tracks.observed and (is_seen := Observed(**tracks.observed)._holds(tracks.positions)).any():
        tracks = tracks.rows(is_seen)
    return selected(tracks, options, Path(source).name), {path.absolute() for path in paths}


def _files(source: PathLike) -> list[Path]:
    """Trackers such as TRex write a file for each animal."""
    if "*" not in os.fspath(source):
        return [existing_file(source)]
    pattern = "*".join(map(glob.escape, str(Path(source).expanduser()).split("*")))
    return [existing_file(each) for each in sorted(glob.glob(pattern)) or [os.fspath(source)]]  # noqa: PTH207
