"""GLB, USD, packages and sprite sheets, under the light judges. tests/engines has the real programs."""

import csv
import functools
import io
import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from support import glowing
from support.bakes import (
    AWKWARD_NAME,
    FPS,
    JUDGES,
    assert_same_animals,
    edited,
    own_vertices,
    rows_of,
    shown,
    showpiece,
    z_up,
)
from support.environment import skip_or_fail_in_ci
from support.flocks import only
from support.gltf_rigs import Gltf
from typer.testing import CliRunner

import teem
from teem.cli.commands import app

# usd-core has no build for Linux on Arm.
Usd, UsdGeom, UsdShade, UsdValidation = (
    pytest.importorskip(f"pxr.{name}") for name in ("Usd", "UsdGeom", "UsdShade", "UsdValidation")
)

SUFFIXES = (".npz", ".csv", ".glb", ".usdc", ".usda", ".godot", ".three")


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    return showpiece(tmp_path_factory.mktemp("shot") / "shot.npz")


def darts(**settings):
    """A world that is quick to export, since bats have no texture."""
    world = teem.World(**settings)
    body = {"shape": "bat"}
    world.add(only(), name=AWKWARD_NAME, positions=[[4.2, 0, 0], [0, 2, 0]], velocities=(10, 0, 0), body=body)
    return world


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_valid(glb):
    if not (shutil.which("node") and (JUDGES / "node_modules" / "gltf-validator").is_dir()):
        skip_or_fail_in_ci("Khronos's validator isn't installed; run `make validator`")
    command = ["node", Path(__file__).with_name("validate_gltf.mjs"), JUDGES, glb]
    issues = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"][:5]


class Glb:
    """Just enough of the specification to play one back."""

    def __init__(self, path):
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json, self._binary = json.loads(data[20 : 20 + length]), data[28 + length :]
        self.nodes = {node["extras"]["id"]: node for node in self.json["nodes"] if "extras" in node}
        self.array = functools.cache(self._array)
        (animation,) = self.json["animations"]
        for channel in animation["channels"]:
            node = self.json["nodes"][channel["target"]["node"]]
            node.setdefault("samplers", {})[channel["target"]["path"]] = animation["samplers"][
                channel["sampler"]
            ]

    def bytes(self, view):
        view = self.json["bufferViews"][view]
        return self._binary[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]

    def _array(self, index):
        accessor = self.json["accessors"][index]
        dtype = {5121: np.uint8, 5126: np.float32}[accessor["componentType"]]
        values = np.frombuffer(self.bytes(accessor["bufferView"]), dtype).reshape(accessor["count"], -1)
        return values / (255 if accessor.get("normalized") else 1.0)

    def value(self, node, path, time):
        if (sampler := node["samplers"].get(path)) is None:
            return np.array(node[path])
        times = self.array(sampler["input"]).ravel().astype(float)
        keys = self.array(sampler["output"]).reshape(len(times), -1)
        if sampler["interpolation"] == "STEP":
            return keys[np.searchsorted(times, time, side="right") - 1]
        return np.array([np.interp(time, times, column) for column in keys.T])

    def animals(self, time):
        found = {}
        for animal, node in self.nodes.items():
            place, turn, size = (
                self.value(node, path, time) for path in ("translation", "rotation", "scale")
            )
            if size[0] > 1e-4:
                found[animal] = z_up(
                    [place, *size[0] * Rotation.from_quat(turn).apply([(0, 0, 1), (0, 1, 0)])]
                )
        return found

    def vertices(self, animal, time):
        node = self.nodes[animal]
        primitive = self.json["meshes"][node["mesh"]]["primitives"][0]
        targets = np.array([self.array(target["POSITION"]) for target in primitive["targets"]])
        mixed = np.tensordot(self.value(node, "weights", time), targets, 1)
        return (self.array(primitive["attributes"]["POSITION"]) + mixed)[:, [2, 0, 1]]


def instancers(stage):
    return [
        UsdGeom.PointInstancer(prim)
        for prim in stage.GetDefaultPrim().GetChildren()
        if prim.IsA(UsdGeom.PointInstancer)
    ]


