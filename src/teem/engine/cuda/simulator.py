"""A card in Numba's CUDA simulator, which runs kernels as plain Python when NUMBA_ENABLE_CUDASIM is 1.

The card's addresses are none of the host's, and its arrays know their bounds, so a stray access is an error.
"""

import bisect
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from teem.engine.cuda import cuda_simulator, device_functions
from teem.engine.cuda.card import Launch
from teem.engine.cuda.kernels import BLOCK_COUNT, Kernel
from teem.engine.cuda.porting import Porter, module_with
from teem.engine.native import intrinsics

# Each simulated thread is a Python thread, so more would only be slower.
_THREADS_A_BLOCK = 2
_FIRST_ADDRESS = 1 << 56
_UNWRITTEN = 0xA5
# The functions in `math` raise errors where compiled code gives NaN, and they widen float32.
_QUIET_MATH = {"sqrt": np.sqrt, "sin": np.sin, "cos": np.cos, "copysign": np.copysign, "atan2": np.arctan2}


class Simulator:
    def __init__(self, index: int) -> None:
        self.index = index
        self._starts: list[int] = []
        self._bytes: dict[int, np.ndarray] = {}
        self._next_address = _FIRST_ADDRESS
        self._functions: dict[Kernel, Any] = {}
        self._cuda, atomic = cuda_simulator.load()
        natives = {
            device_functions.four_floats: lambda floats, first: tuple(floats[first : first + 4]),
            device_functions.atomic_add: atomic.add,
            device_functions.atomic_min: atomic.min,
            device_functions.compare_and_swap: atomic.cas,
            intrinsics.stack_array: np.empty,
            intrinsics.array_at: lambda address, dtype: self._from(address).view(dtype),
            intrinsics.lowest_bit: lambda mask: int(mask & -mask).bit_length() - 1,
            math: module_with(math, floor=lambda value: np.int64(np.floor(value)), **_QUIET_MATH),
        }
        self._porter = Porter(natives, lambda function: function)

    def _from(self, address: int) -> np.ndarray:
        """The bytes from an address to the end of its allocation."""
        start = self._starts[bisect.bisect_right(self._starts, address) - 1]
        if not 0 <= address - start < len(self._bytes[start]):
            raise IndexError(f"{address:#x} is not on the card")
        return self._bytes[start][address - start :]

    def _array(self, address: int, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
        return np.ndarray(shape, dtype, self._from(address))

    def allocate(self, size: int) -> int:
        address, self._next_address = self._next_address, self._next_address + 2 * size
        self._bytes[address] = np.full(size, _UNWRITTEN, np.uint8)
        self._starts.append(address)
        return address

    def free(self, address: int) -> None:
        # The garbage collector may call this at any moment, so the list of starts stays as it is.
        self._bytes[address] = np.empty(0, np.uint8)

    def upload(self, address: int, source: np.ndarray) -> None:
        self._array(address, source.shape, source.dtype)[...] = source

    def download(self, address: int, target: np.ndarray) -> None:
        target[...] = self._array(address, target.shape, target.dtype)

    def copy(self, target: int, source: int, size: int) -> None:
        self.upload(target, self._array(source, (size,), np.uint8))

    def bind(self, kernel: Kernel, words: np.ndarray) -> Launch:
        if kernel not in self._functions:
            # Hashes overflow on purpose, and unused lanes are NaN.
            step = np.errstate(all="ignore")(self._porter.ported(kernel.rule))
            self._functions[kernel] = self._cuda.jit(kernel.function(step, self._array, self._cuda))
        function = self._functions[kernel]
        return lambda: function[int(words[BLOCK_COUNT]), _THREADS_A_BLOCK](tuple(words))

    def launch(self, launches: Iterable[Launch]) -> None:
        for launch in launches:
            launch()

    def wait(self) -> None:
        pass
