"""A package for three.js. Pictures are PNGs, and other textures are their bare texels."""

from pathlib import Path

import numpy as np

from teem.export.info import BakeInfo
from teem.export.package import Engine, write_package
from teem.export.skins import png
from teem.export.tracks import Frames


def write_three(path: Path, info: BakeInfo, frames: Frames) -> None:
    write_package(path, info, frames, Engine("three", "animal.glsl", _write_texture))


def _write_texture(stem: Path, texels: np.ndarray) -> str:
    is_picture = texels.dtype == np.uint8
    path = Path(f"{stem}.png" if is_picture else f"{stem}.bin")
    path.write_bytes(png(texels) if is_picture else texels.tobytes())
    return path.name
