"""Wavefront material libraries: the diffuse color, its texture and the opacity."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.readers.companions import Pictures, find_companion, read_whole
from teem.readers.model import WHITE, AlphaMode, Material, Wrap, srgb_from_linear
from teem.readers.wavefront import name_in, numbers, statements, text_of

_MAP_OPTION = re.compile(
    r"-(s|o|t|mm|bm|boost|texres|blendu|blendv|cc|clamp|imfchan|type|colorspace)"
    r"((?:\s+[-+]?[\d.,]+(?=\s))+|\s+\S+)\s+"
)


class MappedMaterial(NamedTuple):
    material: Material = Material()
    uv_scale: tuple[float, float] = (1.0, 1.0)
    uv_offset: tuple[float, float] = (0.0, 0.0)


class _Entry(NamedTuple):
    path: Path
    is_linear: bool
    statements: dict[str, str]


class Library:
    """The materials that an OBJ file names. Only the textures of those that it uses are read."""

    def __init__(self, model: Path, mentions: list[str], omissions: list[str]) -> None:
        self._omissions = omissions
        self._pictures = Pictures(omissions)
        self._entries: dict[str, _Entry] = {}
        self._files: set[Path] = set()
        self._model_folder = model.parent
        for mention in dict.fromkeys(mentions):
            self._add(mention, model)
        self._is_complete = bool(mentions) and not omissions

    def look(self, name: str | None) -> MappedMaterial:
        if name is None or name not in self._entries:
            # Blender writes these two for a face with no material.
            if self._is_complete and name not in (None, "", "(null)", "None"):
                self._omissions.append(f"the material {name!r} is in no .mtl file; export them together")
            return MappedMaterial()
        try:
            look = self._look(self._entries[name])
            return look._replace(material=look.material._replace(name=name))
        except (ValueError, IndexError):
            self._omissions.append(f"the material {name!r} has a broken number; export it again")
            return MappedMaterial()

    def _add(self, mention: str, model: Path) -> None:
        # A mention is one name with spaces in it, or several names.
        whole = find_companion(mention, model.parent)
        names = [mention] if whole else re.split(r"(?<=\.mtl)\s+", mention, flags=re.IGNORECASE)
        for name in names:
            # Renaming both files leaves the old name inside.
            path = find_companion(name, model.parent) or find_companion(f"{model.stem}.mtl", model.parent)
            try:
                if path is None:
                    raise TeemError("is missing; put it beside the model")
                if path.resolve() not in self._files:
                    self._files.add(path.resolve())
                    self._read(path)
            except TeemError as error:
                self._omissions.append(f"the material file {name!r} {error}")

    def _read(self, path: Path) -> None:
        text = text_of(read_whole(path))
        # Blender writes its linear colors as they are. Other programs write what the screen shows.
        is_linear = text.lstrip().startswith("# Blender")
        current: dict[str, str] = {}
        for _, keyword, rest in statements(text):
            if keyword == "newmtl":
                current = {}
                self._entries[name_in(rest)] = _Entry(path, is_linear, current)
            else:
                current[keyword] = rest

    def _look(self, entry: _Entry) -> MappedMaterial:
        said = entry.statements
        name, options = _map(said.get("map_kd", ""))
        texture = None
        if name:
            path = find_companion(name, entry.path.parent) or find_companion(name, self._model_folder)
            texture = self._pictures.from_file(path, name)
        red, green, blue = _diffuse(entry, is_textured=texture is not None)
        opacity = _opacity(said)
        is_cut_out = texture is not None and texture.shape[2] == 4
        mode: AlphaMode = "blend" if opacity < 1 else "mask" if is_cut_out else "opaque"
        wrap: Wrap = "clamp" if options.get("clamp") == "on" else "repeat"
        scale, offset = [*_finite(options.get("s", "")), 1, 1], [*_finite(options.get("o", "")), 0, 0]
        material = Material((red, green, blue, opacity), texture, alpha_mode=mode, wrap=(wrap, wrap))
        return MappedMaterial(material, (scale[0], scale[1]), (offset[0], offset[1]))


def _map(rest: str) -> tuple[str, dict[str, str]]:
    options, start = {}, 0
    while match := _MAP_OPTION.match(rest, start):
        options[match[1]], start = match[2].strip(), match.end()
    return name_in(rest[start:]), options


def _diffuse(entry: _Entry, is_textured: bool) -> list[float]:
    color = _finite(entry.statements.get("kd", ""))
    # Maya writes black beside a texture, and means the texture alone.
    if is_textured and not any(color):
        return list(WHITE[:3])
    if not color:
        return list(Material().color[:3])
    rgb = np.clip(np.broadcast_to(color[:3], 3), 0, 1)
    return (srgb_from_linear(rgb) if entry.is_linear else rgb).tolist()


def _opacity(said: dict[str, str]) -> float:
    if "d" in said:
        opacity = _finite(said["d"].removeprefix("-halo"))[0]
    else:
        opacity = 1 - _finite(said.get("tr", "0"))[0]
    # Exporters disagree on which end is opaque, and none means a wholly unseen surface.
    return opacity if 0 < opacity < 1 else 1.0


def _finite(rest: str) -> list[float]:
    values = numbers(rest)
    if not all(map(math.isfinite, values)):
        raise ValueError(rest)
    return values
