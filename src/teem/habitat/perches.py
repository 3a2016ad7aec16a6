"""Places to sit, and the one record of who holds each."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from teem.engine.compile.compiler import inline
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import NO_ROW, Column, Table, read_only
from teem.engine.spatial.bvh import NO_ROOT, ROOT, SERIAL, Bvh, Tree
from teem.engine.spatial.bvh_queries import (
    Found,
    Probe,
    center_of,
    enter_part,
    exact,
    piece_at,
    tag_at,
    traversal,
)
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec, get, i64, length
from teem.errors import TeemError

NOBODY = NO_PERCH = -1
ANY_KIND = -1
# The holder of a removed perch. Its row stays until its batch goes, since a batch's ids have no gaps.
_REMOVED = -2
# A deferred batch gets this many ids, so that later ids don't depend on when its perches are found.
_IDS_PER_DEFERRED_BATCH = 1_000_000
MOST_PERCHES = 10_000_000
MOST_KINDS = 1024
LEAST_GAP_M = 0.65
"""The least distance between the perches that are found on shapes and in cities."""

_COLUMNS = (
    Column("position", np.float64, (3,)),
    Column("kind", np.uint16),
    Column("holder", np.int64, fill=NOBODY),
)


class PerchTable:
    """The perches that are loaded now, in batches. Users see them through `Perches`."""

    def __init__(self) -> None:
        # Rows never move, so they are in id order too.
        self._known_rows = Table(_COLUMNS)
        self._deferred: dict[int, Callable[[], tuple[np.ndarray, np.ndarray]]] = {}
        self._kind_names: list[str] = []
        self._kind_counts = np.zeros(MOST_KINDS, np.int64)
        self._counts: dict[int, int] = {}
        """The number of perches in each batch, by its first id."""
        self.found: set[int] = set()
        """The first ids of the batches that were deferred, and so are found on shapes."""
        self._bvh = Bvh()
        self._unindexed: set[int] = set()
        self._holders_before: np.ndarray | None = None
        self.next_id = 0
        self.revision = 0
        self.moves = 0
        """A counter that grows when perches move, which outdates only the `index`."""
        self.changed: list[tuple[int, int]] = []
        """The first ids and counts of held batches that have moved or gone, until their holders are told."""
        self.moved_from: dict[int, np.ndarray] = {}
        """Where batches that the host has moved were at the last tick, by their first id."""

    def __len__(self) -> int:
        return len(self._listed("id"))

    @property
    def _table(self) -> Table:
        self._find_deferred()
        return self._known_rows

    def _find_deferred(self) -> None:
        for first, find in list(self._deferred.items()):
            self._insert(first, *find())
            del self._deferred[first]

    def _listed(self, column: str) -> np.ndarray:
        return read_only(self._table[column][self._table["holder"] != _REMOVED])

    @property
    def ids(self) -> np.ndarray:
        return self._listed("id")

    @property
    def positions(self) -> np.ndarray:
        return self._listed("position")

    @property
    def kinds(self) -> np.ndarray:
        codes = self._listed("kind")
        return read_only(np.array(self._kind_names, str)[codes])

    @property
    def kind_names(self) -> tuple[str, ...]:
        """The kinds that there are now, in alphabetical order."""
        self._find_deferred()
        return tuple(sorted(self._kind_names[code] for code in np.flatnonzero(self._kind_counts)))

    def kind_code(self, name: str) -> int:
        """The number of a kind in a `PerchArrays`, which differs between a world and its restored copy."""
        return self._kind_names.index(name)

    @property
    def holders(self) -> np.ndarray:
        return self._listed("holder")

    def add(self, positions: np.ndarray, kinds: np.ndarray | str, first: int | None = None) -> int:
        """Add a batch that isn't empty, and return its first id."""
        first = self.next_id if first is None else first
        self._insert(first, positions, kinds)
        self.next_id = max(self.next_id, first + len(positions))
        return first

    def add_deferred(
        self, find: Callable[[], tuple[np.ndarray, np.ndarray]], first: int | None = None
    ) -> int:
        """Add a batch whose positions and kinds are found when perches are next asked about."""
        first = self.next_id if first is None else first
        self._deferred[first], self.next_id = find, max(self.next_id, first + _IDS_PER_DEFERRED_BATCH)
        self.found.add(first)
        self.revision += 1
        return first

    def _insert(self, first: int, positions: np.ndarray, kinds: np.ndarray | str) -> None:
        table, count = self._known_rows, len(positions)
        names, kind_of = np.unique(kinds, return_inverse=True)
        new_names = [str(name) for name in names if name not in self._kind_names]
        if len(table) + count > MOST_PERCHES or len(self._kind_names) + len(new_names) > MOST_KINDS:
            raise TeemError(
                f"a world holds at most {MOST_PERCHES:,} perches of {MOST_KINDS:,} kinds; add fewer"
            )
        self._kind_names += new_names
        codes = np.array([self._kind_names.index(name) for name in names], np.int64)[kind_of]
        start = int(np.searchsorted(table["id"], first))
        table.append({"id": first + np.arange(count), "position": positions, "kind": codes})
        if start + count < len(table):
            for column in table.columns:
                table[column][start:] = np.roll(table[column][start:], count, axis=0)
        self._kind_counts += np.bincount(np.broadcast_to(codes, count), minlength=MOST_KINDS)
        self._counts[first] = count
        if count:
            self._unindexed.add(first)
        self.revision += 1

    def first_ids(self) -> list[int]:
        """The first ids of the batches that were added, not found."""
        return sorted(self._counts.keys() - self.found)

    def ids_in(self, first: int) -> np.ndarray:
        table = self._table
        return table["id"][self._rows(first)][table["holder"][self._rows(first)] != _REMOVED]

    def batch(self, first: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions and kinds of the batch with this first id."""
        codes = self._known_rows["kind"][self._rows(first)]
        return self.positions_in(first), np.array(self._kind_names)[codes]

    def positions_in(self, first: int) -> np.ndarray:
        return self._known_rows["position"][self._rows(first)].copy()

    def move(self, first: int, positions: np.ndarray) -> None:
        self._known_rows["position"][self._rows(first)] = positions
        self._unindexed.add(first)
        self.moves += 1
        self._note_change(first)

    def remove(self, first: int) -> None:
        self.found.discard(first)
        self.moved_from.pop(first, None)
        if self._deferred.pop(first, None):
            return
        self._note_change(first)
        table, rows = self._known_rows, self._rows(first)
        kinds = table["kind"][rows][table["holder"][rows] != _REMOVED]
        self._kind_counts -= np.bincount(kinds, minlength=MOST_KINDS)
        table.cut(rows.start, rows.stop)
        del self._counts[first]
        self._unindexed.discard(first)
        self.revision += 1
        if first in self._bvh:
            self._bvh.remove(first)

    def remove_each(self, ids: np.ndarray) -> int:
        """Take single perches out of their batches, and return how many there were."""
        table, rows = self._table, self._find(np.unique(ids))
        rows = rows[rows != NO_ROW]
        self.changed += [(int(held), 1) for held in table["id"][rows[table["holder"][rows] != NOBODY]]]
        self._kind_counts -= np.bincount(table["kind"][rows], minlength=MOST_KINDS)
        table["holder"][rows] = _REMOVED
        self.revision += 1
        return len(rows)

    def removed_ids(self) -> np.ndarray:
        return self._known_rows["id"][self._known_rows["holder"] == _REMOVED]

    def places(self, ids: np.ndarray) -> np.ndarray:
        """The (n, 3) positions of these perches, with NaN for one that is gone."""
        rows, places = self._find(ids), np.full((len(ids), 3), np.nan)
        places[rows != NO_ROW] = self._table["position"][rows[rows != NO_ROW]]
        return places

    def kinds_of(self, ids: np.ndarray) -> np.ndarray:
        """The kinds of these perches, with "" for one that is gone."""
        rows, codes = self._find(ids), np.full(len(ids), -1)
        codes[rows != NO_ROW] = self._table["kind"][rows[rows != NO_ROW]]
        return np.array([*self._kind_names, ""])[codes]

    def holders_of(self, ids: np.ndarray) -> np.ndarray:
        """The holders of these perches, with a number below `NOBODY` for one that is gone."""
        rows, holders = self._find(ids), np.full(len(ids), _REMOVED)
        holders[rows != NO_ROW] = self._table["holder"][rows[rows != NO_ROW]]
        return holders

    def free(self, liking: Callable[[str], float]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The ids, positions, likings and kinds' codes of the perches that are free and liked at all."""
        table = self._table
        likings = np.array([liking(name) for name in self._kind_names], float)[table["kind"]]
        rows = np.flatnonzero((likings > 0) & (table["holder"] == NOBODY))
        return table["id"][rows], table["position"][rows], likings[rows], table["kind"][rows]

    def reserve_nearest(
        self, animals: np.ndarray, points: np.ndarray, reach: float, kinds: Collection[str] | None
    ) -> np.ndarray:
        """Give each animal in turn the free perch nearest its point. Returns their ids, or `NO_PERCH`."""
        self._writable_holders()
        reserved = np.full(len(animals), NO_PERCH, np.int64)
        _reserve_in_turn.run(
            len(animals), 1, self.arrays(kinds), animals.copy(), points.flatten(), float(reach), reserved
        )
        return reserved

    def arrays(self, kinds: Collection[str] | None) -> "PerchArrays":
        """The perches as rules take them, which is good for this `revision`. None for `kinds` allows all."""
        table = self._table
        suits = np.array([kinds is None or name in kinds for name in self._kind_names], bool)
        return PerchArrays(
            self.index(), table["id"], table.flat("position"), table["kind"], table["holder"], suits
        )

    def assign(self, perches: np.ndarray, holders: np.ndarray | int) -> None:
        """Note who holds these perches. Ids that are gone, and `NO_PERCH`, are passed over."""
        rows = self._find(perches)
        if (rows != NO_ROW).any():
            self._writable_holders()[rows[rows != NO_ROW]] = np.broadcast_to(holders, len(rows))[
                rows != NO_ROW
            ]

    @contextlib.contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undo the block's reservations if it fails."""
        self._holders_before = None
        try:
            yield
        except BaseException:
            if self._holders_before is not None:
                self._table["holder"][:] = self._holders_before
            raise

    def index(self) -> np.ndarray:
        """The hierarchy to search, which is built only once somebody does."""
        self._find_deferred()
        for first in self._unindexed:
            rows = self._rows(first)
            corners = np.repeat(self._table["position"][rows, None], 3, axis=1)
            self._bvh.put(first, Tree(corners, np.zeros(len(corners)), self._table["id"][rows]))
        self._unindexed.clear()
        return self._bvh.current()

    def _find(self, ids: np.ndarray) -> np.ndarray:
        rows = self._table.find(ids)
        rows[np.flatnonzero(rows != NO_ROW)[self._table["holder"][rows[rows != NO_ROW]] == _REMOVED]] = NO_ROW
        return rows

    def _writable_holders(self) -> np.ndarray:
        if self._holders_before is None:
            self._holders_before = self._table["holder"].copy()
        return self._table["holder"]

    def _note_change(self, first: int) -> None:
        if (self._known_rows["holder"][self._rows(first)] > NOBODY).any():
            self.changed.append((first, self._counts[first]))

    def _rows(self, first: int) -> slice:
        start = int(np.searchsorted(self._known_rows["id"], first))
        return slice(start, start + self._counts[first])


class PerchArrays(NamedTuple):
    bvh: np.ndarray
    ids: np.ndarray
    places: np.ndarray
    kinds: np.ndarray
    holders: np.ndarray
    suits: np.ndarray
    """Whether each kind of perch is allowed, by its code."""


@inline
def row_of(ids: np.ndarray, perch: int) -> int:
    low, high = 0, len(ids) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ids[middle] < perch else (low, middle)
    return low


@inline
def _nearer_free_perch(link: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    arrays, kind, row_less_id = probe.extra
    row = tag_at(link, index) + row_less_id
    suits = arrays.suits[arrays.kinds[row]] if kind == ANY_KIND else arrays.kinds[row] == kind
    if not suits or arrays.holders[row] != NOBODY:
        return best
    distance = length(piece_at(link, index)[0] - probe.start)
    return Found(distance, ORIGIN, row) if distance < best.measure else best


_search_batch = traversal(_nearer_free_perch, along_move=False)


@inline
def _nearer_batch(bvh: np.ndarray, index: int, probe: Probe, best: Found) -> Found:
    link, _, local = enter_part(bvh, index, probe)
    (arrays, kind), first = probe.extra, link[SERIAL]
    extra = arrays, kind, row_of(arrays.ids, first) - first
    return _search_batch(link, ORIGIN, exact(local.start, ORIGIN, 0.0, extra), best)


_search = traversal(_nearer_batch, along_move=False)


@Rule
def _reserve_in_turn(
    row: int,
    arrays: PerchArrays,
    animals: np.ndarray,
    points: np.ndarray,
    reach: float,
    reserved: np.ndarray,
) -> None:
    """Reserve a perch for one animal. This depends on the rows before, so it runs on one thread."""
    perch = nearest_free(arrays, get(points, row), reach, ANY_KIND)
    if perch != NO_ROW:
        arrays.holders[perch], reserved[row] = animals[row], arrays.ids[perch]


@inline
def nearest_free(arrays: PerchArrays, point: Vec, reach: float, kind: int) -> int:
    """The row of the nearest free perch of a kind within `reach`, or `NO_ROW`."""
    bvh = arrays.bvh
    if bvh[ROOT] == NO_ROOT:
        return NO_ROW
    return _search(
        bvh, center_of(bvh), exact(point, ORIGIN, 0.0, (arrays, i64(kind))), Found(reach, ORIGIN, NO_ROW)
    ).which
