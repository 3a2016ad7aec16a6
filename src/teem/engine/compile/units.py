"""Compiling the native functions of one module, to IR that suits any target."""

import gc
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
from numba.core import errors
from numba.core.compiler_lock import global_compiler_lock

from teem.engine.compile import binding, calls, intrinsics, lanes, patches, publishing, texel_lanes  # noqa: F401
from teem.engine.compile.lowering import TARGET, TYPING
from teem.engine.compile.machine_code import this_machine
from teem.engine.native.calling import BY_VALUE, Native


def unit_of(natives: Sequence[Native], built_ins: Sequence[Any]) -> tuple[bytes, dict[str, Any]]:
    """The bitcode, and a description of each rule in it. Raises a TypeError that lists all that is wrong."""
    # Compiling makes millions of objects, which the collector would look through again and again.
    gc.disable()
    for each in built_ins:
        intrinsics.give_meaning(each)
    TYPING.refresh()
    TARGET.refresh()
    library, module, faults = TARGET.codegen().create_library("unit"), TARGET.create_module("unit"), []

    with global_compiler_lock, TARGET.push_code_library(library):
        for native in natives:
            try:
                calls.define(native, TARGET, module)
            except (errors.NumbaError, TypeError, NameError, AssertionError) as error:
                faults.append(f"{native.symbol}: {error}")
    if faults:
        raise TypeError("\n\n".join(faults))
    library.add_ir_module(module)
    linked, libraries = llvm.parse_assembly(""), library.with_callees()
    for part in (part for each in libraries for part in each.modules):
        linked.link_in(part, preserve=True)
    symbols = {native.symbol + ending for native in natives for ending in ("", BY_VALUE)}
    for each in (*linked.functions, *linked.global_variables):
        if not each.is_declaration and each.name not in symbols and each.linkage != llvm.Linkage.private:
            each.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(linked, llvm.create_pass_builder(this_machine(), llvm.create_pipeline_tuning_options(0)))
    if any(each.name.startswith("NRT_") for each in linked.functions):
        raise TypeError(
            f"{natives[0].symbol}: this module uses NumPy to make an array; use the heap's `zeros`"
        )
    return linked.as_bitcode(), {number: rule for each in libraries for number, rule in each.rules.items()}
