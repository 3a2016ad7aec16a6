"""Flapping flight: its limits, and how the body is held."""

import numpy as np
import pytest
from support.flocks import SEEDS, body_axis, only, speeds, track, turn_rates

import teem


@teem.behavior
def shove(animals, force=(0.0, 0.0, 0.0), turn=0.0):
    return teem.Steer(force=force, turn=turn)


def shoved(flight=None, **wish):
    world = teem.World()
    return world, world.add(only(flight, shove=wish), positions=[[0, 0, 0]], velocities=[[10, 0, 0]])


@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("species", ["starling", "bat"])
def test_no_wish_breaks_the_limits(species, tick_rate):
    @teem.behavior(memory={"force": (0.0, 0.0, 0.0)})
    def thrash(animals):
        if animals.tick % round(2 / animals.dt) == 0:
            animals.memory["force"] = (animals.random(3) - 0.5) * 1e6
        return animals.memory["force"]

    world = teem.World(tick_rate=tick_rate)
    flock = world.add(species, count=100, behaviors={"thrash": 1})
    velocities, flight = track(world, flock, 10, "velocities"), flock.species.flight
    assert flight.min_speed - 1e-3 <= speeds(velocities).min()
    assert speeds(velocities).max() <= flight.max_speed + 1e-3
    assert velocities[..., 2].max() == pytest.approx(flight.max_climb, abs=1e-3)
    assert velocities[..., 2].min() == pytest.approx(-flight.max_dive, abs=1e-3)
    assert np.abs(turn_rates(velocities, tick_rate)).max() <= flight.max_turn * 1.002


@pytest.mark.parametrize("turn", [40, -40])
def test_it_banks_into_a_turn_by_the_angle_that_balances_it(turn):
    world, bird = shoved({"bank_sink": 0}, turn=turn)
    world.run(3)
    forward, up = (body_axis(bird.orientations, axis)[0] for axis in ((1, 0, 0), (0, 0, 1)))
    assert np.allclose(forward, bird.velocities[0] / 10, atol=0.01)
    lean_to_the_left = up @ np.cross((0, 0, 1), forward) / up[2]
    assert lean_to_the_left == pytest.approx(np.radians(turn) * 10 / 9.81, rel=0.02)


def test_it_flaps_harder_in_a_climb_and_glides_in_a_descent():
    clips, beats = [], []
    for lift in (10, 0, -10):
        world, bird = shoved(force=(0, 0, lift))
        world.run(3)
        before = bird.poses().phase[0]
        world.run(1 / 60)
        clips.append(bird.clip_names[bird.poses().clip[0]])
        beats.append((bird.poses().phase[0] - before) % 1 * 60)
        assert np.sign(round(body_axis(bird.orientations, (1, 0, 0))[0, 2], 3)) == np.sign(lift)
    assert clips == ["climb", "flap", "glide"]
    assert beats[1] == pytest.approx(10, rel=0.05)
    assert beats[0] > 1.15 * beats[1]


@pytest.mark.parametrize("lift", [50, -50])
def test_the_body_does_not_spin_in_flight_straight_up_or_down(lift):
    world, bird = shoved({"max_pitch": 90, "max_climb": 30, "max_dive": 30}, force=(0, 0, lift))
    orientations = track(world, bird, 5, "orientations")
    assert np.sign(lift) * body_axis(orientations[-1], (1, 0, 0))[0, 2] > 0.99
    assert np.allclose(body_axis(orientations, (0, 1, 0)), (0, 1, 0), atol=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_animal_has_its_own_size_pace_and_phase(seed):
    world = teem.World(seed=seed)
    flock = world.add(teem.Species(), count=500)
    world.run(5)
    poses = flock.poses()
    assert np.ptp(poses.size) == pytest.approx(0.16, abs=0.01)
    assert np.ptp(speeds(flock.velocities)) == pytest.approx(1, abs=0.1)
    assert abs(np.exp(2j * np.pi * poses.phase).mean()) < 0.15
