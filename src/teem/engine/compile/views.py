"""Settings in compiled code. Each is read from a document by its name, as its annotation says."""

import inspect
import math
from collections.abc import Callable
from types import FunctionType, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from numba import types
from numba.core import cgutils, errors

from teem.engine.compile.calls import Code, Plan, Value, constant_type, means, plan_call
from teem.engine.compile.value_types import TEXT, RecordType, ViewType, type_of
from teem.engine.native import intrinsics
from teem.engine.native.kinds import annotations_of, kind_of
from teem.engine.runtime import documents
from teem.settings import KIND_KEY, Settings, grows_with_scale, subclasses

NODE = RecordType(documents.Node)


@means(intrinsics.viewed)
def _viewed(kind: Any, node: Any, scale: Any) -> Plan:
    return Plan(
        ViewType(kind.value), lambda code, _, *values: _view(code, values[0], Value(scale, values[1]))
    )


def _view(code: Code, node: Any, scale: Value) -> Any:
    return cgutils.make_anonymous_struct(code.builder, [node, code.convert(scale, types.float64)])


@means(intrinsics.node_of)
def _node_of(own: Any) -> Plan:
    return Plan(NODE, lambda code, value: value if own == NODE else code.builder.extract_value(value, 0))


def attribute(own: ViewType, name: str) -> Plan | None:
    """How to read a setting, a property or a constant of the class. It is None for a method."""
    field = own.settings.model_fields.get(name)
    if field is not None:
        return _setting(name, field.annotation, field.default, grows_with_scale(field))
    if name == "name":
        return _setting(name, str, "", False)
    if not hasattr(own.settings, name):
        raise errors.TypingError(f"{own} has no attribute {name!r}")
    if isinstance(inspect.getattr_static(own.settings, name), FunctionType):
        return None

    def read(kind: ViewType, member: Any) -> Plan:
        if isinstance(member, property):
            return plan_call(member.fget, [kind], {})
        return Plan(
            types.unliteral(constant_type(member)),
            lambda code, _: code.convert(code.constant(member), types.unliteral(constant_type(member))),
        )

    return dispatched(own, name, read)


def _setting(name: str, annotation: Any, default: Any, scales: bool) -> Plan:
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    plain = [_bare(each) for each in options if each is not NoneType]
    own, is_optional = plain[0] if len(plain) == 1 else None, NoneType in options
    count = len(get_args(own)) if get_origin(own) is tuple and ... not in get_args(own) else 0

    def parts(code: Code, view: Any) -> tuple[Value, Value]:
        node, scale = Value(NODE, code.builder.extract_value(view, 0)), code.builder.extract_value(view, 1)
        return code.call(documents.child, node, code.constant(name)), Value(types.float64, scale)

    def number(code: Code, node: Value, scale: Value, usual: Any) -> Value:
        usual = float(usual) if isinstance(usual, int | float) else math.nan
        value = code.call(documents.real_of, node, code.constant(usual))
        return Value(types.float64, code.builder.fmul(value.llvm, scale.llvm)) if scales else value

    def real(code: Code, view: Any) -> Any:
        value = number(code, *parts(code, view), default).llvm
        if not is_optional:
            return value
        optional = code.context.make_helper(code.builder, types.Optional(types.float64))
        optional.data, optional.valid = value, code.builder.fcmp_ordered("==", value, value)
        return optional._getvalue()

    def reals(code: Code, view: Any) -> Any:
        node, scale = parts(code, view)
        items = (code.call(documents.item, node, code.constant(index)) for index in range(count))
        usual = default if isinstance(default, tuple) else [None] * count
        return code.tuple_of(
            [number(code, item, scale, each) for item, each in zip(items, usual, strict=True)]
        ).llvm

    def plainly(reader: Any, result: Any, usual: Any) -> Plan:
        return Plan(
            result,
            lambda code, view: code.convert(
                code.call(reader, parts(code, view)[0], code.constant(usual)), result
            ),
        )

    if own is float:
        return Plan(types.Optional(types.float64) if is_optional else types.float64, real)
    if own in (int, bool):
        usual = int(default) if isinstance(default, int) else -1
        return plainly(documents.whole_of, types.int64 if own is int else types.boolean, usual)
    if own is str:
        return plainly(documents.text_of, TEXT, default if isinstance(default, str) else "")
    if count:
        return Plan(types.UniTuple(types.float64, count), reals)
    if isinstance(own, type) and issubclass(own, Settings):
        return Plan(
            ViewType(own), lambda code, view: _view(code, (read := parts(code, view))[0].llvm, read[1])
        )
    return Plan(NODE, lambda code, view: code.call(documents.unless_none, parts(code, view)[0]).llvm)


def _bare(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    return type(get_args(annotation)[0]) if get_origin(annotation) is Literal else annotation


def dispatched(own: ViewType, name: str, plan_for: Callable[[ViewType, Any], Plan]) -> Plan:
    """Use the member that the settings' own class has, which their node names."""
    usual = inspect.getattr_static(own.settings, name)
    members: dict[Any, list[str]] = {}
    for kind in sorted(subclasses(own.settings), key=lambda each: each.__qualname__):
        holder = next(each for each in kind.__mro__ if name in vars(each))
        if vars(holder)[name] is not usual:
            members.setdefault(holder, []).append(kind._compiled_name())
    last = plan_for(own, usual)
    if not members:
        return last
    plans = {holder: plan_for(ViewType(holder), vars(holder)[name]) for holder in members}
    result = _declared_result(usual) or last.result

    def emit(code: Code, view: Any, *values: Any) -> Any:
        builder, answer = code.builder, cgutils.alloca_once(code.builder, code.llvm_type(result))
        node = code.call(
            documents.child, Value(NODE, builder.extract_value(view, 0)), code.constant(KIND_KEY)
        )
        end = builder.append_basic_block()

        def run(plan: Plan) -> None:
            builder.store(code.convert(code.apply(plan, view, *values), result), answer)
            builder.branch(end)

        for holder, names in members.items():
            is_own = code.call(documents.is_among, node, code.constant(" ".join(names)))
            with builder.if_then(is_own.llvm):
                run(plans[holder])
        run(last)
        builder.position_at_end(end)
        return builder.load(answer)

    return Plan(result, emit)


def _declared_result(member: Any) -> Any:
    function = member.fget if isinstance(member, property) else member
    if not isinstance(function, FunctionType):
        return None
    return type_of(kind_of(annotations_of(inspect.unwrap(function))["return"]))
