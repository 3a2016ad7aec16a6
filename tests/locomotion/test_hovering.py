import numpy as np
import pytest
from support.new_life import flashes, meadow
from support.walkers import shore

import teem

HOVERERS = ("firefly", "moth", "gnat", "bee", "dragonfly")


def track(world, group, seconds):
    return np.array([(world.run(0.1), group.positions)[1] for _ in range(round(10 * seconds))])


@pytest.mark.parametrize("seed", range(2))
def test_a_crowd_of_fireflies_falls_into_step_and_blind_ones_dont(seed):
    def share_in_step(times):
        """Of all flashes, those within a tenth of a second of many others."""
        near = np.searchsorted(times, times + 0.1) - np.searchsorted(times, times - 0.1)
        return (near > 30).mean()

    seeing = flashes(150, 100, seed)
    bursts = seeing[np.diff(seeing, prepend=-9) > 2]
    assert share_in_step(seeing[seeing > 25]) > 0.85 and abs(np.median(np.diff(bursts[2:])) - 12) < 1.2
    assert share_in_step(flashes(150, 100, seed, sees=False)) == 0


def test_a_lone_firefly_has_no_rhythm_and_waits_about_a_minute():
    times = flashes(1, 2400, tick_rate=20)
    firsts = np.flatnonzero(np.diff(times, prepend=-9) > 2)
    waits = np.diff(times[firsts])
    assert 40 < waits.mean() < 80 and waits.std() > 25 and set(np.diff(firsts)) == {5, 6, 7, 8}


def test_a_wall_keeps_two_crowds_apart():
    world = teem.World(
        teem.Habitat(solids=[teem.Box((3, 3, 3), at=(x, 0, 0), hollow=True) for x in (-1.55, 1.55)])
    )
    flies = world.add("firefly", positions=[(-0.5, 0, 0), (0.5, 0, 0)], routine={"wait": 20})
    world.run(300)
    events = world.events
    one, other = (events.time[(events.kind == "flashed") & (events.id == each)] for each in flies.ids)
    assert len(one) > 20 and (np.abs(one[:, None] - other).min(axis=1) < 0.1).mean() < 0.3


def test_a_flash_shows_as_its_clip_for_a_tenth_of_a_second():
    world = teem.World(meadow())
    fly = world.add("firefly", count=1, at=(0, 0), routine={"wait": 0})
    lit = events = 0
    for _ in range(60 * 30):
        world.step(1 / 60)
        lit += fly.clip_names[fly.poses().clip[0]] == "flash"
        events += (world.events.kind == "flashed").sum()
    assert events > 9 and 0.09 < lit / 60 / events < 0.14


def test_moths_circle_a_lamp_that_they_pass_and_ignore_a_far_one():
    world = teem.World(meadow())
    world.add_marker((0, 0, 2.5), name="lamp")
    near, far = (world.add("moth", name=f"{x}", count=20, at=(x, 0)) for x in (0, 25))
    world.run(15)
    out = track(world, near, 10) - (0, 0, 2.5)
    distances, ways = np.linalg.norm(out[1:], axis=2), np.diff(out, axis=0)
    across = np.linalg.norm(np.cross(out[1:], ways), axis=2) / distances / np.linalg.norm(ways, axis=2)
    assert (distances < 1).mean() > 0.6 and np.median(across[distances < 1]) > 0.85
    assert far.positions[:, 0].min() > 15


@pytest.mark.parametrize("wind", [None, teem.Wind(speed=2)])
def test_gnats_hold_a_swarm_over_a_marker_with_no_common_heading(wind):
    world = teem.World(meadow(), wind=wind)
    world.add_marker((2, 1), name="swarm")
    gnats = world.add("gnat", count=100, at=(0, 0))
    world.run(20)
    middle, speeds = gnats.positions.mean(axis=0), np.linalg.norm(gnats.velocities, axis=1)
    assert np.linalg.norm(middle - (2, 1, 1.5)) < (0.6 if wind else 0.15)
    assert 0.11 < np.median(np.linalg.norm(gnats.positions - middle, axis=1)) < 0.18
    assert 0.4 < speeds.mean() < 0.6 and np.linalg.norm(gnats.velocities.mean(axis=0)) < 0.25 * speeds.mean()


