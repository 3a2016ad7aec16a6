"""Opens a GLB, USD or .blend file, and at a job's moments reports the animals and saves a picture."""

import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
bpy.ops.wm.read_factory_settings(use_empty=True)
suffix = Path(job["file"]).suffix
if suffix == ".blend":
    bpy.ops.wm.open_mainfile(filepath=job["file"], use_scripts=False)
scene = bpy.context.scene
scene.render.fps = job["fps"]
if suffix == ".glb":
    bpy.ops.import_scene.gltf(filepath=job["file"])
elif suffix == ".usdc":
    bpy.ops.wm.usd_import(filepath=job["file"])

scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
camera.data.angle, camera.data.clip_start = math.radians(job["field_of_view"]), 0.02
camera.data.clip_end = job["far"]
sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
sun.data.energy, sun.rotation_euler = 3, (0.5, 0, 0.5)
for each in (camera, sun):
    scene.collection.objects.link(each)
scene.world = bpy.data.worlds.new("world")
if scene.world.node_tree is None:  # before Blender 5
    scene.world.use_nodes = True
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
    if suffix == ".blend":
        moments[-1] = {
            each.persistent_id[1]: [list(each.matrix_world.col[column][:3]) for column in (3, 0, 2)]
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.is_instance
        }
    if "picture" in moment:
        camera.location = moment["eye"]
        camera.rotation_euler = (
            (Vector(moment["target"]) - camera.location).to_track_quat("-Z", "Y").to_euler()
        )
        scene.render.filepath = moment["picture"]
        bpy.ops.render.render(write_still=True)
assert not bpy.app.autoexec_fail, bpy.app.autoexec_fail_message
Path(job["report"]).write_text(json.dumps({"moments": moments}), encoding="utf-8")
