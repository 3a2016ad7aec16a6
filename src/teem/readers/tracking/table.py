"""Tracks from a table with a row for each sighting, or a row for each frame and columns for each animal."""

import re
from collections.abc import Mapping

import numpy as np

from teem.errors import TeemError
from teem.readers.spreadsheet import Sheet, plain_heading
from teem.readers.tracking.columns import Column, Columns
from teem.readers.tracking.identities import id_column, labels, successions
from teem.readers.tracking.places import (
    Axes,
    Layout,
    centers_of,
    chosen_part,
    layout_of,
    places_of,
    velocities_of,
)
from teem.readers.tracking.sightings import ONE_GROUP, Reading, Tracks, warn, warn_unused
from teem.readers.tracking.times import frame_rate, times_of

# SLEAP, TrackMate and Movebank leave these empty for what belongs to no animal.
_MAY_BE_EMPTY = ("track", "track_id", "individual_local_identifier")
# DeepLabCut's name for the points that are on no animal, such as the corners of the arena.
_LANDMARKS = "single"


def tracks_of(sheet: Sheet, reading: Reading) -> Tracks:
    if plain_heading(sheet.headings[0]) == "coords" and sheet.above:
        return _from_deeplabcut(sheet, reading)
    columns = Columns(sheet, reading.columns or {})
    columns.take_units_from_rows()
    layout = layout_of(columns, reading.body_part)
    if not any("likelihood" in axes for axes in layout.parts.values()):
        warn_unused(sheet.path, "it has no likelihoods", likelihood=reading.likelihood)
    times, unit_s = times_of(columns, reading.fps)
    parts = [places_of(sheet, axes, reading, in_degrees=layout.in_degrees) for axes in layout.parts.values()]
    if len(parts) > 1 and not columns.candidates("id"):
        names = f"{', '.join(layout.parts):.200}"
        if all(re.fullmatch(r"[a-z_]*\d+", name) for name in layout.parts):
            return _side_by_side(times, parts, [re.sub(r"\D", "", name) for name in layout.parts])
        warn(
            sheet.path,
            f"{names} are read as the body parts of one animal, since it has no id; "
            "if they are animals, call the columns x1, y1, x2, y2 and so on",
        )
    tracks = _from_rows(columns, layout, times, np.stack(parts, axis=1), unit_s, reading.fps)
    return tracks._replace(has_one_clock=unit_s is None, in_degrees=layout.in_degrees)


def _from_rows(
    columns: Columns,
    layout: Layout,
    times: np.ndarray,
    parts: np.ndarray,
    unit_s: float | None,
    fps: float | None,
) -> Tracks:
    sheet = columns.sheet
    parts[_flagged(columns, layout)] = np.nan
    is_seen = np.isfinite(parts).all(axis=2).any(axis=1)
    group, state = columns.find("group"), columns.find("state")
    groups, group_names = _labeled(sheet, group, is_seen)
    clearest = np.isfinite(parts).sum(axis=(0, 2)).argmax()
    identity = id_column(columns, times, parts[:, clearest], groups)
    cells = sheet.cells(identity.place) if identity else [ONE_GROUP] * len(times)
    is_nameless = is_seen & [not cell for cell in cells]
    if identity and identity.name in _MAY_BE_EMPTY and is_nameless.any():
        warn(sheet.path, f"{is_nameless.sum():,} rows have no {identity.heading!r}, and are left out")
        is_seen &= ~is_nameless
    for row in np.flatnonzero(is_seen & (np.isnan(times) | is_nameless))[:1]:
        raise TeemError(
            f"{sheet.path}, line {sheet.lines[row]}: has a position but no id or time; fill it in"
        )
    ids, id_names = labels(cells, is_seen, ignores_case=False)
    parts[~is_seen] = np.nan
    positions = centers_of(parts, times, ids * max(len(group_names), 1) + groups)
    is_seen &= ~np.isnan(positions).any(axis=1)
    early, late = successions(times, ids, groups, np.flatnonzero(is_seen))
    early, late = early[times[early] == times[late]], late[times[early] == times[late]]
    for row in late[(positions[early] != positions[late]).any(axis=1)][:1]:
        if identity:
            sheet.refuse(
                row, identity.place, "is there twice at one time; remove one, or give times more decimals"
            )
        raise TeemError(
            f"{sheet.path}, line {sheet.lines[row]}: has a second position at one time, so it needs a column "
            f"id; it has {', '.join(sheet.headings):.400}. Name it with columns (--column id=NAME)"
        )
    is_seen[late] = False  # Archives repeat rows.
    velocities, (states, state_names) = (
        velocities_of(columns, layout, unit_s, fps),
        _labeled(sheet, state, is_seen),
    )
    return Tracks(
        times[is_seen],
        ids[is_seen],
        positions[is_seen],
        None if velocities is None else velocities[is_seen],
        groups[is_seen],
        group_names,
        states[is_seen] if state else None,
        state_names,
        id_names=id_names,
    )