def usd_animals(stage, frame):
    found = {}
    for instancer in instancers(stage):
        matrices = np.array(instancer.ComputeInstanceTransformsAtTime(frame, frame)).reshape(-1, 4, 4)
        found |= dict(zip(instancer.GetIdsAttr().Get(frame), matrices[:, [3, 0, 2], :3], strict=True))
    return found


def test_a_glb_is_valid_and_moves_and_flaps_as_baked(shot, tmp_path):
    teem.bake(shot, tmp_path / "flock.glb")
    baked, glb = dict(np.load(shot)), Glb(tmp_path / "flock.glb")
    for frame in np.arange(0, 89.1, 1.5):
        assert_same_animals(glb.animals(frame / FPS), shown(baked, frame))
    for frame in range(0, 90, 7):
        for animal in rows_of(baked, frame):
            wanted = own_vertices(baked, frame, animal)[0]
            error = np.linalg.norm(glb.vertices(animal, frame / FPS)[: len(wanted)] - wanted, axis=1).max()
            assert error < 0.03 * np.ptp(wanted, axis=0).max()
    turns = glb.array(glb.nodes[0]["samplers"]["rotation"]["output"])
    assert (turns[1:] * turns[:-1]).sum(axis=1).min() > 0.99 and (turns @ turns[0]).min() < -0.9
    assert_valid(tmp_path / "flock.glb")


def test_a_glb_keeps_its_wings_beating_between_slow_frames_and_each_animal_its_color(tmp_path):
    world = teem.World(seed=1)
    group = world.add(
        only(), count=40, body={"look": "starling", "palette": ["red", "blue"], "color_spread": 0.3}
    )
    world.run(0.5)
    colors, beat = group.poses().color, group.species.flight.beat
    teem.bake(world, tmp_path / "flock.glb", seconds=1.2, fps=5, detail=2)
    glb = Glb(tmp_path / "flock.glb")
    tips = np.array([glb.vertices(0, time)[:, 2].max() for time in np.arange(100) / 100])
    assert abs(np.abs(np.fft.rfft(tips - tips.mean())).argmax() - beat) <= 1
    for animal in range(0, 40, 5):
        material = glb.json["materials"][
            glb.json["meshes"][glb.nodes[animal]["mesh"]]["primitives"][0]["material"]
        ]
        image = glb.json["images"][
            glb.json["textures"][material["pbrMetallicRoughness"]["baseColorTexture"]["index"]]["source"]
        ]
        coat = np.asarray(Image.open(io.BytesIO(glb.bytes(image["bufferView"]))))
        assert coat.mean(axis=(0, 1)).argmax() == colors[animal].argmax()


def test_a_glb_shows_the_color_that_an_animal_has_at_the_time(tmp_path):
    world, colors = darts(), iter(["red"] * 3 + ["blue"] * 3 + ["red"] * 4)
    group = world.groups[AWKWARD_NAME]

    def recolor(_):
        group.set(body={"color": next(colors, "red"), "color_spread": 0})

    teem.bake(world, tmp_path / "flock.glb", seconds=1, fps=10, each_frame=recolor)
    glb = Glb(tmp_path / "flock.glb")
    (animation,), nodes = glb.json["animations"], glb.json["nodes"]
    keys = {
        tuple(each["target"].values()): animation["samplers"][each["sampler"]]
        for each in animation["channels"]
    }
    bodies = next(node for node in nodes if node.get("extras") == {"id": 0})["children"]
    for time, channel in ((0, 0), (0.25, 0), (0.3, 2), (0.55, 2), (0.6, 0)):
        sizes = [
            glb.array(each["output"])[np.searchsorted(glb.array(each["input"]).ravel(), time, "right") - 1, 0]
            for each in (keys[body, "scale"] for body in bodies)
        ]
        assert sorted(np.round(sizes, 3)) == [0, 1]
        body = bodies[np.argmax(sizes)]
        paint = glb.json["meshes"][nodes[body]["mesh"]]["primitives"][0]["attributes"]["COLOR_0"]
        assert glb.array(paint).mean(axis=0).argmax() == channel and (body, "weights") in keys
    assert_valid(tmp_path / "flock.glb")


