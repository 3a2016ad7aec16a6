"""Tiles, sleep, and where animals start by themselves."""

import io

import numpy as np
import pytest
from support.flocks import SEEDS, largest_flock_share, only, over, run_until, speeds, track

import teem
from teem.habitat.habitat import state_of

VIEW_M = 80


def waves(xy):
    return 8 * np.sin(xy[:, 0] / 40) + 5 * np.cos(xy[:, 1] / 25)


def stripes(xy):
    return np.where(xy[:, 0] % 128 < 64, "meadow", "snow")


def endless(seed=1, threads=None):
    world = over(
        teem.Tiles.landscape(seed=seed), seed=seed, view_distance=VIEW_M, tick_rate=30, threads=threads
    )
    world.add(
        "bat", spawn={"density": 1500, "cluster": 10}, behaviors={"stay_home": 8, "flock_attraction": 0}
    )
    return world


def travel(world, path):
    for x, y in path:
        world.observer = (x, y, world.habitat.terrain.height((x, y)) + 10)
        world.step(1 / world.tick_rate)
        yield world.groups["bat"]


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_pops_or_freezes_in_view_as_the_observer_goes_back_and_forth(seed):
    world, before, seen = endless(seed), {}, 0
    path = [(500 * np.sin(tick / 200), 60) for tick in range(1300)]
    for bats in travel(world, path):
        now = dict(zip(bats.ids.tolist(), bats.positions, strict=True))
        for each in bats.ids[speeds(bats.positions - world.observer) < VIEW_M].tolist() if before else ():
            assert 0 < speeds(now[each] - before[each]) <= bats.species.flight.max_speed / 30 + 1e-4
            seen += 1
        assert not any(speeds(before[gone] - world.observer) < VIEW_M for gone in before.keys() - now.keys())
        assert (bats.positions[:, 2] > world.habitat.surface(bats.positions)).all()
        before = now
    assert seen > 5000
    assert len(bats) < 1500 * 0.5


def test_a_tile_depends_only_on_the_seed_and_its_place():
    walked, jumped = endless(), endless()
    list(travel(walked, [(x, 0) for x in np.arange(0, 1000, 2.0)] + [(1000, 0)] * 200))
    list(travel(jumped, [(1000, 0)] * 200))

    def near(points):
        return np.unique(points[speeds(points[:, :2] - (1000, 0)) < 120], axis=0)

    assert len(near(walked.habitat.perches.positions)) > 100
    assert np.array_equal(near(walked.habitat.perches.positions), near(jumped.habitat.perches.positions))
    assert np.array_equal(
        *(near(world.groups["bat"].memory["stay_home.place"]) for world in (walked, jumped))
    )
    across = np.column_stack([1024 + np.array([-1e-6, 1e-6] * 50), np.repeat(np.arange(50.0), 2)])
    assert np.abs(np.diff(walked.habitat.terrain.height(across).reshape(50, 2))).max() < 1e-4


def test_a_tile_that_comes_back_respawns_with_new_ids_less_those_still_alive():
    world = over(teem.Tiles.pushed(tile_size=100, samples=2))
    home, _ = world.add_chunk((0, 0), 0.0), world.add_chunk((1, 0), 0.0, biomes="snow")
    bats = world.add("bat", spawn={"density": 4000, "cluster": 40}, behaviors={"seek": {"target": (100, 50)}})
    assert len(bats) == 40
    run_until(world, lambda: 5 < (bats.positions[:, 0] >= 100).sum() < 35)
    emigrants = bats.ids[bats.positions[:, 0] >= 100]
    home.remove()
    assert np.array_equal(bats.ids, emigrants)
    world.add_chunk((0, 0), 0.0)
    assert len(bats) == 40
    assert bats.ids[len(emigrants) :].min() == 40


def test_teleports_leave_nothing_behind():
    world, sizes = endless(), []
    for place in [(0, 0), (1e7, -1e7), (0, 0)] * 2:
        bats = list(travel(world, [place] * 120))[-1]
        assert np.abs(bats.positions[:, :2] - place).max(initial=0) < 500
        assert np.abs(world.habitat.terrain.bounds[:, :2] - place).max() < 500
        sizes.append((len(bats), len(world.habitat.perches)))
    assert sizes[3] == sizes[5] and sizes[1] == sizes[4]


def test_after_a_teleport_the_tiles_in_view_come_nearest_first_or_at_once_when_asked():
    def loaded(world):
        return {key for key in state_of(world.habitat).tiles.tiles if key[0] > 50}

    gradual, waiting = (
        over(teem.Tiles.from_function(waves, biomes=stripes), view_distance=VIEW_M) for _ in "ab"
    )
    for world in (gradual, waiting):
        world.add("bat", spawn={"density": 1500, "cluster": 10})
        list(travel(world, [(0, 0)] * 5))
        world.observer = (9000, 60, 50)
    waiting.load_tiles()
    list(travel(gradual, [(9000, 60)]))
    assert {(70, 0)} <= loaded(gradual) < loaded(waiting)
    bats = list(travel(gradual, [(9000, 60)] * 30))[-1]
    assert loaded(gradual) >= loaded(waiting)
    assert (bats.positions[:, 0] > 8000).sum() >= (waiting.groups["bat"].positions[:, 0] > 8000).sum() > 0


@pytest.mark.parametrize("saved_at", [101, 102, 103, 104])
def test_a_journey_repeats_for_any_threads_and_across_a_snapshot(saved_at):
    path, file = [(3.0 * tick, 0) for tick in range(250)], io.BytesIO()
    whole, cut = endless(threads=2), endless(threads=1)
    list(travel(whole, path))
    list(travel(cut, path[:saved_at]))
    cut.save(file)
    cut = teem.restore(file)
    list(travel(cut, path[saved_at:]))
    assert cut.state_hash() == whole.state_hash()


