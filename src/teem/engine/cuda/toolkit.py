"""Compiling kernels with numba-cuda, whose internals no other module touches. No card is needed."""

import contextlib
import functools
import math
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock

from teem.engine.cuda.operators import overload_vector_operators
from teem.engine.vectors import Vec
from teem.errors import TeemError

# NumPy 2.5 dropped this name, and numba-cuda looks it up on loading.
if not hasattr(np, "row_stack"):
    vars(np)["row_stack"] = lambda arrays: np.vstack(arrays)

from cuda.bindings import nvjitlink
from numba import cuda
from numba.cuda import compiler, dispatcher, libdevice
from numba.cuda.extending import intrinsic
from numba.cuda.np.arrayobj import make_array, populate_array
from numba.np.numpy_support import as_dtype

from teem.engine.cuda import device_functions
from teem.engine.cuda.kernels import Kernel
from teem.engine.cuda.porting import Porter, module_with
from teem.engine.native import intrinsics

Capability = tuple[int, int]

_GLOBAL_MEMORY = 1

overload_vector_operators(Vec)


def ptx_of(kernel: Kernel, capability: Capability) -> tuple[str, str]:
    """The kernel's PTX, and its name there."""
    _check_nvvm(capability)
    signature = (types.UniTuple(types.int64, kernel.word_count),)
    with global_compiler_lock, _as_if_on(capability):
        function = kernel.function(_PORTER.ported(kernel.rule), _device_array, cuda)
        # This is `cuda.compile_ptx`, but for one option that it doesn't offer.
        library, _ = compiler._compile_pyfunc_with_fixup(
            function, signature, debug=False, opt=True, device=False, cc=capability, abi="numba"
        )
        # Products and sums round one by one, as on the CPU. The sweeps' margins are made for that.
        library._nvvm_options["fma"] = False
        (ptx,) = library.get_asm_strs(cc=capability)
    return ptx, library._entry_name


@functools.cache
def _check_nvvm(capability: Capability) -> None:
    """NVVM 13.0 never finishes optimizing some kernels. Only the heading of its output tells its release."""
    with global_compiler_lock, _as_if_on(capability):
        ptx, _ = cuda.compile_ptx(lambda: None, (), cc=capability)
    if "release 13.0," in ptx:
        raise TeemError(
            "device: NVIDIA's compiler is that of CUDA 13.0, which hangs on teem's kernels; "
            "run: pip install --upgrade nvidia-nvvm nvidia-nvjitlink"
        )


@contextlib.contextmanager
def _as_if_on(capability: Capability) -> Iterator[None]:
    """Answer for the card, which numba-cuda would open for each helper only to ask its capability."""
    usual = dispatcher.get_current_device
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=capability)
    try:
        yield
    finally:
        dispatcher.get_current_device = usual


def cubin_of(ptx: str, capability: Capability) -> bytes:
    """Assemble PTX into machine code. A driver refuses PTX from a toolkit that is newer than itself."""
    linker, text = nvjitlink.create(1, ["-arch=sm_{}{}".format(*capability)]), ptx.encode() + b"\0"
    try:
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, text, len(text), "kernel")
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
    finally:
        nvjitlink.destroy(linker)
    return bytes(cubin)


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    strides = [context.get_constant(types.intp, as_dtype(kind.dtype).itemsize)]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    array = make_array(kind)(context, builder)
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def _global_array(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    """An array at an address in global memory. Naming the address space makes for quicker loads."""
    item = context.get_data_type(kind.dtype)
    data = builder.addrspacecast(
        builder.inttoptr(address, item.as_pointer(_GLOBAL_MEMORY)), item.as_pointer()
    )
    return _array(context, builder, kind, data, shape)


@intrinsic
def _device_array(typing: Any, address: Any, shape: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.dtype, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = [builder.extract_value(values[1], axis) for axis in range(kind.ndim)]
        return _global_array(context, builder, kind, values[0], sizes)

    return kind(types.int64, types.UniTuple(types.int64, len(shape)), dtype), generate


@intrinsic
def _array_at(typing: Any, address: Any, dtype: Any) -> Any:
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _global_array(context, builder, kind, values[0], [context.get_constant(types.intp, 0)])

    return kind(types.int64, dtype), generate


@intrinsic
def _stack_array(typing: Any, length: Any, dtype: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral):
        return None
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(item, length.literal_value))
        shape = [context.get_constant(types.intp, length.literal_value)]
        return _array(context, builder, kind, builder.bitcast(room, item.as_pointer()), shape)

    return kind(length, dtype), generate


@intrinsic
def _four_floats(typing: Any, floats: Any, first: Any) -> Any:
    kind = types.UniTuple(types.float32, 4)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.gep(make_array(floats)(context, builder, values[0]).data, [values[1]])
        four = builder.load(builder.bitcast(address, ir.VectorType(ir.FloatType(), 4).as_pointer()), align=16)
        lanes = [builder.extract_element(four, ir.IntType(32)(lane)) for lane in range(4)]
        return context.make_tuple(builder, kind, lanes)

    return kind(floats, types.int64), generate


def _on_device(function: Any) -> Any:
    # A call would pass every array of a rule's arguments through memory.
    return cuda.jit(function, device=True, forceinline=True)


_PORTER = Porter(
    {
        device_functions.four_floats: _four_floats,
        device_functions.atomic_add: _on_device(
            lambda array, index, value: cuda.atomic.add(array, index, value)
        ),
        device_functions.atomic_min: _on_device(
            lambda array, index, value: cuda.atomic.min(array, index, value)
        ),
        device_functions.compare_and_swap: _on_device(
            lambda array, index, old, new: cuda.atomic.cas(array, index, old, new)
        ),
        intrinsics.stack_array: _stack_array,
        intrinsics.array_at: _array_at,
        intrinsics.lowest_bit: _on_device(lambda mask: np.int64(cuda.ffs(mask)) - 1),
        # CUDA's `floor` gives a float, where Python's gives a whole number.
        math: module_with(math, floor=_on_device(lambda value: np.int64(math.floor(value)))),
        np: module_with(np, floor=math.floor, isnan=math.isnan, rint=libdevice.rint),
    },
    _on_device,
)
