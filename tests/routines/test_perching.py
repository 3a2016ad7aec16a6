import io

import numpy as np
import pytest
from support.flocks import SEEDS, body_axis, over, polarization, run_until, speeds, track
from support.perching_birds import PRESETS, is_in, study, town

import teem
from teem.species.body import foot_depth_of


def on_flat(*solids, seed=1, **settings):
    return teem.World(teem.Habitat(teem.Terrain.flat(size=600), solids=solids), seed=seed, **settings)


def hop(world, start, end, species="pigeon", count=1, **routine):
    """Birds that sit side by side at `start`, and can only go to as many perches at `end`."""
    apart = np.outer(np.arange(count), (0, 1.5, 0))
    world.add_perch(apart + start, kind="start")
    goal = world.add_perch(apart + end, kind="end")
    routine = {"rest": 0, "kinds": ["end"]} | routine
    return world.add(species, count=count, seated="start", routine=routine), goal


def feet(group):
    return group.positions - np.outer(foot_depth_of(group.species.body) * group.poses().size, (0, 0, 1))


def one_trip(world, bird):
    """The first bird's positions, state names, clip names and phases, up to its touchdown."""
    run_until(world, lambda: is_in(bird, "take_off")[0])
    frames = []

    def has_landed():
        pose = bird.poses()
        names = bird.state_names[bird.states[0]], bird.clip_names[pose.clip[0]]
        frames.append((bird.positions[0], *names, pose.phase[0]))
        return is_in(bird, "rest")[0]

    run_until(world, has_landed)
    return map(np.array, zip(*frames, strict=True))


def runs_of(names):
    return [str(name) for index, name in enumerate(names) if index == 0 or name != names[index - 1]]


@pytest.mark.parametrize(
    ("style", "species", "tick_rate"),
    list(zip(["suburb", "suburb", "downtown", "downtown"], PRESETS, [30, 60, 30, 10], strict=True)),
)
def test_trips_in_a_town_end_in_soft_landings(style, species, tick_rate):
    world = town(style, seed=tick_rate, size=300, tick_rate=tick_rate)
    birds = world.add(species, count=100, seated=True, routine={"rest": 3, "wheeling": 0})
    trips, routine = study(world, birds, 35), birds.species.routine
    assert len(trips.seconds) > 100 and trips.unfinished_s.max() < 35
    assert trips.crossings == trips.shared == 0
    assert trips.perch_gaps.max() < 0.005 and trips.surface_gaps.max() < 0.005
    assert trips.touchdown_speeds.max() < 1
    limits = routine.level_acceleration, routine.vertical_acceleration
    assert (trips.accelerations <= np.multiply(limits, 1.01)).all()


