"""What the pictures show, judged with a pinhole camera of the tests' own."""

import numpy as np
import pytest
from scipy import ndimage
from support.pictures import FAR_OUT, GRAY, MAGENTA, NOON, SIZE, draw, from_above, in_frame, magenta, project

import teem
from teem.render import Renderer, record


def shows_at(picture, pixels, least=12):
    columns, rows = pixels.astype(int).T
    return ndimage.maximum_filter(magenta(picture), 3)[rows, columns] > least


def over(terrain, **settings):
    return teem.World(teem.Habitat(terrain), threads=1, **settings)


def flock_in(kind):
    world = {
        "hills": lambda: over(teem.Terrain.hills(size=500), sky=NOON),
        "flat 2D": lambda: teem.World(dimensions=2, threads=1),
    }.get(kind, lambda: teem.World(threads=1, sky=NOON))()
    at = FAR_OUT[:2] if kind == "far out" else (0, 0)
    return world, world.add("starling", count=1 if kind == "alone" else 200, at=at, body=MAGENTA)


@pytest.mark.parametrize("kind", ["hills", "open air", "flat 2D", "alone", "far out"])
def test_the_automatic_camera_keeps_the_animals_in_the_picture(kind):
    world, flock = flock_in(kind)
    with Renderer(world, SIZE) as renderer:
        for _ in range(60):
            world.run(0.1)
            camera = renderer.follow()
            assert in_frame(camera, flock.positions).mean() >= 0.95
            if kind == "hills":
                assert camera.position[2] > world.habitat.terrain.height(camera.position)
        picture = renderer.draw()
    pixels = project(camera, flock.positions[in_frame(camera, flock.positions)])
    assert shows_at(picture, pixels).mean() > 0.95
    rows, columns = np.nonzero(magenta(picture) > 12)
    assert max(np.ptp(columns) / SIZE[0], np.ptp(rows) / SIZE[1]) > (0.05 if kind == "alone" else 0.5)
    if kind == "flat 2D":
        assert camera.position[:2] == camera.target[:2]


@pytest.mark.parametrize(("gap", "counts"), [(5000, (100, 300)), (1e6, (200, 200))])
def test_of_two_far_groups_it_films_the_larger_and_stays_with_it(gap, counts):
    world = teem.World(threads=1)
    groups = [world.add("starling", count=n, at=(gap * i, 0), name=f"g{i}") for i, n in enumerate(counts)]
    filmed = set()
    with Renderer(world, SIZE) as renderer:
        for _ in range(20):
            world.run(0.2)
            camera = renderer.follow()
            group = min(groups, key=lambda each: np.linalg.norm(each.positions[0] - camera.target))
            assert in_frame(camera, group.positions).mean() >= 0.95 and len(group) == max(counts)
            assert (np.ptp(project(camera, group.positions), axis=0) / SIZE).max() > 0.4
            filmed.add(group.name)
    assert len(filmed) == 1


def test_a_wrapped_world_is_shown_whole():
    world = teem.World(dimensions=2, bounds={"min": (0, 0), "max": (60, 40), "edge": "wrap"}, threads=1)
    world.add("starling", count=30, at=(5, 5), radius=4)
    with Renderer(world, SIZE) as renderer:
        assert in_frame(renderer.follow(), [(0, 0, 0), (60, 40, 0)]).all()


@pytest.mark.parametrize("has_ground", [False, True])
def test_animals_may_be_absent_arrive_and_leave(has_ground):
    world = over(teem.Terrain.flat() if has_ground else None, sky=NOON)
    world.add("bat", count=0)
    with Renderer(world, SIZE) as renderer:
        empty = renderer.draw()
        red, green, blue = empty[0].mean(axis=0)
        assert blue > green > red, "the sky is at the top"
        assert (empty[-1, :, 1].mean() > empty[-1, :, 2].mean()) == has_ground
        flock = world.add("starling", count=20, at=(300, 0), body=MAGENTA)
        assert magenta(empty).max() < 12 < magenta(renderer.draw()).max()
        world.remove(flock)
        assert magenta(renderer.draw()).max() < 12


def test_filming_does_not_change_what_the_animals_do(tmp_path):
    (filmed, _), (left_alone, _) = flock_in("hills"), flock_in("hills")
    before = filmed.state_hash()
    draw(filmed, size=(32, 32))
    assert filmed.state_hash() == before
    record(filmed, tmp_path / "film.gif", seconds=8 / 7, fps=7, size=(32, 32))
    for world in (filmed, left_alone):
        world.run(2 - world.time)
    assert filmed.tick == 120 and filmed.state_hash() == left_alone.state_hash()


def test_north_is_up_and_a_texture_is_not_mirrored():
    quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
    terrain = teem.Terrain.flat(size=(200, 100), texture=quarters.repeat(16, axis=0).repeat(16, axis=1))
    camera = from_above(200)
    pixels = project(camera, [(-50, 25, 0), (50, 25, 0), (-50, -25, 0), (50, -25, 0)]).astype(int)
    seen = draw(over(terrain, sky=NOON), camera)[pixels[:, 1], pixels[:, 0]]
    assert np.array_equal(seen > 128, quarters.reshape(4, 3) > 128)


def test_a_peak_in_a_heightmaps_top_right_stands_north_east_and_shades_away_from_the_sun():
    heights = np.zeros((101, 101))
    heights[20:31, 70:81] = 20
    sky = teem.Sky(sun_azimuth=90, sun_elevation=30, haze=0)
    camera = from_above(200)
    pixels = project(camera, [(5, 25, 0), (25, 25, 20), (5, -25, 0), (-42, 25, 0)]).astype(int)
    picture = draw(over(teem.Terrain(heights, texture=GRAY), sky=sky), camera)
    shaded, *sunny = picture[pixels[:, 1], pixels[:, 0]].mean(axis=1)
    assert shaded < 0.7 * min(sunny)


