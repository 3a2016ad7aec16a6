"""Making Numba's compiler do no more than rules need.

By default Numba optimizes every function together with all that it calls, and makes machine code of each. For
helpers that only compiled code ever calls, that repeats the work at every level of calls and is then thrown
away.
"""

import gc
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, codegen, compiler, targetconfig, typed_passes, types, untyped_passes
from numba.core.datamodel import default_manager, models
from numba.core.types.containers import NamedTuple
from numba.core.typing import templates

_CALLERS_OPTIONS = compiler.Flags()
_WRAPPER_PREFIX = "_ZN7cpython"
# These passes look for closures and array expressions, which helpers don't have.
_IDLE_PASSES = (untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites)


class _Library(codegen.JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        # Unpacking Python's arguments is much of a rule's code, and runs only when it is bound.
        for function in module.functions:
            if function.name.startswith(_WRAPPER_PREFIX) and not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        self.add_llvm_module(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def _optimize_functions(self, module: Any) -> None:
        """Run only cheap passes, since the whole kernel is optimized once it is linked."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _KernelLibrary(_Library):
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        """Link callers before what they call, since the linker drops what nothing has asked for yet."""
        callees_first: dict[Any, None] = {}

        def visit(library: Any) -> None:
            if library not in callees_first:
                if isinstance(library, _HelperLibrary):
                    for callee in library._linking_libraries:
                        visit(callee)
                callees_first[library] = None

        for library in self._linking_libraries:
            visit(library)
        self._linking_libraries = list(reversed(callees_first))
        super().finalize()

    def serialize_using_object_code(self) -> tuple[Any, ...]:
        """Store the object code and its functions' names. Numba would add all the IR, and parse it."""
        names = ir.Module()
        for function in self.get_defined_functions():
            if function.linkage == llvm.Linkage.external:
                stub = ir.Function(names, ir.FunctionType(ir.VoidType(), ()), function.name)
                ir.IRBuilder(stub.append_basic_block()).ret_void()
        return (
            self.name,
            "object",
            (self._get_compiled_object(), llvm.parse_assembly(str(names)).as_bitcode()),
        )


class _NoEnvironment:
    """Stands in for the code generator, which would write to a symbol that is never made."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, *_: Any) -> None:
        pass


class _HelperLibrary(_Library):
    """The library of one helper, which is linked with what it calls only within a kernel."""

    @property
    def codegen(self) -> Any:
        return _NoEnvironment(self._codegen)

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class HelperCompiler(compiler.Compiler):
    """Compiles a function that only compiled code calls, to IR and no further."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


def register_helper(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Do as Numba's `register_jitable`, but compile `function` once, whatever its callers' options."""
    kind: Any = templates.make_overload_template(function, lambda *_, **__: function, options, False, "never")

    def implementation(template: Any, *call: Any) -> Any:
        with targetconfig.ConfigStack().enter(_CALLERS_OPTIONS):
            return templates._OverloadFunctionTemplate._get_impl(template, *call)

    kind._get_impl = implementation
    templates.infer(kind)
    templates.infer_global(function, types.Function(kind))


class KernelCompiler(compiler.Compiler):
    """Compiles a function that Python calls, and links its helpers into it."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        # Compiling makes millions of objects, which the collector would look through again and again.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _WholeTuple(models.TupleModel):
    """Passes a tuple as one value. Numba would pass its leaves, which for a rule's arguments are hundreds."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


_usual_model = default_manager._handlers[NamedTuple]


def _tuple_model(manager: Any, kind: Any) -> Any:
    """Choose `_WholeTuple` for teem's named tuples, and leave those of the host program as they are."""
    is_ours = kind.instance_class.__module__.startswith("teem.")
    return (_WholeTuple if is_ours else _usual_model)(manager, kind)


default_manager.register(NamedTuple, _tuple_model)
