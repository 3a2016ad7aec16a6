import io
import json
import shutil
import zipfile

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import cKDTree
from support.gltf_rigs import KITE, Gltf, slowly_skinned

import teem
from teem.bodies import TOUCHDOWN_PHASE, pose_table
from teem.bodies.model.matching import matched
from teem.errors import TeemError, TeemWarning
from teem.readers.rig import read_rig
from teem.species.body import Body, foot_depth_of
from teem.species.body_model import CLIPS

TIMES = np.linspace(0, 3, 91)
SAMPLES = {"pigeon.glb": "pigeon", "butterfly/scene.gltf": "morpho", "Fish1.glb": "koi", "Shark.glb": "shark"}


def table_of(file, look="pigeon", **model):
    return pose_table(Body(look=look, model={"file": file, **model}))


def poses_of(table, clip, level=0):
    return table.levels[level].positions[table.clip_index(clip)]


def add(model, **settings):
    return teem.World(threads=1).add("starling", count=5, model=model, **settings)


@pytest.mark.parametrize(
    ("file", "animation"),
    [("pigeon.glb", "PigeonALL_Land"), ("Fish1.glb", "Armature|Swim"), ("Shark.glb", "Armature|Swim")],
)
def test_skinning_agrees_with_the_slow_twin(samples, file, animation):
    path, seconds = samples / "animal" / file, np.array([0.213, 0.777])
    for fast, time in zip(read_rig(path).positions(animation, seconds, None), seconds, strict=True):
        slow = slowly_skinned(path, animation, time)
        assert np.abs(fast - slow).max() < 1e-5 * np.ptp(slow, axis=0).max()


@pytest.mark.parametrize(
    ("interpolation", "keys", "expected"),
    [
        ("LINEAR", [0, 1], [0, 0.25, 0.5, 1]),
        ("STEP", [0, 1], [0, 0, 0, 1]),
        # Slopes of 0 and 1.5 a second make the cubic (t / 2)³.
        ("CUBICSPLINE", [9, 0, 0, 1.5, 1, 9], [0, 1 / 64, 1 / 8, 1]),
    ],
)
def test_morph_targets_follow_each_kind_of_key(tmp_path, interpolation, keys, expected):
    path = Gltf().with_morph().animate("Fly", [1, 3], interpolation, weights=keys).save(tmp_path / "a.gltf")
    assert read_rig(path).positions("Fly", np.array([0, 0.5, 1, 5]), None)[:, 2, 1] == pytest.approx(expected)


def test_a_node_turns_the_short_way_and_carries_its_children(tmp_path):
    gltf = Gltf()
    gltf.root["nodes"] = [{"children": [1]}, {"mesh": 0, "translation": [0, 0, 1]}]
    gltf.animate("Turn", [0, 1], rotation=[(0, 0, 0, 1), -np.sqrt([0, 0.5, 0, 0.5])])
    nose = read_rig(gltf.save(tmp_path / "a.gltf")).positions("Turn", np.array([1 / 3]), np.array([0]))
    assert nose.ravel() == pytest.approx((1, 0, np.sqrt(3)), abs=1e-6)


def test_a_long_traveling_clip_becomes_one_beat_in_place(tmp_path):
    path = np.column_stack([0 * TIMES, 2 * TIMES, 30 * TIMES + TIMES**2])
    gltf = (
        Gltf()
        .with_morph()
        .animate("Take 001", TIMES, weights=np.sin(2 * np.pi * TIMES + 1), translation=path)
    )
    table = table_of(gltf.save(tmp_path / "a.gltf"))
    assert table.clip_seconds["flap"] == pytest.approx(1, abs=0.03)
    poses = poses_of(table, "flap")
    nose, tip = poses[:, poses[0, :, 0].argmax()], poses[:, poses[0, :, 1].argmax()]
    assert np.ptp(nose, axis=0).max() < 1e-3 and np.ptp(poses[0, :, 1]) == pytest.approx(0.65)
    beat = np.cos(2 * np.pi * np.arange(len(poses)) / len(poses))
    assert tip[:, 2] == pytest.approx(0.65 / 4 * beat, abs=0.015)


