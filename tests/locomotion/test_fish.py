import io

import numpy as np
import pytest
import shapely
from support.collision_checker import Checker, count_violations, longest_stay_s, terrain_triangles
from support.fish_worlds import FISH, LAKE_LEVEL, meet_a_player, open_water, rotation, shallow_lake
from support.flocks import SEEDS, body_axis, over, polarization, speeds, track, turn_rates

import teem

POND = [(-8, -5), (8, -5), (8, 5), (2, 5), (2, -1), (-2, -1), (-2, 5), (-8, 5)]


@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("species", FISH)
def test_fish_stay_between_bed_and_surface_and_never_strand(species, tick_rate):
    world = shallow_lake(tick_rate, scale=6 if species == "shark" else 1, tick_rate=tick_rate)
    fish = world.add(species, count=40, spawn={"together": False, "cluster": 2})
    length, terrain = fish.species.body.length, world.habitat.terrain
    world.startle((0, 0), 500)
    assert count_violations(world, fish, Checker(terrain_triangles(terrain)), 5 * tick_rate) == 0
    path = track(world, fish, 40)
    assert (path[..., 2] > terrain.height(path)).all() and path[..., 2].max() < LAKE_LEVEL - length / 3
    assert longest_stay_s(path[:: tick_rate // 10], length / 2, 0.1) < 5


def test_fish_keep_to_a_lake_with_an_outline():
    water = teem.Water(lakes=[teem.Lake(3, area=POND)])
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=60), water=water), seed=1)
    fish = world.add("sardine", count=150)
    world.add_threat((5, 2), 6)
    path = track(world, fish, 30).reshape(-1, 3)
    assert shapely.contains_xy(shapely.Polygon(POND), *path[:, :2].T).all()
    assert path[:, 2].min() > 0 and path[:, 2].max() < 3


def test_fish_live_in_a_tank_and_in_the_endless_worlds_water():
    tank = teem.Box((3, 2, 1.5), hollow=True)
    world = teem.World(teem.Habitat(solids=tank), seed=1)
    assert (
        np.abs(track(world, world.add("sardine", count=40, at=(0, 0, 0), radius=0.6), 20)) < (1.5, 1, 0.75)
    ).all()

    def seabed(xy):
        return 6 * np.sin(xy[:, 0] / 15) - 3

    habitat = teem.Habitat(teem.Tiles.from_function(seabed, tile_size=64), water=teem.Water(level=0))
    world = teem.World(habitat, seed=1, view_distance=50)
    fish = world.add("sardine")
    world.run(15)
    assert len(fish) > 100 and (fish.positions[:, 2] < 0).all()
    assert (fish.positions[:, 2] > world.habitat.terrain.height(fish.positions)).all()


def test_a_school_keeps_its_depth_band():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=300), water=teem.Water(level=30)), seed=1)
    fish = world.add("sardine", count=100, at=(0, 0, 28), behaviors={"depth_band": {"min": 6, "max": 8}})
    pitches = np.degrees(np.arcsin(body_axis(track(world, fish, 60, "orientations"), (1, 0, 0))[..., 2]))
    assert fish.positions[:, 2].min() > 21.5 and fish.positions[:, 2].max() < 24.5
    assert 20 < np.abs(pitches).max() <= fish.species.swim.max_pitch + 0.5


@pytest.mark.parametrize("view", ["top", "side"])
def test_regions_hold_fish_in_2d(view):
    water = teem.Water(lakes=[teem.Lake(3, area=POND)])
    world = teem.World(teem.Habitat(water=water), seed=1, dimensions=2, view=view)
    fish = world.add("sardine", count=100)
    world.add_threat((-5, 0), 4)
    path = track(world, fish, 40).reshape(-1, 3)
    assert shapely.contains_xy(shapely.Polygon(POND), *path[:, :2].T).all() and not path[:, 2].any()
    assert view == "top" or path[:, 1].max() < 3


