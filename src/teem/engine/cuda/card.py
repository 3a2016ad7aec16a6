"""The interface to a card. All work goes in one queue, and a download waits for what is ahead of it."""

from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np

from teem.engine.cuda.kernels import Kernel

Launch = Callable[[], None]

INSTALLING = 'run: pip install "numba-cuda[cu13]==0.30.*"'


class Card(Protocol):
    index: int

    def allocate(self, size: int) -> int | None:
        """Allocate `size` bytes, a multiple of 256. Returns their address, or None if there is no room."""

    def free(self, address: int) -> None: ...

    def upload(self, address: int, source: np.ndarray) -> None: ...

    def download(self, address: int, target: np.ndarray) -> None: ...

    def copy(self, target: int, source: int, size: int) -> None: ...

    def bind(self, kernel: Kernel, words: np.ndarray) -> Launch:
        """Compile a kernel. Each launch takes the words as they are then."""

    def launch(self, launches: Iterable[Launch]) -> None: ...

    def wait(self) -> None: ...
