"""Running rules over rows, on a card."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from teem.engine.cuda.device_array import DeviceArray
from teem.engine.cuda.kernels import BLOCK_COUNT, BLOCKS_AT, packed
from teem.engine.cuda.memory import InputMirror, Memory, SharedMirror
from teem.engine.runtime.jobs import Job
from teem.engine.runtime.rules import BLOCK_ROWS

Call = tuple[Callable[..., None], tuple[Any, ...]]
"""A rule's function, and its arguments."""

_MOST_BLOCK_TABLES = 128


class Launcher:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._blocks: dict[object, DeviceArray] = {}

    def run(self, rule: Callable[..., None], rows: int, *arguments: Any) -> None:
        if rows:
            Kernels(self.memory, [(rule, arguments)], self.memory.mirror).run(
                self.even_blocks(0, rows, BLOCK_ROWS)
            )

    def even_blocks(self, start: int, stop: int, rows: int) -> DeviceArray:
        def blocks() -> np.ndarray:
            starts = np.arange(start, stop, rows, dtype=np.int64)
            return np.column_stack([starts, np.minimum(starts + rows, stop)])

        return self._cached((start, stop, rows), blocks)

    def blocks_of(self, job: Job) -> DeviceArray:
        if len(job.blocks):
            return self._cached(job.blocks.tobytes(), lambda: job.blocks.reshape(-1, 2))
        return self.even_blocks(job.start, job.stop, job.block_rows)

    def _cached(self, key: object, blocks: Callable[[], np.ndarray]) -> DeviceArray:
        """The card's copy of a table of blocks. The same few come at every tick."""
        known = self._blocks.pop(key, None)
        self._blocks[key] = self.memory.copy_of(blocks()) if known is None else known
        if len(self._blocks) > _MOST_BLOCK_TABLES:
            del self._blocks[next(iter(self._blocks))]
        return self._blocks[key]


class Kernels:
    """A pass in which each task is a kernel, which finishes all rows before the next begins."""

    def __init__(
        self,
        memory: Memory,
        calls: Iterable[Call],
        mirror_of: Callable[[np.ndarray], SharedMirror | InputMirror],
    ) -> None:
        self._memory, self._kept_alive, self._mirror_of = memory, list(calls), mirror_of
        self._mirrors = set[SharedMirror | InputMirror]()
        kernels = [packed(rule, arguments, self._address_of) for rule, arguments in self._kept_alive]
        self._words = [words for _, words in kernels]
        self._launches = [memory.card.bind(*each) for each in kernels]

    def _address_of(self, array: np.ndarray | DeviceArray) -> int:
        if isinstance(array, DeviceArray):
            return array.address
        assert array.flags.c_contiguous
        self._mirrors.add(mirror := self._mirror_of(array))
        return mirror.address_of(array)

    def run(self, blocks: DeviceArray) -> None:
        for mirror in self._mirrors:
            mirror.before_launch()
        for words in self._words:
            words[BLOCKS_AT], words[BLOCK_COUNT] = blocks.address, len(blocks)
        self._memory.card.launch(self._launches)
