"""Using teem's own elementary functions, since each platform's library rounds them its own way."""

import math
import operator
from typing import Any

import numpy as np
from numba import types

from teem.engine import elementary
from teem.engine.compile.calls import Code, Plan, Value, plan_call
from teem.engine.native.marks import inline

_NAMES = ("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "exp", "expm1", "log", "pow", "hypot")


@inline
def _floor_divide(dividend: float, divisor: float) -> float:
    return np.floor(dividend / divisor)


@inline
def _remainder(dividend: float, divisor: float) -> float:
    left = dividend - np.floor(dividend / divisor) * divisor
    return left if 0 <= left / divisor < 1 else 0.0


_FUNCTIONS = {getattr(math, name): getattr(elementary, name) for name in _NAMES}
_OPERATORS = {
    **dict.fromkeys((operator.mod, operator.imod), _remainder),
    **dict.fromkeys((operator.floordiv, operator.ifloordiv), _floor_divide),
    operator.pow: elementary.pow,
}


def plan_for(function: Any, arguments: tuple[Any, ...]) -> Plan | None:
    """It computes in float64, and gives float32 only for float32."""
    own = _FUNCTIONS.get(function) or _OPERATORS.get(function)
    if own is None or not all(isinstance(each, types.Number) for each in arguments):
        return None
    is_real = [isinstance(each, types.Float) for each in arguments]
    if function in _OPERATORS and not (is_real[1] if function is operator.pow else any(is_real)):
        return None
    plan = plan_call(own, [types.float64] * len(arguments), {})
    result = types.float32 if set(arguments) == {types.float32} else types.float64

    def emit(code: Code, *values: Any) -> Any:
        wide = (code.convert(Value(*each), types.float64) for each in zip(arguments, values, strict=True))
        return code.convert(code.apply(plan, *wide), result)

    return Plan(result, emit)
