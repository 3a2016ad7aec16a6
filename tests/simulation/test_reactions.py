"""Threats, startles, modes and triggers."""

import numpy as np
import pytest
from support.flocks import SEEDS, only, speeds, track, turn_rates

import teem


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flock_keeps_clear_of_a_threat_that_chases_it(seed):
    closest = {}
    for is_added in (False, True):
        world, place = teem.World(seed=seed), np.array([60.0, 0, 0])
        flock = world.add("starling", count=200, at=(0, 0, 0), velocities=(10, 0, 0))
        threat = world.add_threat(place, radius=20) if is_added else None
        distances = []
        for _ in range(600):
            way = flock.positions.mean(axis=0) - place
            place = place + way / speeds(way) * 6 / 60
            if threat:
                threat.at = place
            world.step(1 / 60)
            distances.append(speeds(flock.positions - place).min())
        closest[is_added] = min(distances)
    assert closest[False] < 3 < closest[True]


def test_the_observer_frightens_nobody():
    worlds = teem.World(), teem.World()
    worlds[0].observer = (5, 0, 0)
    for world in worlds:
        world.add("starling", count=50, at=(0, 0, 0))
        world.run(2)
    assert worlds[0].state_hash() == worlds[1].state_hash()


@pytest.mark.parametrize("at", [(5, 0, 0), (5, 0)])
def test_a_startle_scatters_those_near_it_once_and_is_one_event(at):
    world = teem.World()
    positions = [[0, 2, 0], [0, -2, 0], [0, 80, 0]]
    birds = world.add(only(), positions=positions, velocities=(10, 0, 0))
    world.step(1 / 60)
    world.startle(at, 15)
    world.step(1 / 60)
    assert (world.events.kind.tolist(), world.events.count.tolist()) == (["flushed"], [2])
    assert np.allclose(world.events.position, (10 / 60, 0, 0))
    world.run(3)
    assert birds.positions[0, 1] > 10 and birds.positions[1, 1] < -10 and birds.positions[2, 1] == 80
    assert np.abs(turn_rates(track(world, birds, 1, "velocities"), 60)).max() < 0.01


@teem.behavior
def veer(animals):
    return teem.Steer(turn=1)


def veering_bird(world, **settings):
    return world.add(
        only({"bank_sink": 0, "roll_time": 0}, veer=0), count=1, modes={"circle": {"veer": 40}}, **settings
    )


def test_a_mode_blends_in_over_its_time_even_when_reversed_midway():
    world = teem.World()
    bird = veering_bird(world)
    bird.set_mode("circle", blend=2)
    first = track(world, bird, 3, "velocities")
    assert turn_rates(first, 60)[[0, 59, 125], 0] == pytest.approx([0, 20, 40], abs=0.2)
    bird.set_mode("free", blend=2)
    second = track(world, bird, 1, "velocities")
    bird.set_mode("circle", blend=1)
    rates = turn_rates(np.concatenate([first, second, track(world, bird, 2, "velocities")]), 60)
    assert np.abs(np.diff(rates, axis=0)).max() < 0.6
    assert bird.mode == "circle"


def test_unknown_modes_and_behaviors_are_named():
    world = teem.World()
    bird = veering_bird(world)
    with pytest.raises(teem.TeemError, match="known ones are circle, cluster, free"):
        bird.set_mode("panic")
    with pytest.raises(teem.TeemError, match=r"modes\.hunt: add 'seek'"):
        bird.set(modes={"hunt": {"seek": 3}})
    with pytest.raises(teem.TeemError, match="did you mean 'circle'"):
        world.add_trigger((0, 0), 5, mode="cirlce")


@pytest.mark.parametrize("shape", [{"radius": 10}, {"size": (20, 20, 20)}])
@pytest.mark.parametrize("by_threat", [False, True])
def test_a_trigger_switches_modes_as_the_player_enters_and_leaves(by_threat, shape):
    world = teem.World()
    chosen, other = veering_bird(world), veering_bird(world, name="other")
    player = world.add_threat((0, 0, 900), name="player")
    world.add_trigger((100, 0, 0), mode="circle", groups=[chosen], name="shrine", **shape)
    history = []
    for x in (80, 91, 89.9, 90.1, 89.9, 80):
        if by_threat:
            player.move((x, 0, 0))
        else:
            world.observer = (x, 0, 0)
        world.step(1 / 60)
        history.append((chosen.mode, *world.events.kind[world.events.group == "shrine"]))
    assert history == [("free",), ("circle", "entered"), *[("circle",)] * 3, ("free", "left")]
    assert other.mode == "free"


def test_handles_have_unique_names():
    world = teem.World()
    first, second = world.add_threat((0, 0)), world.add_threat((1, 1))
    first.remove()
    assert list(world.threats) == [second.name]
    assert world.add_threat((2, 2)).name != second.name
    with pytest.raises(teem.TeemError, match="already"):
        world.add_threat((0, 0), name=second.name)
    with pytest.raises(teem.TeemError, match="set `at`"):
        second.position = (1, 1)
    with pytest.raises(teem.TeemError, match="at"):
        second.move((0, np.nan))
