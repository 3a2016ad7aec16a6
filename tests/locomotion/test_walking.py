import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.collision_checker import Checker
from support.walkers import WALKERS, judged, shore, steep_hills, yard

import teem

FLAT = teem.Habitat(teem.Terrain.flat(size=200))
NEVER_HIDES = {"routine": {"hide": 0}, "spawn": {"together": False, "cluster": 2}}


def track(world, group, seconds, read=lambda group: group.positions):
    found = []
    for _ in range(round(seconds * world.tick_rate)):
        world.run(1 / world.tick_rate)
        found.append(read(group))
    return np.array(found)


@pytest.mark.parametrize(("place", "tick_rate"), [(steep_hills, 60), (yard, 60), (yard, 10)])
@pytest.mark.parametrize("species", WALKERS)
def test_nobody_crosses_falls_or_sticks_and_feet_keep_to_the_floor(species, place, tick_rate):
    world = teem.World(place(), seed=len(species), tick_rate=tick_rate)
    group = world.add(species, count=16, **NEVER_HIDES)
    world.run(85 * (species == "ant"))
    world.schedule(world.time + 8, "startle", at=(0, 0), radius=50)
    gait = judged(world, group, 14, watched=6)
    assert (gait.crossings, gait.falls) == (0, 0)
    assert gait.least_range > 1
    assert np.median(gait.foot_gaps) < 0.005 and np.percentile(gait.foot_gaps, 85) < 0.02


@pytest.mark.parametrize(
    ("species", "speed"),
    [(each, None) for each in ("crab", "ant", "chicken", "rabbit")]
    + [("rat", 0.3), ("rat", 1.0), ("rabbit", 3.0)],
)
def test_on_a_straight_way_a_planted_foot_stays_put(species, speed):
    world = teem.World(FLAT, tick_rate=120)
    group = world.add(
        species, positions=[(0, 0), (0, 9)], routine="flocking", walk={"speed": speed} if speed else {}
    )
    slides = judged(world, group, 4).slides
    assert len(slides) > 10 and slides.max() < 0.05


@pytest.mark.parametrize("seed", range(2))
def test_rats_keep_to_walls(seed):
    room = teem.Box((8, 8, 3), at=(0, 0, 1.5), hollow=True)
    world = teem.World(teem.Habitat(solids=[room]), seed=seed)
    rats = world.add("rat", count=8, at=(0, 0, 0.1), radius=2)
    world.run(25)
    assert (np.abs(track(world, rats, 20)[..., :2]).max(axis=2) > 3.7).mean() > 0.75


@pytest.mark.parametrize("species", ["rat", "rabbit", "crab"])
def test_it_bolts_into_a_hole_and_stays_while_the_threat_does(species):
    world = teem.World(FLAT)
    world.add_marker((1, 1), name="hole 1")
    group = world.add(species, positions=[(0, 0), (0, 1)])
    threat = world.add_threat((-1, 0), radius=6)
    world.run(4)
    assert np.linalg.norm(group.positions[:, :2] - 1, axis=1).max() < 1.2
    world.run(30)
    assert {group.clip_names[clip] for clip in group.poses().clip} == {"hide"}
    threat.remove()
    world.run(25)
    assert set(world.events.id[world.events.kind == "emerged"]) == set(group.ids)


def test_a_crab_goes_sideways_with_either_side_first_and_starts_on_the_shore():
    world = teem.World(shore())
    crabs = world.add("crab", count=12)
    assert (crabs.positions[:, 0] > -8).all() and (crabs.positions[:, 0] < 0).all()
    own = track(
        world,
        crabs,
        15,
        lambda group: Rotation.from_quat(group.orientations).inv().apply(group.velocities.copy()),
    )
    assert np.abs(own[..., 0]).max() < 0.02 and own[..., 1].min() < -0.1 and own[..., 1].max() > 0.1