@pytest.mark.parametrize("file", SAMPLES)
def test_every_sample_plays_at_the_species_size_at_every_level(samples, file):
    body = Body(look=SAMPLES[file], model=samples / "animal" / file)
    table, size = pose_table(body), max(body.length, body.span)
    counts = [len(level.triangles) for level in table.levels]
    assert counts == sorted(counts, reverse=True) and counts[-1] <= 36
    assert np.ptp(poses_of(table, "flap"), axis=1)[:, :2].max() == pytest.approx(size, rel=1e-3)
    assert np.median(poses_of(table, "idle")[..., 2].min(axis=1)) == pytest.approx(
        -foot_depth_of(body), rel=1e-3
    )
    assert table.radius < 0.8 * size
    for level, mesh in enumerate(table.levels):
        poses = poses_of(table, "flap", level)
        assert np.ptp(poses, axis=0).max() > 0.1 * size, "it moves"
        assert np.ptp(poses, axis=1)[:, :2].max() > 0.85 * size, "it keeps its tips"
        steps = np.abs(np.roll(poses, -1, axis=0) - poses).max(axis=(1, 2))
        assert steps.max() < 0.15 * size, "it loops"
        assert np.abs(np.linalg.norm(mesh.normals, axis=-1) - 1).max() < 1e-4


@pytest.mark.parametrize("file", ["Fish1.glb", "Shark.glb"])
def test_the_sample_fish_swim_head_first_and_bend_into_turns(samples, file):
    table = table_of(samples / "animal" / file, "koi")
    swim = poses_of(table, "swim")
    nose, tail = swim[0, :, 0].argmax(), swim[0, :, 0].argmin()
    assert np.ptp(swim[:, tail, 1]) > 2 * np.ptp(swim[:, nose, 1])
    left, right = (
        poses_of(table, clip)[:, [nose, tail], 1].mean(axis=0) for clip in ("turn_left", "turn_right")
    )
    assert (left > right + 0.02).all()


def test_the_sample_pigeon_has_its_clips_its_texture_and_its_head_in_front(samples):
    table = table_of(samples / "animal/pigeon.glb")
    assert set(table.clip_seconds) == {"flap", "idle", "take_off", "landing", "walk", "peck"}
    assert table.clip_seconds["idle"] == pytest.approx(2.65, abs=0.02)
    assert table.coat.colors[..., :3].std() > 20 and not table.coat.dye.any()
    standing = table.pose("idle", 0)
    assert standing[standing[:, 2].argmax(), 0] > 0.03, "its head is its highest part"
    for clip, phase in (("take_off", 0), ("landing", 1)):
        assert np.abs(table.pose(clip, phase) - standing).max() < 0.03
    spans = [np.ptp(table.pose("landing", phase)[:, 1]) for phase in np.linspace(0, TOUCHDOWN_PHASE, 20)]
    assert max(spans) > 2 * np.ptp(standing[:, 1])


def test_the_sample_butterfly_flies_with_its_streamers_behind_and_its_wings_to_the_sides(samples):
    table = table_of(samples / "animal/butterfly/scene.gltf", "morpho")
    spread, raised = table.pose("glide", 0), table.pose("flap", 0)
    assert abs(spread[spread[:, 0].argmin(), 1]) < 0.01 and spread[:, 0].min() < -0.05
    tips = [spread[:, 1].argmin(), spread[:, 1].argmax()]
    assert (spread[tips, 0] > 0).all() and (raised[tips, 2] > 0.02).all()


def test_animations_are_matched_by_name_unless_a_map_says_otherwise():
    seconds = dict.fromkeys(
        ["Bird|FlyLoop", "Fly_Land", "take-off", "IdleScratch", "Idle", "Island", "Soar"], 1.0
    )
    assert matched(seconds, [("glide", "Island")], "flap") == {
        "flap": "Bird|FlyLoop",
        "glide": "Island",
        "idle": "Idle",
        "take_off": "take-off",
        "landing": "Fly_Land",
    }
    assert matched({"TPose": 1.0, "ArmatureAction": 2.0}, [], "swim") == {"swim": "ArmatureAction"}


