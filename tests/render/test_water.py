"""Pictures of 2D worlds and of the sea from within, and the reef."""

import io

import numpy as np
import pytest
import shapely
from PIL import Image
from support.collision_checker import Checker, count_violations
from support.pictures import MAGENTA, NOON, SIZE, draw, from_above, in_frame, magenta, project

import teem
from teem.habitat.shapes import settings_of
from teem.render import Renderer

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
BAY = [(-4, -2), (4, -2), (4, 2), (1, 2), (1, 0), (-1, 0), (-1, 2), (-4, 2)]


def colors_at(picture, camera, points):
    columns, rows = project(camera, [(*point, 0)[:3] for point in points]).astype(int).T
    return picture[rows, columns].astype(int)


def middle_of(picture, color):
    """In pixels to the right of and above the picture's middle."""
    rows, columns = np.nonzero(np.abs(picture.astype(int) - color).max(axis=-1) < 90)
    return np.array([columns.mean() - SIZE[0] / 2, SIZE[1] / 2 - rows.mean()])


def flat(view="top", **habitat):
    return teem.World(teem.Habitat(**habitat), dimensions=2, view=view, threads=1, seed=1)


def sea(depth=8, **habitat):
    habitat = teem.Habitat(teem.Terrain.flat(size=200), water=teem.Water(level=depth), **habitat)
    return teem.World(habitat, threads=1, sky=teem.Sky(sun_elevation=70), seed=1)


@pytest.fixture
def flag(tmp_path):
    """A body with a red nose, a green back and a blue belly."""
    pixels = np.full((16, 32, 3), BLUE, np.uint8)
    pixels[:8], pixels[:, 24:] = GREEN, RED
    Image.fromarray(pixels).save(tmp_path / "flag.png")
    return {"sprite": {"file": tmp_path / "flag.png", "sway": 0, "tint": 0}, "length": 1, "size_spread": 0}


@pytest.mark.parametrize("view", ["top", "side"])
def test_a_sprite_faces_its_way_and_from_the_side_is_never_upside_down(view, flag):
    world = flat(view)
    with Renderer(world, SIZE) as renderer:
        for turn in np.radians([0, 50, 130, 180, 230, 310]):
            way = np.array([np.cos(turn), np.sin(turn)])
            fish = world.add("koi", positions=[(0, 0)], velocities=[(*way, 0)], body=flag)
            picture = renderer.draw(from_above(3))
            world.remove(fish)
            back = middle_of(picture, GREEN) - middle_of(picture, BLUE)
            assert middle_of(picture, RED) == pytest.approx(way * 0.375 * 82.4, abs=3)
            assert back[1] > 8 if view == "side" else back @ (-way[1], way[0]) > 15


def test_a_mixed_school_shows_each_kind_where_it_is():
    world, camera = flat(), from_above(9)
    places = [(x, y) for x in (-3, -1, 1, 3) for y in (-2, 0, 2)]
    fish = world.add({"koi": 1, "clownfish": 1}, positions=places)
    picture = draw(world, camera, (1280, 720)).astype(int)
    is_fish, sizes = picture[..., 0] > picture[..., 2] - 20, []
    for column, row in project(camera, fish.positions, (1280, 720)).astype(int):
        sizes.append(is_fish[row - 50 : row + 50, column - 50 : column + 50].sum())
    koi, clownfish = (np.compress(fish.poses().kind == kind, sizes) for kind in (0, 1))
    assert koi.min() > 3 * clownfish.max() and clownfish.min() > 0


def test_from_above_water_ripples_within_its_shore_and_fish_cast_shadows():
    world, camera = flat(water=teem.Water(lakes=[teem.Lake(0, area=BAY)])), from_above(9)
    points = np.mgrid[-5:5:0.2, -3:3:0.2].reshape(2, -1).T
    bay = shapely.Polygon(BAY)
    wet, dry = (shapely.contains_xy(bay.buffer(margin), *points.T) for margin in (-0.2, 0.2))
    with Renderer(world, SIZE) as renderer:
        empty = renderer.draw(camera)
        world.add("koi", positions=[(2.5, 0)], body=MAGENTA)
        shade = (empty.astype(int) - renderer.draw(camera)).min(axis=-1)
        world.run(0.5)
        later = renderer.draw(camera)
    before, after = (colors_at(picture, camera, points) for picture in (empty, later))
    is_blue = before[:, 2] > before[:, 0]
    assert is_blue[wet].mean() > 0.97 and not is_blue[~dry].any()
    assert (before != after)[wet].any(axis=1).mean() > 0.5 and (before == after)[~dry].all()
    assert (np.argwhere(shade > 6).mean(axis=0)[::-1] > project(camera, [(2.5, 0, 0)])[0] + 1).all()


