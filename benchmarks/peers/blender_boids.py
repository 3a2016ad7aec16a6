"""Run by a Python that has `bpy`. Prints the ms a frame of Blender's boids, with its default rules."""

import sys
import time

import bpy

count, side = int(sys.argv[1]), float(sys.argv[2])
bpy.ops.mesh.primitive_cube_add(size=side)
bpy.context.object.modifiers.new("flock", "PARTICLE_SYSTEM")
settings = bpy.context.object.particle_systems[0].settings
settings.count, settings.frame_end, settings.lifetime = count, 1, 1000
settings.emit_from, settings.physics_type = "VOLUME", "BOIDS"
times = []
for frame in range(1, 9):
    start = time.perf_counter()
    bpy.context.scene.frame_set(frame)
    times.append(time.perf_counter() - start)
print("ms", min(times[3:]) * 1e3, flush=True)
