"""The add-on at work in Blender. test_engines.py judges what it builds, as it does every export."""

import numpy as np
import pytest
from engines.programs import with_addon
from PIL import Image
from support.bakes import AWKWARD_NAME, FPS, assert_same_animals, comings_and_goings, edited, shown
from support.filmed_worlds import project
from support.flocks import only
from support.portraits import keep, misfit, portrait, seen_in

import teem
from teem.render import Renderer


def baked(file, world, **options):
    teem.bake(world, file, **{"seconds": 1, "fps": FPS} | options)
    return dict(np.load(file))


def busy(file):
    world, each_frame = comings_and_goings()
    return baked(file, world, each_frame=each_frame)


def by_id(animals):
    return {int(animal): np.array(rows) for animal, rows in animals.items()}


@pytest.mark.parametrize("how", ["extension", "legacy"])
def test_it_keeps_to_the_frame_rate_the_start_and_the_speed(how, tmp_path):
    bake = busy(tmp_path / "shot.npz")
    found = with_addon(
        tmp_path,
        """
        scene.frame_start = 101
        bpy.ops.teem.import_bake(filepath="shot.npz")
        found["range"], found["names"] = [scene.frame_start, scene.frame_end], objects.keys()
        found["moments"] = [animals(frame) for frame in (0, 101, 108, 113, 113.5, 500)]
        scene.render.fps, scene.render.fps_base = 60, 1.001
        found["moments"].append(animals(141))
        objects["shot"]["start_frame"], objects["shot"]["speed"] = -20.0, 0.25
        objects["shot"].update_tag()
        found["moments"].append(animals(0))
        """,
        how,
    )
    assert found["range"] == [101, 124] and AWKWARD_NAME in found["names"]
    for animals, frame in zip(found["moments"], (0, 0, 8.75, 15, 15.625, 29, 20.02, 2.5025), strict=True):
        assert_same_animals(by_id(animals), shown(bake, frame))


def test_an_update_keeps_the_artists_work(tmp_path):
    busy(tmp_path / "shot.npz")
    world = teem.World(seed=8)
    world.add("crow", count=6, at=(0, 0, 20), name=AWKWARD_NAME)
    world.add("bat", count=2, at=(0, 0, 30))
    later = baked(tmp_path / "later.npz", world, seconds=2, fps=20)
    found = with_addon(
        tmp_path,
        f"""
        import shutil
        bpy.ops.teem.import_bake(filepath="shot.npz", camera=True)
        root, birds = objects["shot"], objects[{AWKWARD_NAME!r}]
        birds.name, birds.active_material = "my birds", bpy.data.materials.new("gold")
        objects["monarch"].active_material.name = "my wings"
        birds.modifiers.new("mine", "NODES")
        root.location, root["start_frame"] = (5, 0, 0), 11.0
        bpy.ops.teem.hide(ids="1, 3 - 4")
        found["hidden"] = animals(11)
        shutil.copy("shot.npz", "first.npz")
        shutil.copy("later.npz", "shot.npz")

        def census():
            kinds = ("objects", "meshes", "materials", "images", "node_groups")
            return [len(getattr(bpy.data, kind)) for kind in kinds]

        bpy.ops.teem.update()
        found["census"], found["later"] = [census()], animals(11 + 36)
        bpy.ops.teem.update()
        found["census"].append(census())
        scene.cursor.location = found["later"][5][0]
        bpy.ops.teem.hide_nearest()
        found["without the nearest"] = animals(47)
        bpy.ops.teem.update(filepath="first.npz")
        bpy.ops.teem.hide(ids="")
        found["all again"] = animals(11)
        found["kept"] = [birds.name, birds.active_material.name, objects["monarch"].active_material.name]
        found["kept"] += birds.modifiers.keys()
        """,
    )
    assert sorted(by_id(found["hidden"])) == [0, 2]
    moved = {each: rows + np.diag([5, 0, 0]) for each, rows in shown(later, 30, [0, 2, 5, 6, 7]).items()}
    assert_same_animals(by_id(found["later"]), moved)
    assert found["census"][0] == found["census"][1], "nothing is left behind"
    assert sorted(by_id(found["without the nearest"])) == [0, 2, 6, 7]
    assert sorted(by_id(found["all again"])) == [0, 1, 2, 3, 4]
    assert found["kept"] == ["my birds", "gold", "my wings", "teem", "mine"]


