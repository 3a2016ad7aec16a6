"""Routines that users write, and the perches that they reserve."""

import io

import numpy as np
import pytest
from support.collision_checker import Checker, body_radii
from support.flocks import SEEDS, over, speeds, track

import teem
from teem.species.body import foot_depth_of

FEET = foot_depth_of(teem.Species.load("starling").body)
ALONE = {"cohesion": 0, "alignment": 0, "flock_attraction": 0, "flock_shape": 0}


@teem.routine(states=["fly", "approach", "rest"], weights={"approach": ALONE}, memory={"visits": 0})
def visit_perches(animals, flight_time=2.0, rest_time=1000.0):
    tired = animals.is_in("fly") & (animals.time_in_state > flight_time)
    animals.enter("approach", animals.reserve(tired, radius=300))
    arrived = animals.is_in("approach") & (animals.distances < 0.02)
    animals.enter("rest", arrived)
    animals.memory["visits"] += arrived
    rested = animals.is_in("rest") & (animals.time_in_state > rest_time)
    animals.release(rested)
    animals.enter("fly", rested)


def posts(count, seed=1, birds=20, **settings):
    world = over(teem.Terrain.flat(size=400), seed=seed)
    tops = np.column_stack([np.arange(count) * 3.0, np.zeros(count), np.full(count, 4.0)])
    for top in tops:
        world.add_solid(teem.Box((0.3, 0.3, 4), at=top - (0, 0, 2)))
    handles = [world.add_perch(top, kind="post") for top in tops]
    return (
        world,
        world.add("starling", count=birds, at=(0, 40), routine={"name": "visit_perches", **settings}),
        handles,
    )


def resting(group):
    return group.states == group.state_names.index("rest")


@pytest.mark.parametrize("seed", SEEDS)
def test_with_more_birds_than_perches_each_perch_gets_one_and_the_rest_fly_on(seed):
    world, birds, _ = posts(12, seed)
    path = track(world, birds, 50)
    gaps = Checker(world.habitat.triangles()).distances(path[:-1].reshape(-1, 3), path[1:].reshape(-1, 3), 1)
    from_perch = speeds(path[1:, :, None] - world.habitat.perches.positions).min(axis=2)
    assert gaps.min() > 0.02
    assert (gaps.reshape(from_perch.shape) > body_radii(birds) - 1e-3)[from_perch > 1.5].all()
    perches = world.habitat.perches
    assert perches.kinds.tolist() == ["post"] * 12
    assert sorted(perches.holders) == birds.ids[resting(birds)].tolist() == list(range(12))
    assert speeds(birds.positions[perches.holders] - perches.positions - (0, 0, FEET)).max() < 0.025
    assert not birds.velocities[resting(birds)].any()
    assert speeds(birds.velocities[~resting(birds)]).min() > 4
    assert {birds.clip_names[clip] for clip in birds.poses().clip[resting(birds)]} == {"idle"}


@pytest.mark.parametrize("seed", SEEDS)
def test_birds_come_and_go_smoothly_and_report_it(seed):
    world, birds, _ = posts(10, seed, birds=10, rest_time=1)
    velocities = track(world, birds, 60, "velocities")
    assert birds.memory["visit_perches.visits"].min() >= 2
    assert np.percentile(speeds(np.diff(velocities, axis=0)), 99.9) < 1
    world.run(40)
    assert {"landed", "took_off"} == set(world.events.kind)


def test_plant_tops_are_perches():
    world = teem.World(teem.Habitat(teem.Terrain.landscape(size=512, seed=2)), seed=2)
    birds = world.add("starling", count=100, routine="visit_perches")
    world.run(60)
    assert resting(birds).mean() > 0.95
    assert {"tree", "bush", "flower", "rock"} == set(world.habitat.perches.kinds)
    assert np.allclose(world.habitat.nearest(birds.positions[resting(birds)]).distance, FEET, atol=0.025)


def test_nobody_sits_on_air_and_no_reservation_leaks():
    world, birds, handles = posts(4, birds=4)
    world.run(50)
    perches = world.habitat.perches
    first, second, third, _ = perches.holders
    assert resting(birds).all()
    handles[0].remove()
    handles[1].move((3, 1, 4.5))
    birds.remove([third])
    world.step(1 / 60)
    assert world.events.id[world.events.kind == "took_off"].tolist() == [first]
    assert speeds(birds.positions[birds.ids == second] - (3, 1, 4.5 + FEET)) < 0.01
    assert perches.holders[:2].tolist() == [second, -1]
    world.remove(birds)
    assert (perches.holders == -1).all()


@pytest.mark.parametrize("fright", ["startle", "threat", "solid"])
def test_sitting_birds_are_flushed(fright):
    world, birds, _ = posts(6, birds=6)
    world.run(50)
    assert resting(birds).all()
    if fright == "startle":
        world.startle((0, 0, 3), 5)
    elif fright == "threat":
        world.add_threat((0, 0, 3), 5)
    else:
        world.add_solid(teem.Box(5, at=(1.5, 0, 4), perches=False))
    world.run(1)
    assert (world.events.kind == "took_off").sum() == (~resting(birds)).sum() == 2
    assert (world.habitat.perches.holders == -1).tolist() == [True] * 2 + [False] * 4


def test_a_routine_that_fails_reserves_nothing():
    @teem.routine(states=["fly"])
    def clumsy(animals):
        animals.reserve(True, radius=500)
        animals.enter("sleep", True)

    world, birds, _ = posts(3)
    birds.set(routine="clumsy")
    with pytest.raises(teem.TeemError, match="'clumsy': unknown state 'sleep'"):
        world.step(1 / 60)
    assert (world.habitat.perches.holders == -1).all()


@pytest.mark.parametrize("keeps_habitat", [True, False])
def test_everything_that_was_added_survives_a_snapshot(keeps_habitat):
    world, birds, handles = posts(8, rest_time=2)
    birds.set(modes={"tight": {"cohesion": 30}})
    world.add_solid(teem.Sphere(3, at=(0, 30, 50)), name="balloon")
    world.add_threat((0, 20), 8, name="cat")
    world.add_trigger((0, 20), 3, mode="tight", blend=30)
    world.run(22)
    handles[0].remove()
    world.solids["balloon"].move((0, 30.5, 50))
    world.startle((6, 0), 2)
    file = io.BytesIO()
    world.save(file, habitat=keeps_habitat)
    restored = teem.restore(file, habitat=None if keeps_habitat else world.habitat, functions=[visit_perches])
    for each in (world, restored):
        each.run(2)
        each.threats["cat"].move((10, 0))
        each.perches[handles[3].name].remove()
        each.run(15)
    assert restored.state_hash() == world.state_hash()
    assert np.array_equal(restored.habitat.perches.holders, world.habitat.perches.holders)
    assert np.array_equal(restored.habitat.triangles(), world.habitat.triangles())