def test_a_glb_of_too_many_points_to_the_packages_at_once(tmp_path):
    world = teem.World()
    world.add(only(), count=1500)
    with pytest.raises(teem.TeemError, match=r"not 1,500.*flock\.godot or flock\.three"):
        teem.bake(world, tmp_path / "flock.glb")
    assert world.tick == 0 and not contents(tmp_path)


def test_usd_is_valid_and_moves_and_flaps_as_baked(shot, tmp_path):
    teem.bake(shot, tmp_path / "flock.usdc")
    baked, stage = dict(np.load(shot)), Usd.Stage.Open(str(tmp_path / "flock.usdc"))
    assert (UsdGeom.GetStageUpAxis(stage), stage.GetTimeCodesPerSecond(), stage.GetEndTimeCode()) == (
        "Z",
        FPS,
        89,
    )
    for frame in np.arange(0, 89.1, 1.5):
        assert_same_animals(usd_animals(stage, frame), shown(baked, frame))
    starling = instancers(stage)[0]
    for frame in range(0, 90, 7):
        path = starling.GetPrototypesRel().GetTargets()[starling.GetProtoIndicesAttr().Get(frame)[0]]
        mesh, wanted = (
            UsdGeom.Mesh(stage.GetPrimAtPath(path)),
            own_vertices(baked, frame, 0)[0],
        )
        assert np.abs(np.array(mesh.GetPointsAttr().Get())[: len(wanted)] - wanted).max() < 0.04
    material = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].GetPrim()
    coat = Image.open(UsdShade.Shader(material.GetChild("picture")).GetInput("file").Get().resolvedPath)
    assert np.asarray(coat).mean(axis=(0, 1)).argmax() == 0
    names = [
        "usdGeomValidators:StageMetadataChecker",
        "usdShadeValidators:MaterialBindingApiAppliedValidator",
    ]
    names += ["usdValidation:StageMetadataChecker", "usdUtilsValidators:MissingReferenceValidator"]
    validators = UsdValidation.ValidationRegistry().GetOrLoadValidatorsByName(names)
    assert len(validators) == len(names)
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []


@pytest.mark.parametrize("is_loop", [False, True])
def test_seams_and_wrapped_edges_are_as_in_playback(tmp_path, is_loop):
    bounds = teem.Bounds(min=(-5, -5, -5), max=(5, 5, 5), edge="wrap")
    teem.bake(darts(bounds=bounds), tmp_path / "run.npz", seconds=1, fps=10)
    edited(tmp_path / "run.npz", loop=is_loop)
    for name in ("run.glb", "run.usda"):
        teem.bake(tmp_path / "run.npz", tmp_path / name, detail=3)
    glb, stage = Glb(tmp_path / "run.glb"), Usd.Stage.Open(str(tmp_path / "run.usda"))
    playback = teem.play(tmp_path / "run.npz")
    assert stage.GetEndTimeCode() == 9 + is_loop
    for frame in np.arange(0, 9.1 + is_loop, 0.25):
        playback.seek(frame / 10)
        for found in (glb.animals(frame / 10), usd_animals(stage, frame)):
            assert np.allclose([found[0][0], found[1][0]], playback.groups[AWKWARD_NAME].positions, atol=1e-3)
    assert_valid(tmp_path / "run.glb")


def test_the_habitat_goes_along_where_the_animals_know_it(tmp_path):
    terrain = teem.Terrain.hills(size=300, seed=2)
    water = teem.Water(level=float(np.median(terrain.grid)))
    tower = teem.Box((4, 6, 8), at=(10, 20, 30), rotation=90)
    world = teem.World(teem.Habitat(terrain, water=water, plants=True, solids=tower))
    world.add(only(), positions=[[0, 0, 400]], body={"shape": "bat"})
    for name in ("place.glb", "place.usdc"):
        teem.bake(world, tmp_path / name, seconds=0, habitat=True, origin=(100, 0, 0), detail=3)
    stage, glb = Usd.Stage.Open(str(tmp_path / "place.usdc")), Glb(tmp_path / "place.glb")
    props = {
        prim.GetName().rpartition("_")[0]: prim
        for prim in stage.GetPrimAtPath("/flock/habitat").GetChildren()
    }
    box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(props["box"]).ComputeAlignedRange()
    assert np.allclose([box.min, box.max], [(-93, 18, 26), (-87, 22, 34)])
    nodes = {node["name"]: node for node in glb.json["nodes"]}
    assert {"terrain", "water", "box"} < props.keys() <= nodes.keys()
    ground = glb.array(
        glb.json["meshes"][nodes["terrain"]["mesh"]]["primitives"][0]["attributes"]["POSITION"]
    )
    ground = z_up(ground + nodes["terrain"]["matrix"][12:15]) + np.array([100, 0, 0])
    assert np.allclose(ground[:, 2], terrain.height(ground[:, :2]), atol=1e-3)
    assert_valid(tmp_path / "place.glb")


