"""The bake's camera."""

from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector

from .bake import Bake, InstanceSet
from .keys import drive_by_keys

_SENSOR_MM = 24.0  # from the picture's bottom to its top
_NEAR_M, _FAR_M = 0.05, 20_000.0
_FIELD_OF_VIEW = 40.0  # degrees
# The ways from the crowd to the camera, by preference: from the south, then all round, then from higher up.
_STANDPOINTS = [
    np.array([np.sin(bearing) * np.cos(rise), np.cos(bearing) * np.cos(rise), np.sin(rise)])
    for rise in np.radians([9, 25, 45, 70])
    for bearing in np.radians(162 + np.arange(0, 360, 45))
]
# A crowd whose bodies cover less of its outline than this can't be made out, so a knot of it is shown.
_LEAST_COVER = 0.05
_KNOT_BODIES = 6  # its radius
_MOST_SAMPLED = 500
_MOST_SIGHTINGS = 16
_FRAMED_SHARE = 0.9
_PAN_LAG_S = 1.0


def set_up(lens: Any) -> None:
    lens.sensor_fit, lens.sensor_height = "VERTICAL", _SENSOR_MM
    lens.clip_start, lens.clip_end = _NEAR_M, _FAR_M


def animate(camera: Any, root: Any, bake: Bake) -> None:
    shots = np.pad(_pan(bake, root), ((0, 0), (0, 3))) if bake.camera is None else bake.camera
    turns = [Euler()]
    for shot in shots:
        turns.append(
            (_facing(shot[3:6] - shot[:3]) @ Quaternion((0, 0, 1), np.radians(shot[7]))).to_euler(
                "XYZ", turns[-1]
            )
        )
    focal_lengths = camera.data.sensor_height / 2 / np.tan(np.radians(shots[:, 6]) / 2)
    channels = [(camera.data, "lens", -1, focal_lengths)]
    channels += [(camera.data, "shift_x", -1, shots[:, 8]), (camera.data, "shift_y", -1, shots[:, 9])]
    for axis, angles in enumerate(np.array(turns[1:]).T):
        channels += [(camera, "location", axis, shots[:, axis]), (camera, "rotation_euler", axis, angles)]
    for owner, path, index, values in channels:
        drive_by_keys(owner, path, index, root, bake, np.arange(len(values)), values)


def _facing(forward: np.ndarray) -> Any:
    """A camera's rotation that is level, or has north up if it looks straight down."""
    bearing = np.arctan2(-forward[0], forward[1]) if forward[:2].any() else 0
    return Euler(Vector((np.arctan2(np.hypot(*forward[:2]), -forward[2]), 0, bearing))).to_quaternion()


def _shown(instances: InstanceSet) -> tuple[list[np.ndarray], float]:
    """The places of those to frame at each frame, and the farthest that the picture need reach."""
    crowds, ids = (np.split(instances.rows[name], instances.starts[1:-1]) for name in ("position", "id"))
    middle = len(crowds) // 2
    crowd = crowds[middle]
    if not len(crowd) or len(crowd) * _body(instances) ** 2 >= _LEAST_COVER * _reach(crowd) ** 2:
        return crowds, np.inf
    radius = _KNOT_BODIES * _body(instances)
    sample = crowd[:: 1 + len(crowd) // _MOST_SAMPLED]
    knot = max((np.flatnonzero(np.linalg.norm(crowd - each, axis=1) < radius) for each in sample), key=len)
    return [each[np.isin(own, ids[middle][knot])] for each, own in zip(crowds, ids, strict=True)], radius


def _body(instances: InstanceSet) -> float:
    return float(instances.rows["size"][0] * max(instances.body["length"], instances.body["span"]))


def _reach(crowd: np.ndarray) -> float:
    return float(np.quantile(np.linalg.norm(crowd - np.median(crowd, axis=0), axis=1), _FRAMED_SHARE))


def _clearest(eyes: list[np.ndarray], places: np.ndarray, root: Any) -> np.ndarray:
    """The first of the eyes from which the scene hides the fewest of the places."""
    graph = bpy.context.evaluated_depsgraph_get()

    def is_hidden(eye: np.ndarray, place: np.ndarray) -> bool:
        start, end = (root.matrix_world @ Vector(each) for each in (eye, place))
        way = end - start
        hit = bpy.context.scene.ray_cast(graph, start, way.normalized(), distance=way.length)[4]
        return hit is not None and "teem_group" not in hit

    sample = places[:: 1 + len(places) // _MOST_SIGHTINGS]
    return min(eyes, key=lambda eye: sum(is_hidden(eye, place) for place in sample))


def _pan(bake: Bake, root: Any) -> np.ndarray:
    """A camera that pans from one place after the largest set. For a loop it stands still."""
    middles, reaches, frames = [], [], []
    instances = max(bake.instance_sets, key=lambda each: len(each.rows["id"]), default=None)
    crowds, most_reach = _shown(instances) if instances else ([], np.inf)
    for frame, crowd in enumerate(crowds):
        if instances and len(crowd):
            frames.append(frame)
            middles.append(np.median(crowd, axis=0))
            reaches.append(min(_reach(crowd), most_reach) + _body(instances))
    if not frames:
        frames, middles, reaches = [0], [np.zeros(3)], [10.0]
    path = np.column_stack([np.interp(range(bake.frames), frames, each) for each in np.transpose(middles)])
    center, lag = path.mean(axis=0), round(_PAN_LAG_S * bake.fps)
    roam = np.linalg.norm(path - center, axis=1).max()
    window = np.hanning(2 * lag + 3)[1:-1]
    padded = np.pad(path, ((lag, lag), (0, 0)), "reflect", reflect_type="odd")
    targets = np.column_stack([np.convolve(each, window / window.sum(), "valid") for each in padded.T])
    framed = np.median(reaches) + roam * bake.loop
    distance = max(framed / np.sin(np.radians(_FIELD_OF_VIEW) / 2), 1.5 * roam)
    eyes = [center + distance * way for way in _STANDPOINTS]
    eye = _clearest(eyes, crowds[len(crowds) // 2] if crowds else path, root)
    shots = np.tile([*eye, *center, 0.0], (bake.frames, 1))
    shots[:, 6] = 2 * np.degrees(np.arcsin(framed / distance))
    if not bake.loop:
        shots[:, 3:6] = targets
    return shots