@pytest.mark.parametrize(
    ("axes", "turn"),
    [({}, np.eye(3)), ({"forward": "-x", "up": "Z"}, [(0, -1, 0), (0, 0, 1), (-1, 0, 0)])],
)
def test_axes_are_corrected_without_mirroring(tmp_path, axes, turn):
    marked = KITE + np.array([(0, 0.3, 0), (0, 0, 0), (0, 0, 0.2), (0, 0, 0)])  # nose up, left tip ahead
    pose = table_of(Gltf(marked @ turn).save(tmp_path / "a.gltf"), animate="still", **axes).pose("flap", 0.3)
    nose, left, right = pose[pose[:, 0].argmax()], pose[pose[:, 1].argmax()], pose[pose[:, 1].argmin()]
    assert abs(nose[1]) < 1e-6 and nose[2] > left[2] and left[0] > right[0]


@pytest.mark.parametrize("animate", ["hinge", "control_points", "wave"])
def test_a_static_obj_is_animated(tmp_path, animate):
    ball = trimesh.creation.icosphere(3)
    ball.vertices *= (0.15, 0.3, 1) if animate == "wave" else (1, 0.05, 0.3)
    ball.export(tmp_path / "a.obj")
    table = table_of(tmp_path / "a.obj", animate=animate)
    poses, still = poses_of(table, "flap"), table.pose("glide", 0)
    travel = np.ptp(poses, axis=0)
    if animate == "wave":
        assert travel[still[:, 0].argmin(), 1] > 0.15 * 0.65 > 3 * travel[still[:, 0].argmax(), 1]
    else:
        tips = [still[:, 1].argmin(), still[:, 1].argmax()]
        assert travel[tips, 2].min() > 0.3 * 0.65 and (poses[0, tips, 2] > 0.1).all()
        assert travel[np.abs(still[:, 1]) < 0.01].max() < 0.02
    assert all(np.isfinite(table.pose(clip, 0.4)).all() for clip in CLIPS)


def test_a_dense_model_is_simplified_to_a_closed_shape_like_its_own(tmp_path):
    ball = trimesh.creation.uv_sphere(count=(48, 32))
    table = table_of(Gltf(ball.vertices, ball.faces.ravel()).save(tmp_path / "a.gltf"), animate="still")
    assert len(ball.faces) > 5000
    for level, most, least_volume in zip(
        table.levels, (5000, 260, 90, 36), (0.99, 0.9, 0.8, 0.55), strict=True
    ):
        mesh = trimesh.Trimesh(level.positions[0, 0], level.triangles)
        assert 0.8 * most < len(mesh.faces) <= most and mesh.is_watertight
        assert mesh.volume > least_volume * np.pi / 6 * 0.65**3


def test_a_texture_keeps_its_sides_its_repeats_and_its_holes(tmp_path):
    pixels = np.zeros((64, 64, 4))
    pixels[:32, :32], pixels[:32, 32:], pixels[32:, :32] = (
        (255, 0, 0, 255),
        (0, 255, 0, 255),
        (0, 0, 255, 255),
    )
    uvs = [(0.25, 0.25), (0.75, 0.75), (2.75, 0.25), (-0.75, 0.75)]
    table = table_of(
        Gltf().with_texture(pixels, uvs, alphaMode="MASK").save(tmp_path / "a.gltf"), animate="still"
    )
    rows = cKDTree(table.pose("glide", 0)).query([(9, 0, 0), (-9, 0, 0), (0, 9, 0), (0, -9, 0)])[1]
    columns, rows = (table.levels[0].uvs[rows] * table.coat.colors.shape[1::-1]).astype(int).T
    assert table.coat.colors[rows, columns].tolist() == [
        [255, 0, 0, 255],
        [0] * 4,
        [0, 255, 0, 255],
        [0, 0, 255, 255],
    ]