def _labeled(sheet: Sheet, column: Column | None, is_seen: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    cells = sheet.cells(column.place) if column else [ONE_GROUP] * len(is_seen)
    return labels(cells, is_seen, ignores_case=True)


def _flagged(columns: Columns, layout: Layout) -> np.ndarray:
    """The rows that Movebank marks as outliers, or in which TRex had lost the animal."""
    is_flagged = np.zeros(len(columns.sheet.rows), bool)
    flags = {"visible": layout.in_degrees, "missing": not columns.candidates("id")}
    for role, marks in (("visible", ("false", "0", "0.0")), ("missing", ("true", "1", "1.0"))):
        if (flags[role] or role in columns.chosen) and (column := columns.find(role)):
            is_flagged |= [cell.lower() in marks for cell in columns.sheet.cells(column.place)]
    return is_flagged


def _side_by_side(times: np.ndarray, animals: list[np.ndarray], names: list[str]) -> Tracks:
    places = np.stack(animals, axis=1)
    rows, ids = np.nonzero(np.isfinite(places).all(axis=2))
    return Tracks(
        times[rows],
        ids,
        places[rows, ids],
        None,
        np.zeros(len(ids), np.intp),
        (ONE_GROUP,),
        None,
        (),
        id_names=tuple(names),
    )


def _from_deeplabcut(sheet: Sheet, reading: Reading) -> Tracks:
    """Read DeepLabCut's table, whose top rows name animals and body parts, and first column counts frames."""
    warn_unused(sheet.path, "DeepLabCut's header says what each column is", columns=reading.columns)
    above = {plain_heading(row[0]): row + [""] * len(sheet.headings) for row in sheet.above if row}
    animals: dict[str, dict[str, dict[str, Column]]] = {}
    for place, axis in enumerate(sheet.headings):
        animal, part = (
            above[key][place].strip() if key in above else "" for key in ("individuals", "bodyparts")
        )
        if axis.lower() in ("x", "y", "z", "likelihood"):
            column = Column(place, " ".join(filter(None, (animal, part, axis))), axis.lower(), "")
            if (
                animals.setdefault(animal, {}).setdefault(part, {}).setdefault(column.name, column)
                is not column
            ):
                raise TeemError(f"{sheet.path}: has two columns for {column.heading!r}; export it again")
            sheet.headings[place] = column.heading
    if len(animals) > 1:
        animals.pop(_LANDMARKS, None)
    sheet.headings[0] = "frame"
    times = sheet.numbers(0, is_whole=True) / frame_rate(reading.fps, f"{sheet.path}: ")
    if len(np.unique(times)) < len(times):
        raise TeemError(f"{sheet.path}: has a frame twice; measure one video's file at a time")
    return _side_by_side(
        times, [_center(sheet, parts, times, reading) for parts in animals.values()], [*animals]
    )


def _center(sheet: Sheet, parts: Mapping[str, Axes], times: np.ndarray, reading: Reading) -> np.ndarray:
    if not all({"x", "y"} <= axes.keys() for axes in parts.values()):
        raise TeemError(f"{sheet.path}: has a body part without x and y; export it again")
    if reading.body_part is not None:
        parts = chosen_part(sheet, parts, reading.body_part)
    places = np.stack([places_of(sheet, axes, reading) for axes in parts.values()], axis=1)
    return centers_of(places, times, np.zeros(len(times), np.intp))