def test_bad_input_is_refused_and_changes_nothing(tmp_path):
    bake = busy(tmp_path / "shot.npz")
    whole = (tmp_path / "shot.npz").read_bytes()
    for name, data in {"cut": whole[:-999], "text": b"hello", "later": whole, "short": whole}.items():
        (tmp_path / f"{name}.npz").write_bytes(data)
    edited(tmp_path / "later.npz", version=3)
    edited(tmp_path / "short.npz", phase=bake["phase"][1:])
    np.savez(tmp_path / "other.npz", x=[1])
    faults = {"cut": "is damaged", "text": "is not an NPZ", "later": "is from a later teem"}
    faults |= {"short": "is damaged (phase", "other": "is not a teem bake", "none": "can't be read"}
    found = with_addon(
        tmp_path,
        f"""
        found["nothing"] = refusal(bpy.ops.teem.update)
        bpy.ops.teem.import_bake(filepath="shot.npz", start_frame=0)
        for name in {list(faults)}:
            operators = bpy.ops.teem.import_bake, bpy.ops.teem.update
            found[name] = [refusal(each, filepath=name + ".npz") for each in operators]
        found["ids"] = refusal(bpy.ops.teem.hide, ids="1, two")
        found["animals"], found["collections"] = animals(0), scene.collection.children.keys()
        """,
    )
    for name, fault in faults.items():
        assert all(f"{name}.npz: {fault}" in each for each in found[name])
    assert "Select a flock" in found["nothing"] and "'two' is not an id" in found["ids"]
    assert_same_animals(by_id(found["animals"]), shown(bake, 0))


def test_a_crowd_shares_poses_except_near_the_camera(tmp_path):
    world, lattice = teem.World(), np.mgrid[:40, :40, :1].reshape(3, -1).T * 3.0
    world.add(only(), positions=lattice, velocities=(10, 0, 0), body={"look": "starling", "color": "red"})
    bake = baked(tmp_path / "shot.npz", world, seconds=0.3)
    moment, outline = portrait(bake, 4.5, 1234, "")
    found = with_addon(
        tmp_path,
        f"""
        scene.render.fps = {FPS}
        bpy.ops.teem.import_bake(filepath="shot.npz", start_frame=0)
        for name, reach in (("exact", 5.0), ("shared", 0.0)):
            objects["shot"]["exact_within"] = reach
            objects["shot"].update_tag()
            found["animals"] = animals(4.5)
            photograph(name, {moment["eye"]}, {moment["target"]})
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        found["meshes"] = len({{each.object.data.as_pointer() for each in instances if each.is_instance}})
        objects["shot"]["viewport_share"] = 0.1
        objects["shot"].update_tag()
        found["in viewport"] = len(animals(0))
        """,
    )
    assert_same_animals(by_id(found["animals"]), shown(bake, 4.5))
    assert 20 < found["meshes"] < 400 and 150 < found["in viewport"] < 170
    assert misfit(seen_in(tmp_path / "exact.png")[0], outline, 1) < 0.01
    assert misfit(seen_in(tmp_path / "shared.png")[0], outline, 12) < 0.03


