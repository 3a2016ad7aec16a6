"""The bake's habitat, as plain meshes under one empty, and its sun."""

import collections
import hashlib
import math
import tempfile
from pathlib import Path
from typing import Any

import bpy

from .bake import Bake
from .importing import imported
from .keys import drive_by_keys

SUN_STRENGTH = 4.0
_EARLY_FRAMES = 0.01


def refresh(holder: Any, glb: bytes) -> None:
    """New meshes replace the old, if they differ. Materials of the artist's own go on to their like."""
    digest = hashlib.sha256(glb).hexdigest()
    if holder.get("teem_digest") == digest:
        return
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "habitat.glb").write_bytes(glb)
        new = imported(Path(folder, "habitat.glb"))
    old = [each for each in holder.children_recursive if "teem_prop" in each]
    meshes = {each.data for each in old if each.data}
    materials = {each.data.get("teem_part"): each.active_material for each in old if each.data}
    bpy.data.batch_remove(old)
    bpy.data.batch_remove([each for each in meshes if not each.users])

    counts = collections.Counter[str]()
    for material in new["materials"]:
        material["teem_prop"] = True
    for mesh in new["meshes"]:
        kind = mesh.name.partition(".")[0]
        counts[kind] += 1
        mesh["teem_part"] = f"{kind} {counts[kind]}"
        if (material := materials.get(mesh["teem_part"])) and "teem_prop" not in material:
            mesh.materials[0] = material
    was_in, goes_in = bpy.context.collection, holder.users_collection[0]
    kept = {each for each in new["objects"] if each.type == "MESH" or "teem_solid" in each}
    for each in kept:
        each.parent, each["teem_prop"] = each.parent if each.parent in kept else holder, True
        if was_in != goes_in:
            was_in.objects.unlink(each)
            goes_in.objects.link(each)
    bpy.data.batch_remove([each for each in new["objects"] if each not in kept])
    holder["teem_digest"] = digest


def animate_solids(holder: Any, root: Any, bake: Bake) -> None:
    for node in holder.children:
        if solid := bake.solids.get(node.get("teem_solid")):
            node.name, node.rotation_mode, node.scale = solid.name, "QUATERNION", (1, 1, 1)
            for column, values in enumerate(solid.poses.T):
                path, index = ("location", column) if column < 3 else ("rotation_quaternion", column - 3)
                drive_by_keys(node, path, index, root, bake, solid.frames, values)
            if not solid.frames[0] and solid.stop >= bake.frames:
                continue
            is_hidden = {0: True, int(solid.frames[0]): False, solid.stop: True}
            # A little early, since the frame that a driver works out may be rounded down.
            frames, values = [each - _EARLY_FRAMES for each in is_hidden], [*is_hidden.values()]
            for part in node.children:
                for path in ("hide_viewport", "hide_render"):
                    drive_by_keys(part, path, -1, root, bake, frames, values, "CONSTANT")


def aim_sun(sun: Any, sky: dict[str, Any]) -> None:
    sun.rotation_euler = math.radians(90 - sky["sun_elevation"]), 0, math.radians(180 - sky["sun_azimuth"])
