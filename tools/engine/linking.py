"""From the bitcode that Numba made for this machine to a library for any target."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import llvmlite.binding as llvm
from engine.targets import Target, Variant

_WASM_STACK_BYTES = 1 << 20

# LLVM fuses, reorders and approximates arithmetic only where the IR gives it leave, in one of these ways.
_LEAVE_TO_DIFFER = re.compile(
    r"\b(?:fadd|fsub|fmul|fdiv|frem|fneg|fcmp|call|select|phi|fpext|fptrunc)"
    r" (?:fast|reassoc|contract|afn|arcp|nsz|nnan|ninf)\b.*|@llvm\.fmuladd\..*"
)
# Each C library rounds these its own way, and each processor orders zeros or NaN its own way in the last few.
_UNPORTABLE_FUNCTION = re.compile(
    r"(?:llvm\.|__)?(?:a?(?:sin|cos|tan)h?|sincos(?:f?_stret)?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p)?|powi?"
    r"|hypot|cbrt|erfc?|[lt]gamma|ll?rint|ll?round|minnum|maxnum|fmin|fmax)f?(?:\..*)?"
)

_C_FLAGS = ("-std=c11", "-O2", "-DNDEBUG", "-ffp-contract=off", "-fvisibility=hidden", "-Wall", "-Wextra")


def object_code(bitcode: bytes, target: Target, variant: Variant, exports: Sequence[str]) -> bytes:
    """Optimize `bitcode` and compile it. Each of `exports` gets the variant's suffix, and C may call it.

    The bitcode must not have been optimized, since that builds in the size of this machine's pointers.
    """
    machine = _machine(target, variant)
    module = llvm.parse_bitcode(bitcode)
    if loose := _LEAVE_TO_DIFFER.search(str(module)):
        raise ValueError(f"This arithmetic may differ between targets: {loose.group()}")
    module.triple = target.triple
    module.data_layout = str(machine.target_data)
    _keep_only(module, exports, variant.suffix)
    module.verify()

    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    tuning.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    needed = (function.name for function in module.functions if function.is_declaration)
    if unportable := sorted(filter(_UNPORTABLE_FUNCTION.fullmatch, needed)):
        raise ValueError(f"These functions differ between targets: {', '.join(unportable)}.")
    return machine.emit_object(module)


def link(
    target: Target,
    objects: Sequence[bytes],
    c_sources: Sequence[Path],
    output: Path,
    flags: Sequence[str] = (),
) -> None:
    """Make the library `output`. `flags` are for the C compiler, such as `-I` and `-D`.

    It exports the C functions that have default visibility, or `dllexport` on Windows.
    """
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"engine{index}.o") for index in range(len(objects))]
        for file, code in zip(files, objects, strict=True):
            file.write_bytes(code)
        command = [sys.executable, "-m", "ziglang", "cc", "-target", target.zig_target]
        command += [f"-mcpu={target.zig_cpu}", *_C_FLAGS, *flags, "-s", *_link_flags(target, output)]
        subprocess.run([*command, *c_sources, *files, "-o", output], check=True)


def _machine(target: Target, variant: Variant) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    # A WebAssembly module has its memory to itself, and would have to import a base address to be movable.
    relocation = "static" if target.system == "wasm" else "pic"
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=variant.cpu, features=variant.features, opt=3, reloc=relocation, codemodel="default"
    )


def _keep_only(module: llvm.ModuleRef, exports: Sequence[str], suffix: str) -> None:
    """Make all but `exports` internal, so that what they don't use is dropped and variants can't clash."""
    defined = {
        value.name: value
        for value in (*module.functions, *module.global_variables)
        if not value.is_declaration and not value.name.startswith("llvm.")
    }
    if missing := sorted(set(exports) - set(defined)):
        raise ValueError(f"The bitcode does not define {', '.join(missing)}.")
    for name, value in defined.items():
        if name in exports:
            value.name = name + suffix
            value.linkage = "external"
            value.visibility = "hidden"
        else:
            value.linkage = "internal"


def _link_flags(target: Target, output: Path) -> list[str]:
    # Without `-z defs`, a missing function would come to light only when a game loads the library.
    return {
        "linux": ["-shared", "-fPIC", "-pthread", "-Wl,-z,defs", f"-Wl,-soname,{target.library}"],
        "windows": ["-shared", f"-Wl,--out-implib,{output.with_suffix('.lib')}"],
        "macos": ["-shared", f"-Wl,-install_name,@rpath/{target.library}", "-Wl,-dead_strip"],
        "wasm": [
            "-mexec-model=reactor",
            "-rdynamic",
            "-Wl,--export=malloc",
            "-Wl,--export=free",
            f"-Wl,-z,stack-size={_WASM_STACK_BYTES}",
        ],
    }[target.system]
