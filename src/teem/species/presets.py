"""Finding a species or a scene, which may be built in or a file."""

import functools
import os
from pathlib import Path
from typing import Literal

from teem.errors import TeemError, unknown
from teem.files import PathLike, existing_file

Kind = Literal["species", "scene"]

_FOLDERS = {
    kind: Path(__file__).parents[1] / "presets" / name
    for kind, name in (("species",) * 2, ("scene", "scenes"))
}


@functools.cache
def built_in(kind: Kind) -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDERS[kind].glob("*.toml"))}


def plain_name(name: str) -> str:
    """`Cabbage White` is `cabbage_white`."""
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def locate(kind: Kind, name: PathLike, folder: Path | None = None) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise TeemError(f"a {kind} should be a built-in name or the path of a TOML file, not {name!r}")
    presets = built_in(kind)
    if isinstance(name, str) and plain_name(name) in presets:
        return presets[plain_name(name)]
    try:
        return existing_file(name, folder)
    except TeemError:
        if isinstance(name, str) and not set(name) & set("./\\"):
            raise TeemError(unknown(kind, name, presets)) from None
        raise


def summary(path: Path) -> str:
    """A preset's opening comment line."""
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
