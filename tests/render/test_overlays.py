"""Each overlay's marks must lie where the world says, in the colors that the manual gives."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support.filmed_worlds import NOON, SIZE, channels, flock, is_red, posts, project
from typer.testing import CliRunner

import teem
from teem.cli.commands import app
from teem.render import Renderer
from teem.render.overlays.marks import OVERLAYS

BY_THE_POSTS = teem.Camera(position=(-8, -36, 9), target=(-8, 0, 7))
BESIDE_THE_LEGEND = np.s_[:, 200:]


def drawn(world, overlays, camera, size=SIZE):
    """The picture, and where it differs from one with no overlays."""
    with Renderer(world, size, quality="low", camera=camera, overlays=overlays) as renderer:
        picture, shot = renderer.draw(), renderer.follow()
    with Renderer(world, size, quality="low") as renderer:
        return picture, np.abs(picture.astype(int) - renderer.draw(shot)).max(axis=2) > 20, shot


def at(picture, pixels):
    columns, rows = pixels.astype(int).T
    return picture[rows, columns]


def near(mask, pixels, reach=2):
    return at(ndimage.maximum_filter(mask, 2 * reach + 1), pixels)


def test_the_highlight_marks_every_animal_however_small_and_nothing_else():
    world, birds = flock(200, radius=60)
    camera = teem.Camera(position=(0, -400, 50), target=(0, 0, 50))
    picture, changed, _ = drawn(world, ["highlight"], camera)
    pixels = project(camera, birds.positions)
    assert at(is_red(picture), pixels).all()
    marks = np.argwhere(changed)[:, ::-1] + 0.5
    assert np.linalg.norm(marks[:, None] - pixels, axis=2).min(axis=1).max() < 3


def test_the_path_is_a_string_of_separate_spheres_where_the_animal_has_been():
    world, birds = flock(1)
    camera, places = teem.Camera(position=(0, 0, 120), target=(0, 0, 50)), []
    with Renderer(world, SIZE, quality="low", camera=camera, overlays=["path"]) as renderer:
        for _ in range(45):
            world.run(1 / 30)
            renderer.follow()
            places.append(birds.positions[0])
        red, _, blue = channels(renderer.draw())
    beads, count = ndimage.label(red - blue > 70)
    centers = np.array(ndimage.center_of_mass(beads > 0, beads, range(1, count + 1)))[:, ::-1] + 0.5
    track = project(camera, places)
    assert count >= 5
    assert np.linalg.norm(centers[:, None] - track, axis=2).min(axis=1).max() < 2
    assert np.linalg.norm(centers - track[0], axis=1).min() < 15


@pytest.mark.parametrize(("gaps", "sign"), [((5, 50), -1), ((0.2, 0.6), 1)], ids=["far", "near"])
def test_the_line_to_the_destination_is_blue_for_a_weak_pull_and_red_for_a_strong(gaps, sign):
    world = teem.World(teem.Habitat(terrain=teem.Terrain.flat(size=400)), seed=1, sky=NOON)
    world.add_perch([(x, y, 0.8) for x in (-8, 0, 8) for y in (-8, 0, 8)], kind="flower")
    butterflies = world.add("monarch", count=40, at=(0, 0), radius=10)
    for _ in range(600):
        world.run(0.1)
        distances = np.linalg.norm(butterflies.targets - butterflies.positions, axis=1)
        if len(rows := np.flatnonzero((distances > gaps[0]) & (distances < gaps[1]))):
            break
    row = rows[0]
    camera = teem.FollowCamera(animal=butterflies.ids[row], distance=4 * distances[row], elevation=60)
    picture, changed, shot = drawn(world, ["destination"], camera)
    line = project(shot, np.linspace(butterflies.positions[row], butterflies.targets[row], 9))
    red, _, blue = channels(at(picture, line[[4, 8]]))
    assert near(changed, line, 1).all()
    assert sign * (butterflies.pulls[row] - 0.5) > 0.2
    assert (sign * (red - blue) > 60).all()


def test_perches_are_green_until_reserved_and_then_orange():
    world, _ = posts()
    world.run(1)
    picture, *_ = drawn(world, ["perches"], BY_THE_POSTS)
    perches = world.habitat.perches
    red, green, blue = channels(at(picture, project(BY_THE_POSTS, perches.positions)))
    assert (perches.holders >= 0).sum() == 1
    assert (red > green + 40).tolist() == (perches.holders >= 0).tolist()
    assert (green > np.maximum(red, blue) + 60).tolist() == (perches.holders < 0).tolist()


def test_a_force_is_an_arrow_that_points_its_way():
    world = teem.World(sky=NOON)
    seeker = teem.Species(behaviors={"seek": {"target": (0, 0, 500), "weight": 3}})
    birds = world.add(seeker, positions=[(0, 0, 50)], velocities=(0, 10, 0))
    camera = teem.Camera(position=(20, 0, 50), target=(0, 0, 50))
    _, changed, _ = drawn(world, ["forces"], camera, (960, 540))
    arrow = np.argwhere(changed[:, 300:])[:, ::-1] + (300, 0) - (480, 270)
    tip, force = arrow[np.linalg.norm(arrow, axis=1).argmax()], birds.forces()["seek"][0]
    way = project(camera, birds.positions[0] + force / 100, (960, 540))[0] - (480, 270)
    assert np.linalg.norm(tip) > 40
    assert tip @ way / np.linalg.norm(tip) / np.linalg.norm(way) > 0.99


def test_among_thousands_only_the_followed_animal_shows_its_neighbors():
    world, birds = flock(5000)
    _, changed, camera = drawn(world, ["neighbors"], teem.FollowCamera(animal=9, distance=8))
    ends = project(camera, birds.positions[birds.neighbors[9]])
    lines = np.linspace(project(camera, birds.positions[9]), ends, 200).reshape(-1, 2)
    assert near(changed, lines[((lines > 0) & (lines < SIZE)).all(axis=1)], 1).all()
    marks = np.argwhere(changed)[:, ::-1]
    assert np.linalg.norm(marks[:, None] - lines, axis=2).min(axis=1).max() < 10


def test_among_thousands_a_few_labels_stand_apart():
    world, _ = flock(5000)
    _, changed, _ = drawn(world, ["labels"], None, (960, 540))
    labels, count = ndimage.label(ndimage.binary_closing(changed, np.ones((3, 3))))
    assert 2 <= sum(columns.stop - columns.start > 50 for _, columns in ndimage.find_objects(labels)) <= 6
    assert count and changed.mean() < 0.04


def test_a_label_stands_over_its_animal_and_changes_with_its_state():
    world, birds = posts()
    widths = []
    for state in ("fly", "approach"):
        assert birds.state_names[birds.states[0]] == state
        _, changed, _ = drawn(world, ["labels"], teem.FollowCamera())
        rows, columns = np.nonzero(changed)
        assert rows.max() < SIZE[1] / 2 and abs(columns.mean() - SIZE[0] / 2) < 8
        widths.append(np.ptp(columns))
        world.run(1)
    assert widths[1] > widths[0] + 20


def test_no_plants_leaves_the_vegetation_out():
    world = teem.World(
        teem.Habitat(
            terrain=teem.Terrain.flat(size=200), biomes=teem.Biomes(everywhere="forest"), plants=True
        )
    )
    camera = teem.Camera(position=(0, -60, 2), target=(0, 0, 12))
    picture, changed, _ = drawn(world, ["no_plants"], camera)
    _, green, blue = channels(picture[: SIZE[1] // 2])
    assert changed[: SIZE[1] // 2].mean() > 0.2
    assert (blue > green).mean() > 0.95


def test_timings_are_a_card_with_a_row_for_each_stage():
    world, _ = flock()
    world.run(0.1)
    picture, changed, _ = drawn(world, ["timings"], None)
    _, rows_of_text = ndimage.label((picture[:, 45:100].min(axis=2) > 235).any(axis=1))
    assert rows_of_text >= len(world.stage_times)
    assert not changed[BESIDE_THE_LEGEND].any()


@pytest.mark.parametrize("birds", [0, 2])
def test_overlays_change_nothing_and_bear_an_empty_world(birds):
    world, twin = posts(birds)[0], posts(birds)[0]
    with Renderer(world, (64, 36), quality="low", overlays=OVERLAYS, camera=teem.FollowCamera()) as renderer:
        for _ in range(5):
            world.run(0.25)
            renderer.draw()
    twin.run(1.25)
    assert world.state_hash() == twin.state_hash()


def test_render_takes_cameras_and_overlays_as_flags(tmp_path):
    (tmp_path / "one.toml").write_text('[[group]]\nspecies = "starling"\ncount = 3\n')
    flags = ["--follow", "1", "--camera", "distance=40", "--overlay", "path", "--overlay", "labels,highlight"]
    output = ["-o", str(tmp_path / "a.png"), "--seconds", "0", "--size", "160x90"]
    assert CliRunner().invoke(app, ["render", str(tmp_path / "one.toml"), *output, *flags]).exit_code == 0
    assert is_red(Image.open(tmp_path / "a.png"))[44:46, 79:81].all()
    assert all(name in CliRunner().invoke(app, ["render", "--help"]).output for name in OVERLAYS)


@pytest.mark.parametrize(
    ("overlays", "message"),
    [(["paths"], "overlays: unknown overlay 'paths'; did you mean 'path'"), (3, "list")],
)
def test_an_unknown_overlay_is_refused(overlays, message):
    with pytest.raises(teem.TeemError, match=message):
        Renderer(teem.World(), overlays=overlays)