def test_vertex_colors_show_beside_a_textured_part(tmp_path):
    gltf, colors = Gltf().with_texture(np.full((4, 4, 3), 99)), np.eye(3)[[0, 1, 2, 2]]
    painted = {"POSITION": gltf.add(2 * KITE), "COLOR_0": gltf.add(colors)}
    gltf.root["meshes"][0]["primitives"].append({"attributes": painted, "indices": gltf.primitive["indices"]})
    table = table_of(gltf.save(tmp_path / "a.gltf"), animate="still", forward="+z")
    rows = cKDTree(table.pose("glide", 0)).query([(9, 0, 0), (-9, 0, 0), (0, 9, 0), (0, -9, 0)])[1]
    columns, rows = (table.levels[0].uvs[rows] * table.coat.colors.shape[1::-1]).astype(int).T
    assert np.abs(table.coat.colors[rows, columns, :3] - 255 * colors).max() <= 2


def test_a_white_model_is_tinted_and_a_colored_one_only_on_request(tmp_path):
    def shown(color, **settings):
        path = Gltf().with_texture(np.full((4, 4, 3), color)).save(tmp_path / f"{color[2]}.gltf")
        return pose_table(add(path, **settings).species.body).coat.colored((1, 0.5, 0))[9, 9, :3].tolist()

    assert shown((240, 240, 240)) == [240, 120, 0]
    assert shown((200, 100, 50)) == [200, 100, 50]
    assert shown((200, 100, 50), body={"palette": ["red", "blue"]}) == [200, 50, 0]


def test_missing_textures_get_one_warning(samples):
    with pytest.warns(TeemWarning, match=r"butterflyMAT_baseColor\.png' is missing") as caught:
        group = add(samples / "animal/butterfly/scene.gltf")
        assert pose_table(group.species.body).levels[0].dye.min() == 1
    assert len(caught) == 1


def break_buffer(gltf):
    gltf.root["buffers"][0]["uri"] = "gone.bin"


def break_skin(gltf):
    gltf.primitive["attributes"] |= {
        "JOINTS_0": gltf.add([[3] * 4] * 4, "<u2"),
        "WEIGHTS_0": gltf.add(np.eye(4)),
    }
    gltf.root |= {"skins": [{"joints": [0]}], "nodes": [{"mesh": 0, "skin": 0}]}


@pytest.mark.parametrize(
    ("damage", "settings", "message"),
    [
        (lambda gltf: gltf.root.update(meshes=[], nodes=[{}]), "", r"a\.gltf: has no mesh"),
        (break_buffer, "", r"a\.gltf: its buffer 'gone\.bin' is missing"),
        (break_skin, "", "joint that is not among its skin's 1"),
        (lambda gltf: gltf.animate("Bad", [1, 0], weights=[0, 1]), "", "times are missing or out of order"),
        (lambda gltf: gltf.animate("Bad", [0, 1], weights=[0, np.nan]), "", "NaN"),
        (lambda gltf: gltf.animate("Bad", [0, 1], weights=[0, 1, 0, 1]), "", "is damaged"),
        (lambda gltf: gltf.root["nodes"][0].update(scale=[0, 0, 0]), "", "has no size"),
        (lambda gltf: gltf.animate("Fly", [0, 1], scale=np.zeros((2, 3))), "", "no size in 'Fly'"),
        (None, ', clips = {flap = "Flap"}', "no animation 'Flap' for clips.flap; it has 'Soar', 'Sit'"),
        (None, ', clips = {flop = "Soar"}', "unknown clip 'flop'; did you mean 'flap'"),
        (None, ', forward = "y"', "on one axis"),
        (None, ', animate = "flap"', "animate: should be 'hinge'"),
        (None, ', foward = "x"', "did you mean 'forward'"),
    ],
)
def test_a_bad_model_fails_when_the_scene_is_loaded(tmp_path, damage, settings, message):
    gltf = Gltf().with_morph().animate("Soar", [0, 1], weights=[0, 1]).animate("Sit", [0, 1], weights=[0, 1])
    if damage:
        damage(gltf)
    gltf.save(tmp_path / "a.gltf")
    scene = tmp_path / "scene.toml"
    scene.write_text(f'[[group]]\nspecies = "bat"\ncount = 3\nmodel = {{file = "a.gltf"{settings}}}', "utf-8")
    with pytest.raises(TeemError, match=rf"scene\.toml: .*model.*({message})"):
        teem.load(scene)