def test_in_a_side_view_depth_is_along_y_and_fish_swim_mostly_level():
    world = teem.World(teem.Habitat(water=teem.Water(level=10)), seed=1, dimensions=2, view="side")
    fish = world.add("sardine", count=30, at=(0, 9), behaviors={"depth_band": {"min": 4, "max": 7}})
    assert track(world, fish, 40)[..., 1].max() < 10
    assert fish.positions[:, 1].min() > 2.5 and fish.positions[:, 1].max() < 6.5
    assert np.abs(body_axis(fish.orientations, (1, 0, 0))[:, 1]).mean() < 0.3


def test_fish_wrap_around():
    bounds = teem.Bounds(min=(-3, -3), max=(3, 3), edge="wrap")
    world = open_water(1, 2, bounds=bounds)
    path = track(world, world.add("sardine", count=50), 30)
    assert np.abs(path).max() <= 3 and speeds(np.diff(path, axis=0)).max() > 5


@pytest.mark.parametrize("length", [0.1, 0.4])
def test_speed_and_tail_beat_follow_the_body_length(length):
    for speed in (2, 6):
        world = open_water(1)
        swim = {"speed": speed, "coast": 0, "pace_spread": 0}
        fish = world.add(
            "sardine",
            count=1,
            swim=swim,
            body={"length": length, "size_spread": 0},
            behaviors={"wander": 0, "roam": 0},
        )
        phases = [(world.step(1 / 60), fish.poses().phase[0])[1] for _ in range(120)]
        beat = (np.diff(phases) % 1).mean() * 60
        assert speeds(fish.velocities)[0] == pytest.approx(speed * length, rel=0.02)
        assert speed == pytest.approx((3 * beat - 4) / 4, rel=0.03)


def test_fish_burst_and_coast_out_of_step_and_bend_into_turns():
    world = open_water(1, 2)
    fish = world.add("koi", count=150)
    clips, velocities = [], []
    for _ in range(1200):
        world.run(1 / 60)
        clips.append(np.array(fish.clip_names)[fish.poses().clip])
        velocities.append(fish.velocities)
    clips, velocities = np.array(clips)[1:], np.array(velocities)
    gains, turns = np.diff(speeds(velocities), axis=0), turn_rates(velocities, 60)
    assert gains[clips == "coast"].mean() < 0 < gains[clips == "swim"].mean()
    assert (clips[120:] == "coast").mean(axis=1).min() > 0.2 and (clips == "coast").mean(axis=1).max() < 0.85
    assert turns[clips == "turn_left"].min() > 0 > turns[clips == "turn_right"].max()


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_tether_holds_also_when_it_moves_or_they_are_chased(seed, dimensions):
    world = open_water(seed, dimensions)
    boat = world.add_marker((0, 0, 0))
    fish = world.add("sardine", count=100, at=(0, 0, 0), behaviors={"tether": {"at": boat, "radius": 3}})
    shark, farthest = world.add_threat((0, 0, 0), 2.5), 0
    for _ in range(1800):
        boat.at = shark.at = (0.2 * world.time, 0, 0)
        world.step(1 / 60)
        farthest = max(farthest, speeds(fish.positions - boat.at).max())
    assert 2.7 < farthest < 3.3


def test_the_tethers_pull_begins_at_nine_tenths_and_grows_with_the_square():
    world = open_water(1)
    places = np.outer([8.9, 9.25, 9.5, 10], (1, 0, 0))
    tether = {"tether": {"at": (0, 0, 0), "radius": 10, "weight": 8}}
    fish = world.add("sardine", positions=places, velocities=(0, 0.5, 0), behaviors=tether)
    assert fish.forces()["tether"] == pytest.approx(np.outer([0, 0.5, 2, 8], (-1, 0, 0)), abs=0.01)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("seed", "player_speed"), [(1, 0.4), (2, 0.8), (3, 1.5)])
