import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation
from support.bakes import edited
from support.environment import ROOT
from support.gltf_rigs import Gltf

import teem
from teem.bodies import pose_table
from teem.render import Renderer
from teem.render.animals.painter import AnimalPrograms, InstancedBody
from teem.render.drawables import Drawable, FrameState
from teem.render.gl.context import open_context
from teem.render.lens import Lens
from teem.render.pipeline.pipeline_3d import Pipeline3D
from teem.render.quality import QUALITIES
from teem.render.scenery import Scenery
from teem.simulation.poses import Poses
from teem.simulation.view import Camera, Sky
from teem.simulation.world import World
from teem.species.body import Body

SIDE = 200
SKY = Sky(sun_elevation=50, clouds=0, haze=0)
DISTANCE = 100.0
PIXELS_PER_METER = SIDE / 2 / np.tan(np.radians(2)) / DISTANCE


def poses_at(positions, size, *, phase=0.0, blend=0.0, color=(0, 0, 0)):
    count = len(positions)
    zeros = np.zeros(count, np.uint8)
    columns = (
        np.tile((0, 0, 0, 1.0), (count, 1)),
        zeros,
        zeros + 1,
        zeros + blend,
        zeros + phase,
        zeros + size,
    )
    return Poses(np.arange(count), np.array(positions, float), *columns, np.tile(color, (count, 1)))


def lens_from(height):
    return Lens(Camera(position=(0, 0, height), target=(0, 0, 0), field_of_view=4), (SIDE, SIDE))


@pytest.fixture(scope="module")
def draw():
    gl = open_context()
    with gl:
        pipeline = Pipeline3D(gl, (SIDE, SIDE), Scenery(World()), QUALITIES["medium"])
        resolved = gl.framebuffer(gl.renderbuffer((SIDE, SIDE)))

    def picture(body, pixels, clips=("glide", "glide"), at=(0, 0, 0), height=DISTANCE, **pose):
        """An animal so many pixels wide, from straight above or below."""
        size = pixels / PIXELS_PER_METER / max(body.length, body.span)
        with gl:
            drawables = [Drawable(body, poses_at([at], size, **pose), clips)]
            pipeline.draw(lens_from(height), FrameState(drawables, SKY, 0, None, np.inf))
            gl.copy_framebuffer(resolved, pipeline.framebuffer)
            return np.frombuffer(resolved.read(), np.uint8).reshape(SIDE, SIDE, 3).astype(float)

    yield picture
    gl.release()


def black(look, **more):
    plain = dict.fromkeys(Body().colors.model_dump(), "main")
    return Body(look=look, marks=(), gloss=0, colors=plain, **more)


def cover(draw, body, pixels, **pose):
    return 1 - draw(body, pixels, **pose)[..., 2] / draw(body, pixels, at=(999, 0, 0))[..., 2]


@pytest.mark.parametrize(
    ("clip", "phase"), [("flap", 0.99), ("landing", 0.87), ("take_off", 0.999), ("swim", 0.4)]
)
def test_the_picture_shows_the_blend_of_the_tables_poses(draw, clip, phase):
    body = black("crow")
    table = pose_table(body)
    pose = 0.7 * table.pose(clip, phase) + 0.3 * table.pose("idle", phase)
    outline = Image.new("1", (4 * SIDE, 4 * SIDE))
    pen = ImageDraw.Draw(outline)
    for corners in 4 * (SIDE / 2 + pose[table.levels[0].triangles, :2] * (1, -1) * 190 / body.span):
        pen.polygon(corners.ravel().tolist(), fill=1)
    expected = np.asarray(outline).reshape(SIDE, 4, SIDE, 4).mean(axis=(1, 3)) > 0.5
    drawn = cover(draw, body, 190, clips=(clip, "idle"), phase=phase, blend=0.3) > 0.5
    assert (drawn & expected).sum() > 0.93 * (drawn | expected).sum()


def test_a_morpho_is_blue_from_above_and_brown_from_below(draw):
    for height, is_blue in ((DISTANCE, True), (-DISTANCE, False)):
        red, _, blue = np.median(
            draw(Body(look="morpho"), 190, height=height, color=(0, 0.4, 1))[50:70, 105:125], (0, 1)
        )
        assert blue > 2 * red if is_blue else red > blue


def test_a_models_texture_shows_the_right_way_round_with_its_holes(draw, tmp_path):
    pixels = np.zeros((64, 64, 4))
    pixels[:, :32] = (255, 0, 0, 255)  # the left wing, which is north
    body = Body(model=Gltf().with_texture(pixels, alphaMode="MASK").save(tmp_path / "kite.gltf"))
    picture, empty = draw(body, 190), draw(body, 190, at=(999, 0, 0))
    red, green, _ = picture[70, 90]
    assert red > 150 > 3 * green and np.array_equal(picture[105:], empty[105:])