def test_a_frightened_frog_leaps_into_the_water_and_comes_back():
    world = teem.World(shore())
    frogs = world.add("frog", count=6, at=(-2, 0), radius=0.8)
    world.run(1)
    world.startle((-4, 0), radius=8)
    world.run(6)
    assert set(world.events.id[world.events.kind == "splashed"]) == set(frogs.ids)
    assert (track(world, frogs, 90)[..., 0] < 0).any(axis=0).all()


def test_ants_keep_one_trail_over_a_wall():
    world = teem.World(
        teem.Habitat(teem.Terrain.flat(size=20), solids=[teem.Box((0.1, 3, 0.3), at=(0.4, 0, 0.15))])
    )
    ants = world.add("ant", count=30, at=(0, 0))
    world.add_lure((0.8, 0), amount=0, radius=0.05)
    path = track(world, ants, 70)
    assert np.abs(path[600:, :, 1]).max() < 0.1 and path[..., 2].max() > 0.3 and path[..., 0].max() > 0.6
    moves = Checker(world.habitat.triangles()).distances(
        path[:-1].reshape(-1, 3), path[1:].reshape(-1, 3), 0.01
    )
    assert moves.min() > 0.001
    up = Rotation.from_quat(ants.orientations).apply((0, 0, 1))
    is_on_wall = (ants.positions[:, 2] > 0.02) & (ants.positions[:, 2] < 0.28)
    assert is_on_wall.any() and (np.abs(up[is_on_wall, 0]) > 0.99).all()


def test_a_rat_takes_stairs_to_a_lure():
    stairs = [
        teem.Box((3 - 0.3 * step, 3, 0.17), at=(2.5 + 0.15 * step, 0, 0.085 + 0.17 * step))
        for step in range(4)
    ]
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=20), solids=stairs))
    rat = world.add("rat", positions=[(0, 0)])
    world.add_lure((3, 0, 0.68), amount=0)
    world.run(15)
    assert "ate" in world.events.kind and rat.positions[0, 2] > 0.68


def test_hens_come_to_food_without_overlapping_and_scatter():
    world = teem.World(FLAT)
    hens = world.add("chicken", count=6, at=(0, 0), radius=3)
    world.add_lure((4, 0), amount=0)
    world.run(25)
    apart = np.linalg.norm(hens.positions[:, None] - hens.positions, axis=2) + 9 * np.eye(6)
    assert np.linalg.norm(hens.positions[:, :2] - (4, 0), axis=1).max() < 2.5 and apart.min() > 0.25
    world.add_threat((4, 0), radius=4)
    world.run(4)
    assert np.linalg.norm(hens.positions[:, :2] - (4, 0), axis=1).min() > 3.5


def test_it_rides_a_floor_that_moves_and_falls_when_that_goes():
    world = teem.World(FLAT)
    raft = world.add_solid(teem.Box((3, 3, 0.2), at=(0, 0, 2)))
    rats = world.add("rat", count=4, at=(0, 0, 2.2), radius=0.8, routine={"hide": 0})
    for tick in range(300):
        raft.move((tick * 0.03, 0, 2 + tick * 0.002))
        world.step(1 / 60)
    assert (np.abs(rats.positions - (9, 0, 2.75)) < (1.5, 1.5, 0.05)).all()
    raft.remove()
    world.run(2)
    assert (rats.positions[:, 2] < 0.06).all()


@pytest.mark.parametrize("species", WALKERS)
def test_in_a_side_view_it_keeps_to_its_platform(species):
    ledge = teem.Box((3, 0.5, 1), at=(0, 3, 0))
    world = teem.World(
        teem.Habitat(solids=[ledge]), dimensions=2, view="side", bounds=teem.Bounds(min=(-5, 0), max=(5, 6))
    )
    group = world.add(
        species,
        count=4,
        at=(0, 4),
        radius=0.5,
        routine={"hide": 0} | ({"reach": 0.5} if species == "ant" else {}),
    )
    path = track(world, group, 40)[60:]
    assert not path[..., 2].any() and np.abs(path[..., 0]).max() < 1.5 and path[..., 1].min() > 3.25
    assert np.ptp(path[..., 0], axis=0).min() > 0.15


