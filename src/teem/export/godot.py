"""A package for Godot 4.

Its textures are `Image`s in Godot's own binary format. Those need no import, which could compress them, and
go into an exported game with no filter set, which a file of bare numbers would not.
"""

import struct
from pathlib import Path

import numpy as np

from teem.export.info import BakeInfo
from teem.export.package import PLAYERS, Engine, write_package
from teem.export.tracks import Frames

_MAGIC = b"RSRC"
_ENGINE_VERSION, _FORMAT_VERSION = (4, 0), 4
_HAS_NAMED_IDS = 1
_RESERVED_WORDS = 11
_BOOL, _INT, _STRING, _DICTIONARY, _BYTES = 2, 3, 5, 26, 31
_IMAGE_FORMATS = {"uint8": "RGBA8", "uint32": "RGBA8", "float16": "RGBAHalf"}


def write_godot(path: Path, info: BakeInfo, frames: Frames) -> None:
    write_package(path, info, frames, Engine(_write_player, _write_image))


def _write_player(folder: Path) -> None:
    for file in (PLAYERS / "godot").iterdir():
        (folder / file.name).write_bytes(file.read_bytes())


def _write_image(stem: Path, texels: np.ndarray) -> str:
    header = b"".join(
        [
            _MAGIC + _words(False, False, *_ENGINE_VERSION, _FORMAT_VERSION),  # big-endian? doubles?
            _text("Image") + bytes(8) + _words(_HAS_NAMED_IDS) + bytes(8 + 4 * _RESERVED_WORDS),
            _words(1) + _text("data"),  # the names of properties
            _words(0),  # other files that it needs
            _words(1) + _text("local://image"),  # its resources, each followed by where it starts
        ]
    )
    data = {
        "width": _words(_INT, texels.shape[1]),
        "height": _words(_INT, texels.shape[0]),
        "format": _words(_STRING) + _text(_IMAGE_FORMATS[texels.dtype.name]),
        "mipmaps": _words(_BOOL, False),
        "data": _words(_BYTES, texels.nbytes),
    }
    path = Path(f"{stem}.res")
    with path.open("wb") as file:
        file.write(header + struct.pack("<Q", len(header) + 8))
        file.write(_text("Image") + _words(1, 0, _DICTIONARY, len(data)))  # one property, of name 0
        file.write(b"".join(_words(_STRING) + _text(key) + value for key, value in data.items()))
        file.write(np.ascontiguousarray(texels).data)
        file.write(_MAGIC)
    return path.name


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _text(text: str) -> bytes:
    return _words(len(text) + 1) + text.encode("ascii") + b"\0"
