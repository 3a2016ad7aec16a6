"""One tile of a tileset, and how it is laid in a cell or an object."""

import bisect
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.readers.tiled.document import Table, numbers, read_companion
from teem.readers.tiled.grid import Grid

TILE_NUMBER = 0x0FFFFFFF
"""The mask of a tile's number. The bits above it flip the tile."""

_FLIP_X, _FLIP_Y, _TRANSPOSE, _TURN_120 = (1 << bit for bit in (31, 30, 29, 28))


class Tile(NamedTuple):
    """One tile. Its placements are (3, 2) arrays: its own x and y axes, and the place of its top left."""

    tileset: Table
    """The tile's tileset, which is empty if there is none, and has no `tilewidth` if its file is missing."""
    index_in_set: int
    flags: int

    @property
    def entry(self) -> Table:
        """What the tileset says of this tile alone."""
        return self.tileset.get("entries", {}).get(self.index_in_set, {})

    @property
    def shapes(self) -> list[Table]:
        """The objects drawn in Tiled's collision editor."""
        groups = self.entry.get("layers") or [self.entry.get("objectgroup") or {}]
        return [thing for group in groups for thing in group.get("objects", ())]

    @property
    def offset(self) -> np.ndarray:
        return np.array(numbers(self.tileset.get("tileoffset", {}), "x", "y"))

    def size(self, grid: Grid) -> np.ndarray:
        stated = (
            numbers(self.entry, "width", "height"),
            numbers(self.entry, "imagewidth", "imageheight"),
            numbers(self.tileset, "tilewidth", "tileheight"),
        )
        return np.array(next((each for each in stated if min(each) >= 1), grid.cell))

    def in_cell(self, grid: Grid, size: np.ndarray) -> np.ndarray:
        """The tile's placement from the top left of a cell's box, on whose bottom left corner it stands."""
        room = grid.cell if self.tileset.get("tilerendersize") == "grid" else size
        is_turned = self.flags & _TRANSPOSE and grid.orientation != "hexagonal"
        width, height = room[::-1] if is_turned else room
        return self._placement(grid, size, room, (width / 2, grid.cell[1] - height / 2))

    def in_object(self, grid: Grid, size: np.ndarray, thing: Table) -> np.ndarray:
        """The tile's placement from the object's own place, before the object is turned."""
        room = np.array(numbers(thing, "width", "height"))
        room = np.where(room, room, size)
        side = self.tileset.get("objectalignment", "unspecified")
        if side == "unspecified":
            side = "bottom" if grid.orientation == "isometric" else "bottomleft"
        middle = room / 2 * (("left" in side) - ("right" in side), ("top" in side) - ("bottom" in side))
        return self._placement(grid, size, room, middle)

    def _placement(
        self, grid: Grid, size: np.ndarray, room: np.ndarray, middle: Sequence[float]
    ) -> np.ndarray:
        scale = room / size
        if self.tileset.get("fillmode") == "preserve-aspect-fit":
            scale[:] = scale.min()
        ways, flips = np.diag(scale), [-1 if self.flags & bit else 1 for bit in (_FLIP_X, _FLIP_Y)]
        if grid.orientation == "hexagonal":
            degrees = 60 * bool(self.flags & _TRANSPOSE) + 120 * bool(self.flags & _TURN_120)
            ways = ways * flips @ turning(degrees)
        else:
            ways = (ways[:, ::-1] if self.flags & _TRANSPOSE else ways) * flips
        return np.vstack([ways, middle + self.offset * scale - size / 2 @ ways])


class Tilesets:
    """A map's or template's tilesets, with the files that they name. Each has its pictures' `folder`."""

    def __init__(self, listed: Sequence[Table], folder: Path) -> None:
        self._sets: list[Table] = []
        read = functools.cache(_with_entries)
        for each in sorted(listed, key=lambda each: int(each["firstgid"])):
            own = read(each["source"], folder) if "source" in each else {"entries": _entries(each)}
            self._sets.append({"folder": folder} | each | own)
        self._firsts = [int(each["firstgid"]) for each in self._sets]

    def tile(self, number: int) -> Tile:
        after = bisect.bisect(self._firsts, number & TILE_NUMBER)
        tileset, first = (self._sets[after - 1], self._firsts[after - 1]) if after else ({}, 0)
        return Tile(tileset, (number & TILE_NUMBER) - first, number & ~TILE_NUMBER)


def turning(degrees: float) -> np.ndarray:
    """The matrix that turns rows of points clockwise. Right angles are exact, so that they leave no seams."""
    cosine, sine = np.round([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], 15)
    return np.array([(cosine, sine), (-sine, cosine)])


def _with_entries(source: str, folder: Path) -> Table:
    table, folder = read_companion(source, folder)
    table.pop("firstgid", None)
    return table | {"folder": folder, "entries": _entries(table)}


def _entries(tileset: Table) -> dict[int, Table]:
    tiles = tileset.get("tiles", ())
    # Before version 1.2, JSON had them by number.
    pairs = tiles.items() if isinstance(tiles, dict) else ((each["id"], each) for each in tiles)
    return {int(number): entry for number, entry in pairs}