@pytest.mark.parametrize("others", [0, 400])
def test_cycles_blurs_flight_and_wings_as_others_come_and_go(others, tmp_path):
    world = teem.World()
    crowd = np.array([(0, 50 + 3 * each, 0) for each in range(others + 1)])
    birds = world.add(only(), positions=[*crowd, (0, 0, 0)], velocities=(10, 0, 0), body={"look": "pigeon"})
    hero = int(birds.ids[-1])
    bake = baked(
        tmp_path / "shot.npz",
        world,
        each_frame=lambda world: world.time > 0.15 and 0 in birds.ids and birds.remove([0]),
    )
    assert 0 in shown(bake, 4) and 0 not in shown(bake, 5), "the hero's row changes while the shutter is open"
    place, before = (shown(bake, frame, [hero])[hero][0] for frame in (5, 4))
    step = place[0] - before[0]
    with_addon(
        tmp_path,
        f"""
        scene.render.fps = {FPS}
        bpy.ops.teem.import_bake(filepath="shot.npz", start_frame=0)
        objects["shot"]["exact_within"] = 0.0
        scene.frame_set(5)
        for name in ("sharp", "streak", "wings"):
            scene.render.use_motion_blur = name != "sharp"
            if name == "wings":  # The flock is carried back as fast as it flies.
                objects["shot"].driver_add("location", 0).driver.expression = "(5 - frame) * {step}"
            photograph(name, {np.add(place, (0, -1.3, 1.3)).tolist()}, {place.tolist()})
        """,
    )
    pictures = [tmp_path / f"{name}.png" for name in ("sharp", "streak", "wings")]
    keep(f"blender-addon-blur-{others}", pictures, 3)
    sharp, streak, wings = (np.asarray(Image.open(each))[..., 3] / 255 for each in pictures)

    def length(cover):
        return np.ptp(np.flatnonzero((cover > 0.05).any(axis=0)))

    def blurred(cover):
        return ((cover > 0.1) & (cover < 0.9)).sum()

    pixels_per_meter = 160 / np.tan(np.radians(15)) / np.hypot(1.3, 1.3)
    half_a_frame = step / 2 * pixels_per_meter
    assert length(streak) - length(sharp) == pytest.approx(half_a_frame, rel=0.25)
    assert abs(length(wings) - length(sharp)) < 8 and blurred(wings) > 2 * blurred(sharp)


def test_a_model_wears_its_own_materials(samples, tmp_path):
    (tmp_path / "bird.glb").write_bytes((samples / "animal" / "pigeon.glb").read_bytes())
    world = teem.World()
    for name, body in {"plain": {}, "red": {"color": "red"}}.items():
        world.add(
            "pigeon", count=1, at=(0, 9 * len(body), 20), name=name, model=tmp_path / "bird.glb", body=body
        )
    bake = baked(tmp_path / "shot.npz", world)
    sittings = [portrait(bake, frame, animal, "") for animal in (0, 1) for frame in (3, 6)]
    found = with_addon(
        tmp_path,
        f"""
        scene.render.fps = {FPS}
        Path("bird.glb").rename("away.glb")
        bpy.ops.teem.import_bake(filepath="shot.npz", start_frame=0)
        found["stand-in"] = objects["plain"].active_material.name
        Path("away.glb").rename("bird.glb")
        bpy.ops.teem.update()
        found["material"], found["objects"] = objects["plain"].active_material.name, scene.objects.keys()
        found["texture"] = max(image.size[0] for image in bpy.data.images if "teem_picture" not in image)
        for index, moment in enumerate({[moment for moment, _ in sittings]}):
            scene.frame_set(round(moment["time"] * {FPS}))
            photograph(str(index), moment["eye"], moment["target"])
        """,
    )
    pictures = [tmp_path / f"{index}.png" for index in range(4)]
    keep("blender-addon-model", pictures, 4)
    assert found["stand-in"] == "plain" and found["material"] == bake["bodies/0/material_names"][0]
    assert sorted(found["objects"]) == ["plain", "red", "shot"] and found["texture"] >= 512
    reds = []
    for picture, (_, outline) in zip(pictures, sittings, strict=True):
        seen, colors = seen_in(picture)
        assert misfit(seen, outline, 2) < 0.02
        reds.append(colors[seen, 0].mean() / colors[seen, 2].mean())
    assert max(reds[:2]) < 1.2 and min(reds[2:]) > 1.5


