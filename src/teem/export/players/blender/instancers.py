"""One object for each instance set. Its mesh is one animal, and its modifier makes the rest."""

import json
from typing import Any

import bpy
import numpy as np

from . import tables
from .bake import Bake, InstanceSet
from .body import fill, shape_of
from .materials import own_material, repaint, style_of
from .models import model_materials
from .player import SETTINGS, TABLES, input_key, player
from .wiring import drive


def modifier_of(instancer: Any) -> Any:
    modifiers = (each for each in instancer.modifiers if each.type == "NODES" and each.node_group)
    return next((each for each in modifiers if "teem_player" in each.node_group), None)


def refresh(instancer: Any, root: Any, bake: Bake, instances: InstanceSet, notes: list[str]) -> None:
    shape, modifier = shape_of(instances.body), modifier_of(instancer) or _new_modifier(instancer, root)
    # Where the body is the same, the artist's UVs and faces' materials stay.
    if instancer.data.get("teem_shape") != shape.digest():
        if instancer.data.users > 1:
            instancer.data = instancer.data.copy()
        fill(instancer.data, shape)
        instancer.data["teem_shape"] = shape.digest()
    _assign_materials(instancer.data, bake, instances, notes)
    columns = {
        "Tracks": tables.track_columns(bake, instances),
        "Frames": tables.frame_columns(bake, instances, shape.poses.shape[2]),
        "Poses": {"position": shape.poses.reshape(-1, 3)},
    }
    empty(instancer)
    for name in TABLES:
        modifier[input_key(modifier, name)] = tables.table(f".{instances.name} {name.lower()}", columns[name])


def empty(instancer: Any) -> None:
    """Make an object show no animals, and keep all else for a later bake that has them again."""
    if modifier := modifier_of(instancer):
        for key in (input_key(modifier, name) for name in TABLES):
            old, modifier[key] = modifier.get(key), None
            if old and not old.users:
                bpy.data.meshes.remove(old.data)
        instancer.update_tag()


def hide(instancer: Any, ranges: list[tuple[int, int]]) -> None:
    modifier = modifier_of(instancer)
    if modifier and (tracks := modifier.get(key := input_key(modifier, "Tracks"))):
        if tracks.users > 1:  # as after the artist has duplicated the flock
            modifier[key] = tracks = tracks.copy()
            tracks.data = tracks.data.copy()
        tables.hide(tracks, ranges)
        instancer.update_tag()


def _new_modifier(instancer: Any, root: Any) -> Any:
    modifier = instancer.modifiers.new("teem", "NODES")
    modifier.node_group = player()
    for name, setting in SETTINGS.items():
        drive(modifier, f'["{input_key(modifier, setting.label)}"]', -1, name, root, **{name: f'["{name}"]'})
    return modifier


def _assign_materials(mesh: Any, bake: Bake, instances: InstanceSet, notes: list[str]) -> None:
    """A slot keeps its material while the body still has a part of that name."""
    body, slots = instances.body, mesh.materials
    names = body["material_names"].tolist() or [None]
    old_names = json.loads(mesh.get("teem_slots", "[]"))
    kept = {
        name: material
        for name, material in zip(old_names, slots, strict=False)
        if material and name in names and material.get("teem_style", style_of(body)) == style_of(body)
    }
    # teem's material only stands in for a model's, whose file may be there by now.
    if wanted := [
        name for name in names if name is not None and (name not in kept or "teem_style" in kept[name])
    ]:
        kept |= model_materials(body, wanted, bake.path.parent, notes)
    if missing := [name for name in names if name not in kept]:
        kept |= dict.fromkeys(missing, own_material(instances.name, body))
    for index, name in enumerate(names):
        if index == len(slots):
            slots.append(None)
        slots[index] = kept[name]
    mesh["teem_slots"] = json.dumps(names)
    color = instances.rows["color"][0] if len(instances.rows["color"]) else np.full(3, 0.5)
    for material in {each for each in kept.values() if "teem_style" in each}:
        repaint(material, body, color)
