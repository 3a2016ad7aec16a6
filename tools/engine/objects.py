"""From the bitcode that Numba made for this machine to machine code for any target."""

import hashlib
import re

import llvmlite.binding as llvm
from engine.targets import Processor, Target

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


# The rules of these modules are mostly branches and queries, which aren't worth a second copy.
_NARROW = (
    r"routines|locomotion\.(?:alighting|collision|flutter|paddling|rotors|walking)"
    r"|behaviors\.(?:avoid_solids|avoid_threats|leap)"
)
# Other rules have a second compilation for AVX2, as do the functions that search or blit eight at a time.
_WIDE_FUNCTION = re.compile(
    rf'^define (internal )?i32 @"?((?:run\.teem(?!\.(?:{_NARROW})\.)'
    r'|teem\.engine\.spatial|teem\.sprites)\.[^"\n]*)"?'
    r"\(([^()\n]*)\) \{$",
    re.MULTILINE,
)
_CHOOSER = """
declare hidden i32 @{wide}({parameters})
define {linkage}i32 @"{name}"({parameters}) {{
  %flag = load i32, ptr @teem_has_avx2
  %has_it = icmp ne i32 %flag, 0
  %chosen = select i1 %has_it, ptr @{wide}, ptr @"{name}.baseline"
  %status = tail call i32 %chosen({parameters})
  ret i32 %status
}}
define internal i32 @"{name}.baseline"({parameters}) {{"""


def c_name(symbol: str) -> str:
    return symbol.replace(".", "_")


def strict_text(bitcode: bytes) -> str:
    text = str(llvm.parse_bitcode(bitcode))
    if loose := _LEAVE_TO_DIFFER.search(text):
        raise ValueError(f"This arithmetic may differ between targets: {loose.group()}")
    return text


def object_codes(bitcode: bytes, target: Target) -> list[bytes]:
    """A module's machine code, in which each native function has its `c_name`.

    The bitcode must not have been optimized, since that builds in the size of this machine's pointers.
    """
    text = strict_text(bitcode)
    prefix = f"teem_avx2_{hashlib.sha256(bitcode).hexdigest()[:16]}"
    wide = {match[2]: f"{prefix}_{index}" for index, match in enumerate(_WIDE_FUNCTION.finditer(text))}
    if not (target.avx2 and wide):
        has_rules = bool(wide) or "@run.teem." in text.replace('"', "")
        return [_compiled(llvm.parse_bitcode(bitcode), target, target.baseline, unrolls=has_rules)]

    def chooser(match: re.Match[str]) -> str:
        return _CHOOSER.format(
            linkage=match[1] or "", name=match[2], parameters=match[3], wide=wide[match[2]]
        )

    choosing = llvm.parse_assembly(
        _WIDE_FUNCTION.sub(chooser, text) + "@teem_has_avx2 = external hidden global i32"
    )
    only_wide = llvm.parse_bitcode(bitcode)
    for function in only_wide.functions:
        if function.name in wide:
            function.name, function.linkage = wide[function.name], "external"
            function.visibility = "hidden"
        elif not function.is_declaration:
            function.linkage = "internal"
    return [_compiled(choosing, target, target.baseline), _compiled(only_wide, target, target.avx2)]


def _compiled(module: llvm.ModuleRef, target: Target, processor: Processor, *, unrolls: bool = True) -> bytes:
    """Unrolled loops are much larger, which only pays in modules with rules that run over every animal."""
    machine = machine_for(target, processor)
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    for function in module.functions:
        if function.name.startswith("teem.") and function.linkage == llvm.Linkage.external:
            function.name, function.visibility = c_name(function.name), "hidden"
    module.verify()

    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = tuning.loop_interleaving = unrolls
    tuning.loop_vectorization = True
    tuning.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    check_portable(module)
    return machine.emit_object(module)


def check_portable(optimized: llvm.ModuleRef) -> None:
    needed = (function.name for function in optimized.functions if function.is_declaration)
    if unportable := sorted(filter(_UNPORTABLE_FUNCTION.fullmatch, needed)):
        raise ValueError(f"These functions differ between targets: {', '.join(unportable)}.")


def machine_for(target: Target, processor: Processor) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    # A WebAssembly module has its memory to itself, and would have to import a base address to be movable.
    relocation = "static" if target.system == "wasm" else "pic"
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=processor.cpu, features=processor.features, opt=3, reloc=relocation, codemodel="default"
    )
