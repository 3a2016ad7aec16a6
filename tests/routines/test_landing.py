"""Animals land and sit wherever there is room."""

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from support.collision_checker import Checker, longest_stay_s, terrain_triangles
from support.flocks import track
from support.invariants import Judge, bodies_of
from support.perching_birds import is_in

import teem
from teem.species.body import foot_depth_of

SEEDS = (1, 2)
STAYING = {"rest": 1e6}
PLATFORMS = ["." * 40] * 6 + ["....######..........########............"] + ["." * 40] * 4 + ["#" * 40]
CAVE = teem.Box((30, 20, 8), at=(0, 0, 4), hollow=True)


def field(*solids, seed=1, **settings):
    habitat = teem.Habitat(teem.Terrain.flat(size=300), solids=list(solids))
    return teem.World(habitat, seed=seed, threads=1, **settings)


def landings(world, seconds, each_frame=lambda: None):
    places = []
    for _ in range(round(seconds * 20)):
        each_frame()
        world.step(0.05)
        places += list(world.events.position[world.events.kind == "landed"])
    return np.array(places).reshape(-1, 3)


def feet_of(group):
    return bodies_of(group, lambda body: foot_depth_of(body))


def noses_of(group):
    return Rotation.from_quat(group.orientations).apply((1, 0, 0))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("species", ["sparrow", "pigeon"])
def test_birds_land_upright_on_the_platforms_of_a_side_view(species, seed):
    world = teem.World(teem.Habitat(tilemap=teem.TileMap(PLATFORMS)), view="side", seed=seed, threads=1)
    birds, judge, heights = world.add(species, count=8, at=(15, 9), radius=2), Judge(world), set()
    for _ in range(30):
        judge.tick(120)
        sits = is_in(birds, "rest")
        heights |= set((birds.positions[:, 1] - feet_of(birds))[sits].round(2))
        assert (abs(noses_of(birds)[sits, 0]) > 0.99).all()
    assert heights <= {1, 6} and 6 in heights


@pytest.mark.parametrize(("speed", "degrees_a_second"), [(4, 0), (1, 6)])
def test_gulls_land_on_a_ship_under_way_and_stay_aboard(speed, degrees_a_second):
    habitat = teem.Habitat(teem.Terrain.flat(size=900), water=teem.Water(level=1))
    world = teem.World(habitat, seed=3, threads=1)
    deck = world.add_solid(teem.Box((30, 10, 4), at=(0, 0, 3)))
    gulls = world.add(
        "gull", count=8, at=(0, 20, 20), routine={"kinds": ["ledge", "top"], "rest": 40, "floats": False}
    )

    def sail():
        deck.move((speed * world.time, 0, 3), rotation=degrees_a_second * world.time)

    assert len(landings(world, 40, sail)) >= 6
    to_deck = Rotation.from_euler("z", -deck.shape.rotation, degrees=True)
    sits = is_in(gulls, "rest")
    aboard = to_deck.apply(gulls.positions - deck.at)[sits]
    assert sits.sum() >= 3 and (abs(aboard[:, :2]) <= (15.01, 5.01)).all()
    assert aboard[:, 2] - feet_of(gulls)[sits] == pytest.approx(2, abs=0.01)


def test_the_perches_of_a_solid_that_tips_over_are_on_its_new_top():
    world = field()
    crate = world.add_solid(teem.Box((2, 4, 8), at=(0, 0, 20)))
    crate.move(rotation=(90, 0, 0))
    world.step(0.1)
    assert world.habitat.perches.positions[:, 2] == pytest.approx(22, abs=0.01) and len(crate.perch_ids)