def test_a_stage_goes_to_teem_and_its_shot_comes_back_in_line(tmp_path):
    found = with_addon(
        tmp_path,
        """
        from bpy_extras.object_utils import world_to_camera_view
        bpy.ops.mesh.primitive_cube_add(location=(20, 10, 5), scale=(2, 3, 5))
        bpy.context.object.modifiers.new("more", "ARRAY").relative_offset_displace = (2, 0, 0)
        added("perch.sill", at=(0, 0, 5)).parent = bpy.context.object
        gate, lure = added("gate", at=(-10, 15, 25)), added("lure")
        added("spare", bpy.data.cameras.new("spare"))
        scene.camera = camera = added("shot camera", bpy.data.cameras.new("lens"))
        camera.constraints.new("TRACK_TO").target = gate
        scene.frame_start, scene.frame_end = 10, 130
        for frame, place, lens in ((10, (0, -40, 12), 30), (106, (35, -20, 20), 60)):
            camera.location, camera.data.lens, lure.location = place, lens, place[::-1]
            for owner, key in ((camera, "location"), (camera.data, "lens"), (lure, "location")):
                owner.keyframe_insert(key, frame=frame)
        bpy.ops.teem.export_stage(filepath="set.glb")
        found["views"], found["lure"] = [], []
        for frame in (10, 34, 70, 121):
            scene.frame_set(frame)
            found["views"].append(world_to_camera_view(scene, camera, Vector((0, 10, 20)))[:2])
            found["lure"].append(lure.location[:])
        """,
    )
    (tmp_path / "shot.toml").write_text(
        """
        warmup = 4
        stage.file = "set.glb"
        terrain.generate = "flat"
        group = [
            {species = "pigeon", count = 5, at = [10, 0, 15]},
            {species = "starling", count = 50, at = [-20, 0, 25]},
            {species = "bat", count = 1, behaviors.seek.target = "lure"},
        ]
        cue = [
            {group = "pigeon", time = 4.5, perch = "perch.sill"},
            {group = "starling", time = 3, at = "gate"},
        ]
        """
    )
    world, lures = teem.load(tmp_path / "shot.toml"), []
    corners = world.habitat.triangles().reshape(-1, 3)
    assert np.allclose([corners.min(axis=0), corners.max(axis=0)], [[18, 7, 0], [30, 13, 10]], atol=1e-4)
    assert np.allclose(world.perches["perch.sill"].at, (20, 10, 10), atol=1e-4)
    bake = baked(
        tmp_path / "shot.npz",
        world,
        seconds=5,
        fps=24,
        each_frame=lambda world: lures.append(world.markers["lure"].at),
    )
    assert [cue.miss < most for cue, most in zip(world.cues.values(), (0.02, 1), strict=True)] == [True, True]
    assert np.abs(np.array(lures)[[0, 24, 60, 111]] - found["lure"]).max() < 0.3
    for frame, (across, up) in zip((0, 24, 60, 111), found["views"], strict=True):
        shot = bake["camera"][frame]
        camera = teem.Camera(position=shot[:3], target=shot[3:6], field_of_view=shot[6])
        pixel = project(camera, np.array([[0.0, 10, 20]]), (1920, 1080))[0]
        assert np.abs(pixel - (1920 * across, 1080 * (1 - up))).max() < 1

    back = with_addon(
        tmp_path,
        """
        from bpy_extras.object_utils import world_to_camera_view
        bpy.ops.teem.import_bake(filepath="shot.npz", camera=True, start_frame=10)
        found["views"] = []
        for frame in (10, 34, 70, 121):
            scene.frame_set(frame)
            found["views"].append(world_to_camera_view(scene, scene.camera, Vector((0, 10, 20)))[:2])
        added("mark")
        bpy.ops.teem.export_stage(filepath="again.glb")
        """,
    )
    assert np.abs(np.subtract(back["views"], found["views"])).max() < 1e-3
    again = teem.Stage.from_file(tmp_path / "again.glb")
    assert (again.solid, again.camera, list(again.points)) == (None, None, ["mark"]), "a bake stays out of it"


