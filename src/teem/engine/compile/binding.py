"""The intrinsics by which a `bind` gets its resources and its columns."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import errors

from teem.engine.compile import objects, views
from teem.engine.compile.calls import Code, Plan, Value, means, plan_call
from teem.engine.compile.intrinsics import array_value
from teem.engine.compile.value_types import ADDRESS, RecordType, ViewType, type_of
from teem.engine.native import intrinsics
from teem.engine.native.kinds import annotations_of, kind_of
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.table import COLUMN_TYPES

Getter = Callable[[Code, Any], Value]
"""Emits the reading of one resource from the record that has them all."""


@means(intrinsics.call_with)
def _call_with(method: Any, resources: RecordType) -> Plan:
    def plan_for(own: ViewType, function: Any) -> Plan:
        asked = list(function.compiled_as.annotations.values())[1:-1]
        getters = [_getter(resources, each) for each in asked]
        plan = plan_call(function, [own, *(type_of(kind_of(each)) for each in asked)], {})
        return Plan(
            plan.result,
            lambda code, view, record: plan.emit(code, view, *(get(code, record).llvm for get in getters)),
        )

    return views.dispatched(method.owner, method.attribute, plan_for)


def _getter(resources: RecordType, wanted: Any) -> Getter:
    if found := _field_getter(resources, wanted):
        return found
    if not (isinstance(wanted, type) and issubclass(wanted, tuple | Struct)):
        raise errors.TypingError(
            f"nothing of the type {wanted} is on offer; docs/architecture.md lists what is"
        )
    names = wanted._layout() if issubclass(wanted, Struct) else wanted._fields  # type: ignore[attr-defined]
    parts = {name: _getter(resources, annotations_of(wanted)[name]) for name in names}  # type: ignore[arg-type]

    def bundle(code: Code, record: Any) -> Value:
        values = {name: get(code, record) for name, get in parts.items()}
        if issubclass(wanted, tuple):
            return code.tuple_of(list(values.values()), wanted)
        made = objects.construct(code, wanted, values["heap"])
        for name, value in values.items():
            objects.store(code, made, name, value)
        return made

    return bundle


def _field_getter(owner: RecordType, wanted: Any) -> Getter | None:
    """Look among a record's fields, and then within those that it lists as `bundles`."""
    fields = {name: annotations_of(owner.record)[name] for name in owner.record._layout()}
    for name in (name for name, annotation in fields.items() if annotation == wanted):
        return lambda code, record: code.apply(objects.attribute(owner, name), record)  # type: ignore[arg-type]
    for name in getattr(owner.record, "bundles", ()):
        if inner := _field_getter(RecordType(fields[name]), wanted):
            return lambda code, record: inner(code, code.apply(objects.attribute(owner, name), record).llvm)  # type: ignore[arg-type]
    return None


def _column(table: Any, name: str) -> Plan:
    if name not in COLUMN_TYPES:
        raise errors.TypingError(f"no Column is named {name!r}")
    item = numba.from_dtype(np.dtype(COLUMN_TYPES[name]))

    def emit(code: Code, value: Any, *_: Any) -> Any:
        address, length = code.members(
            code.call(table.record.extent, Value(table, value), code.constant(name))
        )
        return array_value(code, item, code.builder.inttoptr(address.llvm, ADDRESS), length.llvm)

    return Plan(types.Array(item, 1, "C"), emit)


@means(intrinsics.typed_column)
def _typed_column(table: Any, name: Any) -> Plan:
    if not isinstance(name, types.Literal):
        raise errors.TypingError("the name of a column should be a constant")
    return _column(table, name.literal_value)


@means(intrinsics.columns_as)
def _columns_as(kind: Any, table: Any, /, **others: Any) -> Plan:
    named = kind.instance_class
    columns = {name: _column(table, name) for name in named._fields if name not in others}
    members = [
        columns[name].result if name in columns else types.unliteral(others[name]) for name in named._fields
    ]

    def emit(code: Code, _: Any, value: Any, *values: Any) -> Any:
        given = {name: Value(own, each) for (name, own), each in zip(others.items(), values, strict=True)}
        parts = [given[name] if name in given else code.apply(columns[name], value) for name in named._fields]
        return code.tuple_of(parts, named).llvm

    return Plan(types.BaseTuple.from_types(members, named), emit)
