"""Keys at a bake's frames. As drivers, they keep time with the animals whatever their settings."""

from typing import Any

import numpy as np

from .bake import Bake
from .wiring import drive

_MOMENT = "(frame - start) * speed * {fps!r} * base / fps"
_CLOCK = {"start": '["start_frame"]', "speed": '["speed"]', "fps": "render.fps", "base": "render.fps_base"}


def drive_by_keys(
    owner: Any, path: str, index: int, root: Any, bake: Bake, frames: Any, values: Any, how: str = "LINEAR"
) -> None:
    moment = _MOMENT.format(fps=bake.fps)
    if bake.loop:
        moment = f"fmod(fmod({moment}, {bake.frames}) + {bake.frames}, {bake.frames})"
    curve = drive(owner, path, index, moment, root, **_CLOCK)
    curve.extrapolation = "CONSTANT"
    curve.keyframe_points.add(len(values))
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).ravel())
    for key in curve.keyframe_points:
        key.interpolation = how
    curve.update()