def test_a_stages_meshes_move_as_they_do_in_blender(tmp_path):
    found = with_addon(
        tmp_path,
        """
        bpy.ops.mesh.primitive_cube_add(location=(20, 10, 5))
        bpy.context.object.rotation_euler = 0.3, 0.2, 0.1
        bpy.ops.mesh.primitive_cube_add(location=(3, 0, 1), scale=(2, 1, 0.5))
        car, wheel = bpy.context.object, added("wheel", at=(0, 0, 9))
        car.parent = wheel
        for frame, turn in ((1, 0), (73, 7)):
            wheel.rotation_euler.x, car.rotation_euler.z = turn, turn / 3
            for owner in (wheel, car):
                owner.keyframe_insert("rotation_euler", frame=frame)
        bpy.ops.teem.export_stage(filepath="set.glb")
        found["corners"] = []
        for frame in (1, 25, 49, 73):
            scene.frame_set(frame)
            found["corners"].append([(car.matrix_world @ each.co)[:] for each in car.data.vertices])
        """,
    )
    stage = teem.Stage.from_file(tmp_path / "set.glb")
    world = teem.World(teem.Habitat(solids=stage.solid))
    stage.add_to(world)
    (car,) = world.solids.values()
    for corners in found["corners"]:
        gaps = np.linalg.norm(car.shape.triangles().reshape(-1, 1, 3) - corners, axis=2)
        assert gaps.min(axis=0).max() < 1e-3
        world.run(1)


def test_a_file_from_blenders_own_exporter_is_a_stage(tmp_path):
    with_addon(
        tmp_path,
        """
        scene.camera = added("camera", bpy.data.cameras.new("lens"), (1, -20, 3))
        scene.camera.rotation_euler = math.radians(90), 0, 0
        added("Perch 1", at=(1, 2, 3))
        bpy.ops.export_scene.gltf(filepath="set.gltf", export_format="GLTF_SEPARATE", export_cameras=True)
        """,
    )
    stage = teem.Stage.from_file(tmp_path / "set.gltf")
    assert np.allclose(stage.points["Perch 1"], (1, 2, 3)) and np.allclose(stage.camera.position, (1, -20, 3))
    assert np.allclose(stage.camera.target[::2], (1, 3), atol=1e-4) and stage.camera.target[1] > -20
    assert stage.camera.field_of_view == pytest.approx(22.895, abs=0.01)


def test_the_panel_offers_only_what_exists(tmp_path):
    """Blender as a module has no windows, so a stand-in takes the layout's place."""
    busy(tmp_path / "shot.npz")
    found = with_addon(
        tmp_path,
        """
        icons = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items

        class Layout:
            row = column = box = lambda self, **_: self
            layout = property(lambda self: self)

            def label(self, icon, **_):
                assert icon in icons

            def operator(self, name, icon, **_):
                assert icon in icons
                found["offers"].append(getattr(bpy.ops.teem, name[5:]).get_rna_type().name)

            def prop(self, owner, path, text):
                owner.path_resolve(path)
                found["offers"].append(text)

        found["offers"] = []
        bpy.types.TEEM_PT_flock.draw(Layout(), bpy.context)
        found["at first"] = list(found["offers"])
        bpy.ops.teem.import_bake(filepath="shot.npz")
        bpy.types.TEEM_PT_flock.draw(Layout(), bpy.context)
        bpy.ops.preferences.addon_disable(module="bl_ext.user_default.teem_blender")
        found["remains"] = hasattr(bpy.types, "TEEM_PT_flock")
        """,
    )
    assert found["at first"] == ["Import teem Bake", "Export teem Stage"] and not found["remains"]
    assert {"Start Frame", "Hide Animals", "Update"} <= set(found["offers"])


