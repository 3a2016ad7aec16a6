"""teem's pictures line up with Blender's cameras, and the manual's recipe for Blender gives clean alpha."""

import numpy as np
import pytest
from engines.programs import with_addon
from PIL import Image
from support.flocks import only

import teem
from teem.render import Renderer

FRAMES = 12
POINTS = [(3, 2, 8), (-4, -10, 3), (9, 40, 0), (0.5, -26, 5.4)]
VIEWING = f"""
from bpy_extras.object_utils import world_to_camera_view
scene.camera = camera = added("shot", bpy.data.cameras.new("lens"), at=(0, -30, 5))
lens, scene.frame_end = camera.data, {FRAMES}

def views():
    return [world_to_camera_view(scene, camera, Vector(point))[:2] for point in {POINTS}]
"""
HANDHELD = """
import random
random.seed(1)
for frame in range(1, scene.frame_end + 1):
    camera.location = [each + random.gauss(0, 0.03) for each in (0.1 * frame, -30, 5)]
    camera.rotation_euler = [each + random.gauss(0, 0.02) for each in (1.6, 0.03 * frame - 0.2, 0.1)]
    camera.keyframe_insert("location", frame=frame)
    camera.keyframe_insert("rotation_euler", frame=frame)
for frame, lens.lens, lens.shift_x, lens.shift_y in ((1, 28, 0.1, -0.05), (scene.frame_end, 70, -0.2, 0.08)):
    for path in ("lens", "shift_x", "shift_y"):
        lens.keyframe_insert(path, frame=frame)
found["views"] = [scene.frame_set(frame) or views() for frame in range(1, scene.frame_end + 1)]
bpy.ops.teem.export_stage(filepath="set.glb")
"""
LENSES = [
    ((1920, 1080), "AUTO"),
    ((1080, 1920), "AUTO"),
    ((1080, 1920), "HORIZONTAL"),
    ((1920, 1080), "VERTICAL"),
]


def seen_by(renderer):
    """The points as Blender counts: in shares of the picture, from the bottom left."""
    renderer.draw()
    labels = renderer.labels()
    u, v, depth = labels.intrinsics @ labels.extrinsics @ np.column_stack([POINTS, np.ones(len(POINTS))]).T
    return np.column_stack([u / depth / renderer.size[0], 1 - v / depth / renderer.size[1]])


def shaped(size, fit):
    return f"scene.render.resolution_x, scene.render.resolution_y = {size}\nlens.sensor_fit = {fit!r}\n"


@pytest.mark.parametrize(("size", "fit"), LENSES)
def test_a_handheld_camera_that_zooms_lines_up_on_every_frame(size, fit, tmp_path):
    blenders = with_addon(tmp_path, VIEWING + shaped(size, fit) + HANDHELD)["views"]
    world, ours = teem.World(), []
    teem.Stage.from_file(tmp_path / "set.glb").add_to(world)
    world.add(only(), count=1)
    teem.bake(world, tmp_path / "shot.npz", seconds=1, fps=24)
    with Renderer(playback := teem.play(tmp_path / "shot.npz"), (size[0] // 20, size[1] // 20)) as renderer:
        for frame in range(FRAMES):
            playback.seek(frame / 24)
            ours.append(seen_by(renderer))
    worst = np.linalg.norm(np.subtract(ours, blenders) * size, axis=-1).max()
    assert worst < 0.25


@pytest.mark.parametrize(("size", "fit"), LENSES)
def test_a_focal_length_is_blenders(size, fit, tmp_path):
    script = """
lens.lens, lens.sensor_width, lens.sensor_height, camera.rotation_euler = 35, 25, 25, (math.pi / 2, 0, 0)
bpy.context.view_layer.update()
found["views"] = views()
"""
    blenders = with_addon(tmp_path, VIEWING + shaped(size, fit) + script)["views"]
    lens = {"focal_length": 35, "sensor_size": 25, "sensor_fit": fit.lower()}
    camera = teem.Camera(position=(0, -30, 5), target=(0, 0, 5), **lens)
    with Renderer(teem.World(), (size[0] // 20, size[1] // 20), camera=camera) as renderer:
        assert np.abs((seen_by(renderer) - blenders) * size).max() < 0.01


def test_the_recipe_gives_blurred_animals_that_the_habitat_hides(tmp_path):
    wall = teem.Box(size=(4, 0.2, 20), at=(2, -2, 10))
    camera = teem.Camera(position=(0, -4, 10), target=(0, 0, 10), focal_length=100)
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=100), solids=[wall]), camera=camera)
    world.add(only(), positions=[[-10 / 24, 0, 10]], velocities=[[10, 0, 0]])
    teem.bake(world, tmp_path / "shot.npz", seconds=0.2, fps=24, habitat=True)
    script = """
        bpy.ops.teem.import_bake(filepath="shot.npz", camera=True)
        scene.render.engine, scene.render.film_transparent = "CYCLES", True
        scene.cycles.samples, scene.cycles.use_denoising = 32, False
        scene.render.resolution_x, scene.render.resolution_y = 160, 90
        scene.view_settings.view_transform = "Standard"
        found["shutter"] = [scene.render.motion_blur_position, scene.render.motion_blur_shutter]
        for each in objects["shot habitat"].children_recursive:
            each.is_holdout = True
        scene.frame_set(2)
        for name, scene.render.use_motion_blur in (("sharp", False), ("blurred", True)):
            scene.render.filepath = str(Path(name + ".png").absolute())
            bpy.ops.render.render(write_still=True)
        """
    found = with_addon(tmp_path, script)
    assert found["shutter"] == ["CENTER", 0.5]
    playback = teem.play(tmp_path / "shot.npz")
    playback.seek(1 / 24)
    for name, shutter in (("sharp", 0), ("blurred", 180)):
        blenders = np.asarray(Image.open(tmp_path / f"{name}.png"))[..., 3] / 255
        with Renderer(playback, (160, 90), transparent=True, shutter=shutter, fps=24) as renderer:
            ours = renderer.draw()[..., 3] / 255
        overlap = np.minimum(ours, blenders).sum() / np.maximum(ours, blenders).sum()
        assert blenders[:, :80].sum() > 20 and not blenders[:, 82:].any()
        assert overlap > 0.7
