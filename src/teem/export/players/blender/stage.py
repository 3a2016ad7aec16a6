"""The other way: Blender's scene as the glTF that a teem scene's [stage] reads."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .flock import root_of


def export_stage(path: Path, context: Any) -> None:
    """All that is visible, but for what came from a bake."""
    scene, layer = context.scene, context.view_layer
    roots = [each for each in scene.objects if "teem_file" in each]
    chosen = {each for each in layer.objects if each.visible_get() and not root_of(each)}
    selected = set(context.selected_objects)
    start = roots[0]["start_frame"] if roots else scene.frame_start
    scene["teem"] = {"start": start * scene.render.fps_base / scene.render.fps}
    if scene.camera in chosen:
        scene["teem"]["camera"] = scene.camera.name
    scene["teem"]["shifts"] = _lens_shifts(scene, [each for each in chosen if each.type == "CAMERA"])
    locked = [each for each in chosen if each.hide_select]
    try:
        for each in locked:
            each.hide_select = False
        for each in layer.objects:
            each.select_set(each in chosen)
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            export_format="GLB",
            use_selection=True,
            use_active_scene=True,
            export_apply=True,
            export_cameras=True,
            export_extras=True,
            # Played frame by frame, so that constraints and zooms come along.
            export_animation_mode="SCENE",
            export_anim_scene_split_object=False,
            export_pointer_animation=True,
        )
    finally:
        del scene["teem"]
        for each in layer.objects:
            each.select_set(each in selected)
        for each in locked:
            each.hide_select = True


def _lens_shifts(scene: Any, cameras: list[Any]) -> dict[str, list[list[float]]]:
    """glTF has no lens shift. By camera, rows of seconds, right and up, in heights of the picture."""
    shifts: dict[str, list[list[float]]] = {each.name: [] for each in cameras}
    is_animated, now = any(each.data.animation_data for each in cameras), scene.frame_current
    for frame in range(scene.frame_start, scene.frame_end + 1) if is_animated else [now]:
        scene.frame_set(frame)
        for camera in cameras:
            corners = np.array(camera.data.view_frame(scene=scene))[:, :2]
            shift = (corners.mean(axis=0) / np.ptp(corners[:, 1])).round(6)
            shifts[camera.name].append([frame * scene.render.fps_base / scene.render.fps, *shift.tolist()])
    scene.frame_set(now)
    return shifts