def test_an_update_renews_the_habitat_and_a_model_wears_the_open_files_material(tmp_path):
    (tmp_path / "kite.obj").write_text(
        "mtllib kite.mtl\nv 0 0 1\nv 2 0 0\nv -2 0 0\nv 0 0 -1\nusemtl silk\nf 1 2 4\nusemtl paper\nf 1 4 3\n"
    )
    (tmp_path / "kite.mtl").write_text("newmtl silk\nKd 1 0 0\nnewmtl paper\nKd 0 0 1\n")
    for name, east in (("first", 10), ("second", 30)):
        world = teem.World(teem.Habitat(solids=teem.Box(2, at=(east, 0, 0))))
        world.add("gull", count=1, model=tmp_path / "kite.obj")
        teem.bake(world, tmp_path / f"{name}.npz", seconds=0.1, habitat=True)
    found = with_addon(
        tmp_path,
        """
        silk, marble = bpy.data.materials.new("silk"), bpy.data.materials.new("marble")
        bpy.ops.teem.import_bake(filepath="first.npz", habitat=True)
        objects["first habitat"].children[0].active_material = marble
        bpy.ops.teem.update(filepath="second.npz")
        (box,) = objects["first habitat"].children
        found["box"] = [box.location.x, box.active_material.name, box.users_collection[0].name]
        slots = objects["gull"].data.materials
        found["slots"] = [slots[0] == silk, slots[1].name]
        found["faces"] = sorted({face.material_index for face in objects["gull"].data.polygons})
        """,
    )
    assert found == {"box": [30, "marble", "first"], "slots": [True, "paper"], "faces": [0, 1]}


def test_the_habitat_comes_along_and_the_camera_finds_scattered_birds_behind_a_wall(tmp_path):
    world = teem.World(teem.Habitat(solids=teem.Box((20, 0.5, 20), at=(0, -1.5, 5))))
    world.add_perch([(-0.7, 0, 5), (0, 0, 5), (0.7, 0, 5), (90, 9, 5), (-80, 40, 5), (0, 99, 5), (60, 70, 5)])
    world.add("pigeon", count=7, seated="perch", routine={"still": True})
    teem.bake(world, tmp_path / "shot.npz", seconds=0.2, habitat=True)
    found = with_addon(
        tmp_path,
        """
        bpy.ops.teem.import_bake(filepath="shot.npz", camera=True)
        scene.frame_set(2)
        found["walls"], found["eye"] = len(objects["shot habitat"].children), list(scene.camera.location)
        """,
    )
    assert found["walls"] == 1
    assert found["eye"][1] > -1.25 and np.linalg.norm(np.subtract(found["eye"], (0, 0, 5))) < 10


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920)])
def test_a_lens_shift_and_a_roll_go_to_teem_and_come_back(size, tmp_path):
    viewing = f"""
        from bpy_extras.object_utils import world_to_camera_view
        scene.render.resolution_x, scene.render.resolution_y = {size}
        found["views"] = []
        for frame in (1, 7, 13):
            scene.frame_set(frame)
            found["views"].append(world_to_camera_view(scene, scene.camera, Vector((3, 2, 8)))[:2])
        """
    staging = """
        scene.camera = camera = added("shot", bpy.data.cameras.new("lens"), at=(0, -30, 5))
        camera.rotation_euler, camera.data.shift_y, scene.frame_end = (1.6, 0.3, 0.1), -0.05, 13
        for frame, camera.data.shift_x in ((1, 0.1), (13, -0.2)):
            camera.data.keyframe_insert("shift_x", frame=frame)
        """
    there = with_addon(tmp_path, f'{staging}{viewing}bpy.ops.teem.export_stage(filepath="set.glb")')
    world, pixels = teem.World(), []
    teem.Stage.from_file(tmp_path / "set.glb").add_to(world)
    world.add(only(), count=1)
    teem.bake(world, tmp_path / "shot.npz", seconds=1, fps=24)
    with Renderer(playback := teem.play(tmp_path / "shot.npz"), (size[0] // 10, size[1] // 10)) as renderer:
        for frame in (0, 6, 12):
            playback.seek(frame / 24)
            renderer.draw()
            u, v, depth = renderer.labels().intrinsics @ renderer.labels().extrinsics @ (3, 2, 8, 1)
            pixels.append((10 * u / depth, size[1] - 10 * v / depth))
    back = with_addon(
        tmp_path, f'\n        bpy.ops.teem.import_bake(filepath="shot.npz", camera=True){viewing}'
    )
    for views in (pixels, np.multiply(back["views"], size)):
        assert np.abs(views - np.multiply(there["views"], size)).max() < 0.5
