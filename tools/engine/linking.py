"""Linking machine code and C into a library for any target, with Zig."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from engine.targets import Target

_WASM_STACK_BYTES = 1 << 20

_C_FLAGS = ("-std=c11", "-O2", "-DNDEBUG", "-ffp-contract=off", "-fvisibility=hidden", "-Wall", "-Wextra")


def link(
    target: Target,
    objects: Sequence[bytes],
    c_sources: Sequence[Path],
    output: Path,
    flags: Sequence[str] = (),
    *,
    keeps_names: bool = False,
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
        command += [f"-mcpu={target.zig_cpu}", *_C_FLAGS, *flags]
        if target.system == "emscripten":
            steps = _side_module_steps(target, command, c_sources, files)
        else:
            steps = [
                [*command, "-g" if keeps_names else "-s", *_link_flags(target, output), *c_sources, *files]
            ]
        steps[-1] += ["-o", output]
        if any(subprocess.run(step).returncode for step in steps):
            raise RuntimeError(f"{output.name} can't be linked, for the reason above.")


def _side_module_steps(
    target: Target, compiler: list[str], c_sources: Sequence[Path], objects: list[Path]
) -> list[list[str | Path]]:
    """A module that Emscripten's `dlopen` loads. It uses its host's C library, and one thread."""
    compiled = {each: objects[0].with_name(f"{each.stem}.o") for each in c_sources}
    steps = [
        [*compiler, "-fPIC", "-D_Thread_local=", "-c", each, "-o", own] for each, own in compiled.items()
    ]
    flags = [
        "--experimental-pic",
        "-shared",
        "-Bsymbolic",
        "--unresolved-symbols=import-dynamic",
        "--strip-all",
    ]
    flags += ["--shared-memory", "--max-memory=2147483648", "--no-check-features"] * target.shares_memory
    return [*steps, [sys.executable, "-m", "ziglang", "wasm-ld", *flags, *compiled.values(), *objects]]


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
