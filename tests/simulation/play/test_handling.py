import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.collision_checker import Checker, terrain_triangles
from support.fish_worlds import LAKE_LEVEL, shallow_lake
from support.games import is_on_foot, meadow, play

import teem

FLIERS = ["starling", "pigeon", "monarch", "bat", "falcon", "helicopter"]


def mixed_crowd(seed):
    world = meadow(seed)
    groups = [world.add(each, count=300, at=(0, 0, 12), radius=10) for each in ("starling", "monarch")]
    world.run(0.2)
    return (
        world,
        np.concatenate([each.ids for each in groups]),
        np.concatenate([each.positions for each in groups]),
    )


@pytest.mark.parametrize("seed", range(3))
def test_searches_agree_with_brute_force_and_give_the_nearest_first(seed):
    world, ids, positions = mixed_crowd(seed)
    at, toward = np.random.default_rng(seed).normal((0, 0, 12), 2), np.array([1, 2, -0.5])
    ways = positions - at
    far = np.linalg.norm(ways, axis=1)
    cosines = ways @ toward / far / np.linalg.norm(toward)
    for found, is_inside in (
        (world.find_animals(at, 5), far <= 5),
        (world.find_animals(at, size=(4, 8, 6)), (abs(ways) <= (2, 4, 3)).all(axis=1)),
        (
            world.find_animals(at, 9, toward=toward, angle=70),
            (far <= 9) & (cosines >= np.cos(np.radians(35))),
        ),
        (world.find_animals(at, 5, groups="monarch"), (far <= 5) & (ids >= 300)),
    ):
        assert len(found) > 5
        np.testing.assert_array_equal(found.id, ids[is_inside][np.argsort(far[is_inside])])
        np.testing.assert_array_equal(found.position, positions[found.id])
        np.testing.assert_allclose(found.distance, far[found.id])
        np.testing.assert_array_equal(found.group, np.where(found.id < 300, "starling", "monarch"))
    assert set(world.find_animals(at[:2], 3).id) == set(ids[np.linalg.norm(ways[:, :2], axis=1) <= 3])
    assert len(world.find_animals((500, 0, 0), 1)) == len(teem.World().find_animals((0, 0), 1)) == 0


def test_a_ray_meets_bodies_in_order_and_stops_at_a_wall_or_a_hill():
    world = meadow(1)
    birds = world.add("starling", positions=[(8, 0, 5), (2, 0.15, 5), (4, 0.5, 5), (-1, 0, 5), (30, 0, 5)])
    assert world.find_along((0, 0, 5), (20, 0, 5)).id.tolist() == birds.ids[[1, 0]].tolist()
    assert world.find_along((0, 0, 5), (20, 0, 5), 0.4).distance == pytest.approx([2, 4, 8])
    world.add_solid(teem.Box((0.1, 4, 4), at=(6, 0, 5)))
    assert world.find_along((0, 0, 5), (20, 0, 5)).id.tolist() == [birds.ids[1]]
    ridge = teem.World(teem.Habitat(teem.Terrain(np.array([[0, 0, 9, 0, 0]] * 5, float), size=40)))
    ridge.add("starling", positions=[(15, 0, 3), (-15, 0, 3)])
    assert ridge.find_along((-19, 0, 3), (19, 0, 3)).distance == pytest.approx([4])


@pytest.mark.parametrize("species", FLIERS)
def test_a_held_animal_goes_with_the_hand_and_flies_on_when_it_is_released(species):
    world = meadow(1)
    group = world.add(species, count=3, at=(0, 0))
    world.observer = (0, 0, 2)
    world.run(2)
    one, net = group.ids[1], world.add_marker((0, 0, 8))
    world.hold(one, net)

    def carry():
        np.testing.assert_array_equal(group.positions[1], net.at)
        net.at = np.add(net.at, (0.1, 0, 0))
        world.startle(net.at, 2)

    events = play(world, 2, carry)
    assert events["held"] == [one] and group.conditions.tolist() == ["free", "held", "free"]
    world.hold(one, (3, 4, 9))
    world.run(1)
    assert group.positions[1].tolist() == [3, 4, 9] and not group.velocities[1].any()
    world.release(one)
    assert play(world, 12)["released"] == [one]
    assert (group.conditions == "free").all() and np.linalg.norm(group.positions[1] - (3, 4, 9)) > 0.5


