"""What teem asks of a card. All work goes in one queue, and a download waits for what is ahead of it."""

import functools
from collections.abc import Callable, Iterable
from importlib import metadata
from typing import Protocol

import numba
import numpy as np

from teem.engine.cuda.kernels import Kernel
from teem.errors import TeemError

Launch = Callable[[], None]

INSTALLING = 'run: pip install "numba-cuda[cu13]==0.30.*"'
# `toolkit` relies on its internals.
_COMPILER_SERIES = "0.30"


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