@pytest.mark.parametrize("tick_rate", [10, 30, 144])
@pytest.mark.parametrize("end", [(60, 0, 8), (-40, 10, 25), (45, 0, 1), (2.5, 0, 8), (-5, 0, 6)])
def test_a_trip_rises_once_and_comes_down_once_without_overshoot(end, tick_rate):
    world = on_flat(tick_rate=tick_rate)
    bird, _ = hop(world, (0, 0, 8), end)
    path, states, clips, phases = one_trip(world, bird)
    assert runs_of(states) in (["take_off", "fly", *glide, "land", "rest"] for glide in (["glide"], []))
    assert feet(bird)[0] == pytest.approx(end, abs=0.003)
    climbs, to_go = np.diff(path[:, 2]) * tick_rate, speeds(path - path[-1])
    assert len(runs_of(np.sign(climbs[abs(climbs) > 0.05]))) == 2
    assert (np.diff(to_go[np.isin(states, ["glide", "land"])]) <= 1e-4).all()
    flight = bird.species.flight
    assert -flight.max_dive * 1.01 <= climbs.min() and climbs.max() <= flight.max_climb * 1.01
    assert runs_of(clips).count("glide") <= 1
    assert runs_of(clips).count("landing") == 1 and clips[-1] == "landing"
    # After a step of one whole tick, poses show the tick before: the one in which the feet arrived.
    assert 0.65 <= phases[-1] <= 0.7 + 1e-6 and speeds(path[-2] - path[-4 - tick_rate // 30]) > 0.002


def test_it_stays_put_until_the_take_off_clip_springs():
    world = on_flat()
    path, _, clips, phases = one_trip(world, hop(world, (0, 0, 2), (40, 0, 2))[0])
    first_move = np.argmax(speeds(path - path[0]) > 0)
    assert clips[first_move] == "take_off" and 0.25 <= phases[first_move] < 0.35


def test_it_keeps_above_the_traffic_but_at_the_ends():
    for traffic in (4, 7):
        world = on_flat()
        path, *_ = one_trip(world, hop(world, (0, 0, 0), (80, 0, 0), traffic=traffic)[0])
        assert path[(path[:, 0] > 3 * traffic) & (path[:, 0] < 80 - 3.5 * traffic), 2].min() >= traffic


@pytest.mark.parametrize("end", [(0, 0, 1), (3, 0, 2), (0, 2, 45)])
def test_a_perch_far_below_or_above_is_reached_from_the_air(end):
    world = on_flat()
    bird, _ = hop(world, (0, 0, 30), end)
    world.run(0.1)
    world.startle((0, 0, 30), 5)
    run_until(world, lambda: is_in(bird, "rest")[0], 60)
    assert feet(bird)[0] == pytest.approx(end, abs=0.003)


def test_a_steep_or_hidden_perch_is_not_picked_from_a_seat():
    for solids, end, slope, leaves in [
        ((), (20, 0, 20), 30, False),
        ((), (20, 0, 20), 45, True),
        ((teem.Box((1, 60, 20), at=(15, 0, 10)),), (30, 0, 5), 30, False),
    ]:
        world = on_flat(*solids)
        bird, _ = hop(world, (0, 0, 5), end, max_slope=slope)
        assert track(world, bird, 10, "velocities").any() == leaves


def test_a_ledge_under_an_overhang_is_reached_from_the_open_side():
    wall, roof = teem.Box((2, 30, 20), at=(31, 0, 10)), teem.Box((1.2, 30, 0.3), at=(29.4, 0, 9.4))
    world = on_flat(wall, roof, teem.Box((0.8, 30, 0.2), at=(29.6, 0, 7.9)))
    birds, _ = hop(world, (0, 0, 6), (29.4, 0, 8), count=6, rest=1)
    landed = np.zeros(6, bool)
    run_until(
        world,
        lambda: np.logical_or(landed, is_in(birds, "rest") & (feet(birds)[:, 0] > 29), out=landed).all(),
    )
    assert birds.contacts == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_it_goes_around_what_is_put_in_its_way(seed):
    world = on_flat(seed=seed)
    bird, _ = hop(world, (0, 0, 5), (80, 0, 5))
    run_until(world, lambda: bird.positions[0, 0] > 10)
    world.add_solid(teem.Box((3, 3, 60), at=(45, bird.positions[0, 1] / 2, 30)))
    run_until(world, lambda: is_in(bird, "rest")[0], 30)
    assert feet(bird)[0] == pytest.approx((80, 0, 5), abs=0.003) and bird.contacts == 0


def test_birds_without_a_perch_use_the_ground_and_never_share():
    world = on_flat()
    world.add_perch([(10, 0, 5), (-10, 5, 6), (0, 20, 4)])
    birds = world.add("crow", count=12, at=(0, 0), routine={"rest": 1e6})
    run_until(world, lambda: is_in(birds, "rest", "walk").all())
    assert (feet(birds)[:, 2] > 1).sum() == 3 == len(set(world.habitat.perches.holders) - {-1})
    assert np.abs(feet(birds)[feet(birds)[:, 2] < 1, 2]).max() < 0.005


def test_birds_with_nowhere_to_sit_fly_on():
    world = teem.World(seed=1)
    birds = world.add("pigeon", count=20)
    world.run(30)
    assert is_in(birds, "circle").all() and speeds(birds.velocities).min() > 4


@pytest.mark.parametrize("state", ["take_off", "fly", "land", "rest"])
def test_when_its_perch_goes_it_flies_elsewhere(state):
    world = on_flat()
    bird, goal = hop(world, (0, 0, 5), (40, 0, 5), rest=2)
    run_until(world, lambda: is_in(bird, "take_off")[0])
    run_until(world, lambda: is_in(bird, state)[0])
    goal.remove()
    world.add_perch((0, 40, 6), kind="end")
    world.run(0.1)
    run_until(world, lambda: is_in(bird, "rest")[0], 60)
    assert feet(bird)[0] == pytest.approx((0, 40, 6), abs=0.003)


def test_the_old_perch_is_freed_at_take_off_and_the_new_one_when_the_bird_is_removed():
    world = on_flat()
    bird, _ = hop(world, (0, 0, 5), (40, 0, 5))
    assert world.habitat.perches.holders.tolist() == [0, -1]
    run_until(world, lambda: is_in(bird, "take_off")[0])
    assert world.habitat.perches.holders.tolist() == [-1, 0]
    bird.remove([0])
    assert world.habitat.perches.holders.tolist() == [-1, -1]


def plaza(seed, count=60, **routine):
    world = on_flat(seed=seed, tick_rate=30)
    spots = np.indices((14, 14)).reshape(2, -1).T * 0.9 - 6
    world.add_perch(spots + np.random.default_rng(seed).uniform(-0.1, 0.1, spots.shape), kind="plaza")
    return world, world.add("pigeon", count=count, seated=True, routine={"rest": 1e6} | routine)


def test_pigeons_walk_and_peck_on_open_ground():
    world, birds = plaza(1, count=30)
    start, clips = birds.positions, set()
    for _ in range(600):
        world.step(1 / 30)
        clips |= {birds.clip_names[clip] for clip in birds.poses().clip}
        assert np.abs(feet(birds)[:, 2]).max() < 1e-3 and speeds(birds.velocities).max() < 0.5
        assert not birds.velocities[is_in(birds, "rest")].any()
    assert (
        clips - {"preen", "stretch"} == {"idle", "walk", "peck"}
        and np.median(speeds(birds.positions - start)) > 0.7
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_an_alarm_spreads_and_the_flock_wheels_and_settles_again(seed):
    world, birds = plaza(seed)
    world.run(1)
    corner = birds.positions[birds.positions.sum(axis=1).argmin()]
    walker = world.add_threat(corner, radius=1.5)
    world.run(0.1)
    assert 0 < is_in(birds, "take_off").mean() < 0.3 and "flushed" in world.events.kind
    world.run(2)
    walker.remove()
    assert is_in(birds, "circle").mean() > 0.9
    world.run(3.5)
    assert polarization(birds.velocities[is_in(birds, "circle")]) > 0.6
    assert speeds(birds.positions).max() < 60
    run_until(world, lambda: is_in(birds, "rest", "walk").all(), 60)


def test_still_birds_are_scenery():
    world, birds = plaza(1, rest=0, still=True)
    start = birds.positions
    world.add_threat((0, 0, 0), radius=20)
    world.startle((0, 0, 0), 20)
    world.run(20)
    assert np.array_equal(birds.positions, start)


def test_birds_sit_across_a_wire():
    world = on_flat()
    world.add_perch(np.outer(np.arange(40), (0.7, 0, 0)) + np.array([0, 0, 6]), kind="wire")
    birds = world.add("pigeon", count=20, at=(14, 0), seated=True, routine={"rest": 1e6})
    world.run(3)
    is_idle = np.isin(np.take(birds.clip_names, birds.poses().clip), ("idle", "preen", "stretch"))
    assert is_idle.sum() > 15 and np.abs(body_axis(birds.orientations, (1, 0, 0))[is_idle, 1]).min() > 0.9


def test_species_prefer_their_own_kinds():
    shares = {}
    for species in ("sparrow", "gull"):
        world = town("suburb", seed=2, size=300, tick_rate=20)
        world.add(species, count=100, routine={"rest": 3})
        world.run(40)
        perches = world.habitat.perches
        shares[species] = np.isin(perches.kinds[perches.holders >= 0], ["hedge", "fence", "bush"]).mean()
    assert shares["sparrow"] > 0.3 and shares["gull"] < 0.1


def test_a_group_starts_seated_by_region_kind_or_name():
    world = town("suburb", seed=1, size=300)
    perches, sill = world.habitat.perches, world.add_perch([(0, 0, 40), (1, 0, 40)], name="sill")
    near = world.add("pigeon", count=30, at=(20, 20), radius=35, seated=True, name="near")
    wires = world.add("sparrow", count=30, seated="wire")
    named = world.add("crow", count=2, seated={"on": "sill"})
    assert speeds(near.positions[:, :2] - 20).max() <= 35 and is_in(near, "rest").all()
    assert set(perches.kinds[np.isin(perches.holders, wires.ids)]) == {"wire"}
    assert sorted(perches.holders[np.isin(perches.ids, sill.ids)]) == named.ids.tolist()


@pytest.mark.parametrize(
    ("species", "options", "message"),
    [
        ("pigeon", {"count": 3, "seated": True}, "only 2 free perches"),
        ("pigeon", {"count": 1, "seated": "sil"}, "'sill'"),
        ("pigeon", {"count": 1, "seated": {"on": "windo"}}, "'window'"),
        ("pigeon", {"seated": True}, "needs a count"),
        ("starling", {"count": 1, "seated": True, "routine": "flocking"}, "never sits"),
    ],
)
def test_a_seating_that_cannot_be_is_refused(species, options, message):
    world = over(teem.Terrain.flat())
    world.add_perch([(0, 0, 4), (1, 0, 4)], kind="sill", name="window")
    with pytest.raises(teem.TeemError, match=message):
        world.add(species, **options)
    assert not world.groups and (world.habitat.perches.holders == -1).all()


def test_a_town_goes_on_bit_for_bit_after_a_restore_and_on_any_threads():
    world = town("downtown", seed=3, size=300, tick_rate=30, threads=1)
    birds = world.add("pigeon", count=1200, seated=True, routine={"rest": 4})
    world.run(3)
    world.startle(birds.positions[0], 20)
    world.run(0.2)
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()), threads=2)
    for each in (world, twin):
        each.run(8)
    assert twin.state_hash() == world.state_hash()
    holders = world.habitat.perches.holders
    assert np.array_equal(twin.habitat.perches.holders, holders)
    assert np.array_equal(np.sort(holders[holders >= 0]), birds.ids[~np.isnan(birds.targets[:, 0])])


def test_nobody_is_seated_in_a_sealed_room_unless_asked():
    world = on_flat(teem.Box(8, at=(0, 0, 5), hollow=True, perches=False))
    world.add_perch(np.outer(np.arange(-3, 4), (1, 0, 0)) + np.array([0, 0, 4]), name="inside")
    world.add_perch([(20, 0, 4), (22, 0, 4)])
    assert world.add("pigeon", count=2, seated=True).positions[:, 0].min() == 20
    assert world.add("sparrow", count=2, seated={"on": "inside"}).positions[:, 0].max() < 4


def test_in_the_cluster_mode_seated_birds_take_off_and_wheel_about_its_point():
    world, birds = plaza(1, count=20)
    birds.set_mode("cluster", around=(80, 0, 20))
    world.run(30)
    assert is_in(birds, "circle").all() and speeds(birds.positions - (80, 0, 20)).max() < 45
    birds.set_mode("free")
    run_until(world, lambda: is_in(birds, "rest", "walk").all())


def test_pigeons_take_any_dry_ground_and_a_misspelled_kind_gets_a_warning():
    world = on_flat(tick_rate=20)
    with pytest.warns(teem.TeemWarning, match="'benc'.*'bench'"):
        birds = world.add("pigeon", count=5, at=(0, 0), routine={"kinds": {"benc": 1}, "rest": 1e6})
    run_until(world, lambda: is_in(birds, "rest", "walk").all(), 60)


@pytest.mark.parametrize("seed", [1, 2])
def test_birds_that_are_flushed_together_do_not_flap_in_unison(seed):
    world = town("downtown", seed, size=300)
    flock = world.add("pigeon", count=80, seated="plaza")
    world.run(0.5)
    world.startle((0, 0), 1000)
    world.run(0.4)
    for _ in range(30):
        world.step(1 / 60)
        poses = flock.poses()
        is_flapping = np.isin(np.array(flock.clip_names)[poses.clip], ("flap", "climb"))
        if is_flapping.sum() > 60:
            assert abs(np.exp(2j * np.pi * poses.phase[is_flapping]).mean()) < 0.4
    assert is_flapping.sum() > 60
