"""Running Blender's own importers, and seeing what they made."""

from pathlib import Path
from typing import Any

import bpy

from .bake import UserError

_KINDS = (
    "objects",
    "meshes",
    "armatures",
    "actions",
    "cameras",
    "lights",
    "collections",
    "materials",
    "images",
)


def imported(path: Path) -> dict[str, list[Any]]:
    """What is new, by kind."""
    before = {kind: set(getattr(bpy.data, kind)) for kind in _KINDS}
    try:
        if path.suffix.lower() == ".obj":
            bpy.ops.wm.obj_import(filepath=str(path))
        else:
            bpy.ops.import_scene.gltf(filepath=str(path))
    except (RuntimeError, AttributeError) as error:
        raise UserError(f"{path}: Blender can't import it ({str(error).strip().splitlines()[-1]})") from None
    return {kind: [each for each in getattr(bpy.data, kind) if each not in before[kind]] for kind in _KINDS}
