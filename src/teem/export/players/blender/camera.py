"""The bake's camera. Its keys are in drivers, so it keeps time with the animals whatever their settings."""

from typing import Any

import numpy as np
from mathutils import Euler, Vector

from .bake import Bake
from .wiring import drive

_SENSOR_MM = 24.0  # from the picture's bottom to its top
_NEAR_M, _FAR_M = 0.05, 20_000.0
_FIELD_OF_VIEW = 40.0  # degrees
_STANDPOINT = np.array([0.3, -0.94, 0.16])  # from the crowd
_FRAMED_SHARE = 0.9
_PAN_LAG_S = 1.0
_MOMENT = "(frame - start) * speed * {fps!r} * base / fps"
_CLOCK = {"start": '["start_frame"]', "speed": '["speed"]', "fps": "render.fps", "base": "render.fps_base"}


def set_up(lens: Any) -> None:
    lens.sensor_fit, lens.sensor_height = "VERTICAL", _SENSOR_MM
    lens.clip_start, lens.clip_end = _NEAR_M, _FAR_M


def animate(camera: Any, root: Any, bake: Bake) -> None:
    shots = _pan(bake) if bake.camera is None else bake.camera
    turns = [Euler()]
    for shot in shots:
        turns.append(_facing(shot[3:6] - shot[:3]).to_euler("XYZ", turns[-1]))
    focal_lengths = camera.data.sensor_height / 2 / np.tan(np.radians(shots[:, 6]) / 2)
    moment = _MOMENT.format(fps=bake.fps)
    if bake.loop:
        moment = f"fmod(fmod({moment}, {bake.frames}) + {bake.frames}, {bake.frames})"
    channels = [(camera.data, "lens", -1, focal_lengths)]
    for axis, angles in enumerate(np.array(turns[1:]).T):
        channels += [(camera, "location", axis, shots[:, axis]), (camera, "rotation_euler", axis, angles)]
    for owner, path, index, values in channels:
        curve = drive(owner, path, index, moment, root, **_CLOCK)
        curve.extrapolation = "CONSTANT"
        curve.keyframe_points.add(len(values))
        curve.keyframe_points.foreach_set("co", np.column_stack([np.arange(len(values)), values]).ravel())
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
        curve.update()


def _facing(forward: np.ndarray) -> Any:
    """Level, or with north up if it looks straight down."""
    bearing = np.arctan2(-forward[0], forward[1]) if forward[:2].any() else 0
    return Euler(Vector((np.arctan2(np.hypot(*forward[:2]), -forward[2]), 0, bearing))).to_quaternion()


def _pan(bake: Bake) -> np.ndarray:
    """From one place, after the largest troupe. For a loop it stands still."""
    middles, reaches, frames = [], [], []
    troupe = max(bake.troupes, key=lambda each: len(each.rows["id"]), default=None)
    for frame, crowd in enumerate(np.split(troupe.rows["position"], troupe.starts[1:-1]) if troupe else ()):
        if troupe and len(crowd):
            frames.append(frame)
            middles.append(np.median(crowd, axis=0))
            body = troupe.rows["size"][0] * max(troupe.body["length"], troupe.body["span"])
            reaches.append(np.quantile(np.linalg.norm(crowd - middles[-1], axis=1), _FRAMED_SHARE) + body)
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
    shots = np.tile([*(center + distance * _STANDPOINT), *center, 0.0], (bake.frames, 1))
    shots[:, 6] = 2 * np.degrees(np.arcsin(framed / distance))
    if not bake.loop:
        shots[:, 3:6] = targets
    return shots
