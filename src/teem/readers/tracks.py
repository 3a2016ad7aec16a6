"""Tracks of animals, from a bake or from an experiment."""

import itertools
import unicodedata
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.readers.npz import SIGNS_OF_DAMAGE, Arrays, check_zip
from teem.readers.spreadsheet import Sheet, read_sheet

BAKE_VERSION = 2
MOST_LABELS = 1000
"""Of groups, and of states."""
MOST_MAGNITUDE = 1e15
"""In any unit. The search for neighbors squares distances in float32."""
ONE_GROUP = "tracks"

_ALIASES = {
    "id": ("id", "track_id", "track", "individual", "animal_id", "animal", "fish_id", "fish", "particle"),
    "time": ("time", "time_s", "t", "seconds"),
    "frame": ("frame", "frame_number", "frame_id", "frames"),
    **{axis: (axis, f"pos_{axis}", f"position_{axis}", f"{axis}_pos") for axis in "xyz"},
    **{name: (name,) for name in ("vx", "vy", "vz", "group", "state")},
}
_ARRAYS_OF_PLACES = ("xy", "xyz", "positions", "position", "trajectories")


class Tracks(NamedTuple):
    """A row for each sighting of an animal, in any order."""

    times: np.ndarray
    ids: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray | None
    groups: np.ndarray
    group_names: tuple[str, ...]
    states: np.ndarray | None
    state_names: tuple[str, ...]


def read_tracks(path: Path, fps: float | None) -> Tracks:
    """`fps` is for files that have frames but no times, and comes before a file's own."""
    tracks = _from_npz(path, fps) if path.suffix.lower() == ".npz" else _from_text(path, fps)
    if not len(tracks.times):
        raise TeemError(f"{path}: holds no position that is a number")
    if not (np.abs(tracks.positions) <= MOST_MAGNITUDE).all():
        raise TeemError(f"{path}: has a position beyond ±{MOST_MAGNITUDE:g}; where there is a gap, write NaN")
    if not np.isfinite(tracks.times).all():
        raise TeemError(f"{path}: has a time that is not a finite number; mend it")
    if max(len(tracks.group_names), len(tracks.state_names)) > MOST_LABELS:
        raise TeemError(f"{path}: has over {MOST_LABELS:,} groups or states; rename that column, or split it")
    return tracks


def _from_text(path: Path, fps: float | None) -> Tracks:
    def found(names: list[str]) -> dict[str, str]:
        return {key: name for key, aliases in _ALIASES.items() for name in reversed(aliases) if name in names}

    sheet = read_sheet(
        path,
        lambda names: {*found(names).values()} if {"x", "y"} <= found(names).keys() else None,
        "the columns id, time or frame, x and y",
    )
    columns = found(sheet.names)
    if "id" not in columns or not columns.keys() & {"time", "frame"}:
        raise TeemError(f"{path}: needs the columns id, and time or frame; it has {', '.join(sheet.names)}")
    if "frame" in columns and (fps is not None or "time" not in columns):
        times = sheet.numbers(columns["frame"], is_whole=True) / _rate(fps, f"{path}: ")
    else:
        times = sheet.numbers(columns["time"])
    positions = _vectors(sheet, columns, "")
    velocities = _vectors(sheet, columns, "v") if {"vx", "vy"} <= columns.keys() else None
    is_seen = np.isfinite(positions).all(axis=1)
    is_nameless = np.array([not cell for cell in sheet.cells[columns["id"]]])
    for row in np.flatnonzero(is_seen & (np.isnan(times) | is_nameless))[:1]:
        raise TeemError(f"{path}, line {sheet.lines[row]}: has a position but no id or time; fill it in")
    (ids, _), (groups, group_names), (states, state_names) = (
        _labels(
            sheet.cells[columns[key]] if key in columns else [ONE_GROUP] * len(times), is_seen, key != "id"
        )
        for key in ("id", "group", "state")
    )
    rows = np.flatnonzero(is_seen)
    order = rows[np.lexsort((times[rows], ids[rows], groups[rows]))]
    for row in order[1:][(np.diff([times[order], ids[order], groups[order]]) == 0).all(axis=0)][:1]:
        sheet.refuse(
            row, columns["id"], "is there twice at one time; remove one, or give times more decimals"
        )
    return Tracks(
        times[rows],
        ids[rows],
        positions[rows],
        None if velocities is None else velocities[rows],
        groups[rows],
        group_names,
        states[rows] if "state" in columns else None,
        state_names,
    )


def _vectors(sheet: Sheet, columns: Mapping[str, str], prefix: str) -> np.ndarray:
    axes = [sheet.numbers(columns[prefix + axis]) if prefix + axis in columns else None for axis in "xyz"]
    return np.column_stack(
        [
            np.zeros(len(sheet.lines)) if axis is None or (index == 2 and np.isnan(axis).all()) else axis
            for index, axis in enumerate(axes)
        ]
    )


def _labels(cells: list[str], is_seen: np.ndarray, ignores_case: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's number, and the names as they are first spelled. Rows without a sighting name nothing."""
    names: dict[str, tuple[int, str]] = {}
    numbers = {}
    for cell in dict.fromkeys(itertools.compress(cells, is_seen.tolist())):
        name = unicodedata.normalize("NFC", cell)
        numbers[cell] = names.setdefault(name.casefold() if ignores_case else name, (len(names), name))[0]
    return np.array([numbers.get(cell, 0) for cell in cells]), tuple(name for _, name in names.values())


def _rate(fps: float | None, place: str = "") -> float:
    if fps is None or not 0 < fps < np.inf:
        raise TeemError(f"{place}has frames but no times; give their rate with fps (--fps)")
    return fps


def _from_npz(path: Path, fps: float | None) -> Tracks:
    try:
        with zipfile.ZipFile(path) as archive:
            check_zip(archive)
            arrays = Arrays(archive)
            return _from_bake(arrays) if "frame_start" in arrays else _from_grid(arrays, fps)
    except TeemError as error:
        raise TeemError(f"{path}: {error}") from None
    except SIGNS_OF_DAMAGE as error:
        raise TeemError(
            f"{path}: is damaged, or not an NPZ of plain arrays ({error}); save it again"
        ) from None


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
        times = frames / _rate(float(arrays["fps"].item()) if fps is None and "fps" in arrays else fps)
    positions = np.zeros((len(ids), 3))
    positions[:, : places.shape[2]] = _reals(places[frames, ids])
    return Tracks(times, ids, positions, None, np.zeros(len(ids), np.intp), (ONE_GROUP,), None, ())
