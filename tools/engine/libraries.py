"""Building a library for a target. Each module's machine code is cached, so an edit costs little."""

import contextlib
import functools
import hashlib
import inspect
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from engine.targets import Target

from engine import core, glue, linking, objects, webassembly
from teem.engine.compile.build import Unit, marked, natives_of, store, units
from teem.engine.native.cache import cache_folder
from teem.engine.native.calling import Native
from teem.engine.native.in_process import unsealed

ROOT = Path(__file__).parents[2]
HEADER = ROOT / "engine" / "include" / "teem.h"
_USERS = ("examples/c", "benchmarks", "tests/library/programs")
_SOURCES = sorted((ROOT / "engine" / "src").glob("*.c"))


class Extension(NamedTuple):
    """C that goes into a library beside the engine, for a host that loads plug-ins."""

    sources: list[Path]
    flags: list[str]


_NO_EXTENSION = Extension([], [])


def build(
    target: Target,
    folder: Path,
    *,
    for_python: bool = False,
    extension: Extension = _NO_EXTENSION,
    keeps_names: bool = False,
) -> Path:
    """The library for Python also has what only Python calls, and a list of its contents beside it."""
    built = units(cache_folder() / "modules")
    natives = [each for module in built for each in natives_of(module)]
    api, homes = glue.api_of(natives), {each.symbol: each.function.__module__ for each in natives}
    modules = list(built) if for_python else _needed(built, homes, (homes[each.symbol] for each in api))
    is_wasm = target.triple.startswith("wasm")
    compile_one = functools.partial(
        _cached, webassembly.optimized if is_wasm else objects.object_codes, target
    )
    with ProcessPoolExecutor() as pool:
        codes = [
            code for some in pool.map(compile_one, (built[name].bitcode for name in modules)) for code in some
        ]
    if is_wasm:
        entries = sorted(each.symbol for each in api)
        codes = _cached(webassembly.whole_program, target, codes, entries, core.other_methods())
    with _glued(natives if for_python else api) as flags:
        flags += extension.flags + ["-DFOR_PYTHON"] * for_python
        sources = _SOURCES + extension.sources
        linking.link(target, codes, sources, folder / target.library, flags, keeps_names=keeps_names)
    if for_python:
        rules = {number: rule for unit in built.values() for number, rule in unit.rules.items()}
        (folder / "contents.json").write_text(json.dumps({"natives": list(homes), "rules": rules}))
    return folder / target.library


def lint(extension: Extension = _NO_EXTENSION) -> int:
    """Run clang-tidy on an extension, or else on the library's C and its users, and return its status."""
    files = [*_SOURCES, *(file for folder in _USERS for file in sorted((ROOT / folder).glob("*.c")))]
    with _glued(glue.api_of([each for module in marked() for each in natives_of(module)])) as flags:
        flags += subprocess.check_output(["sdl2-config", "--cflags"], text=True).split()
        tidy = Path(sys.executable).with_name("clang-tidy")
        return subprocess.run(
            [tidy, "--quiet", *(extension.sources or files), "--", *flags, *extension.flags]
        ).returncode


@contextlib.contextmanager
def _glued(natives: list[Native]) -> Iterator[list[str]]:
    """Gives the C compiler's flags, for as long as the files that `teem.c` includes exist."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "natives.inc").write_text(glue.natives_table(natives))
        by_name = {each.function.__name__: each for each in glue.api_of(natives)}
        Path(folder, "functions.inc").write_text(glue.functions(HEADER.read_text(), by_name))
        yield [f"-I{folder}", f"-I{HEADER.parent}"]


def _needed(built: dict[str, Unit], homes: dict[str, str], roots: Iterable[str]) -> list[str]:
    needed = list(dict.fromkeys(roots))
    for module in needed:
        # Compiled code calls a native function by its symbol and an ending.
        called = (
            each.name.rpartition(".")[0] for each in llvm.parse_bitcode(built[module].bitcode).functions
        )
        needed += sorted({homes[name] for name in called if name in homes} - set(needed))
    return sorted(needed)


def _cached(compile_for: Callable[..., list[bytes]], target: Target, *sources: Any) -> list[bytes]:
    recipe = [Path(inspect.getfile(each)).read_bytes() for each in (objects, compile_for)]
    key = repr((recipe, target.triple, target.baseline, target.avx2, sources))
    file = cache_folder() / "modules" / f"{target.folder}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
    with contextlib.suppress(OSError, ValueError):
        codes = unsealed(file.read_bytes())
        file.touch()
        return codes
    store(file, codes := compile_for(*sources, target))
    return codes