@pytest.mark.parametrize("look", ["gull", "monarch", "sardine", "model"])
def test_every_level_covers_about_the_same_area_and_a_speck_does_not_shimmer(draw, samples, look):
    body = (
        black("pigeon", model={"file": samples / "animal/pigeon.glb", "tint": 1})
        if look == "model"
        else black(look)
    )
    shifts = np.random.default_rng(1).uniform(-1, 1, (6, 3)) / PIXELS_PER_METER
    areas = np.array(
        [
            [cover(draw, body, pixels, at=at).sum() / pixels**2 for at in shifts]
            for pixels in (180, 60, 25, 14, 7)
        ]
    )
    assert areas.mean(axis=1) / areas[0].mean() == pytest.approx(1, abs=0.3)
    assert np.ptp(areas[-1]) < 0.1 * areas[-1].mean()


def test_detail_falls_with_distance_and_what_is_out_of_view_is_left_out():
    gl, table = open_context(), pose_table(Body(look="gull"))
    ahead = [(0, 0, -distance) for distance in (12, 70, 160, 300, 2000)]
    with gl:
        instanced = InstancedBody(gl, AnimalPrograms.compiled(gl, ()), table)
        visible = instanced.cull(
            lens_from(1), poses_at([(0, 0, 9), (50, 0, -9), *ahead], 1.0), ("flap", "glide")
        )
    gl.release()
    assert np.array_equal(visible.positions, ahead) and visible.levels.tolist() == [0, 1, 2, 3, 4]


def test_the_contact_sheet_tool_draws_a_row_for_each_clip(tmp_path):
    tool = ROOT / "tools/sheets.py"
    subprocess.run([sys.executable, tool, "clownfish", "-o", tmp_path], check=True, capture_output=True)
    with Image.open(tmp_path / "clownfish.png") as sheet:
        tiles = np.asarray(sheet, int).reshape(5, 200, 9, 200, 3)[:4]
    assert ((tiles[..., 0] - tiles[..., 2] > 100).mean(axis=(1, 3)) > 0.01).all()


def test_a_bird_two_pixels_wide_is_still_plain_to_see(draw):
    assert 1.5 < cover(draw, black("starling"), 2).sum() < 3


@pytest.mark.parametrize("height", [10, 40])
def test_a_helicopters_shadow_is_its_outline(height):
    def green(*positions):
        sky = teem.Sky(sun_elevation=45, sun_azimuth=180, haze=0, clouds=0)
        world = teem.World(teem.Habitat(teem.Terrain.flat(size=400)), sky=sky)
        group = world.add("helicopter", positions=positions, body={"size_spread": 0})
        # It is 20 m across, and the helicopter is out of view.
        camera = teem.Camera(
            position=(0, 0, 5.9), target=(0, 0, 0), field_of_view=2 * np.degrees(np.arctan(10 / 5.9))
        )
        with Renderer(world, (200, 200), camera=camera) as renderer:
            return renderer.draw()[..., 1].astype(int), group

    (picture, group), (bare, _) = green((0, -height, height)), green((150, 0, height))
    poses, table = group.poses(), pose_table(group.species.body)
    corners = table.pose(group.clip_names[poses.clip[0]], poses.phase[0])[table.levels[0].triangles]
    x, y, z = Rotation.from_quat(poses.orientation[0]).apply(corners.reshape(-1, 3) * poses.size[0]).T
    outline = Image.new("1", (800, 800))
    for triangle in (400 + 40 * np.column_stack([x, -y - z])).reshape(-1, 6):
        ImageDraw.Draw(outline).polygon(triangle.tolist(), fill=1)
    true, shown = np.asarray(outline)[2::4, 2::4], picture < 0.75 * bare
    assert (true & shown).sum() > 0.6 * (true | shown).sum()


def test_a_shadow_is_as_wide_as_the_clip_that_shows(tmp_path):
    sky = teem.Sky(sun_elevation=45, sun_azimuth=180, haze=0, clouds=0)
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=100)), sky=sky)
    group = world.add("pigeon", positions=[[0, 0, 1]], body={"size_spread": 0})
    names, table = group.clip_names, pose_table(group.species.body)
    teem.bake(world, tmp_path / "clips.npz", seconds=len(names) + 1, fps=1)
    clips = np.arange(len(names) + 1, dtype=np.uint8) % len(names)
    places = [(0.0, 0.0, 1.0)] * len(names) + [(30.0, 0.0, 1.0)]
    north = np.tile(np.float32([0, 0, 0.5**0.5, 0.5**0.5]), (len(clips), 1))
    poses = {"clip": clips, "blend_clip": clips, "phase": np.full(len(clips), 0.3, np.float32)}
    edited(tmp_path / "clips.npz", position=places, orientation=north, **poses)
    playback, pictures = teem.play(tmp_path / "clips.npz"), []
    camera = teem.Camera(position=(0, 1, 0.5), target=(0, 1, 0), field_of_view=90)  # a meter across
    with Renderer(playback, (100, 100), camera=camera) as renderer:
        for frame in range(len(clips)):
            playback.seek(frame)
            pictures.append(renderer.draw()[..., 1].astype(int))
    for name, picture in zip(names, pictures, strict=False):
        width = np.ptp(np.flatnonzero((picture < 0.9 * pictures[-1]).any(axis=0))) / 100
        assert width == pytest.approx(np.ptp(table.pose(name, 0.3)[:, 1]), rel=0.2, abs=0.04), name