def test_bees_work_flowers_and_go_home_to_the_hive():
    flowers = np.column_stack([np.random.default_rng(1).uniform(5, 9, (40, 2)), np.full(40, 0.4)])
    world = teem.World(meadow())
    world.add_perch(flowers, kind="flower")
    world.add_marker((0, 0, 1), name="hive")
    world.add("bee", count=10, at=(5, 5), routine={"load": 3})
    world.run(90)
    events = world.events
    gaps = np.linalg.norm(events.position[events.kind == "landed"][:, None] - flowers, axis=2).min(axis=1)
    homes = events.position[events.kind == "hid"]
    assert len(gaps) > 60 and (gaps < 0.01).mean() > 0.8
    assert len(homes) > 15 and np.linalg.norm(homes - (0, 0, 1), axis=1).max() < 0.1


def test_a_dragonfly_keeps_by_the_water_and_returns_to_its_perch():
    world = teem.World(shore())
    world.add_perch([(-0.5, y, 0.8) for y in (-2, 0, 2)], kind="reed")
    fly = world.add("dragonfly", count=1, at=(-9, 0))
    world.run(200)
    seats = world.events.position[world.events.kind == "landed"]
    assert len(seats) > 5 and (np.linalg.norm(np.diff(seats, axis=0), axis=1) < 0.02).mean() > 0.4
    assert abs(np.median(track(world, fly, 60)[..., 0])) < 5


@pytest.mark.parametrize("species", HOVERERS)
def test_it_keeps_away_from_a_threat(species):
    world = teem.World(meadow())
    group = world.add(species, count=15, at=(0, 0), radius=0.5)
    world.run(3)
    world.add_threat((0, 0), radius=3)
    world.run(12)
    assert np.median(np.linalg.norm(track(world, group, 3)[..., :2], axis=2)) > 1


@pytest.mark.parametrize(
    ("species", "hour"), [("firefly", 18.0), ("moth", 18.0), ("gnat", 14.8), ("bee", 6.8)]
)
def test_it_is_out_of_sight_until_its_hours_begin(species, hour):
    world = teem.World(meadow(), day=teem.Day(hour=hour, length=24 * 50))
    group = world.add(species, count=15, at=(0, 0))
    world.run(5)
    assert (group.poses().clip == group.clip_names.index("hide")).all()
    world.run(25)
    assert (group.poses().clip != group.clip_names.index("hide")).mean() > 0.7


def test_bats_take_moths():
    caught = []
    for seed in range(4):
        world = teem.World(meadow(), seed=seed)
        moths = world.add("moth", count=30, at=(0, 0), radius=8)
        world.add("bat", count=6, at=(0, 0), behaviors={"stay_home": 12, "hawk": {"removes": True}})
        world.run(90)
        caught.append((world.events.kind == "caught").sum())
        assert caught[-1] == 30 - len(moths)
    assert np.mean(caught) >= 3


@pytest.mark.parametrize("tick_rate", [10, 30, 60])
@pytest.mark.parametrize("species", ["bee", "dragonfly", "moth"])
def test_an_insect_can_stop_at_a_lure_at_any_tick_rate(species, tick_rate):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=100)), tick_rate=tick_rate)
    world.add(species, count=8, at=(0, 0), radius=1)
    world.add_lure((2, 0), amount=0)
    world.run(25)
    assert (world.events.kind == "ate").sum() > 40


def test_a_lamp_behind_a_wall_catches_no_moth():
    world = teem.World(
        teem.Habitat(teem.Terrain.flat(size=100), solids=[teem.Box((0.2, 80, 30), at=(1, 0, 15))])
    )
    world.add_marker((1.6, 0, 3), name="lamp")
    moths = world.add("moth", count=20, at=(-0.5, 0, 3), radius=1)
    world.run(10)
    assert not (moths.states == moths.state_names.index("orbit")).any()
