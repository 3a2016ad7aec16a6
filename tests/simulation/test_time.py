"""The clock, interpolated poses, and precision far from the start."""

import io
import json
import zipfile

import numpy as np
import pytest
from support.flocks import only, speeds, track

import teem


def flock_world(**settings):
    world = teem.World(seed=4, **settings)
    return world, world.add("starling", count=101)


def test_any_slicing_of_time_gives_the_same_state():
    uneven = np.random.default_rng(0).dirichlet(np.ones(200)) * 2
    hashes = set()
    for frames in ([1 / 30] * 60, [1 / 60] * 120, [1 / 144] * 288, uneven):
        world, flock = flock_world()
        for dt in frames:
            world.step(dt)
            flock.poses()
        assert world.tick == 120
        hashes.add(world.state_hash())
    world, _ = flock_world()
    world.run(2)
    assert hashes == {world.state_hash()}


def test_no_time_does_nothing_and_an_hour_is_capped():
    world, _ = flock_world()
    before = world.state_hash()
    world.step(0)
    assert world.state_hash() == before
    world.step(3600)
    assert (world.tick, world.time) == (15, 0.25)
    world.step(1 / 60)
    assert world.tick == 16


@pytest.mark.parametrize("dt", [-0.01, np.nan, np.inf, "1", None])
def test_a_bad_time_is_refused_with_the_world_unchanged(dt):
    world, _ = flock_world()
    before = world.state_hash()
    for advance in (world.step, world.run):
        with pytest.raises(teem.TeemError, match="seconds"):
            advance(dt)
    assert world.state_hash() == before


def test_poses_move_evenly_between_slow_ticks():
    world = teem.World(tick_rate=10)
    bird = world.add(only(flight={"beat": 3}), positions=[[0, 0, 0]], velocities=[[10, 0, 0]])
    world.step(0.1)
    poses = []
    for _ in range(144):
        world.step(1 / 144)
        poses.append(bird.poses())
    assert np.allclose(np.diff([each.position[0, 0] for each in poses]), 10 / 144, atol=1e-5)
    assert np.ptp(np.diff([each.phase[0] for each in poses]) % 1) < 1e-4


def test_poses_are_never_interpolated_across_a_wrap():
    world = teem.World(tick_rate=10, dimensions=2, bounds=teem.Bounds(min=(0, 0), max=(20, 20), edge="wrap"))
    bird = world.add(only(), positions=[[17.3, 5]], velocities=[[10, 0]])
    places = []
    for _ in range(80):
        world.step(1 / 100)
        places.append(bird.poses().position[0, 0])
    assert min(places) < 1 and max(places) > 19
    assert not any(7 < x < 17 for x in places)


def test_motion_is_the_same_10_000_km_out():
    tracks = []
    for origin in np.array([[0, 0, 0], [1e7, -1e7, 0]]):
        world = teem.World(seed=3)
        tracks.append(track(world, world.add("starling", count=80, at=origin), 1) - origin)
    assert np.abs(tracks[0] - tracks[1]).max() < 1e-3


def aged(world, ticks):
    saved, changed = io.BytesIO(), io.BytesIO()
    world.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        document = json.loads(old.read("world.json"))
        document["moment"]["tick"] += ticks
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "world.json" else old.read(name))
    return teem.restore(changed)


def test_motion_and_wing_beats_are_as_smooth_after_a_week():
    figures = []
    for ticks in (0, 7 * 86_400 * 60):
        world = teem.World(seed=1)
        world.add(only(wander={"rise": 0, "shared_rise": 0}), count=200)
        world = aged(world, ticks)
        flock = world.groups["animal"]
        world.run(1)
        jerk = speeds(np.diff(track(world, flock, 2), 3, axis=0))
        phases = [(world.step(1 / 60), flock.poses().phase)[1] for _ in range(30)]
        assert np.ptp(np.diff(phases, axis=0) % 1, axis=0).max() < 1e-5
        figures.append(np.percentile(jerk, 99))
    assert figures[1] == pytest.approx(figures[0], rel=0.25)