def test_holding_a_sitter_frees_its_perch_and_hunters_leave_it_alone():
    world = meadow(1)
    world.add_perch((0, 0, 3))
    bird = world.add("pigeon", count=1, seated=True)
    world.add("falcon", count=2, at=(0, 0), routine={"success": 1, "rest": 0})
    world.hold(bird.ids)
    world.add("crow", count=1, seated="perch")
    world.remove("crow")
    assert not play(world, 30)["caught"] and bird.conditions == "held"


@pytest.mark.parametrize("species", FLIERS[:5])
@pytest.mark.parametrize("seed", range(2))
def test_the_struck_fall_through_nothing_and_lie_on_their_sides(species, seed):
    world = teem.World(teem.Habitat(teem.Terrain.hills(seed=seed, size=300)), seed=seed)
    floor = world.habitat.terrain.height(np.zeros((1, 2)))[0]
    world.add_solid(teem.Box((8, 8, 0.02), at=(0, 0, floor + 6), rotation=(12, 0, 0)))
    world.add_solid(teem.Box((0.02, 30, 30), at=(7, 0, floor)))
    group = world.add(species, count=30, at=(0, 0, floor + 14), radius=5)
    world.strike(group.ids, push=(6, 0, 0))
    track = []
    events = play(world, 14, lambda: track.append(group.positions), rate=60)
    assert sorted(events["hit"]) == sorted(events["fell"]) == group.ids.tolist()
    checker = Checker(np.concatenate([world.habitat.triangles(), terrain_triangles(world.habitat.terrain)]))
    track, length = np.array(track), group.species.body.length
    assert checker.distances(track[:-1].reshape(-1, 3), track[1:].reshape(-1, 3), length).min() > 0
    assert checker.distances(track[-1], track[-1], length).max() < 0.2 * length
    np.testing.assert_allclose(track[-1], track[-30], atol=1e-6)
    assert abs(Rotation.from_quat(group.orientations).apply((0, 0, 1))[:, 2]).max() < 0.15
    assert (group.conditions == "struck").all() and set(group.poses().clip) == {
        group.clip_names.index("idle")
    }
    world.release(group.ids)
    play(world, 4, lambda: None)
    assert (np.linalg.norm(group.positions - track[-1], axis=1) > 0.2).all()


def test_one_that_lies_falls_again_when_its_floor_is_taken_away():
    world = meadow(1)
    table = world.add_solid(teem.Box((30, 30, 0.1), at=(0, 0, 2)))
    bird = world.add("pigeon", positions=[(0, 0, 3)], velocities=(0, 0, 0))
    world.strike(bird.ids)
    world.run(2)
    assert bird.positions[0, 2] == pytest.approx(2.09, abs=0.02)
    table.remove()
    world.run(2)
    assert bird.positions[0, 2] == pytest.approx(0.04, abs=0.02)


def test_a_struck_fish_floats_up_and_a_struck_bird_splashes_down_beside_it():
    world = shallow_lake(1)
    koi = world.add("koi", count=4)
    gull = world.add(
        "gull", positions=[(*koi.positions[0, :2], 6)], velocities=(0, 0, 0), voice={"range": 99}
    )
    world.strike([*koi.ids, *gull.ids])
    events = play(world, 15)
    assert events["splashed"] == gull.ids.tolist() and len(events["fell"]) == 5
    np.testing.assert_allclose([*koi.positions[:, 2], *gull.positions[:, 2]], LAKE_LEVEL, atol=0.08)


@pytest.mark.parametrize("view", ["top", "side"])
def test_the_struck_come_to_rest_in_2d(view):
    level = teem.TileMap([*["." * 40] * 12, "#" * 40], tile_size=1)
    world = teem.World(teem.Habitat(tilemap=level), view=view, seed=1)
    birds = world.add("pigeon", count=5, at=(20, 8), radius=1)
    world.strike(birds.ids)
    assert len(play(world, 6)["fell"]) == 5
    assert (birds.positions[:, 1] < 1.1).all() == (view == "side") and not birds.positions[:, 2].any()