def test_far_out_an_export_counts_from_a_nearer_origin_and_says_so(tmp_path):
    world = teem.World()
    world.add(only(), positions=[[7e6 + 0.1234, 12, 9]], body={"shape": "bat"})
    with pytest.warns(teem.TeemWarning, match="origin is 7000000,0,0"):
        teem.bake(world, tmp_path / "far.glb", seconds=0, detail=3)
    assert np.allclose(Glb(tmp_path / "far.glb").animals(0)[0][0], (0.1234, 12, 9), atol=1e-5)


def test_a_name_stays_text_in_every_format(tmp_path):
    for suffix in SUFFIXES:
        teem.bake(darts(), tmp_path / f"run{suffix}", seconds=0.1, detail=3)
    assert np.load(tmp_path / "run.npz")["group_names"].tolist() == [AWKWARD_NAME]
    with (tmp_path / "run.csv").open(newline="", encoding="utf-8") as file:
        assert {row["group"] for row in csv.DictReader(file)} == {f"'{AWKWARD_NAME}"}
    assert Glb(tmp_path / "run.glb").nodes[1]["name"] == f"{AWKWARD_NAME} 1"
    for suffix in (".usdc", ".usda"):
        stage = Usd.Stage.Open(str(tmp_path / f"run{suffix}"))
        assert instancers(stage)[0].GetPrim().GetCustomDataByKey("teem:group") == AWKWARD_NAME
    for package in (tmp_path / "run.godot", tmp_path / "run.three"):
        assert json.loads((package / "flock.json").read_text())["troupes"][0]["group"] == AWKWARD_NAME
        assert [name for name, data in contents(package).items() if b"cmd|" in data] == ["flock.json"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_world_with_nobody_in_it_bakes(tmp_path, suffix):
    world = teem.World()
    for name in ("none", "gone"):
        teem.bake(world, tmp_path / f"{name}{suffix}", seconds=0.1, habitat=suffix != ".csv")
        group = world.add(only(), name=name, count=1, body={"shape": "bat"})
        group.remove(group.ids)
    if suffix == ".glb":
        assert_valid(tmp_path / "gone.glb")
    if suffix == ".npz":
        assert [len(group) for group in teem.play(tmp_path / "gone.npz").groups.values()] == [0]
    assert (tmp_path / f"none{suffix}").exists()


def test_an_unknown_extension_lists_the_known_ones():
    with pytest.raises(teem.TeemError) as error:
        teem.bake(teem.World(), "flock.fbx")
    assert all(suffix in str(error.value) for suffix in SUFFIXES)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_ctrl_c_and_a_full_disk_leave_the_earlier_output(tmp_path, suffix):
    resource = pytest.importorskip("resource")
    output = tmp_path / f"run{suffix}"
    teem.bake(darts(), output, seconds=0.1, detail=3)
    before = contents(tmp_path)

    def interrupt(done, _total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        teem.bake(darts(), output, progress=interrupt)
    assert contents(tmp_path) == before
    # Past a limit, writes fail as on a full disk: early with the first, and late with the second.
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for most_bytes in (1000, max(len(data or b"") for data in before.values())):
        world = darts()
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes - 1, usual[1]))
        try:
            with pytest.raises(teem.TeemError, match="can't be written"):
                teem.bake(world, output, seconds=0.3, detail=3)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert contents(tmp_path) == before


