"""The meanings of the intrinsics that test sixteen boxes side by side."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import make_array

from teem.engine.compile.calls import generates
from teem.engine.native import lanes
from teem.engine.native.lanes import LANES

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_ZEROS = ir.Constant(_FLOATS, None)


class _Node:
    """Writes the LLVM code that reads one node."""

    def __init__(self, context: Any, builder: Any, kind: Any, boxes: Any, first: Any) -> None:
        self._builder = builder
        self._data = builder.gep(make_array(kind)(context, builder, boxes).data, [first])

    def centers(self, axis: int) -> Any:
        address = self._builder.gep(self._data, [_INDEX(axis * LANES)])
        return self._builder.load(self._builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    def halves(self, axis: int) -> Any:
        return self.centers(3 + axis)

    def broadcast(self, value: Any, axis: int | None = None) -> Any:
        scalar = value if axis is None else self._builder.extract_value(value, axis)
        one = self._builder.insert_element(_ZEROS, scalar, _INDEX(0))
        return self._builder.shuffle_vector(one, _ZEROS, ir.Constant(ir.VectorType(_INDEX, LANES), None))

    def absolute(self, values: Any) -> Any:
        kind, name = ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.fabs.v{LANES}f32"
        return self._builder.call(cgutils.get_or_insert_function(self._builder.module, kind, name), [values])

    def least(self, first: Any, second: Any) -> Any:
        """The smaller of each pair of lanes. A NaN in `second` is passed on."""
        return self._builder.select(self._builder.fcmp_ordered("<", first, second), first, second)

    def most(self, first: Any, second: Any) -> Any:
        return self._builder.select(self._builder.fcmp_ordered(">", first, second), first, second)

    def bits_at_most(self, values: Any, limits: Any) -> Any:
        passed = self._builder.fcmp_ordered("<=", values, limits)
        return self._builder.zext(self._builder.bitcast(passed, ir.IntType(LANES)), ir.IntType(64))


@generates(lanes.boxes_in_reach)
def _boxes_in_reach(boxes: Any, first: Any, point: Any, period: Any, reach_squared: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        node, total = _Node(context, builder, boxes, *values[:2]), None
        for axis in range(3):
            direct = node.absolute(builder.fsub(node.centers(axis), node.broadcast(values[2], axis)))
            apart = direct
            if period != types.none:
                apart = node.least(builder.fsub(node.broadcast(values[3], axis), direct), direct)
            gap = node.most(_ZEROS, builder.fsub(apart, node.halves(axis)))
            squared = builder.fmul(gap, gap)
            total = squared if total is None else builder.fadd(total, squared)
        return node.bits_at_most(total, node.broadcast(values[4]))

    assert boxes.dtype == point.dtype == types.float32
    return types.int64(boxes, types.int64, point, period, types.float32), generate


@generates(lanes.boxes_on_ray)
def _boxes_on_ray(boxes: Any, first: Any, start: Any, per_move: Any, pad: Any, share: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        node = _Node(context, builder, boxes, *values[:2])
        entry, leaving = _ZEROS, node.broadcast(values[5])
        for axis in range(3):
            rate = node.broadcast(values[3], axis)
            middle = builder.fmul(builder.fsub(node.centers(axis), node.broadcast(values[2], axis)), rate)
            half = builder.fmul(
                builder.fadd(node.halves(axis), node.broadcast(values[4])), node.absolute(rate)
            )
            entry = node.most(entry, builder.fsub(middle, half))
            leaving = node.least(leaving, builder.fadd(middle, half))
        return node.bits_at_most(entry, leaving)

    assert boxes.dtype == start.dtype == per_move.dtype == types.float32
    return types.int64(boxes, types.int64, start, per_move, types.float32, types.float32), generate
