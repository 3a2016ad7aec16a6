"""Generated cities, bounded and endless."""

import io
from functools import cache

import numpy as np
import pytest
from support.city_checks import UP, assert_good_perches, of_kind
from support.collision_checker import Checker, count_violations

import teem
from teem.cli.summaries import summary
from teem.habitat.habitat import state_of
from teem.render import Renderer

FURNITURE = {"bench", "trash_can", "transformer", "pole", "wire", "street_lamp", "news_rack", "stop_sign"}
KINDS = FURNITURE | {"roof", "fence", "hedge", "wall", "mailbox", "helipad", "plaza", "tree", "flower"}
SMALL = 300
# A downtown of the landscape with the seed 1.
IN_TOWN = (3400, 2780)


@cache
def town(style, seed=0):
    return teem.Habitat(city=teem.City.generate(style, seed=seed, size=SMALL))


def restored(world):
    file = io.BytesIO()
    world.save(file)
    file.seek(0)
    return teem.restore(file)


def endless(observer, **tiles):
    world = teem.World(teem.Habitat(teem.Tiles.landscape(seed=1, **tiles)), view_distance=60)
    world.observer = (*observer, 50)
    world.run(0.1)
    return world


@pytest.mark.parametrize("style", ["downtown", "suburb"])
@pytest.mark.parametrize("seed", range(6))
def test_every_city_has_every_kind_of_perch(style, seed):
    assert set(town(style, seed).perches.kinds) >= KINDS | ({"ridge"} if style == "suburb" else set())


@pytest.mark.parametrize(("style", "seed"), [("downtown", 1), ("suburb", 0)])
def test_perches_lie_on_solids_with_room_above(style, seed):
    assert_good_perches(town(style, seed))


@pytest.mark.parametrize(("style", "fewest"), [("downtown", 4), ("suburb", 2)])
@pytest.mark.parametrize("seed", range(3))
def test_helipads_have_open_sky(style, fewest, seed):
    habitat = town(style, seed)
    pads, triangles = of_kind(habitat, "helipad"), habitat.triangles()
    assert len(pads) >= fewest and pads[:, 2].min() < 1
    assert pads[:, 2].max() > 30 or style == "suburb"
    for pad in pads:
        higher = triangles[triangles[..., 2].max(axis=1) > pad[2] + 0.01]
        near = higher[(np.abs(higher[..., :2].mean(axis=1) - pad[:2]) < 60).all(axis=1)]
        assert not len(near) or Checker(near).distances(pad[None], pad[None] + 500 * UP, 13.0) >= 12


