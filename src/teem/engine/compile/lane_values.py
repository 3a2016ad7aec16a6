"""Numbers side by side in a vector register, as values with the usual operators."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.np.arrayobj import make_array

from teem.engine.compile.calls import Code, Plan, Value, means
from teem.engine.compile.value_types import I32, I64, Ours, has_model
from teem.engine.native import lanes

_OF_FLOATS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul"}
_OF_WHOLES = {operator.and_: "and_", operator.or_: "or_"}


class LanesType(Ours):
    def __init__(self, item: Any, width: int) -> None:
        self.item, self.width = item, width
        self.llvm = ir.VectorType(ir.FloatType() if item == types.float32 else I32, width)
        super().__init__(f"lanes({item}, {width})", item, width)


has_model(LanesType)


def _spread(code: Code, own: LanesType, value: Value) -> Any:
    """A number stands for itself in every lane."""
    if value.type == own:
        return value.llvm
    empty = ir.Constant(own.llvm, None)
    one = code.builder.insert_element(empty, code.convert(value, own.item), I32(0))
    return code.builder.shuffle_vector(one, empty, ir.Constant(ir.VectorType(I32, own.width), None))


def _address(code: Code, own: LanesType, array: Value, index: Value) -> Any:
    data = make_array(array.type)(code.context, code.builder, array.llvm).data
    return code.builder.bitcast(
        code.builder.gep(data, [code.convert(index, types.int64)]), own.llvm.as_pointer()
    )


def plan_for(function: Any, arguments: tuple[Any, ...]) -> Plan | None:
    """`<=` gives a bit for each lane. `min` and `max` give their second argument where either is NaN."""
    own = next((each for each in arguments if isinstance(each, LanesType)), None)
    if own is None:
        return None
    is_real = own.item == types.float32
    name = (_OF_FLOATS if is_real else _OF_WHOLES).get(function)
    if not (name or function in (min, max, operator.le) or (function is abs and is_real)):
        return None

    def emit(code: Code, *values: Any) -> Any:
        builder = code.builder
        given = [_spread(code, own, Value(*each)) for each in zip(arguments, values, strict=True)]
        compare = builder.fcmp_ordered if is_real else builder.icmp_signed
        if name:
            return getattr(builder, name)(*given)
        if function is abs:
            wholes = ir.VectorType(I32, own.width)
            return builder.bitcast(
                builder.and_(builder.bitcast(*given, wholes), wholes([2**31 - 1] * own.width)), own.llvm
            )
        if function is operator.le:
            return builder.zext(builder.bitcast(compare("<=", *given), ir.IntType(own.width)), I64)
        return builder.select(compare("<" if function is min else ">", *given), *given)

    return Plan(types.int64 if function is operator.le else own, emit)


@means(lanes.lanes_at)
def _lanes_at(array: Any, index: Any, width: Any) -> Plan:
    own = LanesType(array.dtype, width.literal_value)

    def emit(code: Code, *values: Any) -> Any:
        return code.builder.load(
            _address(code, own, Value(array, values[0]), Value(index, values[1])), align=4
        )

    return Plan(own, emit)


@means(lanes.put_lanes)
def _put_lanes(array: Any, index: Any, own: Any) -> Plan:
    def emit(code: Code, *values: Any) -> None:
        code.builder.store(
            values[2], _address(code, own, Value(array, values[0]), Value(index, values[1])), align=4
        )

    assert array.dtype == own.item
    return Plan(types.none, emit)


@means(lanes.reinterpreted)
def _reinterpreted(given: Any) -> Plan:
    own = LanesType(types.int32 if given.item == types.float32 else types.float32, given.width)
    return Plan(own, lambda code, value: code.builder.bitcast(value, own.llvm))