def test_from_the_side_the_sky_ends_at_the_surface_and_water_darkens_with_depth():
    world, camera = flat("side", water=teem.Water(level=4)), from_above(22)
    picture = draw(world, camera)
    sky, *water = (
        colors_at(picture, camera, [(x, y) for x in range(-12, 13)]).mean(axis=0) for y in (4.6, 3.7, 0, -7)
    )
    assert sky[0] > 180 > water[0][0] + 40 and water[0][1] > water[1][1] + 15 > water[2][1] + 30


def test_in_2d_solids_have_their_colors_and_only_those_overhead_cover_fish():
    world, camera = flat(), from_above(9)
    world.add_solid(teem.Box(2, at=(-3, 0), color="#c08040", hollow=True))
    world.add_solid(teem.Box((2, 2, 0.1), at=(3, 0, 2), color="#204060"))
    world.add("koi", positions=[(-3, 0), (3, 0)], body={**MAGENTA, "marks": [], "colors": {"back": "main"}})
    picture = draw(world, camera)
    assert colors_at(picture, camera, [(-3.7, 0.7), (3, 0)]).tolist() == [[192, 128, 64], [32, 64, 96]]
    assert magenta(picture)[:, :160].max() > 100 and magenta(picture)[:, 160:].max() < 12


@pytest.mark.parametrize("has_picture", [False, True])
def test_a_tile_map_shows_its_picture_or_else_its_outlines(has_picture, tmp_path):
    pixels = np.zeros((3, 4, 4), np.uint8)
    pixels[0, 0], pixels[2, 3] = (*RED, 255), (*GREEN, 255)
    Image.fromarray(pixels).save(tmp_path / "mask.png")
    tilemap = (
        teem.TileMap.from_mask(tmp_path / "mask.png")
        if has_picture
        else teem.TileMap(pixels[..., 3], color="#ff0000")
    )
    world, camera = flat(tilemap=tilemap), from_above(6, (2, 1.5))
    world.add("koi", positions=[(2, 1.5)])
    first, last, open_water = colors_at(draw(world, camera), camera, [(0.5, 2.5), (3.5, 0.5), (0.5, 0.5)])
    assert tuple(first) == RED and tuple(last) == (GREEN if has_picture else RED)
    assert open_water[2] > open_water[0] + 50


def test_the_automatic_camera_frames_a_small_2d_world_whole():
    world = flat(water=teem.Water(lakes=[teem.Lake(0, area=BAY)]))
    world.add("koi", count=3, at=(3, 0), radius=0.5)
    with Renderer(world, SIZE) as renderer:
        camera = renderer.follow()
    corners = np.column_stack([BAY, np.zeros(len(BAY))])
    assert in_frame(camera, corners).all() and not in_frame(camera, 1.6 * corners).all()


def test_under_water_red_goes_first_and_far_things_are_lost():
    ranges = np.array([2, 12, 70])
    places = np.column_stack([[-0.3, 0, 0.3] * ranges, ranges, np.full(3, 4)])
    walls = [teem.Box((0.1 * y, 0.01, 1), at=(x, y, z), color="#a0a0a0") for x, y, z in places]
    camera = teem.Camera(position=(0, 0, 4), target=(0, 1, 4))
    near, middle, far = colors_at(draw(sea(solids=walls), camera), camera, places)
    water = colors_at(draw(sea(), camera), camera, places)[2]
    assert near[0] / near[2] > 0.7 > middle[0] / middle[2] > far[0] / far[2]
    assert far == pytest.approx(water, abs=3) and water[2] > water[1] > water[0]


def test_fish_fade_with_distance_under_water_and_are_tinted_from_above():
    def reddest(eye, place):
        world, white = (
            sea(),
            {"color": "#ffffff", "marks": [], "length": np.linalg.norm(np.subtract(eye, place)) / 5},
        )
        world.add("clownfish", positions=[place], velocities=[(1, 0, 0)], body=white)
        camera = teem.Camera(position=eye, target=place)
        return colors_at(draw(world, camera), camera, [place])[0]

    assert reddest((0, -2, 4), (0, 0, 4))[0] > reddest((0, -14, 4), (0, 0, 4))[0] + 40
    shallow, deep = reddest((0, 0, 10), (0, 0, 7.7)), reddest((0, 0, 10), (0, 0, 6))
    assert shallow[0] / shallow[2] > deep[0] / deep[2] + 0.2


