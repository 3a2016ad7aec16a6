"""Helicopters, judged by their positions, states and poses."""

import io
import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.collision_checker import Checker, terrain_triangles
from support.perching_birds import is_in, town

import teem
from teem.bodies import pose_table
from teem.species.body import Body, foot_depth_of

LOOKS = ("light_helicopter", "utility_helicopter", "large_helicopter")
STANDING = ("rest", "spin_up", "spin_down")
HASTY = {"rest": 1, "spin_up": 2, "spin_down": 2}


def airfield(places, solids=(), tick_rate=10, **settings):
    habitat = teem.Habitat(teem.Terrain.flat(size=1500), solids=solids)
    world = teem.World(habitat, tick_rate=tick_rate, **settings)
    return world, [world.add_perch(place, kind="helipad") for place in places]


def flown(world, seconds):
    """A log of all groups, in which no two came within a span, or shared a pad, or touched anything."""
    groups, ticks = list(world.groups.values()), range(round(seconds * world.tick_rate))
    rows, events = [], []
    for _ in ticks:
        world.run(1 / world.tick_rate)
        rows.append([(group.positions, group.states, group.orientations) for group in groups])
        events += list(world.events.kind)
    path, states, turns = (
        np.array([np.concatenate([each[column] for each in row]) for row in rows]) for column in range(3)
    )
    bodies = [list(group.bodies.values())[kind] for group in groups for kind in group.poses().kind]
    for first, second in itertools.combinations(range(len(bodies)), 2):
        least = np.linalg.norm(path[:, first] - path[:, second], axis=1).min()
        assert least > max(bodies[first].length, bodies[second].length)
    assert not any(np.any(group.contacts) for group in groups)
    velocity = np.diff(path, axis=0) * world.tick_rate
    assert np.linalg.norm(np.diff(velocity, axis=0), axis=2).max() * world.tick_rate < 2.55
    states = np.array(groups[0].state_names)[states]
    return SimpleNamespace(
        path=path, states=states, turns=turns, velocity=velocity, events=events, bodies=bodies
    )


def until(world, group, state):
    for _ in range(300):
        if is_in(group, state).all():
            return
        world.run(0.5)
    pytest.fail(f"it never came to {state}")


@pytest.mark.parametrize("tick_rate", [2, 30, 60])
def test_a_trip_goes_straight_up_over_the_skyline_and_gently_down(tick_rate):
    tower = teem.Box((30, 200, 70), at=(0, 0, 35), perches=False)
    world, _ = airfield([(-200, 0), (200, 0)], [tower], tick_rate)
    group = world.add("helicopter", count=1, at=(-200, 0), routine={"rest": 6})
    assert is_in(group, "rest").all()
    log = flown(world, 120)
    path, states, velocity = log.path[:, 0], log.states[:, 0], log.velocity[:, 0]
    stages = [name for name, _ in itertools.groupby(states)]
    assert stages[:7] == ["rest", "spin_up", "climb", "cruise", "descend", "spin_down", "rest"]
    assert log.events.count("landed") == 1 and "took_off" in log.events
    assert np.abs(np.abs(path[path[:, 2] < 80, :2]) - (200, 0)).max() < 0.5
    assert path[np.abs(path[:, 0]) < 100, 2].min() > 95
    down = np.argmax(states == "spin_down")
    assert np.allclose(path[down], (200, 0, pose_table(log.bodies[0]).foot_depth), atol=0.005)
    assert np.abs(velocity[down - 1 - tick_rate : down]).max() < 0.1
    fastest = velocity[:down, 0].argmax()
    nose = Rotation.from_quat(log.turns[: down + 1, 0]).apply((1, 0, 0))
    assert nose[fastest, 0] > 0.9 and nose[:, 2].min() < -0.2 and nose[:, 2].max() > 0.1
    assert abs(nose[down, 2]) < 0.001