@pytest.mark.parametrize("view", ["top", "overhead"])
@pytest.mark.parametrize("species", WALKERS)
def test_from_above_it_keeps_out_of_walls_and_water(species, view):
    lake = teem.Lake(level=0, area=[(1, -3), (3, -3), (3, 3), (1, 3)])
    habitat = teem.Habitat(solids=[teem.Box((0.2, 6, 2), at=(-1, 0, 0))], water=teem.Water(lakes=[lake]))
    world = teem.World(habitat, dimensions=2, view=view, bounds=teem.Bounds(min=(-3, -3), max=(3, 3)))
    group = world.add(
        species,
        count=5,
        at=(0, 0),
        radius=0.6,
        routine={"hide": 0} | ({"reach": 0.5} if species == "ant" else {}),
    )
    path = track(world, group, 30)
    assert path[..., 0].min() > -0.9 and (species == "frog" or path[..., 0].max() < 1.05)
    assert np.ptp(path, axis=0).max(axis=1).min() > 0.15


def test_out_of_its_hours_it_hides_or_sits_still():
    world = teem.World(FLAT, day=teem.Day(hour=12, length=1e6))
    rats = world.add("rat", count=3, at=(0, 0))
    night = teem.World(FLAT, day=teem.Day(hour=23, length=1e6))
    hens = night.add("chicken", count=3, at=(0, 0), radius=5)
    assert np.ptp(track(night, hens, 10)[30:], axis=0).max() < 1e-3
    world.run(5)
    assert {rats.clip_names[clip] for clip in rats.poses().clip} == {"hide"}


@pytest.mark.parametrize("species", WALKERS)
def test_with_no_ground_it_is_told_what_it_needs(species):
    with pytest.raises(teem.TeemError, match=f"the {species} needs ground.*add a terrain"):
        teem.World().add(species, count=3)


def plain(*solids, **settings):
    return teem.World(teem.Habitat(teem.Terrain.flat(size=100), solids=list(solids)), **settings)


@pytest.mark.parametrize("species", ["rat", "chicken", "rabbit"])
def test_those_that_are_sent_find_their_way_round_a_house(species):
    world = plain(teem.Box((8, 8, 3), at=(0, 0, 1.5)))
    group = world.add(species, count=6, at=(0, -6), radius=0.7)
    world.send(group.ids, to=(0, 6))
    passed = np.zeros(6, bool)
    for _ in range(80):
        world.run(1)
        passed |= group.positions[:, 1] > 4
    assert passed.sum() >= 5


@pytest.mark.parametrize("species", ["chicken", "crab", "rat"])
def test_those_that_are_added_in_a_pond_start_apart_and_swim_ashore(species):
    world = teem.World(shore())
    group = world.add(species, count=5, at=(12, 0))
    assert len(np.unique(group.positions, axis=0)) == 5
    world.run(150)
    assert (group.positions[:, 0] < 0.3).all()


def test_a_hole_behind_a_wall_is_of_no_use_and_those_in_hiding_are_not_found():
    world = plain(teem.Box((30, 0.3, 2), at=(0, 3, 1)))
    world.add_marker((0, 4), name="hole")
    rats = world.add("rat", count=6, at=(0, 1), radius=1)
    assert len(world.find_animals((0, 0), 50)) == 6
    world.add_threat((0, -1), radius=6)
    world.run(4)
    is_hidden = rats.states == rats.state_names.index("hide")
    assert is_hidden.sum() >= 4
    assert set(world.find_animals((0, 0), 50).id) == set(rats.ids[~is_hidden])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_hens_of_two_groups_step_around_each_other(seed):
    world = teem.World(teem.Habitat(teem.Terrain.flat()), seed=seed)
    ours, theirs = (world.add("chicken", count=10, at=(0, 0), radius=4, name=name) for name in "ab")
    world.run(5)
    for _ in range(300):
        world.run(0.1)
        assert np.linalg.norm(ours.positions[:, None] - theirs.positions, axis=2).min() > 0.35
