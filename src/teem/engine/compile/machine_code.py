"""From IR to machine code that gives the same bits on every processor."""

from collections.abc import Iterable
from typing import Any

import llvmlite.binding as llvm


def object_code(module: Any, machine: Any, exports: Iterable[str] | None = None) -> bytes:
    """Optimize a module for a target machine. With `exports`, all else becomes internal."""
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    if exports is not None:
        kept = set(exports)
        for each in module.functions:
            if not each.is_declaration and each.name not in kept:
                each.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


def this_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target, features = (
        llvm.Target.from_triple(llvm.get_process_triple()),
        llvm.get_host_cpu_features().flatten(),
    )
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        llvm.get_host_cpu_name(), features, 3, relocation, "jitdefault", jit=True
    )
