"""Opens a GLB or USD file in Blender, and at a job's moments reports the animals and saves a picture."""

import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
bpy.ops.wm.read_factory_settings(use_empty=True)
scene, is_glb = bpy.context.scene, job["file"].endswith(".glb")
scene.render.fps = job["fps"]
if is_glb:
    bpy.ops.import_scene.gltf(filepath=job["file"])
else:
    bpy.ops.wm.usd_import(filepath=job["file"])

scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
camera.data.angle, camera.data.clip_start = math.radians(job["field_of_view"]), 0.02
camera.data.clip_end = job["far"]
sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
sun.data.energy, sun.rotation_euler = 3, (0.5, 0, 0.5)
for each in (camera, sun):
    scene.collection.objects.link(each)
scene.world = bpy.data.worlds.new("world")
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.2, 0.2, 0.2, 1)
scene.render.engine, scene.render.film_transparent = "CYCLES", True
scene.cycles.samples, scene.cycles.use_denoising = 8, False
scene.render.resolution_x = scene.render.resolution_y = job["pixels"]
scene.view_settings.view_transform = "Standard"

moments = []
for moment in job["moments"]:
    frame, share = divmod(round(moment["time"] * job["fps"], 6), 1)
    scene.frame_set(int(frame), subframe=share)
    # Blender turns glTF's +Z, which is forward, into −Y.
    moments.append(
        {
            each["id"]: [list(column[:3]) for column in (matrix.col[3], -matrix.col[1], matrix.col[2])]
            for each in scene.objects
            if "id" in each and (matrix := each.matrix_world).median_scale > 1e-4
        }
    )
    if "picture" in moment:
        camera.location = moment["eye"]
        camera.rotation_euler = (
            (Vector(moment["target"]) - camera.location).to_track_quat("-Z", "Y").to_euler()
        )
        scene.render.filepath = moment["picture"]
        bpy.ops.render.render(write_still=True)
Path(job["report"]).write_text(json.dumps({"moments": moments}), encoding="utf-8")