def test_caustics_play_on_a_sandy_bed_under_a_bright_surface():
    world, down = sea(), teem.Camera(position=(0, 0, 3), target=(0, 0, 0))
    with Renderer(world, SIZE) as renderer:
        bed = renderer.draw(down).astype(int)
        up, level = (renderer.draw(down.changed(target=(0, 1, z))).mean() for z in (6, 3))
        world.run(1)
        later = renderer.draw(down)
    assert bed[..., 0].mean() > 0.85 * bed[..., 1].mean() and np.abs(bed - later).mean() > 4
    assert up > level + 30


@pytest.mark.parametrize(
    "camera", [None, teem.OrbitCamera(distance=30, speed=40), teem.FollowCamera(distance=12)]
)
def test_cameras_on_fish_stay_between_bed_and_surface_in_a_small_lake(camera):
    x, y = np.meshgrid(*[np.linspace(-20, 20, 81)] * 2)
    bowl = teem.Terrain((x**2 + y**2) / 16, size=40)
    world = teem.World(teem.Habitat(bowl, water=teem.Water(level=3)), threads=1, seed=1)
    world.add("sardine", count=150)
    with Renderer(world, SIZE, camera=camera) as renderer:
        for _ in range(40):
            world.run(0.25)
            eye = renderer.follow().position
            assert bowl.height(eye[:2]) < eye[2] < 3


def test_a_reef_follows_its_seed_is_solid_and_survives_a_snapshot():
    bed = teem.Terrain.flat(size=200)
    first, same, other = ([each.at for each in teem.Reef(radius=5, seed=seed).on(bed)] for seed in (1, 1, 2))
    assert first == same != other
    reef = teem.Reef(radius=5, anemones=[(1, 1)]).on(bed)
    assert {"rock", "anemone", "sea_grass", "staghorn_coral"} < {settings_of(each).form for each in reef}
    world, file = sea(2.5, solids=reef), io.BytesIO()
    fish = world.add("sardine", count=60, at=(0, 0), behaviors={"tether": {"at": (0, 0, 0), "radius": 4}})
    hard = [each.triangles() for each in reef if settings_of(each).form in ("rock", "brain_coral")]
    assert count_violations(world, fish, Checker(np.vstack(hard)), 400) == 0
    world.save(file)
    camera = teem.Camera(position=(0, -8, 2), target=(0, 0, 0))
    assert (draw(world, camera) == draw(teem.restore(io.BytesIO(file.getvalue())), camera)).all()


def test_mistakes_about_a_reef_are_explained(tmp_path):
    with pytest.raises(teem.TeemError, match="brain_coral"):
        teem.Decor("brian_coral")
    (tmp_path / "a.toml").write_text("[reef]\n")
    with pytest.raises(teem.TeemError, match=r"\[reef\].*needs a bounded terrain"):
        teem.load(tmp_path / "a.toml")


@pytest.mark.parametrize("scene", ["reef", "pond"])
def test_the_scenes_keep_their_fish_in_view(scene):
    world = teem.load(scene, threads=1)
    world.run(12)
    with Renderer(world, SIZE, quality="low") as renderer:
        camera, (red, _, blue) = renderer.follow(), renderer.draw()[60:120, 100:220].mean(axis=(0, 1))
    assert in_frame(camera, max(world.groups.values(), key=len).positions).mean() > 0.9 and blue > red + 20


def test_a_helicopter_shades_its_pad():
    world = teem.World(teem.Habitat(city=teem.City.generate("downtown", seed=1)), sky=NOON, threads=1, seed=1)
    place = world.add("helicopter", count=1).positions[0]
    camera = teem.Camera(position=place + np.array([0, -12, 22]), target=place)
    parked = draw(world, camera).astype(int)
    world.remove("helicopter")
    beside = [place + np.array([x, y, -1.4]) for x in np.arange(-3, 4) for y in np.arange(-3, 4)]
    darkening = colors_at(draw(world, camera), camera, beside) - colors_at(parked, camera, beside)
    assert (darkening.min(axis=1) > 35).mean() > 0.3
