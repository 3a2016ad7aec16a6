"""Tracks of animals, from a bake or from an experiment."""

import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.readers.npz import SIGNS_OF_DAMAGE, Arrays, check_zip
from teem.readers.spreadsheet import Sheet, read_sheet
from teem.readers.tracking.columns import is_header
from teem.readers.tracking.globe import in_meters
from teem.readers.tracking.sightings import ONE_GROUP, Reading, Tracks, warn_unused
from teem.readers.tracking.table import tracks_of
from teem.readers.tracking.times import frame_rate

BAKE_VERSION = 2
MOST_LABELS = 1000
"""The most groups, and the most states, that tracks may have."""
MOST_MAGNITUDE = 1e15
"""The largest number in any unit, since the search for neighbors squares distances in float32."""

_ARRAYS_OF_PLACES = ("xy", "xyz", "positions", "position", "trajectories")
_WANTED = "the columns x and y, or longitude and latitude (name others with --column x=NAME)"


def read_tracks(paths: Sequence[Path], reading: Reading) -> Tracks:
    """Read several files as one recording, in which each has animals of its own."""
    each = [_checked(path, reading) for path in paths]
    for path, own in zip(paths, each, strict=True):
        if own.in_degrees != each[0].in_degrees:
            raise TeemError(f"{path}: only one of this and {paths[0].name} is in degrees; measure them apart")
    tracks = _joined(each)._replace(id_names=_names_by_file(paths, each)) if len(each) > 1 else each[0]
    if not len(tracks.times):
        raise TeemError(
            f"{paths[0]}: holds no position that is a number; fill in x and y, or if they are "
            "DeepLabCut's, lower likelihood (--likelihood)"
        )
    if tracks.in_degrees:
        return tracks._replace(positions=in_meters(tracks.positions, paths[0]), in_degrees=False)
    return tracks


def _checked(path: Path, reading: Reading) -> Tracks:
    # What overflows becomes infinite, and is refused below.
    with np.errstate(over="ignore", invalid="ignore"):
        if path.suffix.lower() == ".npz":
            found = _from_npz(path, reading)
        else:
            found = read_sheet(path, lambda cells: is_header(cells, reading.columns or {}), _WANTED)
        tracks = tracks_of(found, reading) if isinstance(found, Sheet) else found
    speeds = () if tracks.velocities is None else tracks.velocities
    if not (np.abs(tracks.positions) <= MOST_MAGNITUDE).all() or (np.abs(speeds) > MOST_MAGNITUDE).any():
        raise TeemError(
            f"{path}: has a position beyond ±{MOST_MAGNITUDE:g}, or such a velocity; "
            "where there is a gap, write NaN"
        )
    if not (np.abs(tracks.times) <= MOST_MAGNITUDE).all():
        raise TeemError(f"{path}: has a time that is not a finite number, or is far too large; mend it")
    if max(len(tracks.group_names), len(tracks.state_names)) > MOST_LABELS:
        raise TeemError(f"{path}: has over {MOST_LABELS:,} groups or states; rename that column, or split it")
    return tracks


def _names_by_file(paths: Sequence[Path], files: Sequence[Tracks]) -> tuple[str, ...]:
    """A file's only animal goes by the file's name, and others by that and their own."""
    names: list[str] = []
    for path, tracks in zip(paths, files, strict=True):
        count = tracks.ids.max(initial=0) + 1
        own = (tracks.id_names[each] if each < len(tracks.id_names) else each for each in range(count))
        names += [f"{path.stem}:{each}" if count > 1 else path.stem for each in own]
    return tuple(names)


def _joined(files: Sequence[Tracks]) -> Tracks:
    def column(name: str) -> np.ndarray | None:
        columns = [getattr(each, name) for each in files]
        return None if any(each is None for each in columns) else np.concatenate(columns)

    def renumbered(name: str) -> tuple[np.ndarray, tuple[str, ...]]:
        owns = [getattr(each, f"{name}_names") for each in files]
        names = tuple(dict.fromkeys(label for own in owns for label in own))
        numbers = [np.array([*map(names.index, own)], np.intp) for own in owns]
        return np.concatenate(
            [new[getattr(old, f"{name}s")] for new, old in zip(numbers, files, strict=True)]
        ), names

    states, state_names = (None, ()) if column("states") is None else renumbered("state")
    firsts = np.cumsum([0, *(each.ids.max(initial=0) + 1 for each in files[:-1])])
    return Tracks(
        np.concatenate([each.times for each in files]),
        np.concatenate([each.ids + first for each, first in zip(files, firsts, strict=True)]),
        np.concatenate([each.positions for each in files]),
        column("velocities"),
        *renumbered("group"),
        states,
        state_names,
        all(each.has_one_clock for each in files),
        files[0].in_degrees,
    )