def test_fish_run_around_a_player_or_away(seed, player_speed, dimensions):
    (around, around_back), (away, away_back) = (
        meet_a_player(seed, style, dimensions, player_speed) for style in ("run_around", "run away")
    )
    assert around_back.mean() < 0.05 and away_back.mean() > 0.5
    assert np.median(around) < np.median(away)
    assert min(around.min(), away.min()) > 0.4


def test_a_head_on_meeting_picks_a_side_and_keeps_to_it():
    sides = set()
    for seed in range(8):
        world = open_water(seed, 2)
        fish = world.add(
            "sardine", positions=[(-3, 0)], velocities=(0.5, 0), behaviors={"wander": 0, "roam": 0}
        )
        world.add_threat((0, 0), 2, style="run_around")
        path = track(world, fish, 10)[:, 0]
        (side,) = set(np.sign(path[:, 1])) - {0}
        sides.add(side)
        assert path[-1, 0] > 0.5 and speeds(path).min() > 0.5
    assert sides == {-1, 1}


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_trigger_gathers_a_school_smoothly_and_lets_it_go(seed, dimensions):
    world = open_water(seed, dimensions)
    fish, pearl = world.add("sardine", count=150, at=(0, 0, 0)), world.add_marker((8, 3, 0), name="pearl")
    world.add_trigger((100, 0, 0), 5, mode="cluster", around="pearl", blend=2)
    player = world.add_threat((200, 0, 0), 1)
    world.run(3)

    def jerks_across(edit):
        before = track(world, fish, 1, "velocities")
        edit()
        velocities = np.concatenate([before, track(world, fish, 0.25, "velocities")])
        jerks = speeds(np.diff(velocities, 2, axis=0)).mean(axis=1)
        return jerks[57:].max() / jerks[:57].max()

    assert jerks_across(lambda: player.move((100, 0, 0))) < 1.25
    world.run(40)
    assert (speeds(fish.positions - pearl.at) < 2.5).mean() >= 0.9
    assert jerks_across(lambda: player.move((200, 0, 0))) < 1.25
    world.run(40)
    assert fish.mode == "free" and (speeds(fish.positions - pearl.at) < 2.5).mean() < 0.3


@pytest.mark.parametrize("species", ["starling", "bat", "monarch", "koi"])
def test_every_species_can_cluster_around_something_that_moves(species):
    world = open_water(1, tick_rate=30)
    group, lure = world.add(species, count=30, at=(0, 0, 0)), world.add_marker((0, 0, 0))
    group.set_mode("cluster", around=lure)
    flight, own = group.species.flight, group.species.behaviors.get("circle")
    speed, tightest = flight.speed, flight.speed / np.radians(flight.max_turn)
    radius = own.radius if own else max(4 * speed**2 / (0.6 * flight.agility), 2 * tightest)
    for _ in range(2700):
        lure.at = (0, 0.3 * speed * world.time, 0)
        world.step(1 / 30)
    assert np.median(speeds(group.positions - lure.at)) < 2.5 * radius < lure.at[1] / 2


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("mode", "order"), [("free", (1, 0)), ("shoal", (0, 0)), ("mill", (0, 1))])
def test_modes_give_a_school_a_shoal_and_a_mill(mode, order, dimensions):
    world = open_water(1, dimensions, tick_rate=30)
    fish = world.add("sardine", count=300, at=(0, 0, 0))
    fish.set_mode(mode)
    world.run(90)
    for measured, is_high in zip((polarization(fish.velocities), rotation(fish)), order, strict=True):
        assert measured > 0.65 if is_high else measured < 0.35


def test_clownfish_keep_to_their_homes():
    world = shallow_lake(1, tick_rate=30)
    path = track(world, world.add("clownfish", count=30), 60)
    assert speeds((path - path[0])[..., :2]).max() < 1.5


