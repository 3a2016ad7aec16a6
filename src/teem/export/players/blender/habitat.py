"""The bake's habitat, as plain meshes under one empty, and its sun."""

import collections
import hashlib
import math
import tempfile
from pathlib import Path
from typing import Any

import bpy

from .importing import imported

SUN_STRENGTH = 4.0


def refresh(holder: Any, glb: bytes) -> None:
    """New meshes replace the old, if they differ. Materials of the artist's own go on to their like."""
    digest = hashlib.sha256(glb).hexdigest()
    if holder.get("teem_digest") == digest:
        return
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "habitat.glb").write_bytes(glb)
        new = imported(Path(folder, "habitat.glb"))
    old = [each for each in holder.children if "teem_prop" in each]
    meshes = {each.data for each in old}
    materials = {each.data.get("teem_part"): each.active_material for each in old}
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
    for each in new["objects"]:
        if each.type == "MESH":
            each.parent, each["teem_prop"] = holder, True
            if was_in != goes_in:
                was_in.objects.unlink(each)
                goes_in.objects.link(each)
    bpy.data.batch_remove([each for each in new["objects"] if each.type != "MESH"])
    holder["teem_digest"] = digest


def aim_sun(sun: Any, sky: dict[str, Any]) -> None:
    sun.rotation_euler = math.radians(90 - sky["sun_elevation"]), 0, math.radians(180 - sky["sun_azimuth"])