def test_the_hosts_functions_give_the_ground_and_are_handed_to_restore():
    world = over(teem.Tiles.from_function(waves, biomes=stripes), view_distance=VIEW_M)
    bats = world.add("bat", spawn={"density": 3000, "cluster": 5})
    assert len(bats) > 100
    assert set(stripes(bats.positions + np.array([2, 0, 0]))) == {"meadow"}
    assert np.allclose(world.habitat.terrain.height(bats.positions), waves(bats.positions), atol=0.05)
    file = io.BytesIO()
    world.save(file)
    with pytest.raises(teem.TeemError, match="functions="):
        teem.restore(file)
    restored = teem.restore(file, functions=[waves, stripes])
    for each in (world, restored):
        list(travel(each, [(5.0 * tick, 0) for tick in range(100)]))
    assert restored.state_hash() == world.state_hash()


def test_a_height_function_that_gives_nan_is_named():
    def holey(xy):
        return np.where(xy[:, 0] > 100, np.nan, 0)

    with pytest.raises(teem.TeemError, match=r"'holey'.*NaN"):
        over(teem.Tiles.from_function(holey))


@pytest.mark.parametrize("avoids", [True, False])
def test_animals_keep_off_ground_that_is_not_loaded(avoids):
    world, keys = (
        over(teem.Tiles.pushed(tile_size=64, samples=3), seed=1),
        {(0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (1, 1)},
    )
    for key in keys:
        world.add_chunk(key, 30.0 * (key == (2, 0)))
    bats = world.add("bat", count=100, at=(64, 64), behaviors={"avoid_bounds": 25 * avoids})
    path = track(world, bats, 90).reshape(-1, 3)
    assert {tuple(key) for key in np.unique(path[:, :2] // 64, axis=0)} <= keys
    assert (path[:, 2] > world.habitat.terrain.height(path)).all()
    assert (bats.contacts < 0.001 * len(path)) or not avoids


def test_a_chunk_has_row_0_north_and_takes_its_solids_and_perches_with_it():
    world = over(teem.Tiles.pushed(tile_size=10, samples=2))
    chunk = world.add_chunk(
        (-1, 2),
        [[5, 5], [1, 1]],
        solids=[teem.Box(1, at=(-5, 25, 3), perches=False)],
        perches=[(-5, 25, 3.5)],
    )
    assert np.allclose(
        world.habitat.terrain.height([(-5, 20), (-5, 29), (5, 25)]), [1, 4.6, np.nan], equal_nan=True
    )
    assert (len(world.habitat.triangles()), len(world.habitat.perches)) == (12, 1)
    with pytest.raises(teem.TeemError, match="no ground loaded"):
        world.add("bat", count=1, at=(500, 0))
    chunk.remove()
    assert (len(world.habitat.triangles()), len(world.habitat.perches), len(world.chunks)) == (0, 0, 0)


def test_far_animals_tick_less_and_then_sleep_until_the_observer_comes():
    world = teem.World(view_distance=100, sleep_distance=300)
    birds = world.add(only(), positions=[[0, y, 0] for y in (50, 200, 400)], velocities=(10, 0, 0))
    world.observer = (0, 0, 0)
    moves = np.diff(track(world, birds, 2.02)[..., 0], axis=0)
    assert (moves > 0).sum(axis=0).tolist() == [120, 30, 0]
    assert moves.sum(axis=0) == pytest.approx([20, 20, 0], abs=1e-3)
    assert birds.is_awake.tolist() == [True, True, False]
    world.observer = (0, 420, 0)
    assert (np.diff(track(world, birds, 1)[..., 0], axis=0) > 0).all(axis=0).tolist() == [False, False, True]
    world.observer = None
    assert (np.diff(track(world, birds, 1)[..., 0], axis=0) > 0).all()


def test_a_far_flock_still_flocks():
    world = over(teem.Terrain.hills(size=3000), view_distance=50, sleep_distance=5000)
    flock = world.add("starling", count=400, at=(0, 0))
    world.observer = (1400, 1400, 0)
    world.run(60)
    assert largest_flock_share(flock.positions) > 0.95
    assert flock.contacts == 0


def halves():
    mask = np.zeros((8, 8), "U6")
    mask[:], mask[:, 6:] = "desert", "forest"
    colors = {"desert": (255, 255, 0), "forest": (0, 128, 0)}
    picture = np.array([[colors[name] for name in row] for row in mask], np.uint8)
    return teem.Habitat(teem.Terrain.flat(size=1000), biomes=teem.Biomes(mask=picture, colors=colors))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_species_fills_its_biomes_at_its_density_in_clusters(seed):
    world = teem.World(halves(), seed=seed)
    spawn = {"biomes": ["forest"], "density": 1200, "cluster": 20, "cluster_radius": 3}
    bats = world.add("bat", spawn=spawn, behaviors={"stay_home": 1})
    assert len(bats) == 300
    assert set(world.habitat.biome(bats.positions)) == {"forest"}
    homes = bats.memory["stay_home.place"]
    assert len(np.unique(homes, axis=0)) == 15
    assert speeds((bats.positions - homes)[:, :2]).max() <= 3
    flock = world.add("starling", count=100)
    assert largest_flock_share(flock.positions) == 1
    assert flock.positions[:, 0].mean() == pytest.approx(250, abs=20)


def test_a_map_with_no_suitable_biome_names_the_setting_and_at_overrides_it():
    world = teem.World(halves())
    with pytest.raises(teem.TeemError, match=r"only forest, desert.*spawn\.biomes"):
        world.add("bat", count=5, spawn={"biomes": "snow"})
    assert len(world.add("bat", count=5, at=(0, 0), spawn={"biomes": "snow"})) == 5
