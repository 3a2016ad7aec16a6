"""Each behavior by itself, and how they add up."""

import numpy as np
import pytest
from support.flocks import SEEDS, nearest_distances, only, over, polarization, speeds, track, turn_rates

import teem

EAST = (10, 0, 0)


def lone(species, at=(0, 0, 0), velocity=EAST, world=None):
    world = world or teem.World()
    return world, world.add(species, positions=[at], velocities=[velocity])


def slow_flocking_force(positions, velocities, weights):
    """Separation, alignment and cohesion with their default settings, one animal at a time."""
    forces = []
    for own, velocity in zip(positions, velocities, strict=True):
        nearest = np.argsort(speeds(positions - own))[1:8]
        ways = positions[nearest] - own
        distances = speeds(ways)
        away = -(ways / distances[:, None] * np.maximum(1 - distances / 1.5, 0)[:, None]).sum(axis=0)
        forward = velocity * (1, 1, 0) / speeds(velocity[:2])
        in_view = ways @ forward / distances >= np.cos(np.radians(150))
        match = (velocities[nearest][in_view] - velocity).sum(axis=0) / max(in_view.sum(), 1) / 10
        center = ways.mean(axis=0) / 2
        forces.append(np.dot(weights, [away, match, center / max(1, speeds(center))]))
    return np.array(forces)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_three_rules_match_their_slow_twin(seed):
    @teem.behavior
    def slow_flocking(animals):
        return slow_flocking_force(animals.positions, animals.velocities, (12, 30, 5))

    rng, tracks = np.random.default_rng(seed), []
    positions, velocities = rng.uniform(0, 5, (60, 3)), rng.normal(EAST, 1.5, (60, 3))
    for behaviors in ({"separation": 12, "alignment": 30, "cohesion": 5}, {"slow_flocking": 1}):
        world = teem.World()
        group = world.add(
            only(neighbors={"renew": 0}, **behaviors), positions=positions, velocities=velocities
        )
        tracks.append(track(world, group, 0.2, "velocities"))
    assert np.abs(tracks[0][-1] - velocities).max() > 0.5
    assert np.allclose(*tracks, atol=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_separation_spreads_alignment_orders_and_cohesion_gathers(seed):
    rng = np.random.default_rng(seed)

    def after(size, scatter, **behaviors):
        world = teem.World(seed=seed)
        start = {"positions": rng.uniform(0, size, (40, 3)), "velocities": rng.normal(EAST, scatter, (40, 3))}
        group = world.add(only(**behaviors), **start)
        world.run(3)
        return group

    assert nearest_distances(after(2, 0, separation=12).positions).min() > 1
    assert polarization(after(6, 3, alignment=30).velocities) > 0.995
    assert np.median(nearest_distances(after(25, 0, cohesion=5, alignment=30).positions)) < 2.5


def test_a_neighbor_in_the_blind_wedge_is_ignored():
    world = teem.World()
    pair = world.add(
        only(cohesion={"field_of_view": 180}), positions=[[0, 0, 0], [-5, 2, 0]], velocities=EAST
    )
    world.run(0.3)
    assert pair.velocities[0, 1] == 0
    assert pair.velocities[1, 1] < -0.1


@pytest.mark.parametrize("target", [(80, 60, 20), (-60, 0, 0), (0, -40, -15)])
def test_seek_reaches_its_target(target):
    world, bird = lone(only(seek={"target": target, "weight": 20}))
    assert speeds(track(world, bird, 20) - target).min() < 1.5


def test_flee_turns_away_only_within_its_radius():
    world, bird = lone(only(flee={"target": (60, 1, 0), "radius": 20}))
    path = track(world, bird, 10)[:, 0]
    assert not path[path[:, 0] < 39][:200, 1].any()
    assert speeds(path - (60, 1, 0)).min() > 5
    assert speeds(path[-1] - (60, 1, 0)) > 30


@pytest.mark.parametrize("target", [(50, 20, 5), (-3, 1, 0), (0, 0, 0)])
def test_arrive_stops_on_its_target(target):
    world, bird = lone(only({"min_speed": 0}, arrive={"target": target}))
    world.run(30)
    assert speeds(bird.positions - target) < 0.2
    assert speeds(bird.velocities) < 0.2


def test_a_looped_path_is_followed_corner_by_corner():
    corners = np.array([[0, 0, 10], [100, 0, 10], [100, 100, 30], [0, 100, 30]])
    world, bird = lone(only(follow_path={"points": corners, "loop": True}), at=(10, -20, 0))
    distances = speeds(track(world, bird, 48) - corners)[300:]
    assert (distances.min(axis=0) < 8).all()
    assert np.argsort((distances < 8).argmax(axis=0)).tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_followers_keep_behind_a_leader_of_another_group(seed):
    world = teem.World(seed=seed)
    leader = world.add(only(wander=1), count=1, at=(0, 0, 0), name="leader")
    followers = world.add(only(follow_leader={"group": "leader"}, separation=12), count=12, at=(-30, 30, 0))
    world.run(40)
    ways = followers.positions - leader.positions
    assert speeds(ways).max() < 12
    assert ways.mean(axis=0) @ leader.velocities[0] < 0


@pytest.mark.parametrize("start", [3, 200])
def test_the_height_band_is_reached_and_held(start):
    world = over(teem.Terrain.flat(size=4000))
    _, bird = lone(only(height_band={"min": 40, "max": 60}), at=(0, 0, start), world=world)
    world.run(40)
    heights = track(world, bird, 20)[..., 2]
    assert heights.min() > 40 and heights.max() < 60


@pytest.mark.parametrize("seed", SEEDS)
def test_a_lone_animal_wanders_with_no_pull_to_the_origin(seed):
    tracks = []
    for start in np.array([[0, 0, 0], [700, -300, 0]]):
        world, bird = lone("starling", at=start, world=teem.World(seed=seed))
        tracks.append(track(world, bird, 20) - start)
    assert np.allclose(*tracks, atol=1e-3)
    assert np.abs(turn_rates(np.diff(tracks[0], axis=0), 60)).mean() > 3


def test_a_higher_priority_is_served_first():
    @teem.behavior
    def go_left(animals):
        return np.cross((0, 0, 1), animals.headings)

    @teem.behavior
    def go_right(animals):
        return -np.cross((0, 0, 1), animals.headings)

    def turn(left, right):
        world, bird = lone(only({"agility": 10}, go_left=left, go_right=right))
        return np.radians(turn_rates(track(world, bird, 1, "velocities"), 60)[-1, 0]) * 10

    assert turn(6, 2) == pytest.approx(4, abs=0.05)
    assert turn({"weight": 10, "priority": 1}, 100) == pytest.approx(10, abs=0.1)
    assert turn({"weight": 7, "priority": 1}, 100) == pytest.approx(7 - 3, abs=0.1)


def test_each_behaviors_force_can_be_read_without_changing_the_run():
    worlds = teem.World(), teem.World()
    species = only(
        separation=12, alignment=30, follow_path={"points": [(0, 0), (90, 0)]}, neighbors={"renew": 0}
    )
    flocks = [world.add(species, count=40, at=(0, 0, 0), radius=2) for world in worlds]
    for world in worlds:
        world.run(0.2)
        world.startle((0, 0, 0), 9)
    forces = flocks[0].forces()
    expected = slow_flocking_force(flocks[0].positions, flocks[0].velocities, (12, 0, 0))
    assert np.median(speeds(forces["separation"] - expected)) < 1e-3 < np.median(speeds(expected))
    assert forces["avoid_threats"].any()
    for world in worlds:
        world.run(1)
    assert worlds[0].state_hash() == worlds[1].state_hash()
