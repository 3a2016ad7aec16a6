import io

import numpy as np
import pytest
from scipy.spatial import cKDTree
from support.flocks import SEEDS, body_axis, largest_flock_share, over, polarization, run_until, speeds, track
from support.perching_birds import is_in, town

import teem


def plain(seed=1, **settings):
    return over(teem.Terrain.flat(size=6000), seed=seed, **settings)


def hunt(seed, count=400, **routine):
    world = plain(seed)
    flock = world.add("starling", count=count, at=(0, 0))
    world.run(3)
    return world, flock, world.add("falcon", count=1, at=flock.positions[0, :2] + 60, routine=routine)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_falcon_climbs_above_a_flock_and_stoops_and_the_flock_closes_again(seed):
    world, flock, falcon = hunt(seed)
    run_until(world, lambda: "struck" in world.events.kind)
    assert falcon.positions[0, 2] > flock.positions[:, 2].mean() + 25
    fastest, nearest = 0, np.inf
    for _ in range(600):
        world.step(1 / 60)
        fastest = max(fastest, speeds(falcon.velocities)[0])
        nearest = min(nearest, speeds(flock.positions - falcon.positions).min())
    assert 31 <= fastest <= 39 and nearest < 6 and falcon.contacts == 0
    world.run(12)
    assert largest_flock_share(flock.positions) > 0.95 and len(flock) == 400


def test_an_attack_runs_through_a_flock_only_if_birds_copy_each_other():
    jinked = []
    for copying in (0.985, 0):
        world, flock, _ = hunt(1, count=2000)
        flock.set(behaviors={"escape_predators": {"copying": copying}})
        run_until(world, lambda world=world: "struck" in world.events.kind)
        lean = body_axis(track(world, flock, 7, "orientations")[::3], (0, 1, 0))[..., 2]
        jinked.append((np.abs(lean[3:] - lean[:-3]).max(axis=0) > 1).mean())
    assert jinked[0] > 0.8 and jinked[1] < 0.6


@pytest.mark.parametrize("removes", [False, True])
def test_a_catch_is_an_event_and_removes_prey_only_if_asked(removes):
    world = teem.World(seed=1, tick_rate=30)
    school = world.add("sardine", count=200, at=(0, 0, 0), behaviors={"escape_predators": 0})
    world.add("shark", count=1, at=(12, 0, 0), routine={"success": 1, "rest": 1, "removes": removes})
    run_until(world, lambda: "caught" in world.events.kind)
    events = world.events
    (caught,), (group,) = events.id[events.kind == "caught"], events.group[events.kind == "caught"]
    assert group == "sardine" and (caught not in school.ids) == removes and len(school) == 200 - removes


@pytest.mark.parametrize("seed", SEEDS)
def test_a_school_balls_up_while_a_shark_is_about_and_loosens_after(seed):
    world = teem.World(seed=seed, tick_rate=30)
    school = world.add("sardine", count=300, at=(0, 0, 0))

    def size_after(seconds):
        world.run(seconds)
        return np.median(speeds(school.positions - school.positions.mean(axis=0)))

    calm = size_after(15)
    world.add("shark", count=1, at=school.positions[0] + (10, 0, 0), routine={"sight": 0.1})
    assert size_after(6) < 0.85 * calm
    world.remove("shark")
    assert size_after(60) > 0.9 * calm


