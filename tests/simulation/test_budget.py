"""A budget of work slows far and unseen animals, and leaves the near ones as they were."""

import io

import numpy as np
import pytest
from support.flocks import largest_flock_share, only, over
from support.invariants import Judge

import teem

TICKS = 96


def ringed(budget, distances=(10, 60, 200, 600), each=40):
    """Fliers that go straight up, at each distance ahead of the observer and then at each behind."""
    world = teem.World(view_distance=100, sleep_distance=5000, budget=budget)
    places = [(side * far, across / 10, 0) for side in (1, -1) for far in distances for across in range(each)]
    birds = world.add(only(), positions=places, velocities=(0, 0.1, 0), scale=0.01)
    world.observer = (0, 0, 0)
    world.set_sight((1, 0, 0), angle=90)
    world.run(1)
    return world, birds


def steps_taken(world, group):
    steps = np.zeros(len(group), int)
    for _ in range(TICKS):
        before = group.positions
        world.step(1 / 60)
        steps += (group.positions != before).any(axis=1)
    return steps


@pytest.mark.parametrize(
    ("budget", "ahead", "behind"),
    [
        (None, [1, 1, 4, 4], [1, 1, 4, 4]),
        (200, [1, 1, 4, 4], [1, 1, 4, 4]),
        (195, [1, 1, 4, 4], [1, 1, 4, 16]),
        (160, [1, 1, 4, 4], [1, 4, 16, 16]),
        (150, [1, 1, 4, 16], [1, 4, 16, 16]),
        (136, [1, 1, 16, None], [1, 4, 16, None]),
        (1, [1, 1, None, None], [1, 4, None, None]),
    ],
)
def test_what_shows_least_gives_way_first(budget, ahead, behind):
    world, birds = ringed(budget)
    start = birds.positions
    steps = steps_taken(world, birds)
    assert steps.tolist() == np.repeat([TICKS // each if each else 0 for each in ahead + behind], 40).tolist()
    assert steps.sum() / TICKS <= max(budget or np.inf, 130)
    ways = np.linalg.norm(birds.positions - start, axis=1)[steps > 0]
    assert ways == pytest.approx(np.full(len(ways), ways[0]), rel=0.15), "longer steps go as far"


def test_those_that_the_camera_turns_to_get_their_rate_back():
    world, birds = ringed(1)
    world.set_sight((-1, 0, 0), angle=90)
    world.run(0.25)
    assert steps_taken(world, birds)[::40].tolist() == [96, 24, 0, 0, 96, 96, 0, 0]
    world.budget = None
    world.run(0.25)
    assert steps_taken(world, birds)[::40].tolist() == [96, 96, 24, 24] * 2


def test_in_2d_those_beyond_the_screen_are_unseen():
    world = teem.World(dimensions=2, budget=1)
    fish = world.add(only(), positions=[(5, 0), (150, 0)], velocities=(0, 0.1), scale=0.01)
    world.observer = (0, 0)
    world.set_sight(distance=10)
    world.run(1)
    assert steps_taken(world, fish).tolist() == [96, 24]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_near_flock_flies_as_it_would_with_no_budget(seed):
    def near_flock(budget):
        world = over(teem.Terrain.hills(size=3000), seed=seed, sleep_distance=5000, budget=budget)
        flock = world.add("starling", count=100, at=(0, 0), behaviors={"stay_home": {"radius": 40}})
        world.add("bat", count=600, at=(900, 900))
        world.observer = flock.positions.mean(axis=0)
        world.run(10)
        return flock.positions

    assert np.array_equal(near_flock(140), near_flock(None))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_slowed_flock_still_flocks(seed):
    world = over(teem.Terrain.hills(size=3000), seed=seed, view_distance=50, sleep_distance=5000, budget=30)
    flock = world.add("starling", count=400, at=(0, 0))
    world.observer = (1400, 1400, 0)
    world.run(60)
    assert set(steps_taken(world, flock)) == {TICKS // 16}
    assert largest_flock_share(flock.positions) > 0.9 and flock.contacts == 0


@pytest.mark.parametrize("species", ["bat", "pigeon", "monarch", "rat", "bee"])
def test_slowed_animals_keep_out_of_walls(species):
    rng = np.random.default_rng(1)
    walls = [
        teem.Box((0, 9, 30), at=(*rng.uniform(-20, 20, 2), 5), rotation=turn) for turn in range(0, 180, 9)
    ]
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=60), solids=walls), sleep_distance=5000)
    world.budget = 4 if species == "bat" else 18
    group = world.add(species, count=60, at=(0, 0), radius=15)
    world.observer, start, judge = (900, 0, 0), group.positions, Judge(world)
    judge.tick(900)
    assert steps_taken(world, group).max() == TICKS // 16
    assert np.median(np.linalg.norm(group.positions - start, axis=1)) > 0.5


def test_a_run_repeats_on_other_threads_and_through_a_snapshot_and_a_pack(tmp_path):
    def walked(world, frames):
        for frame in frames:
            world.observer = (frame, 0, 40)
            world.set_sight((np.cos(frame / 30), np.sin(frame / 30), 0))
            world.step(1 / 60)
        return world

    def crowd(threads):
        world = over(teem.Terrain.hills(size=1000), view_distance=80, sleep_distance=900, threads=threads)
        world.add("starling", count=3000, spawn={"together": False, "cluster": 50})
        world.add("monarch", count=500)
        world.budget = 300
        return walked(world, range(100))

    whole, halted = walked(crowd(1), range(100, 200)), crowd(2)
    halted.save(file := io.BytesIO())
    halted.pack(tmp_path / "world.teempack", detail=3)
    for again in (teem.restore(io.BytesIO(file.getvalue())), teem.restore(tmp_path / "world.teempack")):
        assert again.budget == 300
        assert walked(again, range(100, 200)).state_hash() == whole.state_hash()


def test_a_budget_is_a_count():
    with pytest.raises(teem.TeemError, match="budget"):
        teem.World().budget = 0
