"""Which of teem's large libraries a program needs, by the names of teem that its source uses."""

import ast
from collections.abc import Iterable
from pathlib import Path

_DRAWING, _MAPS = ("moderngl", "av"), ("osmium", "pyproj")
_ELEVATION = ("rasterio", "OpenEXR", "pyproj")
_WINDOW = (*_DRAWING, *_MAPS, *_ELEVATION, "glfw", "imgui_bundle", "tomlkit")
_NEEDS = {
    "render": _DRAWING,
    "view": _WINDOW,
    "viewer": _WINDOW,
    "City": _MAPS,
    "measure": ("clevercsv", "pyproj"),
    "load": (*_MAPS, *_ELEVATION),
    "Terrain.from_file": _ELEVATION,
}
LARGE_LIBRARIES = sorted({library for libraries in _NEEDS.values() for library in libraries})
EXTRAS = ["cuda", "distributed", "matplotlib", "pxr", "pyarrow"]
"""These go along only if the program imports them itself."""


def libraries_for(sources: Iterable[Path]) -> list[str]:
    """Where a source can't be read, or takes `*` from teem, all of them."""
    try:
        names = {name for source in sources for name in _names_used(ast.parse(source.read_bytes()))}
    except (OSError, SyntaxError, ValueError):
        return LARGE_LIBRARIES
    if "*" in names:
        return LARGE_LIBRARIES
    return sorted({library for name in names for library in _NEEDS.get(name, ())})


def _names_used(tree: ast.AST) -> set[str]:
    """What follows `teem.`, or is imported from teem."""
    paths, aliases = set(), {"teem"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            paths |= {each.name for each in node.names}
            aliases |= {each.asname for each in node.names if each.name == "teem" and each.asname}
        elif isinstance(node, ast.ImportFrom):
            paths |= {f"{node.module}.{each.name}" for each in node.names}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in aliases:
            paths.add(f"teem.{node.attr}")
    names = {path.split(".")[1] for path in paths if path.startswith("teem.")}
    # Generated ground does without GDAL, which is over 100 MB.
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    if "from_file" in attributes and any(path.endswith(".Terrain") for path in paths):
        names.add("Terrain.from_file")
    return names
