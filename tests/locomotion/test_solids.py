"""Nobody passes through anything, and nobody gets stuck."""

import numpy as np
import pytest
from support.collision_checker import Checker, count_violations, longest_stay_s
from support.flocks import SEEDS, largest_flock_share, only, over, speeds, track
from support.levels import closed_room, corner, dead_end, low_ceiling, sheet, wall_with_gap, wedge

import teem


def among(solids, terrain=None, **settings):
    return teem.World(teem.Habitat(terrain, solids=solids), **settings)


@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_crosses_a_wall_of_no_thickness_at_top_speed(seed, tick_rate):
    world = among([sheet(x=0, width=4000, height=4000)], seed=seed, tick_rate=tick_rate)
    reckless = only({"speed": 18}, seek={"target": (500, 0, 0), "weight": 25}, avoid_solids=0, wander=2)
    flock = world.add(reckless, count=200, at=(-20, 0, 0), radius=15, velocities=(18, 0, 0))
    assert count_violations(world, flock, Checker(world.habitat.triangles()), 10 * tick_rate) == 0
    assert flock.contacts > 200
    assert (flock.positions[:, 0] < 0).all()


@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("species", ["starling", "bat"])
@pytest.mark.parametrize("level", [closed_room, low_ceiling, corner, wedge])
def test_nobody_sticks_shivers_or_leaks(level, species, tick_rate):
    solids, start = level()
    world = among(solids, teem.Terrain.flat(size=300), seed=1, tick_rate=tick_rate)
    flock = world.add(species, count=60, at=start, radius=1.2, velocities=(9, 0.5, 0))
    path = np.concatenate([flock.positions[None], track(world, flock, 30)])
    distances = Checker(world.habitat.triangles()).distances(
        path[:-1].reshape(-1, 3), path[1:].reshape(-1, 3), 1
    )
    assert distances.min() > flock.species.body.span / 2 * 0.91
    assert longest_stay_s(path[:: tick_rate // 10], flock.species.body.length, 0.1) < 2
    moves = np.diff(path, axis=0)
    assert ((moves[1:] * moves[:-1]).sum(axis=2) < 0).mean() < 0.02


@pytest.mark.parametrize("species", ["starling", "bat"])
@pytest.mark.parametrize("width", [3, 8])
@pytest.mark.parametrize("seed", SEEDS)
def test_95_percent_leave_a_dead_end_within_a_minute(seed, width, species):
    world = among(dead_end(width), teem.Terrain.flat(size=600), seed=seed, tick_rate=30)
    flock = world.add(species, count=100, at=(30, 0, 2), radius=1.4, velocities=(9, 0, 0))
    assert (np.abs(flock.positions[:, 1]) < width / 2).all()
    assert (track(world, flock, 60)[..., 0] < 0).any(axis=0).mean() >= 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_a_goal_behind_a_dead_end_is_reached_around_it(seed):
    world = among(dead_end(10), teem.Terrain.flat(size=600), seed=seed, tick_rate=30)
    flock = world.add("bat", count=60, at=(10, 0, 2), radius=3, behaviors={"seek": {"target": (120, 0, 10)}})
    is_there = speeds(track(world, flock, 120) - (120, 0, 10)) < 15
    # A few fly into the dead end again, at about 30 s a time, so the stragglers have longer than the flock.
    assert is_there[: 45 * 30].any(axis=0).mean() > 0.5
    assert is_there.any(axis=0).all()


@pytest.mark.parametrize("radius", [0.1, 6])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_flock_parts_around_a_pole_or_a_tower_and_closes_again(seed, radius):
    world = among([teem.Cylinder(radius, 600, at=(60, 0, 0))], seed=seed)
    ahead = {"seek": {"target": (3000, 0, 0)}, "wander": {"shared_turn": 0}}
    flock = world.add("starling", count=500, at=(0, 0, 0), velocities=(10, 0, 0), behaviors=ahead)
    path = track(world, flock, 20)
    sides = np.take_along_axis(path[..., 1], (path[..., 0] > 60).argmax(axis=0)[None], axis=0)
    assert 0.1 < (sides > 0).mean() < 0.9
    assert (path[-1, :, 0] > 120).all()
    assert largest_flock_share(flock.positions) == 1
    assert flock.contacts < 0.001 * path[..., 0].size


@pytest.mark.parametrize("gap_at", [0, 25])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_flock_funnels_through_the_one_gap_in_a_wall(seed, gap_at):
    bounds = teem.Bounds(min=(-120, -80, 0), max=(200, 80, 30))
    world = among(wall_with_gap(gap_at, width=6), bounds=bounds, seed=seed, tick_rate=30)
    beyond = {"seek": {"target": (100, 0, 15), "radius": 15}}
    flock = world.add("starling", count=200, at=(-60, 0, 15), velocities=(10, 0, 0), behaviors=beyond)
    world.run(60)
    assert (flock.positions[:, 0] > 0).mean() >= 0.98
    assert largest_flock_share(flock.positions) >= 0.95


@pytest.mark.parametrize("name", ["nav_test.obj", "pathfinding_level.glb", "Houses_SecondAge_1_Level3.glb"])
@pytest.mark.filterwarnings("ignore:.*material file")
def test_no_body_touches_a_sample_level(samples, name):
    level = teem.Mesh.from_file(samples / "level" / name, scale=20 if "Houses" in name else 1)
    world = among([level], seed=1, tick_rate=30)
    low = {"height_band": {"min": 0.5, "max": 3}}
    flock = world.add("bat", count=200, at=level.triangles().mean(axis=(0, 1))[:2], radius=8, behaviors=low)
    assert count_violations(world, flock, Checker(world.habitat.triangles()), 900) == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_bats_thread_a_forest_and_seldom_need_the_collision_sweep(seed):
    terrain = teem.Terrain.hills(size=256, seed=seed)
    world = teem.World(
        teem.Habitat(terrain, biomes=teem.Biomes(everywhere="forest"), plants=True, seed=seed), seed=seed
    )
    bats = world.add("bat", count=300, at=(0, 0), radius=60, behaviors={"height_band": {"min": 2, "max": 8}})
    checker = Checker(world.habitat.triangles())
    assert count_violations(world, bats, checker, 1200) == 0
    assert np.median(checker.distances(bats.positions, bats.positions, 10)) < 5
    assert bats.contacts < 0.001 * 300 * 1200


def test_fliers_keep_above_water():
    world = teem.World(
        teem.Habitat(teem.Terrain.hills(size=500, height_range=(0, 40)), water=teem.Water(level=25))
    )
    divers = world.add(only(seek={"target": (0, 0, -300), "weight": 20}, wander=3), count=100, radius=100)
    assert track(world, divers, 20)[..., 2].min() == pytest.approx(25 + 0.195, abs=0.02)


def test_solids_work_in_2d():
    bounds = teem.Bounds(min=(-50, -50), max=(50, 50))
    solids = [teem.Sphere(12, at=(0, 0)), teem.Box((2, 60, 4), at=(30, 0))]
    world = among(solids, dimensions=2, bounds=bounds, seed=1)
    flock = world.add("bat", count=100, at=(0, 0), radius=25)
    path = track(world, flock, 30)
    assert speeds(path).min() > 12
    assert not ((np.abs(path[..., 0] - 30) < 1) & (np.abs(path[..., 1]) < 30)).any()
    assert not path[..., 2].any()


@pytest.mark.parametrize(
    "shape",
    [
        teem.Box((30, 30, 60), at=(0, 0, 30)),
        teem.Sphere(14, at=(0, 0, 12)),
        teem.Cylinder(12, 40, at=(0, 0, 20)),
        teem.Capsule((-20, 0, 15), (20, 0, 15), 6),
    ],
    ids=lambda shape: shape._kind,
)
def test_animals_leave_a_solid_that_is_put_on_top_of_them(shape):
    world = over(teem.Terrain.flat(size=300), seed=1)
    bats = world.add("bat", count=200, at=(0, 0, 12), radius=11)
    world.step(1 / 60)
    world.add_solid(shape)
    assert world.habitat.inside(bats.positions).sum() > 30
    path = track(world, bats, 3)
    assert speeds(np.diff(path, axis=0)).max() <= bats.species.flight.max_speed / 60 + 1e-4
    assert path[..., 2].min() > 0.13
    assert not world.habitat.inside(bats.positions).any()
    assert count_violations(world, bats, Checker(world.habitat.triangles()), 300) == 0


@pytest.mark.parametrize("speed", [3, 40])
def test_a_moving_wall_shoves_animals_and_lets_none_through(speed):
    world = teem.World(seed=1)
    wall = world.add_solid(sheet(x=-20, width=3000, height=3000))
    flock = world.add(
        only(wander=1, avoid_solids=0), count=100, at=(0, 0, 0), radius=10, velocities=(-10, 0, 0)
    )
    for tick in range(1, 240):
        wall.at = (-20 + speed * tick / 60, 0, 0)
        world.step(1 / 60)
        assert (flock.positions[:, 0] > wall.at[0] + 0.17).all()


def test_clearance_follows_a_solid_that_jumps_and_one_that_goes():
    world = teem.World()
    wall = world.add_solid(sheet(x=5000, width=3000, height=3000), name="wall")
    birds = world.add(
        only(avoid_solids=0, seek={"target": (900, 0, 0)}), count=20, at=(0, 0, 0), velocities=(10, 0, 0)
    )
    world.run(1)
    wall.move((20, 0, 0))
    assert track(world, birds, 5)[..., 0].max() == pytest.approx(20 - 0.195, abs=0.03)
    world.solids["wall"].remove()
    world.run(5)
    assert birds.positions[:, 0].min() > 25
    assert len(world.habitat.triangles()) == 0
    with pytest.raises(teem.TeemError, match="has been removed"):
        wall.move((0, 0, 0))


@pytest.mark.parametrize("at", [(10, 0, 10), (10, 0), (4, 0, 10)])
@pytest.mark.parametrize("hollow", [False, True])
def test_a_region_half_inside_a_building_starts_outside_unless_its_room_was_asked_for(hollow, at):
    world = among([teem.Box((18, 40, 60), at=(0, 0, 30), hollow=hollow)], teem.Terrain.flat(size=300))
    places = world.add("bat", count=500, at=at, radius=15).positions
    is_inside = (np.abs(places - (0, 0, 30)) < (9, 20, 30)).all(axis=1)
    assert is_inside.all() if hollow and at[0] == 4 else not is_inside.any()
    assert Checker(world.habitat.triangles()).distances(places, places, 1).min() >= 0.15
    assert len(np.unique(places, axis=0)) == 500


def test_a_pocket_sealed_by_several_solids_is_left_empty():
    walls = [teem.Box(size, at=at) for size, at in [((1, 21, 40), (x, 0, 20)) for x in (-10, 10)]]
    walls += [teem.Box((21, 1, 40), at=(0, y, 20)) for y in (-10, 10)]
    for has_roof in (False, True):
        roof = [teem.Box((21, 21, 1), at=(0, 0, 40))] if has_roof else []
        places = (
            among(walls + roof, teem.Terrain.flat(size=300))
            .add("bat", count=500, at=(0, 0), radius=25)
            .positions
        )
        assert (np.abs(places) < (10, 10, 40)).all(axis=1).any() != has_roof


@pytest.mark.parametrize("place", [{"count": 5, "at": (0, 0, 0), "radius": 3}, {"positions": [[1, 1, 1]]}])
def test_where_there_is_no_room_an_error_says_so(place):
    with pytest.raises(teem.TeemError, match="inside a solid, so there is no room"):
        among([teem.Box(20)]).add("bat", **place)
