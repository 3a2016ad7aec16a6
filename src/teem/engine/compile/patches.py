"""Where Numba's typing and lowering hand over to teem's."""

import operator
from types import FunctionType
from typing import Any

from numba import types
from numba.core import base, cgutils, lowering, typing
from numba.core.datamodel import default_manager, models
from numba.core.imputils import RefType, iternext_impl, lower_builtin

from teem.engine.compile import lane_values, mathematics, objects, value_types
from teem.engine.compile.calls import ENTRY, Code, Plan, Value, plan_call
from teem.engine.compile.objects import Callee, FunctionValue, RecordClass
from teem.engine.compile.value_types import (
    I64,
    HookType,
    Known,
    Nullable,
    RecordType,
    check_converts,
    type_of,
)
from teem.engine.compile.views import NODE
from teem.engine.native.marks import Constant
from teem.engine.native.records import Record
from teem.engine.runtime import text
from teem.settings import Settings

_METHODS = {
    len: "__len__",
    operator.getitem: "__getitem__",
    operator.setitem: "__setitem__",
    operator.contains: "__contains__",
    operator.eq: "__eq__",
    operator.ne: "__ne__",
    operator.add: "__add__",
    operator.sub: "__sub__",
    operator.mul: "__mul__",
    operator.gt: "__gt__",
}


def _patch(owner: Any) -> Any:
    """Replace the method of the decorated function's name, which gets the usual one as its first argument."""

    def replace(function: Any) -> None:
        usual = getattr(owner, function.__name__)
        setattr(owner, function.__name__, lambda *arguments, **named: function(usual, *arguments, **named))

    return replace


@_patch(types.NoneType)
def unify(usual: Any, none: Any, context: Any, other: Any) -> Any:
    return other if isinstance(other, Nullable) else usual(none, context, other)


@_patch(typing.BaseContext)
def resolve_value_type(usual: Any, context: Any, value: Any) -> Any:
    if value is str:
        return FunctionValue(text.phrase_of)
    if isinstance(value, FunctionType) and hasattr(value, "compiled_as"):
        return FunctionValue(value)
    if isinstance(value, type) and issubclass(value, Record):
        return RecordClass(value)
    if isinstance(value, Constant) or (isinstance(value, type) and issubclass(value, Settings)):
        return Known(value)
    return usual(context, value)


@_patch(typing.BaseContext)
def resolve_getattr(usual: Any, context: Any, own: Any, name: str) -> Any:
    plan = objects.attribute(own, name)
    return plan.result if plan else usual(context, own, name)


@_patch(base.BaseContext)
def get_getattr(usual: Any, context: Any, own: Any, name: str) -> Any:
    plan = objects.attribute(own, name)
    if not plan:
        return usual(context, own, name)
    return lambda context, builder, _, value, __: Code(context, builder).apply(plan, value).llvm


@_patch(typing.BaseContext)
def resolve_setattr(usual: Any, context: Any, own: Any, name: str, given: Any) -> Any:
    if not isinstance(own, RecordType) or name not in own.record._layout():
        return usual(context, own, name, given)
    check_converts(given, type_of(own.record._layout()[name]))
    return types.none(own, given)


@_patch(base.BaseContext)
def get_setattr(usual: Any, context: Any, name: str, signature: Any) -> Any:
    if not isinstance(signature.args[0], RecordType):
        return usual(context, name, signature)

    def emit(builder: Any, values: Any) -> None:
        record, value = map(Value, signature.args, values)
        objects.store(Code(context, builder), record, name, value)

    return emit


@_patch(lowering.Lower)
def lower_call(usual: Any, lower: Any, wanted: Any, call: Any) -> Any:
    callee, code = lower.typeof(call.func.name), Code(lower.context, lower.builder)
    if not isinstance(callee, Callee | HookType):
        return usual(lower, wanted, call)

    def value_of(variable: Any) -> Value:
        return Value(lower.typeof(variable.name), lower.loadvar(variable.name))

    values = [*map(value_of, call.args), *(code.members(value_of(call.vararg)) if call.vararg else ())]
    named, own = {name: value_of(each) for name, each in call.kws}, lower.loadvar(call.func.name)
    if isinstance(callee, HookType):
        parameters, result = [type_of(each) for each in callee.kind.parameters], type_of(callee.kind.result)
        entry = code.builder.bitcast(own, ENTRY.as_pointer())
        return code.convert(Value(result, code.call_hook(entry, values, parameters, result)), wanted)
    plan = callee.plan([each.type for each in values], {name: each.type for name, each in named.items()})
    outcome = code.apply(plan, own, *(each.llvm for each in (*values, *named.values())))
    return code.context.cast(code.builder, outcome.llvm, outcome.type, wanted)


