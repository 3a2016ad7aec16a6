"""Shapes, shadows, water, plants and tiles in the picture, against geometry that the tests work out."""

import json
import warnings

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support.pictures import (
    FAR_OUT,
    GRAY,
    MAGENTA,
    NOON,
    SIZE,
    draw,
    from_above,
    in_frame,
    magenta,
    place,
    project,
    waves,
)

import teem
from teem.generators.stand import BROADLEAF, CONIFER
from teem.habitat.habitat import state_of
from teem.render import Renderer

SLANT = teem.Sky(sun_azimuth=120, sun_elevation=40, haze=0, clouds=0)
QUALITIES = ["low", "medium", "high"]


def yard(sky=SLANT, **habitat):
    return place(teem.Terrain.flat(size=400, texture=GRAY), sky, **habitat)


def seen(picture, camera, points):
    columns, rows = project(camera, np.reshape(points, (-1, 3))).astype(int).T
    return picture[rows, columns].astype(float)


def middle_of(mask):
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


def landing(point, sky=SLANT):
    """Where a point's shadow meets z = 0."""
    azimuth, elevation = np.radians([sky.sun_azimuth, sky.sun_elevation])
    fall = point[2] / np.tan(elevation)
    return np.array([point[0] - fall * np.sin(azimuth), point[1] - fall * np.cos(azimuth), 0])


def is_sky(picture):
    return picture[..., 2].astype(int) > picture[..., 1]


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_ball_and_its_shadow_lie_where_they_should_and_follow_it(quality):
    world, camera = yard(), from_above(60)
    with Renderer(world, SIZE, quality=quality) as renderer:
        bare = renderer.draw(camera)
        ball = world.add_solid(teem.Sphere(2, color="#ff00ff"))
        for at in [(10, 0, 9), (-6, -9, 12)]:
            ball.move(at)
            picture = renderer.draw(camera)
            is_ball = magenta(picture) > 30
            is_shade = (picture[..., 1] < 0.75 * bare[..., 1]) & ~ndimage.binary_dilation(
                is_ball, iterations=3
            )
            assert middle_of(is_ball) == pytest.approx(project(camera, [at])[0], abs=1)
            assert middle_of(is_shade) == pytest.approx(project(camera, [landing(at)])[0], abs=1.5)
            pixel = 2 * 60 * np.tan(np.radians(20)) / SIZE[1]
            assert is_shade.sum() * pixel**2 == pytest.approx(np.pi * 4 / np.sin(np.radians(40)), rel=0.25)
        ball.remove()
        assert np.array_equal(renderer.draw(camera), bare)


def test_a_shadow_does_not_crawl_as_the_camera_moves():
    """The camera moves by whole pixels, far enough for the shadow's map to be drawn anew."""
    world = yard(solids=[teem.Box((3, 5, 0.1), at=(12, -7, 12), rotation=25)])
    pixel, (column, row) = (
        2 * 50 * np.tan(np.radians(20)) / SIZE[1],
        project(from_above(50), [landing((12, -7, 12))])[0].astype(int),
    )
    with Renderer(world, SIZE) as renderer:
        views = [
            renderer.draw(from_above(50, (shift * pixel, 0)))[row - 20 : row + 20, column - shift - 20 :][
                :, :40
            ]
            for shift in (0, 1, -30, -70)
        ]
    assert np.ptp(views[0]) > 30
    assert np.abs(np.array(views, int) - views[0]).max() <= 6


def test_a_low_bird_shades_the_ground_but_not_a_roof_above_it():
    world, camera, at = yard(), from_above(8), (0.8, -0.5, 1.2)
    with Renderer(world, SIZE) as renderer:
        bare = renderer.draw(camera)
        bird = world.add("starling", positions=[at], body=MAGENTA)
        picture = renderer.draw(camera)
        is_shade = (picture[..., 1] < 0.9 * bare[..., 1]) & ~ndimage.binary_dilation(
            magenta(picture) > 8, iterations=2
        )
        assert middle_of(is_shade) == pytest.approx(project(camera, [landing(at)])[0], abs=2.5)
        world.add_solid(teem.Box((20, 20, 0.1), at=(0, 0, 2)))
        roof = renderer.draw(camera)
        world.remove(bird)
        assert np.array_equal(renderer.draw(camera), roof)


