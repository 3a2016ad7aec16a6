"""A real card, through NVIDIA's driver.

teem shares the card's primary context and default stream with PyTorch and CuPy, and leaves a thread's current
context as it found it.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from cuda.bindings import driver as cu

from teem.engine.cuda import cubins
from teem.engine.cuda.card import Launch
from teem.engine.cuda.kernels import BLOCK_COUNT, Kernel
from teem.errors import TeemError

# With half as many threads as a block has rows, a card holds more of those that need many registers.
_THREADS_A_BLOCK = 128
_OLDEST_CARD = 7, 5
_ON_THE_CPU = 'or use device = "cpu"'


def _checked(function: Callable[..., Any], *arguments: Any) -> Any:
    status, *results = function(*arguments)
    if status != cu.CUresult.CUDA_SUCCESS:
        raise TeemError(f"the GPU reported {status.name} in {function.__name__}")
    return results[0] if results else None


def _check_present(index: int) -> None:
    try:
        _checked(cu.cuInit, 0)
    except (TeemError, RuntimeError, OSError) as error:
        reason = error if isinstance(error, TeemError) else "its driver isn't installed"
        raise TeemError(
            f"device: found no NVIDIA card to use ({reason}); check that nvidia-smi shows one, {_ON_THE_CPU}"
        ) from None
    if index >= (count := _checked(cu.cuDeviceGetCount)):
        raise TeemError(f"device: there is no card cuda:{index}; this machine has {count}, counted from 0")
    has, needs = _checked(cu.cuDriverGetVersion) // 1000, cu.CUDA_VERSION // 1000
    if has < needs:
        raise TeemError(
            f"device: NVIDIA's driver is for CUDA {has}; update it to CUDA {needs}, {_ON_THE_CPU}"
        )


class Driver:
    def __init__(self, index: int) -> None:
        _check_present(index)
        self.index, device, facts = index, _checked(cu.cuDeviceGet, index), cu.CUdevice_attribute
        self._capability = (
            _checked(cu.cuDeviceGetAttribute, facts.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
            _checked(cu.cuDeviceGetAttribute, facts.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device),
        )
        if self._capability < _OLDEST_CARD:
            has, needs = ("{}.{}".format(*each) for each in (self._capability, _OLDEST_CARD))
            raise TeemError(
                f"device: cuda:{index} has compute capability {has}; use {needs} or later, {_ON_THE_CPU}"
            )
        self._context, self._stream = _checked(cu.cuDevicePrimaryCtxRetain, device), cu.CUstream(0)
        self._functions: dict[Kernel, Any] = {}

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        _checked(cu.cuCtxPushCurrent, self._context)
        try:
            yield
        finally:
            cu.cuCtxPopCurrent()

    def allocate(self, size: int) -> int | None:
        with self._current():
            status, address = cu.cuMemAlloc(size)
        if status not in (cu.CUresult.CUDA_SUCCESS, cu.CUresult.CUDA_ERROR_OUT_OF_MEMORY):
            raise TeemError(f"the GPU reported {status.name} in cuMemAlloc")
        return int(address) if status == cu.CUresult.CUDA_SUCCESS else None

    def free(self, address: int) -> None:
        # The garbage collector calls this, so there is nobody to tell of a failure.
        with contextlib.suppress(TeemError), self._current():
            cu.cuMemFree(address)

    def upload(self, address: int, source: np.ndarray) -> None:
        # Only this kind of copy promises that the source may change as soon as it returns.
        with self._current():
            _checked(cu.cuMemcpyHtoD, address, source.ctypes.data, source.nbytes)

    def download(self, address: int, target: np.ndarray) -> None:
        with self._current():
            _checked(cu.cuMemcpyDtoH, target.ctypes.data, address, target.nbytes)

    def copy(self, target: int, source: int, size: int) -> None:
        with self._current():
            _checked(cu.cuMemcpyDtoDAsync, target, source, size, self._stream)

    def bind(self, kernel: Kernel, words: np.ndarray) -> Launch:
        if kernel not in self._functions:
            cubin, entry = cubins.compiled(kernel, self._capability)
            with self._current():
                module = _checked(cu.cuModuleLoadData, cubin)
                self._functions[kernel] = _checked(cu.cuModuleGetFunction, module, entry.encode())
        function, stream = self._functions[kernel], self._stream
        pointers = words.ctypes.data + words.itemsize * np.arange(len(words), dtype=np.int64)

        def launch() -> None:
            grid, block = (int(words[BLOCK_COUNT]), 1, 1), (_THREADS_A_BLOCK, 1, 1)
            _checked(cu.cuLaunchKernel, function, *grid, *block, 0, stream, pointers.ctypes.data, 0)

        return launch

    def launch(self, launches: Iterable[Launch]) -> None:
        with self._current():
            for launch in launches:
                launch()

    def wait(self) -> None:
        with self._current():
            _checked(cu.cuStreamSynchronize, self._stream)
