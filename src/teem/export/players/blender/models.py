"""The materials of the artist's own model."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from .bake import Arrays, UserError
from .importing import imported
from .materials import animal_color
from .wiring import Wiring

_SUFFIXES = (".glb", ".gltf", ".obj")
_NUMBER = re.compile(r"\.\d{3,}$")  # which Blender adds to a name that is taken
_UNNAMED = re.compile(r"Material([._]\d+)?")
_LEAST_TINT = 0.01


def model_materials(body: Arrays, names: list[str], folder: Path, notes: list[str]) -> dict[str, Any]:
    """The material for each name: this file's own of that name, or else the one in the model's file.

    A material that reads vertex colors is left out, since a bake keeps only their product with its color.
    """
    tint = float(body["dye"].sum() / max((body["colors"] + body["dye"]).sum(), 1e-9))
    found = {
        name: material.copy() if tint > _LEAST_TINT else material
        for name in names
        if (material := bpy.data.materials.get(name)) and not _UNNAMED.fullmatch(name)
        if "teem_tinted" not in material and not _nodes(material, "VERTEX_COLOR", "MAPPING", "UVMAP")
    }
    if missing := [name for name in names if name not in found]:
        try:
            found |= _from_file(_located(str(body["source_file"]), folder), missing)
        except UserError as error:
            notes.append(f"{error}. The animals have the bake's copy of its colors instead")
    if tint > _LEAST_TINT:
        for material in found.values():
            _tint(material, tint)
    return found


def _located(file: str, folder: Path) -> Path:
    name = PureWindowsPath(file).name
    for path in (Path(file), folder / name, Path(bpy.data.filepath).parent / name):
        if path.suffix.lower() in _SUFFIXES and path.is_file():
            return path
    raise UserError(f"{file}: no such model; put it beside the bake")


def _from_file(path: Path, names: list[str]) -> dict[str, Any]:
    new = imported(path)
    materials, images, found = new.pop("materials"), new.pop("images"), {}
    bpy.data.batch_remove([each for kind in new.values() for each in kind])
    for name in names:
        alike = [each for each in materials if each.name == name] or [
            each
            for each in materials
            if _NUMBER.sub("", each.name) == _NUMBER.sub("", name)
            or (not name and _UNNAMED.fullmatch(each.name))
        ]
        if len(alike) == 1 and not _nodes(alike[0], "VERTEX_COLOR"):
            found[name] = alike[0]
            # The bake has one set of UVs, with the file's transform worked in.
            for node in _nodes(alike[0], "MAPPING"):
                node.mute = True
            for node in _nodes(alike[0], "UVMAP", "NORMAL_MAP"):
                node.uv_map = ""
    for unused in [each for each in materials if each not in found.values()]:
        bpy.data.materials.remove(unused)
    for image in images:
        if not image.users:
            bpy.data.images.remove(image)
    return found


def _nodes(material: Any, *types: str) -> list[Any]:
    return [node for node in material.node_tree.nodes if node.type in types] if material.node_tree else []


def _tint(material: Any, tint: float) -> None:
    wiring, material["teem_tinted"] = Wiring(material.node_tree), True
    for node in _nodes(material, "BSDF_PRINCIPLED"):
        base = node.inputs["Base Color"]
        color = base.links[0].from_socket if base.links else tuple(base.default_value)
        # A Mix node has sockets for each of its types, and these are for colors.
        inputs = {0: tint, 6: color, 7: animal_color(wiring)}
        wiring.feed(base, wiring.out("ShaderNodeMix", inputs, data_type="RGBA", blend_type="MULTIPLY"))
        wiring.lay_out()
