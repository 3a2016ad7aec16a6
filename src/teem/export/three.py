"""A package for three.js. Pictures are PNGs, and other textures are their bare texels."""

import re
from pathlib import Path

import numpy as np

from teem.export.info import BakeInfo
from teem.export.package import PLAYERS, Engine, write_package
from teem.export.skins import png
from teem.export.tracks import Frames

_MODULES = ("materials.js", "troupe.js", "troupes.js", "frames.js", "flock.js")
_HEAD = """// A new bake replaces this file, so extend it instead of editing it.
import * as THREE from "three";
"""


def write_three(path: Path, info: BakeInfo, frames: Frames) -> None:
    write_package(path, info, frames, Engine(_write_player, _write_texture))


def _write_player(folder: Path) -> None:
    """The modules become one file, which users can copy among their sources."""
    sources = [(PLAYERS / "three" / name).read_text(encoding="utf-8") for name in _MODULES]
    script = "\n".join([_HEAD, *(re.sub(r"(?m)^import .*\n", "", each) for each in sources)])
    (folder / "flock.js").write_bytes(script.encode())
    (folder / "index.html").write_bytes((PLAYERS / "three" / "index.html").read_bytes())


def _write_texture(stem: Path, texels: np.ndarray) -> str:
    is_picture = texels.dtype == np.uint8
    path = Path(f"{stem}.png" if is_picture else f"{stem}.bin")
    path.write_bytes(png(texels) if is_picture else texels.tobytes())
    return path.name