def test_a_fish_that_is_let_go_over_the_water_drops_in_and_a_bird_under_it_comes_out():
    world = shallow_lake(1)
    koi = world.add("koi", count=1)
    gull = world.add("gull", count=1, at=(0, 0, 20), routine={"floats": False})
    place = koi.positions[0]
    world.hold(koi.ids, (*place[:2], 2))
    world.hold(gull.ids, place)
    world.release([*koi.ids, *gull.ids])
    world.run(6)
    assert koi.positions[0, 2] < -0.25 and gull.positions[0, 2] > 0.5
    assert np.linalg.norm(koi.velocities) > 0.3


def test_one_that_is_let_go_inside_a_solid_leaves_it():
    world = meadow(1)
    world.add_solid(teem.Box((2, 2, 2), at=(0, 0, 5)))
    bird = world.add("starling", count=1, at=(20, 0))
    world.hold(bird.ids, (0, 0, 5))
    world.release(bird.ids)
    world.run(2)
    assert abs(bird.positions[0] - (0, 0, 5)).max() > 1.1


@pytest.mark.parametrize(
    ("species", "to"),
    [
        ("starling", (40, 0, 25)),
        ("pigeon", (40, 0)),
        ("pigeon", (40, 0, 12)),
        ("monarch", (12, 0, 1.5)),
        ("crow", (0, 3)),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_one_that_is_sent_arrives_and_the_others_stay(seed, species, to):
    world = meadow(seed)
    world.add_solid(teem.Box((2, 6, 5), at=(7, 0, 2.5), perches=False))
    group = world.add(
        species, count=3, at=(0, 0), seated="ground" if species in ("pigeon", "crow") else False
    )
    world.send(group.ids[0], to)
    while "arrived" not in world.events.kind and world.time < 60:
        world.step(1 / 60)
    assert world.events.id[world.events.kind == "arrived"].tolist() == [group.ids[0]]
    assert np.linalg.norm(group.positions[0, : len(to)] - to) < 3.5
    assert len(to) == 3 or is_on_foot(group)[0]


def test_a_place_that_cannot_be_reached_is_given_up():
    world = shallow_lake(1)
    koi = world.add("koi", count=2, feeding={"patience": 5})
    world.send(koi.ids, (31, 31, 5))
    assert sorted(play(world, 90)["gave_up"]) == koi.ids.tolist()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda world: world.hold([0, 99]), "no animal has the id 99"),
        (lambda world: world.strike([0.5]), "whole numbers"),
        (lambda world: world.hold(0, "nett"), "did you mean 'net'"),
        (lambda world: world.send(0, None), "give a place"),
        (lambda world: world.send([0, 1], (0, 0)), "animal 1 is held; release it first"),
        (lambda world: world.send(2, (0, 0)), "'helicopter' follows routes of its own"),
        (lambda world: world.strike(0, (np.inf, 0, 0)), "push"),
        (lambda world: world.find_animals((0, 0)), "either a radius, or a size"),
        (lambda world: world.find_animals((0, 0), 3, groups="pigeons"), "did you mean 'pigeon'"),
        (lambda world: world.find_along((0, 0, 1), (0, 0, 1)), "needs a direction"),
    ],
)
def test_a_bad_call_says_why_and_changes_nothing(edit, message):
    world = meadow(1)
    world.add("pigeon", count=2, at=(0, 0))
    world.add("helicopter", count=1)
    world.add_marker((0, 0), name="net")
    world.hold(1)
    before = world.state_hash()
    with pytest.raises(teem.TeemError, match=message):
        edit(world)
    assert world.state_hash() == before


def test_in_an_overhead_view_fish_are_fed_struck_and_put_back():
    pond = teem.Water(lakes=[teem.Lake(0, area=[(-5, -5), (5, -5), (5, 5), (-5, 5)])])
    world = teem.World(teem.Habitat(water=pond), dimensions=2, view="overhead", seed=1)
    koi = world.add("koi", count=6, at=(0, 0), radius=2)
    world.add_lure((1, 1), amount=10)
    world.strike(koi.ids[0])
    world.hold(koi.ids[1], (0, 0, 1))
    world.release(koi.ids[1])
    events = play(world, 25)
    assert events["eaten"] and events["fell"] == [koi.ids[0]]
    assert koi.positions[0, 2] > -0.1 and (koi.positions[1:, 2] < -0.2).all()
    assert np.linalg.norm(koi.velocities[1]) > 0.2


