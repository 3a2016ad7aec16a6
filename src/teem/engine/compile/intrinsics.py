"""The few things that compiled code needs and Numba's Python can't say, written in LLVM's terms."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array

ARGUMENT_BYTES = 8192
"""The size of the buffer into which `publish` packs a rule's arguments."""
_ROWS_AT_ONCE = 8
_MOST_ROWS = 2**40 - 1

_ENTRY_TYPES = (types.int64, types.int64, types.int64)


@intrinsic(prefer_literal=True)
def publish(typing: Any, step: Any, guard: Any, buffer: Any, arguments: Any, is_wide: Any) -> Any:
    """Copy `arguments` into `buffer`, and return an entry point for `call_entry` that loops over `step`.

    Every entry point has one signature, whatever its rule takes. So one threaded launcher serves
    all rules and can run several on a block while it is in the processor's cache. (`prange` by
    itself would compile again for each rule, and refuses nested tuples of arrays.)
    """
    if not isinstance(is_wide, types.BooleanLiteral):
        return None
    step_signature = typing.resolve_function_type(step, (types.int64, *arguments), {})
    if guard != types.none:
        guard_signature = typing.resolve_function_type(guard, (types.int64, *arguments), {})

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = context.get_value_type(arguments)
        assert context.get_abi_sizeof(packed) <= ARGUMENT_BYTES
        data = make_array(buffer)(context, builder, values[2]).data
        builder.store(values[3], builder.bitcast(data, packed.as_pointer()))

        convention = context.call_conv
        entry = ir.Function(builder.module, convention.get_function_type(types.none, _ENTRY_TYPES), "entry")
        entry.linkage = "internal"
        inner = ir.IRBuilder(entry.append_basic_block())
        start, stop, address = convention.get_arguments(entry)
        unpacked = cgutils.unpack_tuple(inner, inner.load(inner.inttoptr(address, packed.as_pointer())))
        # Knowing that rows aren't negative lets LLVM drop index checks.
        start, stop = (inner.and_(row, row.type(_MOST_ROWS)) for row in (start, stop))
        if guard != types.none:
            is_needed = cgutils.alloca_once_value(inner, cgutils.false_bit)
            with cgutils.for_range(inner, stop, start=start) as loop:
                answer = context.get_function(guard, guard_signature)(inner, (loop.index, *unpacked))
                inner.store(inner.or_(inner.load(is_needed), answer), is_needed)
            _widen(entry, loop.index.parent)
            stop = inner.select(inner.load(is_needed), stop, start)
        with cgutils.for_range(inner, stop, start=start) as loop:
            context.get_function(step, step_signature)(inner, (loop.index, *unpacked))
        if is_wide.literal_value:
            _widen(entry, loop.index.parent)
        convention.return_native_none(inner)
        return builder.ptrtoint(entry, ir.IntType(64))

    return types.int64(step, guard, buffer, arguments, is_wide), generate


class _Distinct(ir.MDValue):
    """A metadata node that LLVM never merges with an equal one, as a loop's identity must be."""

    def descr(self, buf: list[str]) -> None:
        buf.append("distinct ")
        super().descr(buf)

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other


def _widen(function: Any, loop_head: Any) -> None:
    """Tell LLVM that a loop's rows don't depend on each other, and to work on several at once."""
    module = function.module
    accesses, loop = (_Distinct(module, [], name=str(len(module.metadata))) for _ in range(2))
    loop.operands = (
        loop,
        module.add_metadata(["llvm.loop.parallel_accesses", accesses]),
        module.add_metadata(["llvm.loop.vectorize.width", ir.IntType(32)(_ROWS_AT_ONCE)]),
        module.add_metadata(["llvm.loop.vectorize.enable", cgutils.true_bit]),
    )
    for block in function.blocks[1:]:
        for instruction in block.instructions:
            if instruction.opname in ("call", "load", "store"):
                instruction.set_metadata("llvm.access.group", accesses)
        if block.terminator and loop_head in block.terminator.operands:
            block.terminator.set_metadata("llvm.loop", loop)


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


@intrinsic
def bit_count(typing: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, values: builder.ctpop(values[0])
