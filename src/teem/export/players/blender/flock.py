"""All that one bake becomes: an empty that holds the settings, and the objects that belong to it."""

import json
import math
import re
from pathlib import Path
from typing import Any

import bpy

from . import camera, habitat, instancers
from .bake import Bake, UserError
from .player import SETTINGS

_RANGE = re.compile(r"(\d{1,18})(?:-(\d{1,18}))?")


def root_of(member: Any) -> Any:
    """The empty of the flock that this object is part of, or None."""
    while member and "teem_file" not in member:
        member = member.get("teem_root") or member.parent
    return member


def members(root: Any) -> list[Any]:
    return [each for each in bpy.data.objects if each.get("teem_root") == root and each.users_collection]


def new_root(name: str, parent: Any, start_frame: float) -> Any:
    collection, root = bpy.data.collections.new(name), bpy.data.objects.new(name, None)
    parent.children.link(collection)
    collection.objects.link(root)
    for key, setting in SETTINGS.items():
        root[key] = setting.default
        root.id_properties_ui(key).update(
            default=setting.default, min=setting.least, max=setting.most, description=setting.about
        )
    root["start_frame"] = float(start_frame)
    return root


def refresh(root: Any, bake: Bake, scene: Any) -> list[str]:
    """Make or renew its objects. Returns what the artist should know."""
    notes: list[str] = []
    parts: dict[str, list[Any]] = {}
    for each in members(root):
        parts.setdefault(each["teem_part"], []).append(each)

    def made(key: str, name: str, data: Any) -> list[Any]:
        member = bpy.data.objects.new(name, data)
        member.parent, member["teem_root"], member["teem_part"] = root, root, key
        root.users_collection[0].objects.link(member)
        return [member]

    for instances in bake.instance_sets:
        key = json.dumps([instances.group, instances.kind])
        for instancer in parts.pop(key, None) or made(
            key, instances.name, bpy.data.meshes.new(instances.name)
        ):
            instancer["teem_group"] = instances.group
            instancers.refresh(instancer, root, bake, instances, notes)
    for instancer in (each for leftover in parts.values() for each in leftover):
        instancers.empty(instancer)
    hide(root, root.get("teem_hidden", ""))

    if root["teem_habitat"] and bake.habitat is None:
        notes.append(f"{bake.path.name} has no meshes of its habitat; bake it with --habitat")
    elif root["teem_habitat"] and bake.habitat:
        if "habitat" not in parts:
            parts["habitat"] = made("habitat", f"{root.name} habitat", None)
            (sun,) = made("sun", f"{root.name} sun", bpy.data.lights.new(root.name, "SUN"))
            sun.data.energy = habitat.SUN_STRENGTH
            habitat.aim_sun(sun, bake.sky)
        habitat.refresh(parts["habitat"][0], bake.habitat)
        habitat.animate_solids(parts["habitat"][0], root, bake)
    if root["teem_camera"]:
        if "camera" not in parts:
            parts["camera"] = made("camera", f"{root.name} camera", bpy.data.cameras.new(root.name))
            scene.camera = parts["camera"][0]
            camera.set_up(scene.camera.data)
        camera.animate(parts["camera"][0], root, bake)
    if bake.origin.any():
        notes.append(
            f"Blender's origin is at {', '.join(f'{each:g}' for each in bake.origin)} in teem's world"
        )
    root["teem_origin"], root["teem_seconds"] = bake.origin.tolist(), bake.frames / bake.fps
    return list(dict.fromkeys(notes))


def file_of(root: Any) -> Path:
    return Path(bpy.path.abspath(root["teem_file"], library=root.library))


def fit_scene(root: Any, scene: Any) -> None:
    """Make the scene's range the bake's, at the scene's own frame rate."""
    frames = root["teem_seconds"] * scene.render.fps / scene.render.fps_base / (root["speed"] or 1)
    scene.frame_start = math.ceil(root["start_frame"])
    scene.frame_end = scene.frame_start + max(round(frames), 1) - 1


def hide(root: Any, text: str) -> None:
    """Hide just the animals that a text such as "3, 7, 10-20" names."""
    ranges = []
    for word in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split():
        if not (match := _RANGE.fullmatch(word)):
            raise UserError(f"{word!r} is not an id; list them like this: 3, 7, 10-20")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        ranges.append((first, last))
    for instancer in members(root):
        instancers.hide(instancer, ranges)
    root["teem_hidden"] = text


def nearest_animal(root: Any, point: Any, depsgraph: Any) -> int | None:
    parents = {each for each in members(root) if instancers.modifier_of(each)}
    # An instance's own id follows the number of its mesh within it.
    found = [
        ((each.matrix_world.translation - point).length, each.persistent_id[1])
        for each in depsgraph.object_instances
        if each.is_instance and each.parent.original in parents
    ]
    return min(found)[1] if found else None
