"""Compiling a helper only as far as its callers need.

Numba optimizes every function together with all that it calls, and makes machine code of each. For helpers
that only compiled code ever calls, that repeats the work at every level of calls and is then thrown away.
"""

from typing import Any

from numba.core import codegen, compiler


class _NoEnvironment:
    """Stands in for the code generator, which would write to a symbol that is never made."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, *_: Any) -> None:
        pass


class _ForLinking(codegen.JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        return _NoEnvironment(self._codegen)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class HelperCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
