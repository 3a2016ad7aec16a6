"""WebAssembly is downloaded by every visitor, so all but its inner loops are compiled for size.

Each module is optimized alone, and then all are optimized as one program.
"""

import hashlib
import re
from collections.abc import Collection, Sequence

import llvmlite.binding as llvm
from engine.objects import c_name, check_portable, machine_for, strict_text
from engine.targets import Target

_HOT = re.compile(r"run\.teem|teem\.engine\.(spatial|elementary|blake2b)")
_HAS_INNER_LOOPS = re.compile(
    r'^define .*@"?(run\.|teem\.engine\.(spatial|elementary|blake2b))', re.MULTILINE
)
_HELPER = "_ZN4teem"
# Its vectors hold four floats, so eight rows at once would only double the code.
_WIDTH = '"llvm.loop.vectorize.width", i32 '
_DEFINITION = re.compile(r"^define .*?^}$|^@[^\n]*", re.MULTILINE | re.DOTALL)
_SYMBOL = re.compile(r'@(?:"([^"\n]+)"|([-\w$.]+))')

OPTIONAL = "~"
"""Begins the name of each function that the core never runs.

It sorts last, and of two equal functions LLVM keeps the one whose name is first. So one that the core shares
never has such a name.
"""
OPTIONAL_METHOD = 2 * OPTIONAL
"""Begins the names of those that the core would call, for a routine or a way of moving that it lacks."""


def optimized(bitcode: bytes, target: Target) -> list[bytes]:
    text = strict_text(bitcode).replace(f"{_WIDTH}8", f"{_WIDTH}4")
    if not _HAS_INNER_LOOPS.search(text):
        text = text.replace("alwaysinline", "minsize optsize")
    module, own = llvm.parse_assembly(text), hashlib.sha256(bitcode).hexdigest()[:8]
    for function in (each for each in module.functions if not each.is_declaration):
        if function.name.startswith(("teem.", "run.")):
            for attribute in () if _HOT.match(function.name) else ("minsize", "optsize"):
                function.add_function_attribute(attribute)
        elif function.name.startswith(_HELPER) and b"alwaysinline" not in b" ".join(function.attributes):
            # A helper that isn't fitted to this module's calls can be merged with other modules' copies.
            function.name, function.linkage = function.name + own, "linkonce_odr"
    _optimize(module, target)
    check_portable(module)
    return [module.as_bitcode()]


def whole_program(
    bitcodes: Sequence[bytes], entries: Collection[str], methods: Collection[str], target: Target
) -> list[bytes]:
    """One object, which has only the `entries` and what they need. The `methods` are not in the core."""
    program = llvm.parse_bitcode(bitcodes[0])
    for each in bitcodes[1:]:
        program.link_in(llvm.parse_bitcode(each))
    core = _reached(program, entries, methods)
    for function in program.functions:
        if function.name in entries:
            function.name, function.visibility = c_name(function.name), "hidden"
        elif not function.is_declaration:
            function.linkage = "internal"
            if function.name in methods:
                function.name = OPTIONAL_METHOD + function.name
                function.add_function_attribute("noinline")
            elif function.name not in core:
                function.name = OPTIONAL + function.name
    machine = machine_for(target, target.baseline)
    # The second round finds the callers of what the first has merged.
    _merge_copies(program, machine)
    _merge_copies(program, machine)
    _optimize(program, target, inlining_threshold=0)
    _merge_copies(program, machine)
    return [machine.emit_object(program)]


def _reached(program: llvm.ModuleRef, roots: Collection[str], barred: Collection[str]) -> set[str]:
    """All that the roots call or take the address of, and so on, without passing through the `barred`."""
    definitions = (_SYMBOL.findall(each) for each in _DEFINITION.findall(str(program)))
    uses = {"".join(own): set(map("".join, used)) for own, *used in definitions}
    reached, waiting = set(roots), list(roots)
    while waiting:
        found = uses.get(waiting.pop(), set()).difference(reached, barred)
        reached |= found
        waiting += found
    return reached


def _merge_copies(program: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    passes = llvm.create_new_module_pass_manager()
    passes.add_constant_merge_pass()
    passes.add_merge_functions_pass()
    passes.run(program, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def _optimize(module: llvm.ModuleRef, target: Target, **options: int) -> None:
    # Else LLVM guesses that each neighbor list is one wide, and uses vectors only for that case.
    llvm.set_option("", "-enable-mem-access-versioning=false")
    machine, tuning = machine_for(target, target.baseline), llvm.create_pipeline_tuning_options(2)
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    tuning.loop_unrolling = tuning.loop_interleaving = False
    for name, value in options.items():
        setattr(tuning, name, value)
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
