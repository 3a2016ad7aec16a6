"""Settings that follow from others by arithmetic. A formula is parsed and worked out, never run as code."""

import ast
import math
import operator
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from teem.errors import TeemError, unknown

_MOST_CHARACTERS = 500
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"sqrt": math.sqrt, "round": round, "min": min, "max": max}
_ALLOWED = "use numbers, varied names, + - * / **, lists, and sqrt, round, min and max"


class Formula:
    def __init__(self, text: Any) -> None:
        if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
            raise TeemError(f"should be a formula of at most {_MOST_CHARACTERS} characters, such as '2 * x'")
        self._text = text
        self.names: set[str] = set()
        """The names that the formula has used."""
        try:
            self._tree = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError):
            raise TeemError(f"can't read {text!r}; {_ALLOWED}") from None

    def value(self, known: Mapping[str, Any]) -> Any:
        try:
            if isinstance(self._tree, ast.List):
                return [self._number(item, known) for item in self._tree.elts]
            if isinstance(self._tree, ast.Name | ast.Attribute):
                return self._named(self._tree, known)
            return self._number(self._tree, known)
        except (ArithmeticError, ValueError, TypeError) as error:
            where = ", ".join(f"{name} = {known[name]}" for name in sorted(self.names))
            raise TeemError(f"{self._text} fails{f' at {where}' if where else ''} ({error})") from None

    def _named(self, node: ast.expr, known: Mapping[str, Any]) -> Any:
        name = ast.unparse(node)
        if name not in known:
            raise TeemError(unknown("varied name", name, known))
        self.names.add(name)
        return known[name]

    def _number(self, node: ast.expr, known: Mapping[str, Any]) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return number
            case ast.Name() | ast.Attribute():
                if not isinstance(value := self._named(node, known), int | float):
                    raise TypeError(f"{reprlib.repr(value)} is not a number")
                return value
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._number(left, known), self._number(right, known))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._number(operand, known))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                numbers = [self._number(each, known) for each in arguments]
                if name == "round" and len(numbers) != 1:
                    raise TypeError("round takes one number")
                return _FUNCTIONS[name](*numbers)
        raise TeemError(f"can't work out {ast.unparse(node)!r}; {_ALLOWED}")