def yard(seed):
    pond = teem.Lake(0, area=[(14, 2), (22, 2), (22, 7), (14, 7)])
    habitat, bounds = teem.Habitat(water=teem.Water(lakes=[pond])), {"min": (0, 0), "max": (24, 16)}
    return teem.World(habitat, seed=seed, dimensions=2, view="overhead", bounds=bounds)


@pytest.mark.parametrize("seed", range(2))
def test_overhead_fish_flop_on_the_lawn_and_float_in_the_pond(seed):
    world = yard(seed)
    koi = world.add("koi", count=3)
    world.hold(koi.ids[:2], at=(5, 10, 1))
    world.release(koi.ids[0]), world.strike(koi.ids[1:], push=(-8, 0, 0))
    heights = []
    play(world, 40, lambda: heights.append(koi.positions[:2, 2].min()))
    assert min(heights) > 0 and abs(koi.positions[2, 2]) < 0.2 and koi.positions[2, 0] > 13.8


@pytest.mark.parametrize("species", ["pigeon", "sparrow", "starling"])
def test_one_that_is_let_go_under_the_players_feet_gets_away(species):
    world = meadow(1)
    bird = world.add(species, count=1, at=(0, 0))
    body = teem.Capsule((0, 0, 0.3), (0, 0, 1.5), 0.25, at=(5, 0, 0))
    world.hold(bird.ids, at=world.add_solid(body))
    world.run(1)
    world.release(bird.ids)
    world.run(5)
    assert np.linalg.norm(bird.positions[0] - (5, 0, 0)) > 1


@pytest.mark.parametrize("is_overhead", [False, True])
def test_a_cart_carries_a_body_that_lies_on_it_and_shoves_one_in_its_way(is_overhead):
    world = yard(1) if is_overhead else meadow(1)
    corners = [(-2, -2), (2, -2), (2, 2), (-2, 2)]
    shape = teem.Polygon(corners, height=2, at=(3, 12)) if is_overhead else teem.Box((4, 4, 4), at=(3, 12, 0))
    cart, pigeons = world.add_solid(shape), world.add("pigeon", count=2, at=(10, 12))
    world.hold(pigeons.ids[0], (3, 12, 3)), world.hold(pigeons.ids[1], (7, 12, 1))
    world.strike(pigeons.ids)
    world.run(2)
    play(world, 6, lambda: cart.move((1 + world.time, 12)))
    assert np.allclose(pigeons.positions[0], (cart.at[0], 12, 2), atol=0.1)
    assert 0 < pigeons.positions[1, 0] - cart.at[0] - 2 < 0.4


@pytest.mark.parametrize("species", ["starling", "bat", "falcon", "goose"])
def test_fliers_that_cannot_land_arrive_over_a_place_on_the_map(species):
    world = meadow(1)
    group = world.add(species, count=2, at=(-6, 0))
    world.send(group.ids, to=(60, 5))
    events = play(world, 30)
    assert len(events["arrived"]) == 2 and not events["gave_up"]


def test_butterflies_that_follow_give_nothing_up():
    world = meadow(1)
    monarchs, marker = world.add("monarch", count=3, at=(0, 0), radius=2), world.add_marker((0, 0, 0))
    world.send(monarchs.ids, to=marker)
    assert not play(world, 20, lambda: marker.move((0.8 * world.time, 0, 0)))["gave_up"]
    assert np.linalg.norm(monarchs.positions - marker.at, axis=1).max() < 4


def test_a_removed_marker_or_a_lure_is_no_place():
    world = meadow(1)
    bird, marker = world.add("bat", count=1), world.add_marker((0, 0, 5))
    marker.remove()
    assert world.add_marker((30, 30, 5)).name == marker.name
    with pytest.raises(teem.TeemError, match="has been removed"):
        world.hold(bird.ids, at=marker)
    with pytest.raises(teem.TeemError, match="a lure can't be followed; give its `at`"):
        world.send(bird.ids, to=world.add_lure((0, 0)))
