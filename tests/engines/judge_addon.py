"""Installs teem_blender.zip as a user would, in an empty scene, and runs script.py with the names here."""

import json
import math
import runpy
import sys
from pathlib import Path

import bpy
from mathutils import Vector

archive = str(Path("teem_blender.zip").absolute())
if sys.argv[1] == "legacy":
    bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module="teem_blender")
else:
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
bpy.data.batch_remove(list(bpy.data.objects))
scene, objects, found = bpy.context.scene, bpy.data.objects, {}


def animals(frame):
    """By id: place, forward and up."""
    scene.frame_set(math.floor(frame), subframe=frame % 1)
    return {
        each.persistent_id[1]: [list(each.matrix_world.col[column][:3]) for column in (3, 0, 2)]
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance
    }


def refusal(operator, **options):
    try:
        operator(**options)
    except RuntimeError as error:
        return str(error)


def added(name, data=None, at=(0, 0, 0)):
    thing = objects.new(name, data)
    thing.location = at
    scene.collection.objects.link(thing)
    return thing


def photograph(name, eye, target, pixels=320):
    if not scene.camera:
        scene.camera = added("camera", bpy.data.cameras.new("camera"))
        scene.camera.data.angle = math.radians(30)
        added("sun", bpy.data.lights.new("sun", "SUN")).data.energy = 4
        scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.3, 0.3, 0.3, 1)
    scene.camera.location = eye
    scene.camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.cycles.samples, scene.cycles.use_denoising = 24, False
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.view_settings.view_transform, scene.render.filepath = "Standard", str(Path(name).absolute())
    bpy.ops.render.render(write_still=True)


runpy.run_path("script.py", globals())
Path("found.json").write_text(json.dumps(found), encoding="utf-8")