def test_a_package_replaces_only_its_own_files(tmp_path):
    package, world = tmp_path / "flock.three", darts()
    world.add(only(), count=1, body={"shape": "bat"})
    teem.bake(world, package, seconds=0.1)
    (package / "mine").mkdir()
    for name in ("notes.txt", "mine/flock.json"):
        (package / name).write_text("mine")
    teem.bake(darts(), package, seconds=0.1)
    files = contents(package)
    assert files["notes.txt"] == files[str(Path("mine/flock.json"))] == b"mine"
    assert "troupe0-frames0.bin" in files and "troupe1-frames0.bin" not in files

    (package / "troupe1-mesh0.json").write_text("mine")
    (tmp_path / "game.godot").mkdir()
    (tmp_path / "game.godot" / "flock.gd").write_text("mine")
    (tmp_path / "project.godot").write_text("mine")
    before = contents(tmp_path)
    for name, fault in (
        ("flock.three", "your own"),
        ("game.godot", "didn't write"),
        ("project.godot", "a file"),
    ):
        with pytest.raises(teem.TeemError, match=fault):
            teem.bake(world, tmp_path / name, seconds=0.1)
    assert contents(tmp_path) == before


def test_without_its_library_usd_names_the_cure(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr", None)
    monkeypatch.delitem(sys.modules, "teem.export.usd", raising=False)
    with pytest.raises(teem.TeemError, match="pip install usd-core"):
        teem.bake(teem.World(), tmp_path / "flock.usdc")


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).output


def test_the_command_converts_and_renders_a_bake_at_its_own_length(tmp_path):
    teem.bake(darts(), tmp_path / "run.npz", seconds=0.5, fps=6)
    command("bake", tmp_path / "run.npz", "-o", tmp_path / "run.glb", "--origin", "0,2,0", "--detail", 3)
    assert np.allclose(Glb(tmp_path / "run.glb").animals(0)[1][0], 0)
    command("render", tmp_path / "run.npz", "-o", tmp_path / "%d.png", "--size", "32x32", "--quality", "low")
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_a_sprite_sheet_comes_with_the_place_of_each_frame(tmp_path):
    command("sheet", "pigeon", "-o", tmp_path / "bird.png", "--pixels", 32, "--phases", 4, "--color", "red")
    facts, pixels = (
        json.loads((tmp_path / "bird.json").read_text()),
        np.asarray(Image.open(tmp_path / "bird.png")),
    )
    assert (facts["meta"]["image"], facts["meta"]["size"]["w"]) == ("bird.png", pixels.shape[1])
    beat = [facts["frames"][name] for name in facts["animations"]["flap"]]
    cuts = [pixels[y : y + h, x : x + w] for x, y, w, h in (frame["frame"].values() for frame in beat)]
    assert all(cut[1:-1, 1:-1, 3].sum() == cut[..., 3].sum() > 0 for cut in cuts)
    assert len({cut.tobytes() for cut in cuts}) == 4
    assert sum(frame["duration"] for frame in beat) == pytest.approx(
        1000 / teem.Species.load("pigeon").flight.beat, abs=4
    )
    row, column = (
        int(beat[0]["pivot"][axis] * size) for axis, size in zip("yx", cuts[0].shape, strict=False)
    )
    assert cuts[0][row, column, 3] == 255 and cuts[0][row, column, :3].argmax() == 0
    assert {tag["name"] for tag in facts["meta"]["frameTags"] if "repeat" in tag} == {"take_off", "landing"}
    is_fringe = (pixels[1:, :, 3] == 0) & (pixels[:-1, :, 3] > 0)
    assert pixels[1:][is_fringe, :3].mean() > 40