@pytest.mark.parametrize("kind", ["wire", "ridge", "roof", "fence"])
def test_perches_along_an_edge_follow_each_other(kind):
    steps = np.diff(of_kind(town("suburb"), kind), axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    is_run = (lengths[1:] < 1.3) & (lengths[:-1] < 1.3)
    straightness = (steps[1:] * steps[:-1]).sum(axis=1) / (lengths[1:] * lengths[:-1])
    assert is_run.mean() > 0.6 and (straightness[is_run] > 0.95).mean() > 0.97


def test_wires_sag_between_their_poles():
    habitat = town("suburb")
    first_span = of_kind(habitat, "wire")[:24]
    assert first_span[:, 2].min() < first_span[0, 2] - 0.4 < of_kind(habitat, "pole")[0, 2]


def test_a_seed_gives_one_city_and_the_size_is_kept():
    again = teem.Habitat(city=teem.City.generate("Downtown", size=SMALL))
    assert np.array_equal(again.triangles(), town("downtown").triangles())
    assert not np.array_equal(again.perches.positions, town("downtown", 1).perches.positions)
    world = teem.World(teem.Habitat(city=teem.City.generate(size=(420, 300))))
    corners = world.habitat.triangles().reshape(-1, 3)
    assert (world.bounds.min[:2], world.bounds.max[:2]) == ((-210, -150), (210, 150))
    assert (np.abs(corners[:, :2]).max(axis=0) < (210, 150)).all()
    assert world.bounds.max[2] > corners[:, 2].max() + 200


def test_parks_are_meadows_with_ponds_where_butterflies_land():
    habitat = town("downtown", 1)
    assert (habitat.biome(of_kind(habitat, "flower")) == "meadow").mean() > 0.9
    assert set(habitat.biome(of_kind(habitat, "roof"))) == {"city"}
    places = np.random.default_rng(0).uniform(-150, 150, (20_000, 2))
    ponds = places[habitat.biome(places) == "water"]
    assert len(ponds) and (state_of(habitat).water.level(ponds) > habitat.terrain.height(ponds)).mean() > 0.85
    world = teem.World(habitat, seed=1)
    butterflies = world.add("monarch", count=60)
    assert (world.habitat.biome(butterflies.positions) == "meadow").mean() > 0.8
    world.run(30)
    assert "flower" in world.habitat.perches.kinds[world.habitat.perches.holders >= 0]


def test_a_flock_crosses_nothing_downtown():
    world = teem.World(town("downtown"), seed=1)
    bats = world.add("bat", count=300, at=(0, 0, 8), radius=60)
    assert count_violations(world, bats, Checker(world.habitat.triangles()), 180) == 0


def test_a_city_sits_on_hills_and_keeps_wild_plants_out():
    hills = teem.Terrain.hills(size=500, height_range=(200, 230), seed=2)
    city = teem.City.generate("suburb", size=SMALL)
    habitat = teem.Habitat(hills, city=city)
    assert_good_perches(habitat)
    seats = of_kind(habitat, "bench")
    # A bench stays level, on the ground at its middle, which is at most 0.73 m from its perches.
    assert np.abs(seats[:, 2] - hills.height(seats) - 0.88).max() < 0.73 * hills.max_slope
    wooded = teem.Habitat(hills, city=city, plants=True, biomes=teem.Biomes(everywhere="forest"))
    trees = of_kind(wooded, "tree")
    is_within = (np.abs(trees[:, :2]) < SMALL / 2).all(axis=1)
    assert is_within.sum() == len(of_kind(habitat, "tree")) and (~is_within).sum() > 500


def test_a_snapshot_holds_the_city():
    world = teem.World(town("suburb"), seed=1)
    world.add("monarch", count=20)
    world.add_perch((0, 0, 30))
    world.run(0.5)
    twin = restored(world)
    assert twin.habitat.city.describe() == world.habitat.city.describe()
    assert np.array_equal(twin.habitat.triangles(), world.habitat.triangles())
    assert np.array_equal(twin.habitat.perches.kinds, world.habitat.perches.kinds)
    for each in (world, twin):
        each.run(2)
    assert twin.state_hash() == world.state_hash()
    file = io.BytesIO()
    world.save(file, habitat=False)
    with pytest.raises(teem.TeemError, match="pass that same one"):
        teem.restore(io.BytesIO(file.getvalue()), habitat=town("suburb", 1))


def test_a_scene_makes_a_city_from_its_seed(tmp_path):
    (tmp_path / "scene.toml").write_text(f'seed = 1\n[city]\ngenerate = "suburb"\nsize = {SMALL}')
    world = teem.load(tmp_path / "scene.toml")
    assert np.array_equal(of_kind(world.habitat, "ridge"), of_kind(town("suburb", 1), "ridge"))
    assert "suburb: 300 × 300 m" in summary(world)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('generate = "downtwon"', "did you mean 'downtown'"),
        ('generate = "suburb"\nsize = 20', "size: should be from 300 to 3,000 m"),
        ('generate = "suburb"\nsizes = 400', "did you mean 'size'"),
        ('file = "a.osm"\nseed = 3', "seed: means nothing with file"),
        ("", "give either file"),
        ('generate = "suburb"\n[terrain]\ngenerate = "endless"', "needs a bounded terrain"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, table, message):
    (tmp_path / "scene.toml").write_text(f"[city]\n{table}")
    with pytest.raises(teem.TeemError, match=message):
        teem.load(tmp_path / "scene.toml")


def test_endless_cities_are_the_same_by_any_route_and_tile_size():
    def near(world):
        perches = world.habitat.perches
        rows = (np.abs(perches.positions[:, :2] - IN_TOWN) < 40).all(axis=1)
        return sorted(map(tuple, perches.positions[rows].round(3).tolist()))

    direct, wandering = endless(IN_TOWN), endless((3000, 2900))
    wandering.observer = direct.observer
    wandering.run(0.1)
    assert set(direct.habitat.perches.kinds) >= {"roof", "street_lamp", "stop_sign", "tree"}
    assert near(direct) == near(wandering) == near(endless(IN_TOWN, tile_size=256, samples=65))
    assert len(near(direct)) > 200
    roofs = of_kind(direct.habitat, "roof")
    assert set(direct.habitat.biome(roofs)) == {"city"}
    assert Checker(direct.habitat.triangles()).distances(roofs, roofs, 1.0).max() < 0.002
    direct.observer = (0, 0, 50)
    direct.run(2)
    assert "roof" not in direct.habitat.perches.kinds


def test_an_endless_city_is_saved_in_the_middle_of_building():
    world = endless(IN_TOWN)
    world.run(0.15)
    twin, before = restored(world), len(world.habitat.perches)
    for each in (world, twin):
        each.run(2)
    assert len(world.habitat.perches) > before
    assert np.array_equal(twin.habitat.perches.positions, world.habitat.perches.positions)
    assert twin.state_hash() == world.state_hash()


def picture(world, position, target):
    with Renderer(world, (240, 160), quality="low") as renderer:
        return renderer.draw(teem.Camera(position=tuple(position), target=tuple(target))).astype(int)


def test_a_helipad_is_drawn_where_it_is_and_also_after_a_snapshot():
    world = teem.World(town("suburb"), sky=teem.Sky(sun_elevation=70, haze=0, clouds=0))
    pad = of_kind(world.habitat, "helipad")[0]
    view = pad + np.array([0, -0.1, 18]), pad
    drawn = picture(world, *view)
    red, green, blue = np.moveaxis(drawn, -1, 0)
    ring = np.argwhere((red > blue + 90) & (green > blue + 70))
    assert len(ring) > 300 and np.abs(ring.mean(axis=0) - (80, 120)).max() < 4
    assert np.array_equal(picture(restored(world), *view), drawn)


def test_streets_are_drawn_over_rough_hills():
    hills = teem.Terrain.hills(size=100)
    world = teem.World(
        teem.Habitat(hills, city=town("downtown").city), sky=teem.Sky(sun_elevation=80, haze=0)
    )
    pole = of_kind(world.habitat, "street_lamp")
    x, y, _ = pole[np.linalg.norm(pole[:, :2], axis=1).argmin()]
    z = float(hills.height((x, y)))
    red, green, blue = np.moveaxis(picture(world, (x + 1, y + 1, z + 5), (x + 1, y + 1.1, z)), -1, 0)
    assert ((green > blue + 25) & (green > red + 5)).mean() < 0.01


def test_no_sky_shows_through_a_street():
    world = teem.World(town("downtown"), sky=teem.Sky(sun_elevation=70, haze=0, clouds=0))
    place = of_kind(world.habitat, "plaza")[0]
    red, _, blue = np.moveaxis(picture(world, place + 15 * UP, place + np.array([20, 0, 0]))[40:], -1, 0)
    assert ((blue > 190) & (blue > red + 8)).mean() < 0.002


def test_an_endless_city_is_drawn_before_it_is_loaded():
    roofs = of_kind(endless(IN_TOWN).habitat, "roof")
    top = roofs[roofs[:, 2].argmax()]
    view = top + np.array([0, -150, -15]), top - 15 * UP
    with_city, without = (
        picture(teem.World(teem.Habitat(teem.Tiles.landscape(seed=1, city=city), plants=False)), *view)
        for city in (0.08, 0)
    )
    assert np.abs(with_city - without)[60:75, 115:125].mean() > 15
