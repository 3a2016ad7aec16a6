"""The npm package."""

import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from engine.libraries import ROOT, build
from engine.targets import TARGETS
from engine.webassembly import OPTIONAL_METHOD

from engine import presets
from teem.engine.disk_cache import cached
from teem.version import __version__
from web import generated
from web.ordering import with_ranks_as_names
from web.splitting import REST, split

SOURCE = ROOT / "web"
_ENTRIES = {"index": "index.ts", "three": "three/index.ts", "canvas": "canvas/index.ts"}
_FEATURES = ("simd", "bulk-memory", "nontrapping-float-to-int", "sign-ext")
# Of two equal functions wasm-opt keeps the earlier, which must be the core's.
_KEEPING_APART = ("--debuginfo", "--reorder-functions-by-name", f"--no-inline={OPTIONAL_METHOD}*")
# A second round finds more. The lowest addresses are the far end of the stack, which nothing reaches.
_SHRINKING = ("--low-memory-unused", "-Os", "-Os", "--reorder-functions")


def run_tool(name: str, *arguments: object) -> None:
    subprocess.run([ROOT / "node_modules" / ".bin" / name, *map(str, arguments)], check=True, cwd=ROOT)


def write_package(folder: Path) -> None:
    """Everything that goes into the tarball."""
    generated.write()
    (folder / "presets").mkdir(parents=True)
    write_engine(folder)
    with ProcessPoolExecutor() as pool:
        for name, data in zip(presets.files(), pool.map(presets.preset, presets.files()), strict=True):
            (folder / name).write_bytes(data)

    write_scripts(folder)


def write_engine(folder: Path) -> None:
    file = build(TARGETS["wasm"], folder, keeps_names=True)
    # wasm-opt leaves out some passes while a module has DWARF.
    named = _optimized(file.read_bytes(), "--debuginfo", "--strip-dwarf", "--strip-producers")
    ranked, kept = with_ranks_as_names(_optimized(named, *_KEEPING_APART, *_SHRINKING))
    core, rest = split(_optimized(ranked, "--reorder-functions-by-name"), kept)
    file.write_bytes(core)
    file.chmod(0o644)
    (folder / REST).write_bytes(rest)


def write_scripts(folder: Path) -> None:
    entries = (f"{name}={SOURCE / 'src' / file}" for name, file in _ENTRIES.items())
    options = "--bundle", "--splitting", "--format=esm", "--external:three", "--log-level=warning"
    run_tool("esbuild", *entries, *options, "--minify-syntax", "--minify-whitespace", f"--outdir={folder}")
    run_tool("tsc", "-p", SOURCE / "tsconfig.types.json", "--outDir", folder / "types")
    manifest = json.loads((SOURCE / "package.json").read_text()) | {"version": __version__}
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    for file in (SOURCE / "README.md", ROOT / "LICENSE"):
        shutil.copy(file, folder)


def pack(folder: Path, destination: Path) -> None:
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", destination], cwd=folder, check=True)


@cached
def _optimized(wasm: bytes, *passes: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "teem.wasm")).write_bytes(wasm)
        run_tool("wasm-opt", *passes, *(f"--enable-{each}" for each in _FEATURES), file, "-o", file)
        return file.read_bytes()
