"""The engine of a checkout, which another process compiles from these files and LLVM links into this one."""

import contextlib
import ctypes
import hashlib
import pickle
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from teem.children import can_start_python, start_python
from teem.engine.native.cache import announce_compiling, cache_folder, installation
from teem.errors import TeemError

_BUILDER = "import sys; from teem.engine.compile.build import main; main(*sys.argv[1:])"
COMPILING = b"compiling\n"
"""The builder prints this line if it has more to do than to gather what is cached."""


class InProcess:
    def __init__(self, message_bytes: int) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        self._messages, self._message_bytes = threading.local(), message_bytes
        self._buffer = ctypes.CFUNCTYPE(ctypes.c_void_p)(lambda: ctypes.addressof(self._message()))
        llvm.add_symbol("teem_message_buffer", ctypes.cast(self._buffer, ctypes.c_void_p).value)
        objects, self.rules = _machine_code()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        for each in objects:
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(each))
        self._engine.finalize_object()
        # Threads may still be in its code when Python exits, so it is never unloaded.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
        self._engine.close = lambda: None

    def address_of(self, symbol: str) -> int:
        return self._engine.get_function_address(symbol)

    def last_error(self) -> str:
        return self._message().value.decode(errors="replace")

    def _message(self) -> Any:
        return vars(self._messages).setdefault("text", ctypes.create_string_buffer(self._message_bytes))


def _machine_code() -> tuple[list[bytes], dict[str, Any]]:
    """A damaged or unwritable cache only costs time."""
    machine = llvm.get_host_cpu_features().flatten() + llvm.get_process_triple()
    name = f"engine-{hashlib.sha256((installation() + machine).encode()).hexdigest()[:32]}"
    with contextlib.suppress(OSError, ValueError):
        return _read(cache_folder() / name)
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
        return _built(cache_folder() / name)
    with tempfile.TemporaryDirectory() as folder:
        return _built(Path(folder, name))


def _built(file: Path) -> tuple[list[bytes], dict[str, Any]]:
    if not can_start_python():
        raise TeemError("this copy of teem has no engine in it, and can't compile one; install a wheel")
    with (
        tempfile.TemporaryFile() as errors,
        start_python(
            _BUILDER, str(file), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
        ) as builder,
    ):
        assert builder.stdout is not None
        if builder.stdout.readline().strip() == COMPILING.strip():
            announce_compiling()
        if builder.wait():
            errors.seek(0)
            raise RuntimeError(f"teem's engine doesn't compile:\n{errors.read().decode(errors='replace')}")
    return _read(file)


def sealed(value: Any) -> bytes:
    """A value as the bytes of a file in the cache, which begin with their own digest."""
    data = pickle.dumps(value)
    return hashlib.sha256(data).digest() + data


def unsealed(data: bytes) -> Any:
    if hashlib.sha256(data[32:]).digest() != data[:32]:
        raise ValueError("a file in the cache is damaged")
    return pickle.loads(data[32:])


def _read(file: Path) -> Any:
    return unsealed(file.read_bytes())
