"""The few things that compiled code needs and Numba's Python can't say, written in LLVM's terms."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array

ARGUMENT_BYTES = 4096
LANES = 16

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
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The index of the lowest set bit of a mask that isn't zero."""
    return types.int64(types.int64), lambda context, builder, _, values: builder.cttz(
        values[0], cgutils.true_bit
    )


@intrinsic
def boxes_in_reach(typing: Any, boxes: Any, first: Any, point: Any, period: Any, reach_squared: Any) -> Any:
    """A bit for each of `LANES` boxes that is within reach of `point`, tested side by side.

    From `boxes[first]` on lie six runs of `LANES` float32: the centers' x, y and z, then the half
    sizes. Each axis repeats with its `period`, which may be infinite. A NaN center is never in reach.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = ir.VectorType(ir.FloatType(), LANES)
        lane_index = ir.IntType(32)
        data = builder.gep(make_array(boxes)(context, builder, values[0]).data, [values[1]])
        fabs = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(lanes, [lanes]), f"llvm.fabs.v{LANES}f32"
        )
        zero = ir.Constant(lanes, None)

        def run(index: int) -> Any:
            address = builder.gep(data, [lane_index(index * LANES)])
            return builder.load(builder.bitcast(address, lanes.as_pointer()), align=4)

        def spread(scalar: Any) -> Any:
            one = builder.insert_element(zero, scalar, lane_index(0))
            return builder.shuffle_vector(one, zero, ir.Constant(ir.VectorType(lane_index, LANES), None))

        def gap_squared(axis: int) -> Any:
            direct = builder.call(
                fabs, [builder.fsub(run(axis), spread(builder.extract_value(values[2], axis)))]
            )
            around = builder.fsub(spread(builder.extract_value(values[3], axis)), direct)
            apart = builder.select(builder.fcmp_ordered("<", around, direct), around, direct)
            gap = builder.fsub(apart, run(3 + axis))
            gap = builder.select(builder.fcmp_ordered(">", zero, gap), zero, gap)
            return builder.fmul(gap, gap)

        total = builder.fadd(builder.fadd(gap_squared(0), gap_squared(1)), gap_squared(2))
        near = builder.fcmp_ordered("<=", total, spread(values[4]))
        return builder.zext(builder.bitcast(near, ir.IntType(LANES)), ir.IntType(64))

    assert boxes.dtype == point.dtype == period.dtype == types.float32
    return types.int64(boxes, types.int64, point, period, types.float32), generate