def test_a_sheet_shows_a_model_or_one_kind_of_a_scene(tmp_path, samples):
    small = ("--pixels", 16, "--phases", 2, "--view", "side")
    command("sheet", "koi", "--model", samples / "animal" / "Fish1.glb", "-o", tmp_path / "own.png", *small)
    command("sheet", "koi", "-o", tmp_path / "koi.png", *small)
    assert (tmp_path / "own.png").read_bytes() != (tmp_path / "koi.png").read_bytes()
    (tmp_path / "mix.toml").write_text(
        '[[group]]\nname = "mix"\nspecies = {monarch = 1, morpho = 1}\ncount = 2'
    )
    with pytest.raises(teem.TeemError, match="--kind among monarch, morpho"):
        command("sheet", tmp_path / "mix.toml", "--group", "mix", "-o", tmp_path / "mix.png")
    command("sheet", tmp_path / "mix.toml", "--group", "mix", "--kind", "morpho", "-o", tmp_path / "mix.png")
    pixels = np.asarray(Image.open(tmp_path / "mix.png"))
    assert pixels[pixels[..., 3] > 0, :3].mean(axis=0).argmax() == 2


@pytest.mark.parametrize("mode", ["BLEND", "MASK", "OPAQUE"])
@pytest.mark.parametrize("source", ["texture", "corners", "material"])
def test_usd_keeps_alpha_wherever_it_comes_from(tmp_path, source, mode):
    file = Gltf().with_texture([[(9, 9, 9, 50), (9, 9, 9, 250)]], alphaMode=mode)
    paint = file.root["materials"][0]["pbrMetallicRoughness"]
    paint["baseColorFactor"] = [1, 1, 1, 0.8]
    if source != "texture":
        del paint["baseColorTexture"]
    if source == "corners":
        file.primitive["attributes"]["COLOR_0"] = file.add([(1, 1, 1, 0.5), *[(1, 1, 1, 1)] * 3])
    world = teem.World(teem.Habitat(solids=teem.Mesh.from_file(file.save(tmp_path / "glass.gltf"))))
    world.add(only(), positions=[[0, 0, 10]], body={"shape": "bat"})
    teem.bake(world, tmp_path / "glass.usda", seconds=0, habitat=True)
    stage = Usd.Stage.Open(str(tmp_path / "glass.usda"))
    mesh = stage.GetPrimAtPath("/flock/habitat").GetChildren()[0].GetChild("mesh")
    surface = UsdShade.Shader(mesh.GetPrimAtPath("material/surface"))
    assert surface.GetInput("opacityThreshold").Get() == (0.5 if mode == "MASK" else 0)
    (opacity,) = surface.GetInput("opacity").GetValueProducingAttributes()
    if mode == "OPAQUE" or source == "material":
        assert opacity.Get() == pytest.approx(1 if mode == "OPAQUE" else 0.8)
    elif source == "texture":
        picture = UsdShade.Shader(opacity.GetPrim())
        assert opacity.GetBaseName() == "a" and picture.GetInput("scale").Get()[3] == pytest.approx(0.8)
        assert Image.open(picture.GetInput("file").Get().resolvedPath).getpixel((0, 0))[3] == 50
    else:
        assert UsdShade.Shader(opacity.GetPrim()).GetInput("varname").Get() == "displayOpacity"
        assert np.unique(UsdGeom.Mesh(mesh).GetDisplayOpacityAttr().Get()) == pytest.approx([0.4, 0.8])


def test_a_part_that_gives_light_has_an_emissive_material(monkeypatch, tmp_path):
    glowing.make_bodies_glow(monkeypatch)
    for name in ("flock.glb", "flock.usdc"):
        teem.bake(darts(), tmp_path / name, seconds=0.1)
    light = pytest.approx(((glowing.PAINT / 255 + 0.055) / 1.055) ** 2.4, abs=1e-3)
    assert_valid(tmp_path / "flock.glb")
    plain, own = Glb(tmp_path / "flock.glb").json["materials"][:2]
    assert "emissiveFactor" not in plain and own["emissiveFactor"] == light

    stage = Usd.Stage.Open(str(tmp_path / "flock.usdc"))
    mesh = UsdGeom.Mesh.Get(stage, instancers(stage)[0].GetPrototypesRel().GetTargets()[0])
    subset, rest = UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets()
    assert len({*subset.GetIndicesAttr().Get(), *rest.GetIndicesAttr().Get()}) == mesh.GetFaceCount()
    assert 0.3 < len(subset.GetIndicesAttr().Get()) / mesh.GetFaceCount() < 0.5
    surface = UsdShade.MaterialBindingAPI(subset).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
    assert list(surface.GetInput("emissiveColor").Get()) == light