def test_paths_start_at_the_file_that_names_them(tmp_path, monkeypatch):
    kite = Gltf().save(tmp_path / "animals/kite.gltf")
    (tmp_path / "animals/kite.toml").write_text('based_on = "starling"\n[body]\nmodel = "kite.gltf"', "utf-8")
    groups = ['species = "animals/kite.toml"', 'species = "bat"\nmodel = "animals\\kite.gltf"']
    (tmp_path / "scene.toml").write_text(
        "".join(f"[[group]]\ncount = 2\n{each}\n" for each in groups), "utf-8"
    )
    monkeypatch.chdir(tmp_path)
    world = teem.load("scene.toml")
    world.add("starling", count=2, model="animals/kite.gltf")
    monkeypatch.chdir(tmp_path.parent)
    assert all(kite.samefile(group.species.body.model.file) for group in world.groups.values())
    with pytest.raises(TeemError, match=r"model: .*kite\.gltf: no such file"):
        world.groups["bat"].set(model="kite.gltf")


@pytest.mark.parametrize("name", ["Fish1.glb", "dart.obj"])
def test_a_snapshot_holds_its_model_and_no_path(tmp_path, samples, name):
    folder, file = tmp_path / "author", io.BytesIO()
    folder.mkdir()
    shutil.copy(samples / "animal/Fish1.glb", folder)
    Image.new("RGB", (4, 4), "red").save(folder / "skin.png")
    (folder / "dart.mtl").write_text(f"newmtl skin\nmap_Kd {folder / 'skin.png'}\n", "utf-8")
    dart = "mtllib dart.mtl\nusemtl skin\nv 0 0 1\nv 1 0 0\nv -1 .2 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    (folder / "dart.obj").write_text(dart, "utf-8")
    world = teem.World(threads=1)
    group = world.add("starling", count=9, model=folder / name, body={"look": "koi"})
    change = {"body": {"length": 0.9, "color": "#00ff00"}}
    tables = [pose_table(each.body) for each in (group.species, group.species.changed(**change))]
    shutil.rmtree(folder)
    world.save(file)
    assert b"author" not in file.getvalue()

    restored, again = teem.restore(io.BytesIO(file.getvalue())), io.BytesIO()
    restored.save(again)
    assert again.getvalue() == file.getvalue()
    twin = restored.groups["starling"]
    assert twin.species == group.species and twin.species.body.model.file == name
    for table, changes in zip(tables, ({}, change), strict=True):
        twin.set(**changes)
        level = pose_table(twin.species.body).levels[0]
        assert np.array_equal(level.positions, table.levels[0].positions)
        assert np.array_equal(level.colored((0, 1, 0)), table.levels[0].colored((0, 1, 0)))
    teem.bake(restored, tmp_path / "shot.npz", seconds=0.1)
    assert np.load(tmp_path / "shot.npz")["bodies/0/source_file"] == name


def test_a_snapshot_of_version_1_finds_its_model_after_a_move_and_is_saved_without_the_path(tmp_path):
    world, file = teem.World(threads=1), io.BytesIO()
    group = world.add("starling", count=2, model=Gltf().save(tmp_path / "animals/kite.gltf"))
    world.save(file)
    with zipfile.ZipFile(file) as new, zipfile.ZipFile(tmp_path / "old.teem", "w") as old:
        document = json.loads(new.read("world.json")) | {"version": 1}
        document["groups"][0]["species"]["body"]["model"] = {"file": r"C:\author\game\animals\kite.gltf"}
        document["groups"][0]["mode"] = document["groups"][0].pop("modes")[0][0]
        old.writestr("world.json", json.dumps(document))
        for name in filter(
            lambda name: name.endswith(".npy") and not name.startswith("files"), new.namelist()
        ):
            old.writestr(name, new.read(name))
    teem.restore(tmp_path / "old.teem").save(tmp_path / "new.teem")
    assert b"author" not in (tmp_path / "new.teem").read_bytes()
    assert teem.restore(tmp_path / "new.teem").groups["starling"].species == group.species


def test_a_file_that_changes_is_read_again(tmp_path):
    path = Gltf().save(tmp_path / "a.gltf")
    before = table_of(path)
    assert table_of(path) is before
    Gltf(faces=[0, 2, 1]).save(path)
    assert (len(before.levels[0].triangles), len(table_of(path).levels[0].triangles)) == (2, 1)
