"""A hash table from a tile's column and row to its arrays, for rules."""

import numpy as np

from teem.engine.native.kinds import I64s
from teem.engine.native.marks import inline, native

MOST_TILES = 16_384

ENTRY_INTS = 6
# The addresses are 0 in an empty entry. A tile is surrounded when all eight around it are loaded.
COLUMN, ROW, HEIGHTS, WATER, BIOME, IS_SURROUNDED = range(ENTRY_INTS)

_ENTRIES = 2 * MOST_TILES
DIRECTORY_INTS = _ENTRIES * ENTRY_INTS
_COLUMN_STRIDE, _ROW_STRIDE = 1, 181


def empty_directory() -> np.ndarray:
    return np.zeros(DIRECTORY_INTS, np.int64)


@inline
def find_tile(directory: np.ndarray, column: int, row: int) -> int:
    """Where the tile's entry starts, or where an empty one does. Neighboring tiles never collide."""
    entry = (column * _COLUMN_STRIDE + row * _ROW_STRIDE) & (_ENTRIES - 1)
    while True:
        first = entry * ENTRY_INTS
        is_match = directory[np.uint64(first + COLUMN)] == column and directory[np.uint64(first + ROW)] == row
        if is_match or directory[np.uint64(first + HEIGHTS)] == 0:
            return first
        entry = (entry + 1) & (_ENTRIES - 1)


@native
def fill_directory(directory: I64s, tiles: I64s) -> None:
    """Refill the directory from (n, 5) `tiles`: a column, a row, and the addresses of three arrays."""
    for first in range(0, len(directory), ENTRY_INTS):
        directory[first + HEIGHTS] = 0
    for tile in range(0, len(tiles), IS_SURROUNDED):
        first = find_tile(directory, tiles[tile + COLUMN], tiles[tile + ROW])
        for field in range(IS_SURROUNDED):
            directory[first + field] = tiles[tile + field]
    for tile in range(0, len(tiles), IS_SURROUNDED):
        column, row, loaded = tiles[tile + COLUMN], tiles[tile + ROW], 0
        for around in range(9):
            loaded += (
                directory[find_tile(directory, column + around % 3 - 1, row + around // 3 - 1) + HEIGHTS] != 0
            )
        directory[find_tile(directory, column, row) + IS_SURROUNDED] = loaded == 9
