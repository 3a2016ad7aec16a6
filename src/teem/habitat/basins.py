"""Flooding a terrain from a point."""

from typing import NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.habitat.terrain import Terrain

MAX_RUNS = 1_000_000


class Basin(NamedTuple):
    """The samples under water, as runs along the terrain's rows."""

    rows: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    """The column just past the end of each run."""


def flood(terrain: Terrain, at: tuple[float, float], level: float) -> Basin:
    """The basin that water at `level` fills from `at`, where the ground must be lower than that."""
    grid = terrain.grid
    unvisited: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
    row, column = _lowest_corner(terrain, at)
    found: list[tuple[int, int, int]] = []
    waiting = [(row, column, column + 1)]
    while waiting:
        row, start, stop = waiting.pop()
        if not 0 <= row < len(grid):
            continue
        if row not in unvisited:
            shores = np.flatnonzero(np.diff(grid[row] < np.float64(level), prepend=False, append=False))
            unvisited[row] = shores[::2].copy(), shores[1::2].copy(), np.ones(len(shores) // 2, bool)
        starts, stops, is_new = unvisited[row]
        for run in range(stops.searchsorted(start, "right"), starts.searchsorted(stop)):
            if is_new[run]:
                is_new[run] = False
                west, east = int(starts[run]), int(stops[run])
                found.append((row, west, east))
                # Water also flows along the cells' diagonals, which run from south-west to north-east.
                waiting += [(row + 1, west, east + 1), (row - 1, west - 1, east)]
        if len(found) > MAX_RUNS:
            raise TeemError("floods a basin too ragged to follow; lower the level, or give the lake an area")
    return Basin(*np.array(found).T)


def _lowest_corner(terrain: Terrain, at: tuple[float, float]) -> tuple[int, int]:
    """The row and column of the lowest corner of the triangle under a point."""
    last = np.array(terrain.grid.shape[::-1]) - 1
    place = np.clip(np.subtract(at, terrain.origin) / terrain.spacing, 0, last)
    column, row = np.minimum(place.astype(int), last - 1).tolist()
    third = (row + 1, column) if place[1] - row > place[0] - column else (row, column + 1)
    return min((row, column), (row + 1, column + 1), third, key=lambda corner: terrain.grid[corner])
