"""Which rows are the same animal."""

import itertools
import unicodedata
from typing import NamedTuple

import numpy as np

from teem.readers.tracking.columns import Column, Columns, how_to_choose
from teem.readers.tracking.sightings import warn

# Tracks that are this much smoother by one column than by another are not the same tracks.
_SMOOTHER = 1.5


class _Candidate(NamedTuple):
    column: Column
    links: set[tuple[int, int]]
    """Pairs of rows that follow each other in one track."""
    speed: float


def labels(
    cells: list[str], is_used: np.ndarray, *, ignores_case: bool
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's number, and the names as they are first spelled. Rows that aren't used name nothing."""
    names: dict[str, tuple[int, str]] = {}
    numbers = {}
    for cell in dict.fromkeys(itertools.compress(cells, is_used.tolist())):
        name = unicodedata.normalize("NFC", cell)
        numbers[cell] = names.setdefault(name.casefold() if ignores_case else name, (len(names), name))[0]
    return np.array([numbers.get(cell, 0) for cell in cells]), tuple(name for _, name in names.values())


def successions(times: np.ndarray, ids: np.ndarray, groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Pairs of rows as (2, n): each of `rows` that its animal has a later one for, and that later one."""
    order = rows[np.lexsort((times[rows], ids[rows], groups[rows]))]
    is_same = (np.diff(ids[order]) == 0) & (np.diff(groups[order]) == 0)
    return np.array([order[:-1][is_same], order[1:][is_same]])


def id_column(columns: Columns, times: np.ndarray, places: np.ndarray, groups: np.ndarray) -> Column | None:
    """The column of ids. Trackers also number blobs, spots and rows, so the one that makes tracks wins."""
    sheet, is_seen = columns.sheet, np.isfinite(places).all(axis=1) & np.isfinite(times)
    found = [each for each in columns.candidates("id") if any(sheet.cells(each.place))]
    if len(found) < 2:
        return found[0] if found else None
    candidates = []
    for column in found:
        cells = sheet.cells(column.place)
        ids = labels(cells, is_seen, ignores_case=False)[0]
        early, late = successions(times, ids, groups, np.flatnonzero(is_seen & [*map(bool, cells)]))
        with np.errstate(all="ignore"):
            steps, lasts = np.linalg.norm(places[late] - places[early], axis=1), times[late] - times[early]
            # A row may be repeated, but no animal is in two places.
            if lasts.any() and not steps[lasts == 0].any():
                links = set(zip(early.tolist(), late.tolist(), strict=True))
                candidates.append(
                    _Candidate(column, links, float(np.mean(steps[lasts > 0] / lasts[lasts > 0])))
                )
    if not candidates:
        return found[0]
    best = candidates[0]
    for other in candidates[1:]:
        # An animal's track may be in pieces, and a tag may go from one animal to the next.
        is_nested = other.links <= best.links or best.links <= other.links
        if is_nested and best.speed <= _SMOOTHER * other.speed:
            continue
        best, other = sorted((best, other), key=lambda each: each.speed)
        warn(
            sheet.path,
            f"both {best.column.heading!r} and {other.column.heading!r} could tell its animals apart. "
            f"{best.column.heading!r} is taken, since its mean step has a speed of {best.speed:.3g} and not "
            f"{other.speed:.3g}; or {how_to_choose('id', other.column)}",
        )
    return best.column