@pytest.mark.parametrize("is_ridge", [False, True])
def test_a_cell_is_drawn_with_the_diagonal_that_animals_collide_with(is_ridge):
    """From south-west to north-east there is a valley that shows an animal, or a ridge that hides one."""
    saddle = np.array([[0, 20], [20, 0]] if is_ridge else [[20, 0], [0, 20]])
    world = over(teem.Terrain(saddle, size=100, texture=GRAY), sky=NOON)
    assert world.habitat.terrain.height((0, 0)) == 20 * is_ridge
    place = (30, -30, 15) if is_ridge else (0, 0, 1)
    world.add("starling", positions=[place], body={**MAGENTA, "length": 1, "span": 2})
    camera = teem.Camera(position=(-30, 30, 18 if is_ridge else 40), target=place)
    with Renderer(world, SIZE) as renderer:
        assert (magenta(renderer.draw(camera)).max() > 12) != is_ridge
        assert magenta(renderer.draw(from_above(60, place[:2]))).max() > 12


def test_animals_just_above_rough_ground_show_from_far_above():
    random = np.random.default_rng(3)
    terrain = teem.Terrain(random.uniform(0, 4, (513, 513)), texture=GRAY)
    world, camera = over(terrain, sky=NOON), from_above(3000).changed(field_of_view=8)
    places = np.stack(np.meshgrid(*[np.linspace(-150, 150, 7)] * 2), -1).reshape(-1, 2) + random.random(
        (49, 2)
    )
    flock = world.add(
        "starling", positions=np.column_stack([places, terrain.height(places) + 0.3]), body=MAGENTA
    )
    assert shows_at(draw(world, camera), project(camera, flock.positions)).all()


def test_animals_in_hollows_too_small_for_the_far_level_of_detail_show():
    in_hollow = np.isin(np.arange(513) % 64, range(1, 8))
    terrain = teem.Terrain(20.0 * ~np.outer(in_hollow[::-1], in_hollow), texture=GRAY)
    world, camera = over(terrain, sky=NOON), from_above(8000).changed(field_of_view=3)
    places = [(x + 4, y + 4, 0.3) for x in (-128, 0, 128) for y in (-128, 0, 128)]
    flock = world.add("starling", positions=places, body=MAGENTA)
    assert flock.positions[:, 2].max() < 1
    assert shows_at(draw(world, camera), project(camera, flock.positions)).all()


def test_the_skyline_is_that_of_the_collided_ground():
    terrain = teem.Terrain.hills(size=600, height_range=(0, 150), texture=np.zeros((2, 2, 3), np.uint8))
    summit = np.array(np.unravel_index(terrain.grid.argmax(), terrain.grid.shape))[::-1]
    summit = np.array([*(terrain.origin + summit * terrain.spacing), 150])
    foot = summit[:2] * (1 - 150 / np.linalg.norm(summit[:2]))
    camera = teem.Camera(position=(*foot, terrain.height(foot) + 5), target=summit, field_of_view=15)
    places = np.stack(np.meshgrid(*[np.linspace(-300, 300, 1201)] * 2), -1).reshape(-1, 2)
    pixels = project(camera, np.column_stack([places, terrain.height(places)]))
    columns, rows = pixels[np.abs(pixels[:, 0] - 160) < 40].T
    wanted = ndimage.minimum(rows, columns.astype(int) // 2, range(60, 100))
    is_ground = draw(over(terrain, sky=NOON), camera)[:, 120:200, 2] < 80
    assert np.abs(is_ground.argmax(axis=0).reshape(-1, 2).min(axis=1) - wanted).max() <= 2


def test_an_animal_has_its_size_and_heading_at_every_distance():
    world = teem.World(threads=1, sky=NOON)
    body = {**MAGENTA, "length": 0.2, "span": 0.8}
    world.add("starling", positions=[(0, 0, 0)], velocities=(10, 0, 0), body=body)
    with Renderer(world, SIZE) as renderer:
        background = magenta(renderer.draw(from_above(10, (500, 0))))
        areas = []
        for distance in (2, 5, 12, 30):
            cover = magenta(renderer.draw(from_above(distance))) - background
            rows, columns = np.nonzero(cover > 12)
            assert np.ptp(rows) > np.ptp(columns), "flying east, its wings reach north and south"
            assert (columns.mean(), rows.mean()) == pytest.approx((159.5, 89.5), abs=1 + 10 / distance)
            areas.append(cover.sum() * distance**2)
    assert max(areas) < 1.6 * min(areas)


def test_a_picture_is_the_same_10_000_km_out():
    def picture(origin):
        world = teem.World(threads=1)
        world.add("bat", positions=origin + np.eye(3) / 4, velocities=(5, 0, 0))
        return draw(world, teem.Camera(position=np.add(origin, (1, -1, 0.5)), target=origin)).astype(int)

    assert np.abs(picture(FAR_OUT) - picture(np.zeros(3))).max() <= 1


def test_two_renderers_share_a_thread_and_a_closed_one_says_so():
    world, _ = flock_in("open air")
    with Renderer(world, SIZE) as first:
        with Renderer(world, SIZE) as second:
            picture = second.draw()
            assert np.array_equal(first.draw(), picture)
        assert np.array_equal(first.draw(), picture)
        world.sky = teem.Sky(sun_elevation=-5)
        assert first.draw().mean() < 0.7 * picture.mean()
    with pytest.raises(teem.TeemError, match="closed"):
        first.draw()
