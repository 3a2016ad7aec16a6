"""The other way: Blender's scene as the glTF that a teem scene's [stage] reads."""

from pathlib import Path
from typing import Any

import bpy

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
