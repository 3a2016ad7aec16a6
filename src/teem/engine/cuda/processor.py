"""The processor of a world that runs on a card."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from importlib import metadata
from typing import Any

import numpy as np

from teem.engine.compile import cuda_simulator
from teem.engine.cuda import clusters
from teem.engine.cuda.card import INSTALLING, Card
from teem.engine.cuda.launching import Kernels, Launcher
from teem.engine.cuda.memory import InputMirror, Memory
from teem.engine.cuda.search import DeviceSearch
from teem.engine.cuda.sorting import gather
from teem.engine.cuda.table import DeviceTable
from teem.engine.processor import Processor
from teem.engine.runtime.rules import Pass, Rule, Task, is_for_cpu
from teem.engine.runtime.table import Table
from teem.engine.spatial.bvh import AddressOf
from teem.engine.spatial.clusters import SUM_UNIT, Clusters
from teem.engine.spatial.neighbors import Lists, Points, Search
from teem.errors import TeemError

# `toolkit` relies on the internals of this release of numba-cuda.
_COMPILER_SERIES = "0.30"


@functools.cache
def open_card(index: int) -> Card:
    if cuda_simulator.is_enabled():
        from teem.engine.cuda.simulator import Simulator

        return Simulator(index)
    try:
        version = metadata.version("numba-cuda")
    except metadata.PackageNotFoundError:
        raise TeemError(f"device: a GPU needs an NVIDIA card and the extra `cuda`; {INSTALLING}") from None
    if not version.startswith(f"{_COMPILER_SERIES}."):
        raise TeemError(
            f"device: an NVIDIA card needs numba-cuda {_COMPILER_SERIES}, not {version}; {INSTALLING}"
        )
    from teem.engine.cuda.driver import Driver

    return Driver(index)


class Gpu(Processor):
    is_gpu = True

    def __init__(self, threads: int, index: int) -> None:
        super().__init__(threads)
        self.name, self.memory = f"cuda:{index}", Memory(open_card(index))
        self._launcher = Launcher(self.memory)
        self._followed: dict[int, tuple[int, list[InputMirror]]] = {}

    def table(self) -> Table:
        return DeviceTable(self._launcher)

    @contextlib.contextmanager
    def binding(self) -> Iterator[None]:
        token = is_for_cpu.set(False)
        try:
            yield
        finally:
            is_for_cpu.reset(token)

    def pass_of(self, tasks: Iterable[Task]) -> Pass:
        return Kernels(self._launcher, ((task.rule.function, task.arguments) for task in tasks))

    def run(self, rule: Rule, rows: int, *arguments: Any, results: Iterable[np.ndarray] = ()) -> None:
        mirrors = [(self._input(each), each) for each in results]
        self._launcher.run(rule.function, rows, *arguments)
        for mirror, result in mirrors:
            self.memory.download(mirror.array, result)

    def wait(self) -> None:
        self.memory.card.wait()

    def address_of(self, array: np.ndarray) -> int:
        """The card's address of an array that a followed table points to, and so keeps on the card."""
        return self._input(array).array.address

    def follow_addresses(
        self, table: np.ndarray, version: int, relocated: Callable[[AddressOf], np.ndarray]
    ) -> None:
        if id(table) not in self._followed or self._followed[id(table)][0] != version:
            mirrors = [self._input(table)]

            def address_of(array: np.ndarray) -> int:
                mirrors.append(self._input(array))
                return mirrors[-1].array.address

            mirrors[0].replace(relocated(address_of))
            self._followed[id(table)] = version, mirrors

    def search(self, points: Points, lists: Lists, radius: float) -> Search:
        with self.binding():
            return DeviceSearch(self, points, lists, radius)

    def sort(self, table: Table, places: str, kinds: str | None) -> None:
        assert isinstance(table, DeviceTable)
        table.sort(places)

    def find_clusters(self, points: Points, lists: Lists, link: float) -> Clusters:
        return clusters.find_clusters(self._launcher, points, lists, link)

    def cluster_means(self, found: Clusters, vectors: np.ndarray) -> np.ndarray:
        sums, _ = clusters.sums_by_label(self._launcher, found.labels, len(found.sizes), vectors)
        return sums * SUM_UNIT / found.sizes[:, None]

    def relabeled(self, labels: Any, new_labels: np.ndarray) -> Any:
        target = self.memory.empty(len(labels), np.int32)
        return gather(self._launcher, self.memory.copy_of(new_labels), labels, target)

    def set_by_label(self, values: np.ndarray, labels: Any, column: np.ndarray) -> None:
        self._launcher.run(clusters.assign, len(labels), values, labels, column)

    def subtract_by_label(self, values: np.ndarray, labels: Any, column: np.ndarray) -> None:
        self._launcher.run(clusters.subtract, len(labels), values, labels, column)

    def _input(self, array: np.ndarray) -> InputMirror:
        mirror = self.memory.mirror(array)
        assert isinstance(mirror, InputMirror)
        return mirror
