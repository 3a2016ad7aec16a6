"""Arithmetic on vectors on a card, where Numba would otherwise treat them as tuples."""

import operator
from typing import Any

from numba import types
from numba.extending import overload

_OPTIONS = {"forceinline": True}


def overload_vector_operators(vector: Any) -> None:
    """Let compiled code add, subtract and scale instances of `vector`, a named tuple of x, y and z."""

    def is_vector(kind: Any) -> bool:
        return isinstance(kind, types.NamedUniTuple) and kind.instance_class is vector

    @overload(operator.add, jit_options=_OPTIONS, strict=False)
    def add(self: Any, other: Any) -> Any:
        return vector.__add__ if is_vector(self) and is_vector(other) else None

    @overload(operator.sub, jit_options=_OPTIONS, strict=False)
    def subtract(self: Any, other: Any) -> Any:
        return vector.__sub__ if is_vector(self) and is_vector(other) else None

    @overload(operator.mul, jit_options=_OPTIONS, strict=False)
    def multiply(self: Any, factor: Any) -> Any:
        if not (is_vector(self) and isinstance(factor, types.Number)):
            return None
        # The factor takes the vector's precision, so that float32 stays float32.
        same = self.dtype

        def scale(self: Any, factor: float) -> Any:
            return vector(self.x * same(factor), self.y * same(factor), self.z * same(factor))

        return scale