@pytest.mark.parametrize("seed", [1, 2])
def test_two_groups_on_crossing_routes_keep_apart_and_all_get_there(seed):
    ring = [(120 * np.cos(turn), 120 * np.sin(turn)) for turn in np.arange(8) * np.pi / 4]
    world, _ = airfield([*ring, (0, 0), (25, 0)], tick_rate=5, seed=seed)
    world.add("helicopter", count=4, routine=HASTY)
    world.run(1)
    world.add("helicopter", count=3, name="more", routine=HASTY)
    log = flown(world, 500)
    landings = ((log.states[:-1] == "descend") & (log.states[1:] == "spin_down")).sum(axis=0)
    assert landings.min() >= 2 and (log.states == "cruise").sum(axis=1).max() >= 2
    assert (world.habitat.perches.holders >= 0).sum() == 7


def test_they_clear_a_city_and_hills():
    hills = teem.World(teem.Habitat(teem.Terrain.hills(seed=2, size=1200), plants=False), tick_rate=5)
    hills.add_perch(
        [(x, y, hills.habitat.terrain.height((x, y)) + 3) for x in (-450, 450) for y in (-450, 450)],
        kind="helipad",
    )
    for world in (town("downtown", 1, size=700, tick_rate=5), hills):
        assert is_in(world.add("helicopter", count=2, routine=HASTY), "rest").all()
        log = flown(world, 240)
        checker = Checker(
            np.concatenate([world.habitat.triangles(), terrain_triangles(world.habitat.terrain)])
        )
        cruising = log.path[log.states == "cruise"][::5]
        assert log.events.count("landed") >= 3 and checker.distances(cruising, cruising, 30).min() > 25


@pytest.mark.parametrize("scale", [0.1, 1, 3])
def test_those_in_the_air_start_a_scaled_gap_apart(scale):
    group = teem.World().add(
        "helicopter", count=2, at=(0, 0, 500), radius=0, scale=scale, routine={"gap": 100}
    )
    assert 100 < np.linalg.norm(np.diff(group.positions, axis=0)) / scale < 140


def test_with_too_few_pads_they_start_in_the_air_and_some_make_way():
    world, _ = airfield([(-60, 0), (60, 0)], tick_rate=5)
    group = world.add("helicopter", count=5, radius=30, routine=HASTY)
    assert not is_in(group, *STANDING).any()
    log = flown(world, 400)
    assert np.median(np.linalg.norm(log.velocity[log.states[1:] == "circle"], axis=1)) > 4
    assert (log.states == "rest").any(axis=0).sum() > 2


@pytest.mark.parametrize("seed", [1, 2])
def test_two_with_two_pads_change_places(seed):
    world, _ = airfield([(-100, 0), (100, 0)], tick_rate=5, seed=seed)
    world.add("helicopter", count=2)
    log = flown(world, 300)
    is_across = np.abs(log.path[..., 0] + log.path[0, :, 0]) < 0.01
    assert (is_across & (log.states == "rest")).any(axis=0).all()


@pytest.mark.parametrize(("count", "pads", "seed"), [(6, 2, 1), (3, 1, 2), (4, 4, 3)])
def test_they_take_fair_turns_at_too_few_pads(count, pads, seed):
    places = [(150 * np.cos(angle), 150 * np.sin(angle), 0) for angle in np.arange(pads) * 2 * np.pi / pads]
    world, _ = airfield(places, tick_rate=2, seed=seed, threads=1)
    group, landed = world.add("helicopter", count=count, routine=HASTY), []
    for _ in range(90):
        world.run(10)
        landed += list(world.events.id[world.events.kind == "landed"])
    turns = [landed.count(each) for each in group.ids]
    assert min(turns) >= 2 and max(turns) - min(turns) <= 2 and not group.contacts


def test_it_lands_on_a_ship_under_way_and_goes_along():
    world, (home, deck) = airfield([(0, 0, 0), (200, 0, 5)])
    group = world.add("helicopter", count=1, at=home.at, routine=HASTY | {"spin_down": 60})
    for _ in range(1500):
        deck.move((200, 2 * world.time, 5))
        world.step(0.1)
    assert is_in(group, *STANDING).all() and not group.contacts
    assert np.linalg.norm(group.positions[0, :2] - deck.at[:2]) < 0.01


def test_one_with_one_pad_stays():
    world, _ = airfield([(0, 0)], tick_rate=5)
    world.add("helicopter", count=1, routine=HASTY)
    assert (flown(world, 60).states == "rest").all()


