"""PyInstaller reads this file's globals, and calls `hook` once it has followed the program's imports."""

from pathlib import Path
from typing import Any

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

import teem
from teem.engine.native.library import PREBUILT
from teem.freezing.needs import EXTRAS, LARGE_LIBRARIES, libraries_for

if not PREBUILT.is_dir():
    raise SystemExit(
        "this copy of teem has no engine in it; run `make wheel`, and install the wheel from dist"
    )

_PACKAGE = Path(teem.__file__).parent
# A program that wants one of these imports it by name. The players are data.
_NOT_IMPORTED_LAZILY = (
    "teem.__main__",
    "teem.adapters",
    "teem.cli",
    "teem.freezing",
    "teem.export.players",
    "teem.engine.compile",
    "teem.engine.cuda",
)
_MODULES = [
    ".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(_PACKAGE.rglob("*.py"))
]

hiddenimports = [name for name in _MODULES if not name.startswith(_NOT_IMPORTED_LAZILY)]
excludedimports = [*LARGE_LIBRARIES, *EXTRAS, "numba", "llvmlite"]
datas = collect_data_files("teem")
binaries = collect_dynamic_libs("teem")


def hook(api: Any) -> None:
    graph = api.module_graph
    users = {name for module in _MODULES for name in graph.get_code_using(module)} - set(_MODULES)
    libraries = libraries_for(Path(graph.find_node(name).filename) for name in users)
    api.add_imports(*libraries)
    if "av" in libraries:
        api.add_imports("av.video.reformatter")
    if "OpenEXR" in libraries:
        api.add_imports("Imath")
    if "rasterio" in libraries:
        # Its compiled modules import the others, which PyInstaller can't see.
        unused = "rasterio.rio", "rasterio.plot"
        api.add_imports(*collect_submodules("rasterio", lambda name: not name.startswith(unused)))
        api.add_datas(collect_data_files("rasterio", includes=["gdal_data", "proj_data"]))
    if "imgui_bundle" in libraries:
        api.add_datas(collect_data_files("imgui_bundle", includes=["assets/fonts/Roboto/Roboto-Regular.ttf"]))