def _is_starred(first: Any, second: Any) -> bool:
    """`*vector` is added to the plain tuple of what comes before it."""
    return isinstance(first, types.BaseAnonymousTuple) and isinstance(second, types.BaseNamedTuple)


def _operation(function: Any, arguments: tuple[Any, ...]) -> Plan | None:
    """An operator whose first argument's class has a method for it."""
    if own := mathematics.plan_for(function, arguments) or lane_values.plan_for(function, arguments):
        return own
    if function is float and arguments and isinstance(arguments[0], types.Boolean):
        return Plan(types.float64, lambda code, flag: code.convert(Value(arguments[0], flag), types.float64))
    if function is operator.add and _is_starred(*arguments):
        joined = types.BaseTuple.from_types([types.unliteral(each) for some in arguments for each in some])
        return Plan(
            joined,
            lambda code, *values: (
                code.tuple_of(
                    [each for some in map(Value, arguments, values) for each in code.members(some)]
                ).llvm
            ),
        )
    name = _METHODS.get(function)
    if name is None or not arguments:
        return None
    if function is operator.getitem and isinstance(arguments[0], RecordClass):
        item = arguments[1].value if isinstance(arguments[1], Known) else arguments[1].instance_class
        return Plan(RecordClass(arguments[0].value[item]), lambda _, own, __: own)
    method = getattr(objects.class_of(arguments[0]), name, None)
    if not isinstance(method, FunctionType):
        return None
    if function is operator.mul and isinstance(arguments[1], types.Number):
        # The factor takes a vector's precision, so that float32 stays float32.
        same = arguments[0].dtype
        plan = plan_call(method, [arguments[0], same], {})
        return Plan(
            plan.result,
            lambda code, own, factor: plan.emit(code, own, code.convert(Value(arguments[1], factor), same)),
        )
    return plan_call(method, arguments, {})


_signatures: dict[Any, Any] = {}


@_patch(types.BaseFunction)
def get_call_type(usual: Any, function: Any, context: Any, arguments: Any, named: Any) -> Any:
    """Numba tries dozens of templates for each use of an operator, so its answers are kept."""
    key = function, tuple(arguments), tuple(dict(named).items())
    if key not in _signatures:
        plan = _operation(function.typing_key, tuple(arguments))
        _signatures[key] = plan.result(*arguments) if plan else usual(function, context, arguments, named)
    return _signatures[key]


@_patch(base.BaseContext)
def get_function(usual: Any, context: Any, function: Any, signature: Any, *others: Any, **named: Any) -> Any:
    key = function.typing_key if isinstance(function, types.BaseFunction) else function
    plan = None if isinstance(key, types.Type) else _operation(key, signature.args)
    if not plan:
        return usual(context, function, signature, *others, **named)
    return lambda builder, values, loc=None: Code(context, builder).apply(plan, *values).llvm


@lower_builtin(operator.is_, Nullable, types.NoneType)
def _is_none(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return cgutils.is_null(builder, values[0])


@lower_builtin(operator.is_, RecordType, RecordType)
def _is_same(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return builder.icmp_unsigned("==", *values)


class _Iterator(types.SimpleIteratorType):
    """Goes through a record that has the methods `_first`, `_has`, `_item` and `_after`, of a cursor."""

    def __init__(self, owner: RecordType) -> None:
        self.owner = owner
        super().__init__(f"iterator({owner})", plan_call(owner.record._item, [owner, types.int64], {}).result)

    @property
    def key(self) -> Any:
        return self.owner


value_types._iterator_types.append(_Iterator)
default_manager.register(
    _Iterator,
    lambda manager, own: models.StructModel(
        manager, own, [("owner", NODE), ("cursor", types.EphemeralPointer(types.int64))]
    ),
)


@lower_builtin("getiter", RecordType)
def _start(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    code, owner = Code(context, builder), Value(signature.args[0], values[0])
    first = code.convert(code.call(owner.type.record._first, owner), types.int64)
    cursor = cgutils.alloca_once(builder, I64)
    builder.store(first, cursor)
    return cgutils.make_anonymous_struct(builder, [values[0], cursor])


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    code, own = Code(context, builder), signature.args[0]
    owner, cursor = Value(own.owner, builder.extract_value(values[0], 0)), builder.extract_value(values[0], 1)
    kind, here = own.owner.record, Value(types.int64, builder.load(cursor))
    has_more = code.call(kind._has, owner, here).llvm
    result.set_valid(has_more)
    with builder.if_then(has_more):
        result.yield_(code.call(kind._item, owner, here).llvm)
        builder.store(code.convert(code.call(kind._after, owner, here), types.int64), cursor)
