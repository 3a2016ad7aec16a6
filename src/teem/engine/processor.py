"""The processor that a world runs on. This is the CPU, and `cuda.processor` has a GPU's subclass."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from teem.engine.runtime.rules import BLOCK_ROWS, Pass, Rule, Task
from teem.engine.runtime.table import Table
from teem.engine.spatial import clusters
from teem.engine.spatial.bvh import AddressOf, host_address
from teem.engine.spatial.clusters import Clusters
from teem.engine.spatial.neighbors import Lists, Points, Search
from teem.engine.spatial.ordering import spatial_order

# A group that outgrows the last cache is fetched sooner in longer runs, of up to this many usual blocks.
_ROWS_IN_CACHE, _LONGEST_BLOCKS = 60_000, 16


class Processor:
    name = "cpu"
    is_gpu = False

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def table(self) -> Table:
        return Table()

    def binding(self) -> contextlib.AbstractContextManager[object]:
        """A context within which rules are bound for this processor."""
        return contextlib.nullcontext()

    def block_rows(self, rows: int) -> int:
        """How many rows a block has in a table of `rows`. A GPU's blocks can't be longer than usual."""
        return BLOCK_ROWS * (1 if self.is_gpu else min(max(rows // _ROWS_IN_CACHE, 1), _LONGEST_BLOCKS))

    def pass_of(self, tasks: Iterable[Task]) -> Pass:
        return Pass(tasks)

    def run(self, rule: Rule, rows: int, *arguments: Any, results: Iterable[np.ndarray] = ()) -> None:
        """Run a rule once. Python will read the arrays in `results`, which aren't a table's."""
        rule.run(rows, self.threads, *arguments)

    def wait(self) -> None:
        """Return once all work is done."""

    def address_of(self, array: np.ndarray) -> int:
        return host_address(array)

    def follow_addresses(
        self, table: np.ndarray, version: int, relocated: Callable[[AddressOf], np.ndarray]
    ) -> None:
        """Have rules see a table of addresses as `relocated` gives it, anew for each version."""

    def search(self, points: Points, lists: Lists, radius: float) -> Search:
        return Search(points, lists, radius)

    def sort(self, table: Table, places: str, kinds: str | None) -> None:
        """Sort the active rows spatially by the column `places`, and within each block by `kinds`."""
        count = table.active
        order = spatial_order(table[places][:count], self.threads)
        if kinds:
            # Rows of one kind take the same branches, which the processor then predicts.
            blocks = order[: count - count % BLOCK_ROWS].reshape(-1, BLOCK_ROWS)
            by_kind = table[kinds][blocks].argsort(axis=1, kind="stable")
            blocks[:] = np.take_along_axis(blocks, by_kind, axis=1)
        table.reorder(order)

    def find_clusters(self, points: Points, lists: Lists, link: float) -> Clusters:
        return clusters.find_clusters(points, lists, link)

    def cluster_means(self, found: Clusters, vectors: np.ndarray) -> np.ndarray:
        return clusters.cluster_means(found, vectors)

    def relabeled(self, labels: Any, new_labels: np.ndarray) -> Any:
        return new_labels[labels]

    def set_by_label(self, values: np.ndarray, labels: Any, column: np.ndarray) -> None:
        """Give each row of a flattened column its label's row of the (labels, width) `values`."""
        values.take(labels, axis=0, out=column.reshape(-1, values.shape[1])[: len(labels)], mode="clip")

    def subtract_by_label(self, values: np.ndarray, labels: Any, column: np.ndarray) -> None:
        column[: values.shape[1] * len(labels)] -= values.take(labels, axis=0).ravel()
