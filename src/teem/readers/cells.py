"""From solid cells to a few clean outlines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from teem.errors import TeemError
from teem.readers.model import MOST_RUNS

_SMOOTHING_CELLS = 1.0


def cell_runs(is_solid: np.ndarray) -> np.ndarray:
    """The first and last corner, as column and row, of each run of solid cells along a row: (n, 2, 2)."""
    rows, columns = np.nonzero(np.diff(is_solid, axis=1, prepend=False, append=False))
    check_run_count(len(rows) // 2)
    return np.column_stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1]).reshape(-1, 2, 2)


def boxes(corners: np.ndarray) -> list[Any]:
    return list(shapely.box(*corners.reshape(-1, 4).T))


def check_run_count(count: int) -> None:
    if count > MOST_RUNS:
        raise TeemError(f"has over {MOST_RUNS:,} stretches of solid; clean it of specks, or split it")


def merged(areas: Sequence[Any], *, smooth: bool = False) -> list[list[np.ndarray]]:
    """Polygons, each an outline and then its holes, with no seams and no corners on a straight wall."""
    check_run_count(len(areas))
    whole = shapely.union_all(areas)
    if smooth:
        # The outline is grown first, so that the thinnest wall outlasts the simplifying.
        whole = whole.buffer(_SMOOTHING_CELLS / 2, join_style="mitre").simplify(_SMOOTHING_CELLS)
    return [
        [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(part)]
        for part in shapely.get_parts(shapely.get_parts(whole.simplify(0)))
        if part.area > 0
    ]


def outlines_of(is_solid: np.ndarray, *, smooth: bool) -> list[list[np.ndarray]]:
    return merged(boxes(cell_runs(is_solid)), smooth=smooth)
