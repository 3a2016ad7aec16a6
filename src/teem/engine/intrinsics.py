"""The few things that compiled code needs and Numba's Python can't say, written in LLVM's terms."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array

ARGUMENT_BYTES = 4096

_ENTRY_TYPES = (types.int64, types.int64, types.int64)


@intrinsic
def publish(typing: Any, loop: Any, buffer: Any, arguments: Any) -> Any:
    """Copy `arguments` into `buffer`, and return the address of an entry point for `call_entry`.

    Every entry point has one signature, whatever its rule takes. So one threaded launcher serves
    all rules and can run several on a block while it is in the processor's cache. (`prange` by
    itself would compile again for each rule, and refuses nested tuples of arrays.)
    """
    loop_signature = typing.resolve_function_type(loop, (types.int64, types.int64, arguments), {})

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = context.get_value_type(arguments)
        assert context.get_abi_sizeof(packed) <= ARGUMENT_BYTES
        data = make_array(buffer)(context, builder, values[1]).data
        builder.store(values[2], builder.bitcast(data, packed.as_pointer()))

        convention = context.call_conv
        entry = ir.Function(builder.module, convention.get_function_type(types.none, _ENTRY_TYPES), "entry")
        entry.linkage = "internal"
        inner = ir.IRBuilder(entry.append_basic_block())
        start, stop, address = convention.get_arguments(entry)
        unpacked = inner.load(inner.inttoptr(address, packed.as_pointer()))
        context.get_function(loop, loop_signature)(inner, (start, stop, unpacked))
        convention.return_native_none(inner)
        return builder.ptrtoint(entry, ir.IntType(64))

    return types.int64(loop, buffer, arguments), generate


@intrinsic
def call_entry(typing: Any, entry: Any, start: Any, stop: Any, buffer_address: Any) -> Any:
    """Run a published loop over the rows from `start` up to `stop`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(types.none, _ENTRY_TYPES)
        function = builder.inttoptr(values[0], kind.as_pointer())
        status = builder.call(
            function,
            [*(cgutils.alloca_once(builder, pointer.pointee) for pointer in kind.args[:2]), *values[1:]],
        )
        return builder.sext(status, ir.IntType(64))

    return types.int64(types.int64, *_ENTRY_TYPES), generate


@intrinsic(prefer_literal=True)
def stack_array(typing: Any, length: Any, dtype: Any) -> Any:
    """An uninitialized array on the stack, valid until the calling function returns."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        size = context.get_constant(types.intp, context.get_abi_sizeof(item))
        count = context.get_constant(types.intp, length.literal_value)
        array = make_array(kind)(context, builder)
        data = cgutils.alloca_once(builder, item, size=length.literal_value)
        populate_array(array, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(length, dtype), generate


@intrinsic
def array_at(typing: Any, address: Any, dtype: Any) -> Any:
    """The flat array at an address, of no known length. Whoever gave the address keeps the array alive.

    Tables of addresses let solids and tiles come and go with no copying, and no rule bound anew.
    """
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        size = context.get_constant(types.intp, context.get_abi_sizeof(item))
        array = make_array(kind)(context, builder)
        data, shape = builder.inttoptr(values[0], item.as_pointer()), [context.get_constant(types.intp, 0)]
        populate_array(array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(types.int64, dtype), generate


@intrinsic
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The index of the lowest set bit of a mask that isn't zero."""
    return types.int64(types.int64), lambda context, builder, _, values: builder.cttz(
        values[0], cgutils.true_bit
    )
