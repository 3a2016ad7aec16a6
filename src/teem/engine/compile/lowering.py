"""Having Numba turn one function into LLVM's IR, and do no more.

By default Numba optimizes every function together with all that it calls, and makes machine code of each.
Here that happens once for a whole module, and for any target. No `fastmath` flag is set: strict IEEE
arithmetic gives the same bits however LLVM inlines or vectorizes.
"""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import callconv, cgutils, codegen, compiler, errors, registry, typed_passes, untyped_passes
from numba.core.runtime import context as runtime

from teem.engine.native.bridge import FAULT

# These passes look for closures, array expressions and other things that the engine doesn't have.
_IDLE_PASSES = (
    untyped_passes.InlineClosureLikes,
    untyped_passes.InlineInlinables,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    untyped_passes.FindLiterallyCalls,
    typed_passes.NopythonRewrites,
    typed_passes.NoPythonSupportedFeatureValidation,
)


class Library(codegen.JITCodeLibrary):
    """The unoptimized IR of one function, and the libraries of those that it calls."""

    _linking_libraries: list[Any]

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.modules: list[Any] = []
        self.rules: dict[str, Any] = {}
        """A description of each rule that it publishes."""

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_llvm_module(self, module: Any) -> None:
        self.modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        if library.name != "nrt":
            self._linking_libraries.append(library)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def with_callees(self) -> list["Library"]:
        """It and all that it needs, callers first, since the linker drops what nothing has asked for yet."""
        callees_first: dict[Library, None] = {}

        def visit(library: Library) -> None:
            if library not in callees_first:
                for callee in library._linking_libraries:
                    visit(callee)
                callees_first[library] = None

        visit(self)
        return list(reversed(callees_first))


def message_buffer(builder: Any) -> Any:
    """The address of the thread's room for a message, which the host of the machine code provides."""
    kind = ir.FunctionType(cgutils.voidptr_t, [])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "teem_message_buffer"), [])


def _return_fault(_: Any, builder: Any, exception: type, *__: Any, **___: Any) -> None:
    """Stand in for raising one of Python's exceptions, with a message that names the function."""
    module, name = builder.module, f"fault.{exception.__name__}"
    if name not in module.globals:
        text = f"{exception.__name__} in {module.name.partition('$')[0]}\0".encode()
        function = ir.Function(module, ir.FunctionType(ir.VoidType(), []), name)
        function.linkage, inner = "internal", ir.IRBuilder(function.append_basic_block())
        for attribute in ("noinline", "cold"):
            function.attributes.add(attribute)
        message = cgutils.global_constant(module, "message", cgutils.make_bytearray(text))
        cgutils.raw_memcpy(inner, message_buffer(inner), message, cgutils.intp_t(len(text)), 1)
        inner.ret_void()
    builder.call(module.globals[name], [])
    builder.ret(cgutils.int32_t(FAULT))


# Numba's own functions, such as `min`, are compiled in the same way. Nothing counts references or raises.
codegen.JITCPUCodegen._library_class = Library
codegen.JITCPUCodegen.set_env = lambda *_: None
runtime.NRTContext.incref = runtime.NRTContext.decref = lambda *_: None
callconv.CPUCallConv.return_user_exc = _return_fault
callconv.CPUCallConv.return_status_propagate = lambda _, builder, status: builder.ret(status.code)

TYPING, TARGET = registry.cpu_target.typing_context, registry.cpu_target.target_context


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


_results: dict[Any, Any] = {}


def lowered(function: Callable[..., Any], arguments: tuple[Any, ...], *, is_checked: bool = False) -> Any:
    """Numba's result for a function, which has a type for each of `flat_parameters`."""
    key = function, arguments
    if key not in _results:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        # The NumPy error model divides by zero silently.
        flags.nrt, flags.error_model, flags.boundscheck = True, "numpy", is_checked
        flags.forceinline = getattr(function, "compiled_as", None) != "shared"
        try:
            _results[key] = compiler.compile_extra(
                TYPING, TARGET, _flattened(function), arguments, None, flags, {}, pipeline_class=_Compiler
            )
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            _results[key] = errors.TypingError(f"in {function.__qualname__}{arguments}:\n{error}")
    if isinstance(_results[key], Exception):
        raise _results[key]
    return _results[key]


def flat_parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    """The names of its parameters. That of `*arguments` comes last, and stands for one tuple."""
    code = function.__code__
    return code.co_varnames[
        : code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)
    ]


def _flattened(function: Any) -> FunctionType:
    code = function.__code__.replace(
        co_argcount=len(flat_parameters(function)),
        co_posonlyargcount=0,
        co_kwonlyargcount=0,
        co_flags=function.__code__.co_flags & ~inspect.CO_VARARGS,
    )
    flat = FunctionType(code, function.__globals__, function.__name__, None, function.__closure__)
    flat.__module__, flat.__qualname__ = function.__module__, function.__qualname__
    return flat
