"""The processor of a world that runs on a card."""

import functools
from importlib import metadata
from typing import Any

import numpy as np

from teem.engine.cuda import clusters, cuda_simulator, table
from teem.engine.cuda.card import INSTALLING, Card
from teem.engine.cuda.habitat import HabitatMirror
from teem.engine.cuda.launching import Kernels, Launcher
from teem.engine.cuda.memory import InputMirror, Memory, SharedMirror
from teem.engine.cuda.search import renewal
from teem.engine.cuda.tasks import bytes_of_task, call_of
from teem.engine.native.bridge import address_of
from teem.engine.processor import Processor
from teem.engine.runtime.device import Device
from teem.engine.runtime.heap import Heap
from teem.engine.runtime.jobs import Job
from teem.engine.runtime.table import Table
from teem.engine.runtime.workers import shared_workers
from teem.engine.spatial.neighbors import Lists, Points
from teem.engine.spatial.point_tree import renew
from teem.engine.vectors import vec64
from teem.errors import TeemError

# `toolkit` relies on the internals of this release of numba-cuda.
_COMPILER_SERIES = "0.30"
_MOST_PASSES = 4096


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
    """It answers the hooks of its `Device`."""

    def __init__(self, heap: Heap, threads: int, index: int) -> None:
        self.name, self.memory = f"cuda:{index}", Memory(open_card(index))
        self._launcher = Launcher(self.memory)
        self._habitat: HabitatMirror | None = None
        self._passes: dict[object, Kernels] = {}
        self._scratch: dict[tuple[int, int], InputMirror] = {}
        """The mirrors of the scratch that the last job took."""
        device = Device(
            heap,
            self._launch,
            self.memory.share,
            self._fetch,
            self._sort,
            self._label_clusters,
            self._read_clusters,
            self._sum_by_label,
        )
        super().__init__(heap, shared_workers(), threads, device)
        assert self._owner is not None
        self._owner.listeners.add(self)

    def follow(self, habitat: Any) -> None:
        self._habitat, device = HabitatMirror(self.memory, habitat), self.device
        assert device is not None
        device.follow_habitat, device.relocate_links = self._habitat.follow, self._habitat.relocate

    def wait(self) -> None:
        self.memory.card.wait()

    def after_collection(self, heap: Heap) -> None:
        self._passes, self._scratch = {}, {}
        self.memory.forget(heap.holds)
        if self._habitat is not None:
            self._habitat.forget()

    def _launch(self, job: Job) -> None:
        key, self._scratch = tuple(map(bytes_of_task, job.tasks)), {}
        kernels = self._passes.get(key)
        if kernels is None:
            calls = []
            for function, arguments in map(call_of, job.tasks):
                is_renewal = function is renew.function
                calls += renewal(self.memory, arguments) if is_renewal else [(function, arguments)]
            kernels = Kernels(self.memory, calls, self._mirror)
            if not self._scratch:
                self._passes = (self._passes if len(self._passes) < _MOST_PASSES else {}) | {key: kernels}
        kernels.run(self._launcher.blocks_of(job))

    def _mirror(self, array: np.ndarray) -> SharedMirror | InputMirror:
        """Scratch holds something else each time, so its mirrors last for one job."""
        if not (array.size and self.heap.is_scratch(address_of(array))):
            return self.memory.mirror(array)
        return self._scratch.setdefault((address_of(array), array.nbytes), InputMirror(self.memory, array))

    def _fetch(self, data: np.ndarray, will_write: bool) -> None:
        if shared := self.memory.shared(data):
            shared.on_host(to_write=will_write)
        elif result := self._scratch.get((address_of(data), data.nbytes)):
            self.memory.download(result.array, data)

    def _sort(self, address: int) -> None:
        table.sort(self._launcher, Table._at(address, self._owner))

    def _label_clusters(
        self,
        positions: np.ndarray,
        ids: np.ndarray,
        period: np.ndarray,
        rows: np.ndarray,
        counts: np.ndarray,
        link: float,
        labels: np.ndarray,
    ) -> int:
        points, lists = Points(positions, ids, vec64(period)), Lists(rows, counts, len(rows) // len(ids))
        self._clusters, shared = (
            clusters.find_clusters(self._launcher, points, lists, link),
            self.memory.shared(labels),
        )
        assert shared is not None
        found = self._clusters.labels.address  # type: ignore[attr-defined]
        self.memory.card.copy(shared.on_card(to_write=True).address, found, labels.nbytes)
        return len(self._clusters.sizes)

    def _read_clusters(self, sizes: np.ndarray, centers: np.ndarray) -> None:
        sizes[:], centers[:] = self._clusters.sizes, self._clusters.centers.ravel()
        del self._clusters

    def _sum_by_label(self, labels: np.ndarray, vectors: np.ndarray, sums: np.ndarray) -> None:
        sums[:] = clusters.sums_by_label(self._launcher, labels, len(sums) // 3, vectors)[0].ravel()  # type: ignore[arg-type]
