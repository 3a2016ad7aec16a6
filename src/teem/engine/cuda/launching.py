"""Running rules over rows, on a card."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from teem.engine.cuda.device_array import DeviceArray
from teem.engine.cuda.kernels import BLOCK_COUNT, BLOCKS_AT, packed
from teem.engine.cuda.memory import InputMirror, Memory, SharedMirror
from teem.engine.runtime.rules import Pass, even_blocks

Call = tuple[Callable[..., None], tuple[Any, ...]]
"""A rule's function, and its arguments."""

_MOST_BLOCK_TABLES = 128


class Launcher:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._blocks: dict[int, tuple[np.ndarray, DeviceArray]] = {}

    def run(self, rule: Callable[..., None], rows: int, *arguments: Any) -> None:
        Kernels(self, [(rule, arguments)]).run_blocks(even_blocks(0, rows), 1)

    def blocks_on_card(self, blocks: np.ndarray) -> DeviceArray:
        """The card's copy of a table of blocks. It is cached, since the same few come at every tick."""
        known = self._blocks.pop(id(blocks), None) or (blocks, self.memory.copy_of(blocks))
        self._blocks[id(blocks)] = known
        if len(self._blocks) > _MOST_BLOCK_TABLES:
            del self._blocks[next(iter(self._blocks))]
        return known[1]


class Kernels(Pass):
    """A pass in which each task is a kernel, which finishes all rows before the next begins."""

    def __init__(self, launcher: Launcher, calls: Iterable[Call]) -> None:
        self._launcher, self._kept_alive = launcher, list(calls)
        self._mirrors = set[SharedMirror | InputMirror]()
        kernels = [packed(rule, arguments, self._address_of) for rule, arguments in self._kept_alive]
        self._words = [words for _, words in kernels]
        self._launches = [launcher.memory.card.bind(*each) for each in kernels]

    def _address_of(self, array: np.ndarray | DeviceArray) -> int:
        if isinstance(array, DeviceArray):
            return array.address
        assert array.flags.c_contiguous
        self._mirrors.add(mirror := self._launcher.memory.mirror(array))
        return mirror.address_of(array)

    def run_blocks(self, blocks: np.ndarray, threads: int) -> None:
        if len(blocks):
            for mirror in self._mirrors:
                mirror.before_launch()
            address = self._launcher.blocks_on_card(blocks).address
            for words in self._words:
                words[BLOCKS_AT], words[BLOCK_COUNT] = address, len(blocks)
            self._launcher.memory.card.launch(self._launches)