@pytest.mark.parametrize("seed", SEEDS)
def test_pigeons_land_on_the_terrain_inside_a_hall(seed):
    walls = [teem.Box((0, 40, 12), at=(side, 0, 6)) for side in (-20, 20)]
    walls += [teem.Box((40, 0, 12), at=(0, side, 6)) for side in (-20, 20)]
    world = field(teem.Box((40, 40, 0), at=(0, 0, 12)), *walls, seed=seed)
    world.add("pigeon", count=20, at=(0, 0, 6), radius=4)
    places = landings(world, 60)
    assert len(places) >= 15 and (abs(places) < (20, 20, 1)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_sitters_of_all_groups_keep_out_of_each_other(seed):
    world, sat = field(seed=seed), 0
    groups = [
        world.add(name, count=24, at=(0, 0), radius=2.5, seated="ground") for name in ("pigeon", "crow")
    ]
    for _ in range(120):
        sitters = [(group, is_in(group, "rest", "walk")) for group in groups]
        places = np.concatenate([group.positions[sits] for group, sits in sitters])
        widths = np.concatenate([bodies_of(group, lambda body: body.length)[sits] for group, sits in sitters])
        gaps, rows = cKDTree(places).query(places, k=2)
        assert (gaps[:, 1] > 0.35 * (widths + widths[rows[:, 1]])).all()
        sat += len(places)
        world.run(0.5)
    assert sat > 120 * 20


@pytest.mark.parametrize(("species", "routine"), [("bat", "roosting"), ("pigeon", "perching")])
def test_seated_ones_start_at_the_place_given_and_stay_for_their_rest(species, routine):
    world = field(*(teem.Box((20, 20, 6), at=(x, 0, 3)) for x in (-60, 60)))
    group = world.add(species, count=20, at=(60, 0, 6), seated=True, routine={"name": routine} | STAYING)
    world.run(10)
    assert is_in(group, "rest", "walk").all() and (abs(group.positions[:, 0] - 60) < 11).all()


@pytest.mark.parametrize("seated", [True, False])
def test_bats_hang_head_down_from_the_ceiling_of_a_cave(seated):
    world = teem.World(teem.Habitat(solids=[CAVE]), seed=3, threads=1)
    routine = {"name": "roosting", "roam": 2, "wheel": 2} | STAYING
    bats = world.add("bat", count=30, at=(0, 0, 4), radius=3, seated=seated, routine=routine)
    Judge(world).tick(60 * (2 if seated else 60))
    hangs = is_in(bats, "rest")
    assert hangs.sum() >= (30 if seated else 25) and (noses_of(bats)[hangs, 2] < -0.99).all()
    assert (abs(bats.positions[hangs, 2] - 7.9) < 0.1).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_butterflys_feet_touch_its_flower(seed):
    world = field(seed=seed)
    flowers = np.column_stack([np.random.default_rng(seed).uniform(-4, 4, (40, 2)), np.full(40, 0.6)])
    world.add_perch(flowers, kind="flower")
    group, seen = world.add("monarch", count=12, at=(0, 0, 1.5), radius=2), 0
    for _ in range(30):
        world.run(2)
        feet = (group.positions - np.outer(feet_of(group), (0, 0, 1)))[is_in(group, "rest")]
        feet = feet[feet[:, 2] > 0.3]
        assert (cKDTree(flowers).query(feet)[0] < 0.001).all()
        seen += len(feet)
    assert seen > 20


@pytest.mark.parametrize("species", ["pigeon", "sparrow"])
def test_a_group_told_to_land_at_a_place_takes_the_free_perches_nearest_to_it(species):
    world = field()
    world.add_perch([(x, 0, 6) for x in range(-30, 31)])
    birds = world.add(species, count=9, at=(50, 30, 20), radius=5)
    world.schedule(1, "land", group=birds, at=(0, 0, 6))
    world.run(60)
    assert is_in(birds, "rest").all() and sorted(birds.positions[:, 0].round()) == list(range(-4, 5))


@pytest.mark.parametrize(("x", "is_startled", "sitting"), [(2.5, False, 3), (-2.5, False, 0), (2.5, True, 0)])
def test_a_threat_behind_a_wall_is_not_seen_but_a_startle_is_heard(x, is_startled, sitting):
    world = field(teem.Box((1, 60, 20), at=(1.5, 0, 10), perches=False))
    world.add_perch([(0, y, 1) for y in (-1, 0, 1)])
    birds = world.add("pigeon", count=3, at=(0, 0), seated=True, routine=STAYING)
    world.startle((x, 0, 1), 4) if is_startled else world.add_threat((x, 0, 1), radius=4)
    world.run(1.5)
    assert is_in(birds, "rest").sum() == sitting


def test_a_threat_is_seen_inside_its_own_body():
    world = field()
    birds = world.add("pigeon", count=3, at=(0, 0), radius=1, seated="ground", routine=STAYING)
    world.add_solid(teem.Capsule((3, 0, 0.3), (3, 0, 1.5), 0.3, perches=False))
    world.add_threat((3, 0, 1), radius=6)
    world.run(1.5)
    assert not is_in(birds, "rest").any()


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_starts_partly_inside_a_ridge(seed):
    heights = np.random.default_rng(seed).choice([0.0, 12.0], (41, 41))
    terrain = teem.Terrain(heights, size=80)
    world = teem.World(teem.Habitat(terrain), seed=seed, threads=1)
    geese = world.add("goose", count=400, at=(0, 0, 6), radius=25)
    radii = bodies_of(geese, lambda body: max(body.length, body.span) / 2)
    gaps = Checker(terrain_triangles(terrain)).distances(geese.positions, geese.positions, radii.max())
    assert (gaps >= radii - 1e-3).all()


@pytest.mark.parametrize("species", ["starling", "bat", "monarch"])
def test_they_stay_over_a_level_of_meshes(species):
    floors = [teem.Box((160, 60, 1), at=(0, -50, 0)), teem.Box((60, 100, 1), at=(-50, 30, 0))]
    level = teem.Habitat(solids=[*floors, teem.Box((2, 2, 40), at=(-50, -50, 20))]).triangles()
    world = teem.World(teem.Habitat(solids=[teem.Mesh(level)]), threads=1)
    group, off = world.add(species, count=40, at=(-50, -50, 8), radius=6), []
    for _ in range(60):
        world.run(1)
        x, y, z = group.positions.T
        off.append(np.mean((x > -15) & (y > -15)))
        assert (z > 0.5).all() and (np.maximum(abs(x), abs(y)) < 80).all()
    assert np.mean(off) < 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_sticks_where_a_levels_floor_ends_under_an_overhang(seed):
    floor = [(-20, -15, 0), (20, 0, 0), (-20, 15, 0)]
    roof = [[(20, 20, 8), (-20, 20, 8), (20, -20, 8)], [(-20, -20, 8), (20, -20, 8), (-20, 20, 8)]]
    level = teem.Mesh(np.array([floor, *roof], float))
    world = teem.World(teem.Habitat(solids=[level]), seed=seed, tick_rate=10, threads=1)
    bats = world.add("bat", count=100, at=(-5, 0, 4), radius=3, behaviors={"keep_to_level": 0})
    path = track(world, bats, 40)
    assert longest_stay_s(path, bats.species.body.length, 0.1) < 5
    x, y, z = path.reshape(-1, 3).T
    assert ((abs(y) <= (20 - x) * 15 / 40 + 1e-3) | (z > 8)).all()


def test_fliers_of_a_side_view_stay_out_of_a_lake():
    lake = teem.Lake(6, area=[(10, 0), (30, 0), (30, 6), (10, 6)])
    bounds = teem.Bounds(min=(0, 0), max=(40, 14))
    world = teem.World(teem.Habitat(water=teem.Water(lakes=[lake])), dimensions=2, view="side", bounds=bounds)
    bats = world.add("bat", count=40, at=(20, 10), radius=3)
    for _ in range(300):
        world.run(0.1)
        x, y, _ = bats.positions.T
        assert not ((abs(x - 20) < 10) & (y < 6)).any()