def _from_npz(path: Path, reading: Reading) -> Tracks | Sheet:
    try:
        with zipfile.ZipFile(path) as archive:
            check_zip(archive)
            arrays = Arrays(archive)
            if not any(name in arrays for name in _ARRAYS_OF_PLACES) and is_header([*arrays], {}):
                return _as_sheet(path, arrays)
            warn_unused(path, "it is no table", **reading._replace(fps=None)._asdict())
            if "frame_start" not in arrays:
                return _from_grid(arrays, reading.fps)
            warn_unused(path, "a bake has its own times", fps=reading.fps)
            return _from_bake(arrays)
    except TeemError as error:
        raise TeemError(f"{path}: {error}") from None
    except SIGNS_OF_DAMAGE as error:
        raise TeemError(
            f"{path}: is damaged, or not an NPZ of plain arrays ({error}); save it again"
        ) from None


def _as_sheet(path: Path, arrays: Mapping[str, np.ndarray]) -> Sheet:
    """A sheet from TRex's array for each column. Arrays of another length are about the whole video."""
    lists = {name: array for name, array in arrays.items() if array.ndim == 1}
    length = max(map(len, lists.values()), default=0)
    if not length:
        raise TeemError("has no array with a number for each frame; export it again")
    columns = {name: array.astype(str).tolist() for name, array in lists.items() if len(array) == length}
    return Sheet(
        path, [*columns], [*map(list, zip(*columns.values(), strict=True))], [*range(1, length + 1)], []
    )


def _from_bake(arrays: Mapping[str, np.ndarray]) -> Tracks:
    if arrays["version"] > BAKE_VERSION:
        raise TeemError("is in a newer format than this teem reads; upgrade teem")
    ids, groups, states = (
        arrays[name].astype(np.int64, casting="same_kind") for name in ("id", "group", "state")
    )
    times, positions, velocities = (_reals(arrays[name]) for name in ("time", "position", "velocity"))
    counts, group_names, names = np.diff(arrays["frame_start"]), arrays["group_names"], arrays["state_names"]
    if not (
        ids.shape == groups.shape == states.shape == (sum(counts.tolist()),)
        and positions.shape == velocities.shape == (len(ids), 3)
        and (group_names.ndim, names.ndim, len(names)) == (1, 2, len(group_names))
        and min(groups.min(initial=0), states.min(initial=0), counts.min(initial=0)) >= 0
    ):
        raise ValueError("its columns don't fit its frames")
    if np.shape(arrays["wrap"]) != (3,):
        raise ValueError("its wrap should be three numbers")
    stage = json.loads(arrays["stage/document"].item()) if "stage/document" in arrays else {"settings": {}}
    state_names, codes = np.unique(names.astype(str), return_inverse=True)
    return Tracks(
        np.repeat(times, counts),
        ids,
        positions,
        velocities,
        groups,
        tuple(group_names.astype(str).tolist()),
        codes.reshape(names.shape)[groups, states],
        tuple(state_names.tolist()),
        wrap=tuple(_reals(arrays["wrap"]).tolist()),
        observed=stage["settings"].get("observed"),
    )


def _reals(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float64, casting="same_kind", copy=False)


def _from_grid(arrays: Mapping[str, np.ndarray], fps: float | None) -> Tracks:
    places = next((arrays[name] for name in _ARRAYS_OF_PLACES if name in arrays), None)
    if places is None or places.ndim != 3 or places.shape[2] not in (2, 3):
        raise TeemError(
            "needs an array `xy` or `xyz` shaped (frames, animals, 2 or 3); "
            f"it has {', '.join(arrays) or 'none'}"
        )
    frames, ids = np.nonzero(np.isfinite(places).all(axis=2))
    if fps is None and "time" in arrays:
        times = np.asarray(arrays["time"], np.float64).reshape(len(places))[frames]
    else:
        times = frames / frame_rate(float(arrays["fps"].item()) if fps is None and "fps" in arrays else fps)
    positions = np.zeros((len(ids), 3))
    positions[:, : places.shape[2]] = _reals(places[frames, ids])
    return Tracks(times, ids, positions, None, np.zeros(len(ids), np.intp), (ONE_GROUP,), None, ())
