"""What teem asks of a card. All work goes in one queue, and a download waits for what is ahead of it."""

import functools
import importlib.util
from collections.abc import Callable, Iterable
from typing import Protocol

import numba
import numpy as np

from teem.engine.cuda.kernels import Kernel
from teem.errors import TeemError

Launch = Callable[[], None]


class Card(Protocol):
    index: int

    def allocate(self, size: int) -> int | None:
        """The address of so many bytes, a multiple of 256. None if there is no room."""

    def free(self, address: int) -> None: ...

    def upload(self, address: int, source: np.ndarray) -> None: ...

    def download(self, address: int, target: np.ndarray) -> None: ...

    def copy(self, target: int, source: int, size: int) -> None: ...

    def bind(self, kernel: Kernel, words: np.ndarray) -> Launch:
        """Compile a kernel. Each launch takes the words as they are then."""

    def launch(self, launches: Iterable[Launch]) -> None: ...

    def wait(self) -> None: ...


@functools.cache
def open_card(index: int) -> Card:
    if numba.config.ENABLE_CUDASIM:
        from teem.engine.cuda.simulator import Simulator

        return Simulator(index)
    if not importlib.util.find_spec("numba_cuda"):
        raise TeemError(
            "device: \"cuda\" needs an NVIDIA card and teem's extra for it; run: pip install 'teem[cuda]'"
        )
    from teem.engine.cuda.driver import Driver

    return Driver(index)
