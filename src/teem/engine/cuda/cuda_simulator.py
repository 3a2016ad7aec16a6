"""Numba's CUDA simulator, which runs kernels as plain Python when NUMBA_ENABLE_CUDASIM is 1."""

from typing import Any

import numba


def is_enabled() -> bool:
    return bool(numba.config.ENABLE_CUDASIM)


def load() -> tuple[Any, Any]:
    """Return the simulator's `cuda` module and its atomic operations."""
    from numba import cuda
    from numba.cuda.simulator.kernelapi import FakeCUDAAtomic

    return cuda, FakeCUDAAtomic()
