"""Building the engine: finding its modules, and compiling those that the cache lacks, side by side."""

import contextlib
import functools
import hashlib
import importlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from teem.children import start_python
from teem.drafts import take_lock
from teem.engine.compile import machine_code
from teem.engine.compile.fingerprints import fingerprint
from teem.engine.native.cache import PACKAGE, source_files
from teem.engine.native.calling import Native
from teem.engine.native.in_process import COMPILING, sealed, unsealed

_WORKER = "import sys; from teem.engine.compile.build import work; work(*sys.argv[1:])"
# A process takes about as long to start as two modules take to compile, and needs some 500 MB.
_MODULES_PER_PROCESS, _MOST_PROCESSES = 3, 8
_KEPT_FOR_S = 14 * 86400
_MOST_BUNDLES = 8


class Unit(NamedTuple):
    """One module, compiled."""

    bitcode: bytes
    """Its unoptimized IR, which suits any target."""
    machine_code: bytes
    rules: dict[str, Any]


@functools.cache
def marked() -> dict[str, list[FunctionType]]:
    """The functions that are marked for the compiler, in each module that has any."""
    names = [
        ".".join(("teem", *file.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(".__init__")
        for file in source_files()
        if b"@native\n" in (source := file.read_bytes().replace(b"\r", b"")) or b"@built_in\n" in source
    ]
    return {
        module.__name__: list(_marked_in(module, module.__name__))
        for module in map(importlib.import_module, names)
    }


def _marked_in(holder: Any, module: str) -> Iterator[FunctionType]:
    for name, each in vars(holder).items():
        each = each.fget if isinstance(each, property) else each
        if getattr(each, "__module__", None) == module and getattr(each, "__name__", None) == name:
            if isinstance(each, type):
                yield from _marked_in(each, module)
            elif hasattr(each, "compiled_as"):
                yield each  # type: ignore[misc]


def natives_of(module: str) -> list[Native]:
    return [each.compiled_as for each in marked()[module] if isinstance(each.compiled_as, Native)]  # type: ignore[attr-defined]


def _files(folder: Path) -> dict[str, Path]:
    """The file in the cache for each module."""
    own = [
        each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.py")) if each.name != "build.py"
    ]
    own.append((PACKAGE / "engine" / "elementary.py").read_bytes())
    tools = metadata.version("numba"), llvm.llvm_version_info, llvm.get_process_triple(), sys.version_info[:2]
    common = repr((own, tools, llvm.get_host_cpu_features().flatten()))
    digests = {name: hashlib.sha256((common + fingerprint(natives_of(name))).encode()) for name in marked()}
    return {name: folder / f"{name}-{digest.hexdigest()[:20]}" for name, digest in digests.items()}


def _cached(file: Path) -> Unit | None:
    with contextlib.suppress(OSError, ValueError):
        unit = Unit(*unsealed(file.read_bytes()))
        file.touch()
        return unit
    return None


def store(file: Path, value: Any) -> None:
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    draft.write_bytes(sealed(value))
    draft.replace(file)


def units(folder: Path) -> dict[str, Unit]:
    """Every module of the engine, from the cache in `folder` or compiled into it."""
    folder.mkdir(parents=True, exist_ok=True)
    files = _files(folder)
    if missing := [name for name, file in files.items() if not _cached(file)]:
        sys.stdout.buffer.write(COMPILING)
        sys.stdout.flush()
        count = min(len(missing) // _MODULES_PER_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES) or 1
        jobs = [str(files[name]) for name in missing]
        workers = [start_python(_WORKER, *jobs, stdin=subprocess.PIPE, stderr=None) for _ in range(count)]
        if any([worker.wait() for worker in workers]):  # noqa: C419 (all must end)
            sys.exit(1)
    return {name: Unit(*unsealed(file.read_bytes())) for name, file in files.items()}


def work(*jobs: str) -> None:
    """Compile each module that no other process is working on, and wait for those that are."""
    _end_with_parent()
    from teem.engine.compile.units import unit_of  # which loads Numba

    built_ins = [each for some in marked().values() for each in some if each.compiled_as == "built_in"]  # type: ignore[attr-defined]
    waiting, has_failed = [Path(job) for job in jobs], False
    while waiting:
        file = waiting.pop(0)
        with file.with_name(f"{file.name}.lock").open("a+b") as lock:
            try:
                take_lock(lock)
            except (BlockingIOError, PermissionError):
                waiting.append(file)
                time.sleep(0.05)
                continue
            except OSError:
                pass  # A disk without locks only has some work done twice.
            lock.seek(0)
            if _cached(file) or lock.read() == str(os.getppid()).encode():
                continue
            try:
                bitcode, rules = unit_of(natives_of(file.name.rpartition("-")[0]), built_ins)
            except TypeError as error:
                print(error, file=sys.stderr)
                # The other workers of this build needn't find the same faults.
                lock.truncate(0)
                lock.write(str(os.getppid()).encode())
                has_failed = True
                continue
            code = machine_code.object_code(llvm.parse_bitcode(bitcode), machine_code.this_machine())
            store(file, (bitcode, code, rules))
    os._exit(has_failed)


def main(bundle: str) -> None:
    """Write all the machine code for this computer to one file."""
    _end_with_parent()
    file = Path(bundle)
    built = units(file.parent / "modules").values()
    store(
        file,
        (
            [each.machine_code for each in built],
            {n: rule for each in built for n, rule in each.rules.items()},
        ),
    )
    with contextlib.suppress(OSError):
        bundles = sorted(file.parent.glob("engine-*"), key=lambda each: each.stat().st_mtime)
        modules = (
            each
            for each in (file.parent / "modules").iterdir()
            if each.stat().st_mtime < time.time() - _KEPT_FOR_S
        )
        for each in (*bundles[:-_MOST_BUNDLES], *modules):
            each.unlink()
    os._exit(0)


def _end_with_parent() -> None:
    """The parent holds this process's standard input open for as long as it lives."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
