"""An array on a card, as other libraries can take it."""

import ctypes
import dataclasses
import math
from types import SimpleNamespace
from typing import Any

import numpy as np

_DLPACK_CUDA = 2
# Where a DLTensor starts in each kind of capsule, and where its device is within it.
_TENSOR_AT = {b"dltensor": 0, b"dltensor_versioned": 32}
_DEVICE_AT = 8

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclasses.dataclass(frozen=True, eq=False)
class DeviceArray:
    """A C-contiguous array on a card. `torch.from_dlpack` and `cupy.asarray` take it without a copy."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype
    card: int
    _owner: object = dataclasses.field(repr=False)
    """The allocation, which is not reused while this array holds it."""

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # PyTorch refuses an array that is marked read-only. There is no stream, as all work on it is done.
        data = self.address if self.nbytes else 0, False
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": data,
            "strides": None,
            "stream": None,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self.card

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("this array is only shared where it is; take it there, and copy the result")
        # NumPy makes the capsule, of an array at this address that nobody reads, and so looks after its life.
        facts = {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": (self.address, False)}
        stand_in = np.asarray(SimpleNamespace(__array_interface__=facts, owner=self._owner))
        is_versioned = max_version is not None and np.lib.NumpyVersion(np.__version__) >= "2.1.0"
        capsule = stand_in.__dlpack__(max_version=max_version) if is_versioned else stand_in.__dlpack__()
        name = _capsule_name(capsule)
        device = (ctypes.c_int32 * 2).from_address(
            _capsule_pointer(capsule, name) + _TENSOR_AT[name] + _DEVICE_AT
        )
        device[0], device[1] = self.__dlpack_device__()
        return capsule

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        raise TypeError(
            "this array is on a GPU; for NumPy, use the group's own arrays, such as group.positions"
        )


def first_rows(array: DeviceArray, rows: int) -> DeviceArray:
    assert rows <= len(array)
    return dataclasses.replace(array, shape=(rows, *array.shape[1:]))


def flat(array: DeviceArray, dtype: Any = None) -> DeviceArray:
    kind = array.dtype if dtype is None else np.dtype(dtype)
    return dataclasses.replace(array, shape=(array.nbytes // kind.itemsize,), dtype=kind)