@pytest.mark.parametrize("stage", ["climb", "cruise", "descend"])
@pytest.mark.parametrize("trouble", ["removed", "blocked", "moved"])
def test_it_goes_elsewhere_when_its_pad_is_lost(stage, trouble):
    world, (home, goal) = airfield([(0, 0), (150, 0)], tick_rate=5)
    group = world.add("helicopter", count=1, at=(0, 0), routine=HASTY)
    until(world, group, stage)
    world.run(3)
    home.move((0, 100))
    if trouble == "blocked":
        world.add_solid(teem.Box(3, at=(150, 0, 1.5)))
    else:
        goal.remove() if trouble == "removed" else goal.move((0, 100 + 50))
    log = flown(world, 70)
    landed = log.path[log.states == "spin_down"]
    assert abs(landed[0, 0]) < 0.01 and landed[0, 1] > 99


def test_one_whose_pad_goes_from_under_it_takes_off_and_circles():
    world, (pad,) = airfield([(0, 0)], tick_rate=5)
    world.add("helicopter", count=1)
    pad.remove()
    log = flown(world, 60)
    assert log.states[-1, 0] == "circle" and log.path[-1, 0, 2] > 25 and log.events.count("took_off") == 1


def test_a_saved_world_goes_on_bit_for_bit():
    world, _ = airfield([(0, 0), (90, 0), (0, 90), (90, 90)], tick_rate=5, seed=4)
    world.add("helicopter", count=3, routine=HASTY)
    world.add("helicopter", count=2, at=(0, 0, 90), name="more")
    for _ in range(4):
        world.save(file := io.BytesIO())
        twin = teem.restore(io.BytesIO(file.getvalue()), threads=1)
        world.run(23)
        twin.run(23)
        assert world.state_hash() == twin.state_hash()


def test_the_rotors_gather_speed_and_come_to_rest_without_a_jump():
    world, _ = airfield([(0, 0), (60, 0)], tick_rate=30)
    group = world.add("helicopter", count=1, routine={"rest": 4})
    phases, stages = [], []
    for _ in range(30 * 70):
        world.run(1 / 30)
        poses = group.poses()
        assert (group.clip_names[poses.clip[0]] == "idle") == is_in(group, "rest")[0]
        phases.append(float(poses.phase[0]))
        stages.append(group.state_names[group.states[0]])
    rates, stages = np.diff(phases) % 1 * 30, np.array(stages[1:])
    assert np.abs(np.diff(rates)).max() < 0.1 and np.allclose(rates[stages == "cruise"], 2.5, atol=0.01)
    assert [name for name, _ in itertools.groupby(stages)].count("rest") == 2
    assert not np.array(phases[1:])[stages == "rest"].any()


@pytest.mark.parametrize("look", LOOKS)
def test_a_model_has_its_size_stands_on_its_gear_and_turns_both_rotors(look):
    body, beat = Body(look=look), teem.Species.load("helicopter").flight.beat
    table = pose_table(body)
    counts = [len(level.triangles) for level in table.levels]
    assert counts == sorted(set(counts), reverse=True) and counts[-1] < 100
    assert table.pose("idle", 0.4)[:, 2].min() == pytest.approx(-foot_depth_of(body), abs=0.02)
    assert np.allclose(table.pose("idle", 0.4), table.pose("glide", 0), atol=1e-5)
    assert table.radius < 0.54 * body.length
    for level in table.levels:
        poses = level.positions[table.clip_index("flap")]
        sweeps = np.ptp(poses, axis=0)
        assert np.ptp(poses[..., :2], axis=(0, 1)) == pytest.approx((body.length, body.span), rel=0.04)
        assert sweeps[sweeps[:, 1] < 1e-4, 2].max() > 1, "the tail rotor turns upright"
    assert body.helicopter.blades * beat < 30 / 2, "at 30 frames a second, blades are seen to go forward"


def test_they_need_three_dimensions():
    with pytest.raises(teem.TeemError, match="3 dimensions"):
        teem.World(dimensions=2).add("helicopter", count=1)
