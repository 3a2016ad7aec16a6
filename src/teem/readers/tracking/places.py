"""Where each row's animal is: by coordinates, by longitude and latitude, or by its body parts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from teem.errors import TeemError, unknown
from teem.readers.spreadsheet import Sheet, plain_heading
from teem.readers.tracking.columns import Column, Columns
from teem.readers.tracking.sightings import Reading, warn, warn_unused
from teem.readers.tracking.units import DEGREES, FRAMES, METERS, SECONDS, length_ratio

Axes = Mapping[str, Column]
"""One point's columns, by "x", "y", and perhaps "z" and "likelihood"."""

# DeepLabCut gives a place for every part in every frame, and this is its own default for trusting one.
LIKELIHOOD = 0.6

_CENTERS = ("wcentroid", "centroid", "pcentroid", "center", "centre")
_PAIRS = (("x", "y"), ("longitude", "latitude"), ("easting", "northing"))


class Layout(NamedTuple):
    parts: dict[str, Axes]
    """The points that a row gives: one with no name, or body parts, or animals with columns of their own."""
    in_degrees: bool = False


def layout_of(columns: Columns, body_part: str | None) -> Layout:
    path = columns.sheet.path
    if body_part is not None and (parts := columns.parts()):
        return Layout(chosen_part(columns.sheet, parts, body_part))
    warn_unused(path, "it has no body parts", body_part=body_part)
    for pair in sorted(_PAIRS, key=lambda pair: not columns.chosen.keys() & pair):
        x, y = map(columns.find, pair)
        # In TRex's files, plain X and Y are the head, which is lost whenever the posture is.
        if x and y and (columns.chosen or columns.candidates("id") or "wcentroid" not in columns.parts()):
            z = columns.find("z") or (columns.find("height") if pair != _PAIRS[0] else None)
            in_degrees = pair == _PAIRS[1] or (x.unit in DEGREES and y.unit in DEGREES)
            return Layout({"": {"x": x, "y": y} | ({"z": z} if z else {})}, in_degrees)
    if not (parts := columns.parts()):
        raise TeemError(
            f"{path}: needs columns x and y; it has {', '.join(columns.sheet.headings):.400}. "
            "Name them with columns (--column x=NAME)"
        )
    center = next((name for name in _CENTERS if name in parts), None)
    return Layout({center: parts[center]} if center else dict(parts))


def chosen_part(sheet: Sheet, parts: Mapping[str, Axes], body_part: str) -> dict[str, Axes]:
    for name, axes in parts.items():
        if plain_heading(name).replace("_", "") == plain_heading(body_part).replace("_", ""):
            return {name: axes}
    raise TeemError(f"{sheet.path}: {unknown('body part', body_part, parts, lists=True)}")


def places_of(sheet: Sheet, axes: Axes, reading: Reading, *, in_degrees: bool = False) -> np.ndarray:
    """A point's places as (rows, 3) in the unit of x, with NaN where nothing was seen."""
    places = np.zeros((len(sheet.rows), 3))
    for index, column in enumerate(axes[axis] for axis in "xyz" if axis in axes):
        wanted = axes["x"].unit if not in_degrees else "m" if index == 2 else ""
        ratio = length_ratio(column.unit, wanted)
        if ratio is None:
            warn(sheet.path, f"{column.heading!r} is read as if in {wanted}; give x, y and z the same unit")
        with np.errstate(over="ignore"):
            places[:, index] = np.nan_to_num(sheet.numbers(column.place) * (ratio or 1), nan=np.nan)
    is_seen, has_height = np.isfinite(places[:, :2]).all(axis=1), np.isfinite(places[:, 2])
    if in_degrees:
        for index, (axis, most) in enumerate((("x", 360), ("y", 90))):
            for row in np.flatnonzero(np.abs(places[:, index]) > most)[:1]:
                fault = "is off the globe; give longitude and latitude in degrees, or call meters x and y"
                sheet.refuse(row, axes[axis].place, fault)
        # A fix from too few satellites has no height, and is a sighting all the same.
        if has_height.any() and (is_seen & ~has_height).any():
            warn(sheet.path, f"{axes['z'].heading!r} has gaps, so heights are left out; fill them to keep it")
            has_height[:] = False
    if not has_height.any():
        places[:, 2] = 0
    if "likelihood" in axes:
        least = LIKELIHOOD if reading.likelihood is None else reading.likelihood
        places[sheet.numbers(axes["likelihood"].place) < least] = np.nan
    return places


def centers_of(parts: np.ndarray, times: np.ndarray, animals: np.ndarray) -> np.ndarray:
    """The mean of (rows, parts, 3). A hidden part keeps its place on the body, or the mean would jump."""
    is_seen = np.isfinite(parts).all(axis=2) & np.isfinite(times)[:, None]
    if parts.shape[1] == 1 or is_seen.all():
        return parts.mean(axis=1)
    centers, order = np.full((len(parts), 3), np.nan), np.lexsort((times, animals))
    for rows in np.split(order, np.flatnonzero(np.diff(animals[order])) + 1):
        own, seen, when = parts[rows], is_seen[rows], times[rows]
        anchor = seen.sum(axis=0).argmax()
        offsets = np.full(own.shape, np.nan)
        for part in np.flatnonzero((seen & seen[:, anchor, None]).any(axis=0)):
            both = seen[:, part] & seen[:, anchor]
            for axis, known in enumerate((own[both, part] - own[both, anchor]).T):
                offsets[:, part, axis] = np.interp(when, when[both], known)
        centers[rows] = _known_mean(own - offsets) + _known_mean(offsets)
    return centers


def _known_mean(parts: np.ndarray) -> np.ndarray:
    is_known = np.isfinite(parts).all(axis=2, keepdims=True)
    counts = is_known.sum(axis=1)
    return np.where(is_known, parts, 0).sum(axis=1) / np.where(counts, counts, np.nan)


def velocities_of(
    columns: Columns, layout: Layout, time_unit_s: float | None, fps: float | None
) -> np.ndarray | None:
    """The velocities in the unit of x a second, or None if the file has none whose unit is certain."""
    found = [columns.find(f"v{axis}") for axis in "xyz"]
    if not (found[0] and found[1] and "" in layout.parts):
        return None
    velocities = np.zeros((len(columns.sheet.rows), 3))
    for index, column in enumerate(filter(None, found)):
        length, _, period = column.unit.partition("/")
        ratio = length_ratio(length, "m" if layout.in_degrees else layout.parts[""]["x"].unit)
        if period in FRAMES:
            seconds = fps and 1 / fps
        else:
            seconds = SECONDS.get(period) if period else 1 if time_unit_s in (None, 1) else None
        if not (ratio and seconds) or (length in METERS and not period):
            return None
        with np.errstate(over="ignore"):
            numbers = columns.sheet.numbers(column.place) * (ratio / seconds)
        velocities[:, index] = 0 if index == 2 and np.isnan(numbers).all() else numbers
    return velocities