def test_a_high_flock_casts_a_shade():
    world, camera = yard(), from_above(30, landing((0, 0, 40))[:2])
    with Renderer(world, SIZE) as renderer:
        bare = renderer.draw(camera).astype(int)
        world.add("starling", count=600, at=(0, 0, 40), radius=4)
        darkening = (bare - renderer.draw(camera))[..., 1]
    assert darkening[80:100, 150:170].mean() > 10 and darkening[:, :40].max() == 0


def test_a_meshs_texture_is_not_mirrored_and_its_alpha_cuts_or_blends(tmp_path):
    quarters = np.array(
        [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 0, 255, 90)]], np.uint8
    )
    Image.fromarray(quarters.repeat(32, axis=0).repeat(32, axis=1)).save(tmp_path / "skin.png")
    # An upright sheet that faces south. glTF has Y up, and UV (0, 0) at the top left.
    corners = np.array([(-2, 2, 0), (-2, -2, 0), (2, -2, 0), (-2, 2, 0), (2, -2, 0), (2, 2, 0)], np.float32)
    (tmp_path / "sheet.bin").write_bytes(
        corners.tobytes() + (0.5 + corners[:, :2] / np.float32([4, -4])).tobytes()
    )
    accessor = {"bufferView": 0, "componentType": 5126, "count": 6}
    camera, colors = teem.Camera(position=(0, -10, 0), target=(0, 0, 0)), {}
    for mode in ("OPAQUE", "MASK", "BLEND"):
        sheet = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
            "materials": [{"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"uri": "skin.png"}],
            "accessors": [{**accessor, "type": "VEC3"}, {**accessor, "type": "VEC2", "byteOffset": 72}],
            "bufferViews": [{"buffer": 0, "byteLength": 120}],
            "buffers": [{"uri": "sheet.bin", "byteLength": 120}],
        }
        (tmp_path / "sheet.gltf").write_text(json.dumps(sheet))
        picture = draw(place(solids=[teem.Mesh.from_file(tmp_path / "sheet.gltf")]), camera)
        *solid, colors[mode], sky = seen(
            picture, camera, [(-1, 0, 1), (1, 0, 1), (-1, 0, -1), (1, 0, -1), (3, 0, -1)]
        )
        assert np.array_equal(np.array(solid) > 60, np.eye(3))
    assert colors["OPAQUE"][1] < 10 and colors["MASK"] == pytest.approx(sky, abs=6)
    assert colors["BLEND"] == pytest.approx(sky + (colors["OPAQUE"] - sky) * 90 / 255, abs=6)


@pytest.mark.parametrize(
    "name", ["nav_test.obj", "Houses_SecondAge_1_Level3.glb", "kaykit/building_A.gltf", "kaykit/bench.obj"]
)
def test_a_level_covers_the_pixels_that_rays_hit(samples, name):
    with warnings.catch_warnings(action="ignore", category=teem.TeemWarning):
        mesh = teem.Mesh.from_file(samples / "level" / name, rotation=35, at=FAR_OUT / 2)
    low, high = np.sort(mesh.triangles().reshape(-1, 3), axis=0)[[0, -1]]
    world, target = place(), (low + high) / 2
    camera = teem.Camera(
        position=target + np.linalg.norm(high - low) * np.array([0.5, -1, 0.6]), target=target
    )
    with Renderer(world, SIZE) as renderer:
        bare = renderer.draw(camera)
        world.add_solid(mesh)
        is_drawn = (renderer.draw(camera) != bare).any(axis=-1)
    points = np.random.default_rng(1).uniform(low, high, (3000, 3))
    points = points[in_frame(camera, points)]
    is_hit = np.isfinite(
        world.habitat.sweep(camera.position, 3 * points - 2 * np.array(camera.position)).distance
    )
    assert is_hit.mean() > 0.2 and (seen(is_drawn, camera, points) == is_hit).mean() > 0.96


def test_many_boxes_are_drawn_together_and_one_can_leave():
    world, camera = place(), from_above(60)
    places = [(x, y, 0) for x in (-12, 0, 12) for y in (-8, 8)]
    boxes = [world.add_solid(teem.Box((9, 1.5, 1), at=at, rotation=90, color="#ff00ff")) for at in places]
    with Renderer(world, SIZE) as renderer:
        assert (seen(magenta(renderer.draw(camera)), camera, np.add(places, (0, 4, 0))) > 60).all()
        boxes[0].move((25, 0, 0))
        boxes[1].remove()
        shows = seen(magenta(renderer.draw(camera)), camera, [*places, (25, 0, 0)]) > 60
    assert shows.tolist() == [False, False, True, True, True, True, True]


def test_a_flat_world_shows_a_tall_shapes_footprint_and_animals_in_a_hollow_one():
    world, camera = teem.World(dimensions=2, threads=1), from_above(30)
    world.add_solid(teem.Box((6, 6, 40), at=(10, 0), color="#00ff00"))
    world.add_solid(teem.Box(8, at=(-10, 0), hollow=True))
    world.add("starling", positions=[(-10, 0)], body=MAGENTA)
    picture = draw(world, camera)
    is_green = (picture[..., 0] < 60) & (picture[..., 1] > 100)
    corners = np.sort(np.argwhere(is_green), axis=0)[[0, -1], ::-1] + 0.5
    assert corners == pytest.approx(project(camera, [(7, 3, 0), (13, -3, 0)]), abs=1.5)
    assert middle_of(magenta(picture) > 12) == pytest.approx(project(camera, [(-10, 0, 0)])[0], abs=2)


@pytest.mark.parametrize("kind", ["sea", "lake"])
def test_water_begins_at_its_level_shows_the_shallows_and_hides_the_deep(kind):
    """The ground is a ramp that sinks eastward, and meets the water at x = 0."""
    ramp = teem.Terrain(
        np.tile(np.linspace(30, -10, 41), (41, 1)), size=80, texture=GRAY * np.uint8([2, 0, 0])
    )
    water = teem.Water(level=10) if kind == "sea" else teem.Water(lakes=[teem.Lake(10, at=(20, 0))])
    posts = [teem.Box((3, 3, 30), at=(30, y, top - 15), color="#ff00ff") for y, top in ((-10, 11), (10, 0))]
    world, camera = place(ramp, SLANT, water=water, solids=posts), from_above(80, (10, 0))
    with Renderer(world, SIZE) as renderer:
        picture = renderer.draw(camera)
        world.run(0.5)
        later = renderer.draw(camera)
    dry, shore, shallow, deep = seen(picture, camera, [(-8, 0, 14), (-1, 0, 10.5), (1.5, 0, 10), (32, 0, 10)])
    assert shore == pytest.approx(dry, abs=12) and dry[2] < 10
    assert deep[2] > deep[0] and deep[0] + 30 < shallow[0] < dry[0] - 30
    above, beneath = seen(magenta(picture), camera, [(30, -10, 11), (30, 10, 0)])
    assert above > 100 and beneath < 12
    shoreline = int(project(camera, [(0, 0, 10)])[0, 0])
    has_moved = (picture != later).any(axis=(0, 2))
    assert has_moved.argmax() == pytest.approx(shoreline, abs=2)


def test_still_water_mirrors_a_tower_and_glints_under_the_sun():
    tower = teem.Box((8, 8, 30), at=(-30, 100, 15), color="#ff00ff")
    sky = teem.Sky(sun_azimuth=15, sun_elevation=10, clouds=0, haze=0)
    camera = teem.Camera(position=(0, 0, 3), target=(0, 100, 3))
    picture = draw(place(sky=sky, water=teem.Water(level=0), solids=[tower]), camera)
    image = np.linspace((-30, 96, -4), (-30, 96, -12), 20)
    assert (
        seen(magenta(picture), camera, image).mean()
        > seen(magenta(picture), camera, image * (0.3, 1, 1)).mean() + 25
    )
    brightest = ndimage.uniform_filter1d(picture[110:150].mean(axis=(0, 2)), 15).argmax()
    assert brightest == pytest.approx(project(camera, [(100 * np.tan(np.radians(15)), 100, 0)])[0, 0], abs=12)


def test_biomes_color_the_ground_where_their_mask_puts_them():
    mask = np.array([[(0, 112, 0), (240, 208, 112)], [(255, 255, 255), (128, 224, 64)]], np.uint8)
    world, camera = place(teem.Terrain.flat(size=400), biomes=teem.Biomes(mask=mask)), from_above(600)
    picture = ndimage.uniform_filter(draw(world, camera), (9, 9, 1))
    forest, desert, snow, meadow = seen(
        picture, camera, [(x, y, 0) for y in (100, -100) for x in (-100, 100)]
    )
    assert forest.argmax() == meadow.argmax() == 1 and forest[1] < 0.8 * meadow[1]
    assert desert[0] > desert[1] > desert[2] + 20 and snow.min() > 200


def test_a_tree_keeps_its_place_and_size_from_mesh_to_sprite():
    white = np.full((2, 2, 3), 255, np.uint8)
    plants = teem.Plants(bush=0, flower=0, rock=0, density=0.3)
    world = place(
        teem.Terrain.flat(size=400, texture=white), biomes=teem.Biomes(everywhere="meadow"), plants=plants
    )
    ((_, stand),) = state_of(world.habitat).solids.stands()
    gaps = np.linalg.norm(stand.position[:, None] - stand.position, axis=-1) + 1e3 * np.eye(len(stand))
    with Renderer(world, SIZE) as renderer:
        for kind in (BROADLEAF, CONIFER):
            tree = (gaps.min(axis=1) * (stand.kind == kind)).argmax()
            foot, height, areas = stand.position[tree], stand.height[tree], []
            for pixels in (140, 100, 80, 68, 52, 30):
                view = np.degrees(2 * np.arctan(height / pixels * SIZE[1] / 2 / 100))
                camera = teem.Camera(
                    position=foot + np.array([0, -90, 45]),
                    target=foot + np.array([0, 0, height / 2]),
                    field_of_view=view,
                )
                picture = renderer.draw(camera).astype(int)
                blobs, _ = ndimage.label(picture[..., 1] > picture[..., 2] + 12)
                is_crown = blobs == blobs[90 - pixels // 8, 160]
                top = project(camera, [foot + np.array([0, 0, height])])[0, 1]
                assert np.argwhere(is_crown)[0, 0] == pytest.approx(top, abs=1.5 + 0.04 * pixels)
                areas.append(is_crown.sum() / pixels**2)
            assert max(areas) < 1.3 * min(areas)


def test_tiles_leave_no_holes_out_to_the_horizon_wherever_the_camera_goes():
    world = place(teem.Tiles.from_function(waves, biomes=lambda xy: "desert"))
    with Renderer(world, SIZE, quality="low") as renderer:
        for x in (0, 700, 5e6):
            camera = teem.Camera(position=(x, 0, 90), target=(x + 300, 200, 20))
            picture = renderer.draw(camera)
            horizon = int(project(camera, [(x + 3e5, 2e5, 0)])[0, 1])
            assert is_sky(picture[: horizon - 3]).all() and not is_sky(picture[horizon + 4 :]).any()


def test_pushed_tiles_come_and_go_with_the_triangles_that_animals_collide_with():
    world = place(teem.Tiles.pushed(tile_size=50, samples=6))
    heights = np.random.default_rng(2).uniform(0, 15, (6, 6))
    camera = teem.Camera(position=(75, -80, 12), target=(75, 25, 8), field_of_view=25)
    places = np.stack(np.meshgrid(np.linspace(50, 99.99, 800), np.linspace(0, 49.99, 400)), -1).reshape(-1, 2)
    with Renderer(world, SIZE) as renderer:
        assert is_sky(renderer.draw(camera)).all()
        chunk = world.add_chunk((1, 0), heights, biomes="desert")
        columns, rows = project(camera, np.column_stack([places, world.habitat.terrain.height(places)])).T
        skyline = ndimage.minimum(rows, columns.astype(int), range(70, 250))
        assert np.abs(is_sky(renderer.draw(camera))[:, 70:250].argmin(axis=0) - skyline).max() <= 2
        above = from_above(300, (75, 25))
        probes = [(52, 2, 7), (98, 48, 7), (47, 25, 7), (103, 25, 7), (75, 53, 7)]
        assert seen(is_sky(renderer.draw(above)), above, probes).tolist() == [0, 0, 1, 1, 1]
        chunk.remove()
        assert is_sky(renderer.draw(above)).all()


def test_animals_fade_out_beyond_the_observers_view():
    world, camera = teem.World(threads=1, sky=NOON, view_distance=10), from_above(40)
    places = [(x, 0, 0) for x in (2, 9, 12, 16)]
    world.add("starling", positions=places, body={**MAGENTA, "length": 1, "span": 2})
    with Renderer(world, SIZE) as renderer:
        before = seen(magenta(renderer.draw(camera)), camera, places)
        world.observer = (0, 0, 0)
        after = seen(magenta(renderer.draw(camera)), camera, places)
    assert (
        before.min() > 60
        and np.array_equal(after[:2], before[:2])
        and before[2] > after[2] + 30 > after[3] + 60
    )


def test_the_camera_goes_indoors_with_the_bats_and_can_see_them():
    room = [teem.Box((24, 16, 8), at=(0, 0, 4), hollow=True), teem.Cylinder(1, 8, at=(0, 0, 4))]
    world = place(solids=room)
    bats = world.add("bat", count=60, at=(5, 0, 4), radius=2, body=MAGENTA)
    pictures = []
    with Renderer(world, SIZE) as renderer:
        for step in range(30):
            world.run(0.2)
            camera = renderer.follow()
            assert (np.abs(np.subtract(camera.position, (0, 0, 4))) < (12, 8, 4)).all()
            assert np.hypot(*camera.position[:2]) > 1 and in_frame(camera, bats.positions).mean() > 0.3
            pictures += [renderer.draw()] if step % 5 == 4 else []
    assert np.median(pictures) > 60
    assert np.median([(magenta(picture) > 12).sum() for picture in pictures]) > 100


def test_the_camera_stays_above_water_and_out_of_the_trees():
    woods = place(teem.Terrain.flat(size=256), biomes=teem.Biomes(everywhere="forest"), plants=True)
    sea = place(teem.Terrain.flat(size=256), water=teem.Water(level=20))
    for world in (woods, sea):
        flock = world.add("bat", count=150, at=(0, 0, 23), radius=3)
        with Renderer(world, SIZE) as renderer:
            for _ in range(30):
                world.run(0.2)
                eye = renderer.follow().position
                assert eye[2] > state_of(world.habitat).water.sea and not world.habitat.inside(eye)[0]
                assert np.isinf(world.habitat.sweep(eye, flock.positions).distance).mean() > 0.15


def test_in_endless_country_one_near_flock_is_filmed_and_the_world_is_not_changed():
    world, left_alone = (teem.load("endless", threads=1) for _ in range(2))
    with Renderer(world, SIZE, quality="low") as renderer:
        for _ in range(10):
            world.run(0.2)
            camera = renderer.follow()
        picture = renderer.draw()
    left_alone.run(2)
    assert world.state_hash() == left_alone.state_hash()
    animals = np.vstack([group.positions for group in world.groups.values()])
    near = animals[np.linalg.norm(animals - camera.position, axis=1) < 100]
    assert np.hypot(*camera.target[:2]) < 400 and in_frame(camera, near).sum() >= 15
    assert is_sky(picture[0]).all() and is_sky(picture[-1]).mean() < 0.5


def test_an_unknown_quality_is_refused():
    with pytest.raises(teem.TeemError, match=r"quality.*medium"):
        Renderer(place(), SIZE, quality="meduim")


def test_sunlit_dust_indoors_is_smooth_at_low_quality():
    world = teem.load("barn", threads=1)
    camera = teem.Camera(position=(5.0, 8.1, 5.5), target=(4.5, -4.7, 5.4), field_of_view=47)
    with Renderer(world, (640, 360), quality="low") as renderer:
        # Bare floor behind the dust, clear of the strips of sunlight, which the filter would take for grain.
        red = renderer.draw(camera)[335:, 70:160, 0].astype(float)
    assert np.abs(red - ndimage.median_filter(red, 5)).max() <= 2
