"""An instance set's motion as meshes of loose vertices, which is how Geometry Nodes read a table."""

from typing import Any

import bpy
import numpy as np

from .bake import Arrays, Bake, InstanceSet

_TYPES = {"float32": "FLOAT", "int32": "INT", "int8": "INT8", "bool": "BOOLEAN"}
_WIDE_TYPES = {2: ("FLOAT2", "vector"), 3: ("FLOAT_VECTOR", "vector"), 4: ("FLOAT_COLOR", "color")}
_LAST_ID = 2**31 - 1


def put(mesh: Any, name: str, values: np.ndarray, domain: str = "POINT") -> None:
    values = values.astype(np.float32, copy=False) if values.dtype.kind == "f" else values
    kind, field = _WIDE_TYPES[values.shape[1]] if values.ndim > 1 else (_TYPES[values.dtype.name], "value")
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    attribute.data.foreach_set(field, values.ravel())


def table(name: str, columns: Arrays) -> Any:
    """An object in no scene. It is saved, and appended to other files, with the modifier that names it."""
    mesh = bpy.data.meshes.new(name)
    if count := len(next(iter(columns.values()))):
        mesh.vertices.add(count)
        for key, values in columns.items():
            put(mesh, key, values)
    return bpy.data.objects.new(name, mesh)


def frame_columns(bake: Bake, instances: InstanceSet, vertices: int) -> Arrays:
    """Each frame's rows, and what holds for all frames."""
    constants = {
        "fps": np.float32(bake.fps),
        "loop": np.bool_(bake.loop),
        "vertices": np.int32(vertices),
        "poses": np.int32(instances.body["positions"].shape[1]),
        "played_once": np.int32(sum(2**clip for clip in np.flatnonzero(instances.body["plays_once"]))),
    }
    rows = {
        "start": instances.starts[:-1].astype(np.int32),
        "count": np.diff(instances.starts).astype(np.int32),
    }
    return rows | {name: np.full(bake.frames, value) for name, value in constants.items()}


def track_columns(bake: Bake, instances: InstanceSet) -> Arrays:
    """A row for each animal at each frame, with how it gets to the next frame."""
    rows = instances.rows
    onward = _onward_rows(bake, instances)
    clip, other, blend = rows["clip"], rows["blend_clip"], rows["blend"]
    have_swapped = (clip == other[onward]) & (other == clip[onward]) & (clip != clip[onward])
    plays_on = (clip == clip[onward]) | have_swapped
    is_one_pair = have_swapped | (plays_on & (other == other[onward]))
    change = rows["phase"][onward] - rows["phase"]
    beats = np.rint((rows["beat"] + rows["beat"][onward]) * np.float32(0.5 / bake.fps) - change)
    red, green, blue = np.rint(rows["color"].clip(0, 1) * 255).astype(np.int32).T
    return {
        "position": rows["position"],
        "turn": rows["orientation"][:, :3],
        "turn_w": rows["orientation"][:, 3],
        "animal": rows["id"].clip(0, _LAST_ID).astype(np.int32),
        "rgb": red << 16 | green << 8 | blue,
        "onward": onward,
        "plays_on": plays_on,
        "is_one_pair": is_one_pair,
        "advance": (change + beats) * (plays_on & (onward != np.arange(len(onward)))),
        "blend_change": (np.where(have_swapped, 1 - blend[onward], blend[onward]) - blend) * is_one_pair,
    } | {name: rows[name] for name in ("size", "phase", "clip", "blend_clip", "blend")}


def _onward_rows(bake: Bake, instances: InstanceSet) -> np.ndarray:
    """Each animal's row in the next frame. One that goes, or crosses a wrapped box, stays at its own."""
    ids, positions, starts = instances.rows["id"], instances.rows["position"], instances.starts
    own = np.arange(len(ids), dtype=np.int32)
    onward = own.copy()
    for frame in range(bake.frames - (not bake.loop)):
        now, (first, end) = slice(*starts[frame : frame + 2]), starts[(frame + 1) % bake.frames :][:2]
        if end > first:
            onward[now] = np.minimum(first + np.searchsorted(ids[first:end], ids[now]), end - 1)
    travels = ids[onward] == ids
    for axis in np.flatnonzero(bake.wrap):
        travels &= np.abs(positions[onward, axis] - positions[:, axis]) < bake.wrap[axis] / 2
    return np.where(travels, onward, own)


def hide(tracks: Any, ranges: list[tuple[int, int]]) -> None:
    """Hide just the animals whose ids lie in these ranges, which include both ends."""
    mesh = tracks.data
    if len(mesh.vertices):
        ids = np.empty(len(mesh.vertices), np.int32)
        mesh.attributes["animal"].data.foreach_get("value", ids)
        firsts, lasts = np.sort(np.array(ranges, np.int64).reshape(-1, 2), axis=0).T
        put(mesh, "hidden", np.searchsorted(firsts, ids, side="right") > np.searchsorted(lasts, ids))
        mesh.update()
