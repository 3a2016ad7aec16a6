"""Typing and emitting calls of helpers, native functions and intrinsics."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors

from teem.engine.compile.lowering import TYPING, flat_parameters, lowered
from teem.engine.compile.value_types import ADDRESS, I32, check_converts, converted, type_of
from teem.engine.native.calling import BY_VALUE, Native

ENTRY = ir.FunctionType(I32, [ADDRESS, ADDRESS])


class Value(NamedTuple):
    type: Any
    llvm: Any = None


class Plan(NamedTuple):
    """An operation on values of certain types."""

    result: Any
    emit: Callable[..., Any]
    """Takes a `Code` and the values in LLVM, and returns the result there."""


class Code:
    """The place where instructions are being added."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def llvm_type(self, own: Any) -> Any:
        return self.context.get_value_type(own)

    def stored_type(self, own: Any) -> Any:
        """The type that a value has in memory, and on its way to a native function."""
        return self.context.get_data_type(own)

    def stored(self, value: Value, wanted: Any) -> Any:
        return self.context.get_value_as_data(self.builder, wanted, self.convert(value, wanted))

    def loaded(self, own: Any, stored: Any) -> Any:
        return self.context.get_data_as_value(self.builder, own, stored)

    def constant(self, value: Any) -> Value:
        own = constant_type(value)
        return Value(own, self.context.get_constant_generic(self.builder, own, value))

    def convert(self, value: Value, wanted: Any) -> Any:
        return converted(self.context, self.builder, value.llvm, value.type, wanted)

    def tuple_of(self, values: Sequence[Value], named: Any = None) -> Value:
        own = types.BaseTuple.from_types([types.unliteral(each.type) for each in values], named)
        members = [self.convert(each, wanted) for each, wanted in zip(values, own, strict=True)]
        return Value(own, self.context.make_tuple(self.builder, own, members))

    def members(self, value: Value) -> list[Value]:
        return [Value(own, self.builder.extract_value(value.llvm, n)) for n, own in enumerate(value.type)]

    def apply(self, plan: Plan, *values: Any) -> Value:
        result = plan.emit(self, *values)
        return Value(plan.result, self.context.get_dummy_value() if result is None else result)

    def call(self, function: Any, *arguments: Value, **named: Value) -> Value:
        values = [*arguments, *named.values()]
        plan = plan_call(
            function, [each.type for each in arguments], {n: each.type for n, each in named.items()}
        )
        return self.apply(plan, *(each.llvm for each in values))

    def check(self, status: Any) -> None:
        """Return a status that isn't 0."""
        with self.builder.if_then(self.builder.icmp_signed("!=", status, I32(0)), likely=False):
            self.builder.ret(status)

    def call_hook(self, entry: Any, values: Sequence[Value], parameters: Sequence[Any], result: Any) -> Any:
        """Call an `ENTRY`, which takes the addresses of its arguments and its result."""
        builder, members = self.builder, [self.stored(*each) for each in zip(values, parameters, strict=True)]
        arguments = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, members))
        answer = cgutils.alloca_once(builder, self.stored_type(result))
        self.check(builder.call(entry, [builder.bitcast(each, ADDRESS) for each in (arguments, answer)]))
        return self.loaded(result, builder.load(answer))


def constant_type(value: Any) -> Any:
    return types.maybe_literal(value) or TYPING.resolve_value_type(value)


INTRINSICS: dict[Any, Callable[..., Plan]] = {}
"""For each intrinsic, a function of its arguments' types."""


def means(declared: Any) -> Callable[[Callable[..., Plan]], Callable[..., Plan]]:
    return lambda planner: INTRINSICS.setdefault(declared, planner)


def generates(declared: Any) -> Callable[[Callable[..., Any]], None]:
    """Like `means`, for a function that gives a signature and code, as Numba's intrinsics do."""

    def register(definition: Callable[..., Any]) -> None:
        @means(declared)
        def _(*given: Any) -> Plan:
            signature, generate = definition(*map(types.unliteral, given))

            def emit(code: Code, *values: Any) -> Any:
                cast = [
                    code.context.cast(code.builder, *each)
                    for each in zip(values, given, signature.args, strict=True)
                ]
                return generate(code.context, code.builder, signature, cast)

            return Plan(signature.return_type, emit)

    return register