def test_a_school_goes_on_bit_for_bit_after_a_restore():
    world = shallow_lake(1)
    fish, player = (
        world.add("sardine", count=100),
        world.add_threat((0, 0, -1), 20, style="run_around", name="p"),
    )
    fish.set_mode("cluster", around=player, blend=3)
    for _ in range(30):
        player.at = (world.time, 0, -1)
        world.step(1 / 60)
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()))
    for each in (world, twin):
        each.run(2)
    assert twin.state_hash() == world.state_hash()


def test_mistakes_with_fish_are_explained():
    with pytest.raises(teem.TeemError, match=r"needs water.*\[water\]"):
        over(teem.Terrain.flat()).add("koi", count=1)
    world = shallow_lake(1)
    fish = world.add("sardine", count=3)
    for mistake, message in [
        (lambda: world.add("koi", count=1, at=(31, 31)), "not in the water"),
        (lambda: world.add("koi", count=1, at=(0, 0, 9), radius=1), "not in the water"),
        (lambda: world.add("shark", count=1, scale=3), "deep enough"),
        (lambda: fish.set_mode("clump"), "cluster.*mill|mill.*cluster"),
        (lambda: fish.set_mode("cluster", around="perl"), "'perl'"),
        (lambda: fish.set(behaviors={"tether": {"at": "boat"}}), "'boat'"),
        (lambda: fish.set(flight={"speed": 2}), "use `swim`"),
        (lambda: world.add_threat((0, 0), style="hide"), "run_around"),
        (lambda: teem.World(view="side"), "dimensions = 2"),
    ]:
        with pytest.raises(teem.TeemError, match=message):
            mistake()


def test_without_a_place_fish_start_in_the_tank_and_beside_a_solid_middle():
    world = teem.World(teem.Habitat(solids=teem.Box((4, 2, 2), at=(9, 0, 1), hollow=True)))
    assert (np.abs(world.add("sardine", count=30).positions - (9, 0, 1)) < (2, 1, 1)).all()
    level = teem.TileMap(["........", "...##...", "...##...", "........"], tile_size=4)
    for species in ("sardine", "starling"):
        world = teem.World(teem.Habitat(tilemap=level), view="side")
        assert not world.habitat.inside(world.add(species, count=20).positions).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_koi_in_a_crowd_swim_on_rather_than_turn_on_the_spot(seed):
    world = open_water(seed, 2, tick_rate=30, bounds=teem.Bounds(min=(-3, -3), max=(3, 3)))
    koi = world.add("koi", count=40)
    assert longest_stay_s(track(world, koi, 40)[::3], koi.species.body.length, 0.1) < 8


@pytest.mark.parametrize("seed", SEEDS)
def test_a_koi_leaves_a_nook_from_which_all_long_ways_end_ashore(seed):
    water = teem.Water(lakes=[teem.Lake(0, area=[(-1.5, -2), (8, -2), (8, 2), (-1.5, 2)])])
    rocks = [teem.Circle(0.5, at=(0.6, side * 0.6)) for side in (-1, 1)]
    world = teem.World(teem.Habitat(water=water, solids=rocks), dimensions=2, seed=seed)
    blind = {"avoid_solids": 0, "keep_in_water": 0, "seek": {"target": (6, 0), "weight": 3}}
    koi = world.add("koi", positions=[(-0.1, 0)], velocities=(0.6, 0), behaviors=blind)
    assert longest_stay_s(track(world, koi, 20)[::6], koi.species.body.length, 0.1) < 8


def test_a_koi_slips_out_from_between_a_new_rock_and_the_shore():
    world = teem.load("pond")
    large = {"scale": 1.2726, "body": {"size_spread": 0}}
    koi = world.add("koi", name="large", positions=[(-4.9725, 0.2856)], velocities=(-0.5, 0), **large)
    world.add_solid(teem.Sphere(1, at=(-4.118, -0.424, 0)))
    assert longest_stay_s(track(world, koi, 6)[::6], 0.5, 0.1) < 4