def test_prey_that_react_keep_farther_from_a_shark():
    nearest = []
    for weight in (0, 0.9):
        world = teem.World(seed=2, tick_rate=30)
        calm = {"escape_predators": weight, "avoid_others": 0}
        school = world.add("sardine", count=300, at=(0, 0, 0), behaviors=calm)
        shark = world.add("shark", count=1, at=(12, 0, 0), routine={"success": 0})
        gaps = [(world.run(0.1), speeds(school.positions - shark.positions))[1] for _ in range(200)]
        nearest.append(np.median(np.min(gaps, axis=0)))
    assert nearest[1] > 1.2 * nearest[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_species_keep_out_of_each_others_way(seed):
    touches = []
    for weight in (0, 0.9):
        world, polite = teem.World(seed=seed), {"avoid_others": weight, "wander": 0}
        east = world.add("starling", count=150, at=(-25, 0, 0), velocities=(10, 0, 0), behaviors=polite)
        west = world.add("bat", count=150, at=(25, 0, 0), velocities=(-9, 0, 0), behaviors=polite)
        pairs = set()
        for _ in range(300):
            world.step(1 / 60)
            pairs |= set(cKDTree(east.positions).sparse_distance_matrix(cKDTree(west.positions), 0.35).keys())
        touches.append(len(pairs))
    assert touches[0] > 20 and touches[1] < touches[0] / 2


def test_the_sun_follows_the_hour():
    world = teem.World(day=teem.Day(hour=6, length=24, noon_elevation=50))
    suns = [(world.hour, world.sky.sun_azimuth, world.sky.sun_elevation)]
    for _ in range(3):
        world.run(6)
        suns.append((world.hour, world.sky.sun_azimuth, world.sky.sun_elevation))
    assert suns[:3] == [(6, 90, 0), (12, 180, 50), (18, 270, 0)] and suns[3][2] < -6
    world.hour = 9
    assert world.hour == pytest.approx(9) and teem.World().hour is None


def test_each_keeps_its_hours():
    world = town("suburb", seed=1, size=300, tick_rate=20, day=teem.Day(hour=12))
    groups = {
        "monarch": world.add("monarch", count=30),
        "pigeon": world.add("pigeon", count=30, seated=True, routine={"rest": 3}),
        "starling": world.add(
            "starling", count=100, at=(0, 0), routine="roosting", states={"roam": {"stay_home": 6}}
        ),
        "bat": world.add("bat", count=50, at=(0, 0), seated=True, routine="roosting"),
    }

    def about():
        shares = np.array(
            [
                (world.run(1), [1 - is_in(g, "rest", "walk").mean() for g in groups.values()])[1]
                for _ in range(10)
            ]
        )
        return {name for name, share in zip(groups, shares.mean(axis=0), strict=True) if share > 0.1}

    assert about() == {"monarch", "pigeon", "starling"}
    world.hour = 22
    world.run(70)
    assert about() == {"bat"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flock_wheels_pours_down_rests_is_flushed_and_regroups(seed):
    world = town("suburb", seed=seed, size=400, tick_rate=20)
    routine = {"name": "roosting", "wheel": 15, "rest": 1000, "circle": 25}
    flock = world.add("starling", count=300, at=(0, 0), routine=routine)
    world.run(14)
    assert is_in(flock, "circle").all() and polarization(flock.velocities) > 0.9
    run_until(world, lambda: is_in(flock, "rest", "walk").mean() > 0.99, 60)
    assert np.median(speeds(flock.positions[:, :2])) < 70 and (flock.positions[:, 2] > 2).mean() > 0.7
    world.startle((0, 0), 300)
    world.run(14)
    run_until(world, lambda: largest_flock_share(flock.positions, 8) > 0.9, 6)
    assert is_in(flock, "circle").mean() > 0.95
    run_until(world, lambda: is_in(flock, "rest", "walk").mean() > 0.99, 70)


@pytest.mark.parametrize(("species", "setting"), [("monarch", "wind"), ("sardine", "current")])
def test_a_flow_carries_animals_and_gusts(species, setting):
    paths = []
    for flow in (None, teem.Wind(speed=0.2, direction=180, gust_time=2)):
        world = teem.World(seed=1, **{setting: flow})
        group = world.add(
            species,
            count=1,
            at=(0, 0, 0),
            behaviors={"stay_home": 0},
            routine="flocking",
            flutter=species == "monarch" and {"weave": 0},
        )
        paths.append(track(world, group, 30)[:, 0])
        assert group.velocities[0] == pytest.approx((paths[-1][-1] - paths[-1][-2]) * 60, abs=1e-4)
    carried = np.diff(paths[1] - paths[0], axis=0)[60:] * 60
    assert carried.mean(axis=0) == pytest.approx((0, 0.2, 0), abs=0.05) and carried[:, 1].std() > 0.02


def test_birds_land_into_the_wind():
    world = town("suburb", seed=1, size=300, tick_rate=20)
    world.wind = teem.Wind(speed=5, direction=270)
    birds, eastward = world.add("pigeon", count=100, seated=True, routine={"rest": 2}), []
    for _ in range(800):
        world.step(1 / 20)
        eastward += list(
            body_axis(birds.orientations, (1, 0, 0))[world.events.id[world.events.kind == "landed"], 0]
        )
    assert len(eastward) > 150 and np.mean(np.array(eastward) < 0) > 0.7


def test_gulls_circle_up_in_thermals_on_still_wings():
    world = plain(tick_rate=20, wind=teem.Wind(speed=1, thermals=3))
    gulls = world.add("gull", count=5, at=(0, 0), routine="flocking")
    world.run(25)
    path = track(world, gulls, 30)
    assert (path[-1, :, 2] - path[0, :, 2] > 25).all() and np.ptp(path[..., :2], axis=0).max() < 70
    assert {gulls.clip_names[clip] for clip in gulls.poses().clip} == {"glide"}


@pytest.mark.parametrize("seed", SEEDS)
def test_geese_fly_in_a_v_and_change_leader(seed):
    world = plain(seed, tick_rate=20)
    geese, leaders = world.add("goose", count=13, at=(0, 0)), set()
    world.run(45)
    for _ in range(3):
        world.run(25)
        ahead = geese.velocities.mean(axis=0) / np.linalg.norm(geese.velocities.mean(axis=0))
        leader = (geese.positions @ ahead).argmax()
        offsets = geese.positions - geese.positions[leader]
        aside = offsets @ np.cross((0, 0, 1), ahead)
        assert np.corrcoef(np.abs(aside), -offsets @ ahead)[0, 1] > 0.95 and 4 <= (aside > 0).sum() <= 8
        assert np.median(np.diff(np.sort(aside))) == pytest.approx(geese.species.body.span, rel=0.25)
        leaders.add(leader)
    assert len(leaders) > 1


def test_the_day_goes_on_bit_for_bit_after_a_restore_in_mid_attack():
    world = teem.load("day", threads=1)
    world.hour = 9
    run_until(world, lambda: "struck" in world.events.kind)
    world.run(2.5)
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()), threads=2)
    for each in (world, twin):
        each.run(3)
    assert twin.state_hash() == world.state_hash() and twin.sky == world.sky


def test_unknown_prey_is_named():
    world = plain()
    flock = world.add("starling", count=1)
    with pytest.raises(teem.TeemError, match="'starling'"):
        world.add("falcon", count=1, routine={"prey": ["starlings"]})
    world.add("falcon", count=1, routine={"prey": ["starling"]})
    with pytest.raises(teem.TeemError, match="falcon"):
        world.remove(flock)