def plan_call(function: Any, arguments: Sequence[Any], named: dict[str, Any]) -> Plan:
    """Plan a call. Its `emit` takes the values of `arguments`, and then those of `named`."""
    if function in INTRINSICS:
        return INTRINSICS[function](*arguments, **named)
    mark = getattr(function, "compiled_as", None)
    plain, given = mark.function if isinstance(mark, Native) else function, [*arguments, *named.values()]
    try:
        places = {name: _Place(len(arguments) + index) for index, name in enumerate(named)}
        bound = inspect.signature(plain).bind(*map(_Place, range(len(arguments))), **places)
    except TypeError as error:
        raise errors.TypingError(f"{plain.__qualname__}: {error}") from None
    bound.apply_defaults()
    sources = [bound.arguments[name] for name in flat_parameters(plain)]
    is_rest = [
        bound.signature.parameters[name].kind == inspect.Parameter.VAR_POSITIONAL
        for name in flat_parameters(plain)
    ]

    def type_from(source: Any, rest: bool) -> Any:
        if rest:
            return types.BaseTuple.from_types([types.unliteral(given[each]) for each in source])
        return given[source] if isinstance(source, _Place) else constant_type(source)

    def values_from(code: Code, values: Sequence[Any]) -> list[Value]:
        typed = [Value(*each) for each in zip(given, values, strict=True)]
        return [
            code.tuple_of([typed[each] for each in source])
            if rest
            else typed[source]
            if isinstance(source, _Place)
            else code.constant(source)
            for source, rest in zip(sources, is_rest, strict=True)
        ]

    own = list(map(type_from, sources, is_rest))
    plan = _native(mark, own) if isinstance(mark, Native) else _helper(function, own)
    return Plan(plan.result, lambda code, *values: plan.emit(code, values_from(code, values)))


class _Place(int):
    """The place of an argument in a call."""


def _native(native: Native, given: list[Any]) -> Plan:
    parameters, result = [type_of(each) for each in native.parameters], type_of(native.result)
    for each in zip(given, parameters, strict=True):
        check_converts(*each)

    def emit(code: Code, values: list[Value]) -> Any:
        builder, members = code.builder, [code.stored(*each) for each in zip(values, parameters, strict=True)]
        function = _by_value(code, native)
        if result == types.none:
            return code.check(builder.call(function, members))
        answer = cgutils.alloca_once(builder, code.stored_type(result))
        code.check(builder.call(function, [*members, builder.bitcast(answer, ADDRESS)]))
        return code.loaded(result, builder.load(answer))

    return Plan(result, emit)


def _by_value(code: Code, native: Native) -> Any:
    """It takes the arguments, and last the address of the result if there is one."""
    parameters = [code.stored_type(type_of(each)) for each in native.parameters]
    kind = ir.FunctionType(I32, parameters + [ADDRESS] * (type_of(native.result) != types.none))
    return cgutils.get_or_insert_function(code.builder.module, kind, native.symbol + BY_VALUE)


def _helper(function: Any, given: list[Any], *, is_checked: bool = False) -> Plan:
    keeps_literals = getattr(function, "takes_constants", False)
    parameters = tuple(each if keeps_literals else types.unliteral(each) for each in given)
    compiled = lowered(function, parameters, is_checked=is_checked)

    def emit(code: Code, values: list[Value]) -> Any:
        members = [code.convert(*each) for each in zip(values, parameters, strict=True)]
        code.context.add_linking_libs([compiled.library])
        return code.context.call_internal(code.builder, compiled.fndesc, compiled.signature, members)

    return Plan(compiled.signature.return_type, emit)


def define(native: Native, context: Any, module: Any) -> None:
    """Add a native function to a module, and its entry point."""
    parameters, result = [type_of(each) for each in native.parameters], type_of(native.result)
    body = _helper(native.function, parameters, is_checked=True)
    check_converts(body.result, result)

    entry = ir.Function(module, ENTRY, native.symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    function = _by_value(Code(context, builder), native)
    layout = ir.LiteralStructType([each.type for each in function.args[: len(parameters)]])
    given = cgutils.unpack_tuple(
        builder, builder.load(builder.bitcast(entry.args[0], layout.as_pointer())), len(parameters)
    )
    builder.ret(builder.call(function, [*given, entry.args[1]][: len(function.args)], attrs=("noinline",)))

    code = Code(context, builder := ir.IRBuilder(function.append_basic_block()))
    values = [
        Value(own, code.loaded(own, each)) for own, each in zip(parameters, function.args, strict=False)
    ]
    outcome = code.apply(body, values)
    if result != types.none:
        stored = code.stored(outcome, result)
        builder.store(stored, builder.bitcast(function.args[-1], stored.type.as_pointer()))
    builder.ret(I32(0))
