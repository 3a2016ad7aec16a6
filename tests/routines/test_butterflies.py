"""Fluttering, landing, resting and courting."""

import io

import numpy as np
import pytest
from support.butterflies import PRESETS, meadow_by_woods, study
from support.flocks import SEEDS, body_axis, over, run_until, speeds, track, turn_rates

import teem
from teem.species.body import foot_depth_of

ALOFT = {"explore": 1e6, "settle": 0, "meeting": 0}


def grass(**settings):
    return teem.World(
        teem.Habitat(teem.Terrain.flat(size=300), biomes=teem.Biomes(everywhere="meadow")), **settings
    )


def is_in(group, state):
    return group.states == group.state_names.index(state)


@pytest.mark.parametrize(("seed", "species"), list(enumerate(PRESETS)))
def test_approaches_are_roundabout_and_end_in_a_soft_landing(seed, species):
    world = meadow_by_woods(seed)
    found = study(world, world.add(species, count=150), 50)
    assert len(found.seconds) > 150
    assert found.given_up == found.crossings == 0
    assert np.median(found.detours) >= 1.3
    assert found.touchdown_gaps.max() < 0.01
    assert found.touchdown_speeds.max() < 0.3
    assert found.jumps.max() < 0.45


@pytest.mark.parametrize("tick_rate", [10, 30, 144])
def test_landings_hold_at_any_tick_rate(tick_rate):
    world = meadow_by_woods(1, tick_rate=tick_rate)
    found = study(world, world.add("monarch", count=80), 40)
    assert len(found.seconds) > 60
    assert found.crossings == 0
    assert found.touchdown_gaps.max() < 0.01
    assert found.touchdown_speeds.max() < 0.3


@pytest.mark.parametrize("offset", [(0, 0, 2.5), (0, 0, -2.5), (0.1, 0, -1.8), (2, 0, 0)])
def test_a_perch_straight_above_or_below_is_reached_without_bobbing(offset):
    world = grass(seed=1)
    world.add_perch(np.add((0, 0, 4), offset))
    keen = {"explore": 0, "ground": 0, "settle": 0, "rest": 1e6}
    one = world.add(
        "cabbage_white",
        positions=[(0, 0, 4)],
        routine=keen,
        behaviors={"stay_home": {"radius": 1}, "height_band": 0},
    )
    distances = speeds(track(world, one, 60)[:, 0] - one.targets[0])
    assert is_in(one, "rest").all()
    assert (np.diff(distances[(distances > 0.3).nonzero()[0][-1] :]) <= 1e-9).all()


def test_drift_keeps_its_limits_and_an_upright_body_and_has_no_jump_in_acceleration():
    steps = []
    for tick_rate in (60, 240):
        world = grass(seed=1, tick_rate=tick_rate)
        group = world.add("butterfly", count=100, at=(0, 0), flutter={"weave": 0}, routine=ALOFT)
        world.run(2)
        path, flight = track(world, group, 15), group.species.flight
        velocities = np.diff(path, axis=0) * tick_rate
        assert (
            flight.min_speed - 0.01 < speeds(velocities).min() and speeds(velocities).max() < flight.max_speed
        )
        assert np.abs(velocities[..., 2]).max() <= flight.max_climb + 0.01
        assert np.abs(turn_rates(velocities, tick_rate)).max() <= flight.max_turn * 1.01
        assert path[..., 2].min() > 0.2 and path[..., 2].max() < 3.2
        assert body_axis(group.orientations, (0, 0, 1))[:, 2].min() > 0.65
        steps.append(speeds(np.diff(velocities, 2, axis=0)).max() * tick_rate)
    # Only a continuous acceleration changes less in a shorter tick.
    assert steps[1] < 0.4 * steps[0]


def test_the_weave_follows_its_formula_with_a_phase_of_each_animals_own():
    world = grass(seed=1)
    group = world.add("butterfly", count=50, at=(0, 0), flutter={"drift": 0, "weave": 1}, routine=ALOFT)
    asides = []
    for _ in range(600):
        left = np.cross((0, 0, 1), body_axis(group.orientations, (1, 0, 0)))
        world.step(1 / 60)
        asides.append((group.velocities * left).sum(axis=1) / np.linalg.norm(left, axis=1))
    time = np.arange(600)[:, None] / 60
    basis = np.hstack([np.sin(6 * time), np.cos(6 * time), np.sin(11 * time), np.cos(11 * time)])
    parts = np.linalg.lstsq(basis, np.array(asides), rcond=None)[0]
    phases = np.arctan2(parts[1], parts[0]) % (2 * np.pi)
    assert np.allclose(
        asides, 0.6 * np.sin(6 * time + phases) + 0.3 * np.sin(11 * time + 1.7 * phases), atol=2e-3
    )
    assert abs(np.exp(1j * phases).mean()) < 0.35


def test_a_weave_hugs_the_terrain():
    terrain = teem.Terrain.hills(size=300, height_range=(0, 25))
    world = over(terrain, seed=1)
    path = track(
        world,
        world.add("butterfly", count=100, at=(0, 0), radius=80, flutter={"drift": 0}, routine=ALOFT),
        30,
    )
    heights = path[300:, :, 2] - terrain.height(path[300:])
    assert np.percentile(heights, [1, 99]) == pytest.approx([0.6, 1.6], abs=0.35)


def test_wings_are_out_of_step_and_beat_faster_with_speed():
    world = grass(seed=1)
    group = world.add("cabbage_white", count=600, at=(0, 0), radius=6, routine=ALOFT)
    world.run(5)
    before, rows = group.poses().phase, group.neighbors[:, 0]
    assert abs(np.exp(2j * np.pi * (before - before[rows])).mean()) < 0.12
    world.run(1 / 60)
    beats = (group.poses().phase - before) % 1 * 60
    assert np.median(beats) == pytest.approx(11.5, rel=0.1)
    assert np.corrcoef(beats, speeds(group.velocities))[0, 1] > 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_it_lands_fans_its_wings_and_leaves_straight_up(seed):
    world = grass(seed=seed)
    one, story = world.add("monarch", count=1, at=(0, 0)), []
    for _ in range(90 * 60):
        if len(story) > 1 and story[-2][0] == "take_off" != story[-1][0]:
            break
        world.run(1 / 60)
        pose = one.poses()
        story.append(
            (one.state_names[one.states[0]], one.clip_names[pose.clip[0]], pose.phase[0], *one.positions[0])
        )
    states, clips, phases, x, y, z = map(np.array, zip(*story, strict=True))
    assert [each for each in dict.fromkeys(states) if each != "search"] == [
        "explore",
        "approach",
        "rest",
        "take_off",
    ]
    assert [each for each in dict.fromkeys(clips) if each != "glide"] == [
        "flap",
        "landing",
        "idle",
        "take_off",
    ]
    assert phases[(states == "rest").argmax()] == pytest.approx(0.7, abs=0.1)
    fanning = np.diff(phases[clips == "idle"]) % 1 * 60 * 2 * np.pi
    assert 1.6 < np.median(fanning) < 3.8 and np.ptp(fanning) < 2.5e-3
    leaving = clips == "take_off"
    assert np.ptp(z[leaving]) > 0.1 and np.ptp(x[leaving]) + np.ptp(y[leaving]) < 1e-3


def test_with_no_destination_it_keeps_wandering_and_avoids_the_buildings():
    blocks = [teem.Box((4, 4, 30), at=(x, y, 0)) for x in (-8, 0, 8) for y in (-8, 0, 8)]
    world = teem.World(
        teem.Habitat(teem.Terrain.flat(size=200), biomes=teem.Biomes(everywhere="city"), solids=blocks)
    )
    group = world.add("butterfly", count=100, at=(4, 4), radius=6)
    world.run(60)
    assert not {"landed", "gave_up"} & set(world.events.kind)
    assert group.contacts < 0.001 * 100 * 3600


def test_an_approach_that_cannot_end_is_given_up_cleanly():
    world = grass(seed=1)
    world.add_perch((0, 0, 1))
    one = world.add(
        "monarch",
        count=1,
        at=(4, 0),
        routine={"ground": 0, "settle": 0, "patience": 20},
        behaviors={"stay_home": {"radius": 2}},
    )
    run_until(world, lambda: is_in(one, "approach")[0])
    world.add_solid(teem.Box(1, at=(0, 0, 1), hollow=True, perches=False))
    world.run(21)
    assert world.events.kind.tolist() == ["gave_up"]
    assert world.habitat.perches.holders.tolist() == [-1]
    assert np.isnan(one.targets).all() and not one.pulls.any()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_perch_is_shared_and_none_leaks(seed):
    world = grass(seed=seed)
    world.add_perch([(x, y, 0.8) for x in (-2, 0, 2) for y in (-2, 0, 2)], kind="flower")
    world.add_perch((1, 1, 0.8), kind="post")
    keen = {"explore": 0.5, "rest": 2, "ground": 0, "settle": 0, "kinds": ["flower"]}
    group, landings = world.add("butterfly", count=80, at=(0, 0), radius=5, routine=keen), 0
    for _ in range(300):
        world.run(0.2)
        landings += (world.events.kind == "landed").sum()
        holders = world.habitat.perches.holders
        assert (
            sorted(holders[holders >= 0])
            == group.ids[is_in(group, "approach") | is_in(group, "rest")].tolist()
        )
        assert holders[-1] == -1
    assert landings > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_a_pair_that_meets_spirals_upward_chases_and_parts(seed):
    world = grass(seed=seed)
    group = world.add(
        "cabbage_white",
        count=12,
        at=(0, 0),
        radius=2,
        routine={"explore": 1e6, "settle": 0, "court_every": 20},
        behaviors={"stay_home": {"radius": 2}},
    )
    run_until(world, lambda: "courted" in world.events.kind)
    pair = world.events.id[:2]
    spiral = track(world, group, 2.9)[:, pair]
    between = (spiral[:, 0] - spiral[:, 1])[60:]
    assert speeds(between).max() < 0.9
    assert np.ptp(np.unwrap(np.arctan2(between[:, 1], between[:, 0]))) > 2 * np.pi
    assert (spiral[-1, :, 2] - spiral[0, :, 2]).mean() > 0.8
    chase = track(world, group, 2.9)[:, pair]
    assert is_in(group, "chase")[pair].all()
    assert speeds(chase[:, 0] - chase[:, 1]).max() < 1.5 < speeds(np.diff(chase[:, 0], axis=0)).sum() / 2
    world.run(0.4)
    assert is_in(group, "explore")[pair].all()


@pytest.mark.parametrize("shy", [False, True])
def test_only_shy_ones_mind_the_player(shy):
    world = grass(seed=1)
    group = world.add("butterfly", count=200, at=(0, 0), radius=8, behaviors={"avoid_threats": {"shy": shy}})
    world.run(20)
    world.add_threat((0, 0, 1), radius=6)
    world.run(8)
    assert (speeds(group.positions - (0, 0, 1)) < 3).any() != shy


@pytest.mark.parametrize("seed", SEEDS)
def test_they_start_in_clusters_in_their_biomes_and_stay_near(seed):
    terrain = teem.Terrain.landscape(size=1500, seed=seed, feature_size=250)
    world = teem.World(teem.Habitat(terrain, plants=False), seed=seed)
    group = world.add("common_blue", spawn={"density": 1500})
    assert len(set(world.habitat.biome(np.random.default_rng(0).uniform(-750, 750, (2000, 2))))) >= 4
    assert set(world.habitat.biome(group.positions)) <= {"meadow", "forest"}
    assert (terrain.height(group.positions) > terrain._water.level(group.positions)).all()
    world.run(45)
    assert np.isin(world.habitat.biome(group.positions), ["meadow", "forest"]).mean() > 0.99
    assert speeds((group.positions - group.memory["stay_home.place"])[:, :2]).max() < 30
    assert (group.positions[:, 2] > world.habitat.surface(group.positions)).all()


def test_a_map_without_their_biomes_says_what_to_change():
    world = teem.World(teem.Habitat(teem.Terrain.flat(), biomes=teem.Biomes(everywhere="desert")))
    with pytest.raises(teem.TeemError, match=r"only desert.*spawn\.biomes"):
        world.add("monarch", count=10)
    assert len(world.add("monarch", count=10, at=(0, 0))) == 10


def test_presets_and_tints_are_mixed_by_weight_in_one_group():
    world = grass()
    group = world.add({"morpho": 1, "common_blue": 3}, count=2000, name="mix", routine=ALOFT)
    world.run(4)
    poses = group.poses()
    assert list(group.bodies) == ["morpho", "common_blue"]
    assert poses.kind.mean() == pytest.approx(0.75, abs=0.03)
    assert np.abs(poses.size - 1).max() <= 0.081
    world.run(1 / 60)
    beats = (group.poses().phase - poses.phase) % 1 * 60
    assert [np.median(beats[poses.kind == kind]) for kind in (0, 1)] == pytest.approx([5.5, 14], rel=0.12)
    tints = world.add("butterfly", count=2200, body={"color_spread": 0}).poses().color
    assert sorted(np.unique(tints, axis=0, return_counts=True)[1]) == pytest.approx(
        [200, 400, 400, 600, 600], rel=0.15
    )
    with pytest.raises(teem.TeemError, match="two groups"):
        world.add({"monarch": 1, "bat": 1}, count=1)


def test_a_meadow_repeats_for_any_threads_and_across_a_snapshot():
    whole, cut, file = teem.load("meadow", threads=2), teem.load("meadow", threads=1), io.BytesIO()
    for world in (whole, cut):
        world.observer = (-215, 0, 0)
        world.run(25)
    cut.save(file)
    cut = teem.restore(file)
    for world in (whole, cut):
        world.run(10)
    assert {"landed", "took_off", "courted"} <= set(whole.events.kind)
    assert cut.state_hash() == whole.state_hash()


def test_in_2d_they_court_and_land_without_leaving_the_plane():
    world = teem.World(dimensions=2, seed=1)
    world.add_perch([(3, 0, 2), (0, 3, 2)])
    group = world.add("monarch", count=50, at=(0, 0), radius=4, behaviors={"stay_home": {"radius": 3}})
    world.run(65)
    assert {"courted", "landed", "took_off"} <= set(world.events.kind)
    assert not group.positions[:, 2].any() and not world.events.position[:, 2].any()


def test_with_no_terrain_they_start_over_a_meshs_floor_and_land_on_it():
    islands = np.concatenate([teem.Box((30, 30, 1), at=(x, x, 5 + x / 10)).triangles() for x in (-30, 30)])
    world = teem.World(teem.Habitat(solids=[teem.Mesh(islands)]), seed=1)
    group = world.add("monarch", count=100, spawn={"cluster_radius": 0.5})
    assert (np.abs(np.abs(group.positions[:, :2]) - 30) < 16.5).all()
    assert (group.positions[:, 0] * group.positions[:, 1] > 0).all()
    world.run(40)
    landings = world.events.position[world.events.kind == "landed"]
    assert len(landings) > 40
    assert np.allclose(
        landings[:, 2], np.where(landings[:, 0] > 0, 8.5, 2.5) + foot_depth_of(group.species.body), atol=0.005
    )


@pytest.mark.parametrize(
    "setting",
    [
        {"flutter": {"sway": (1e30, 1)}},
        {"flutter": {"sway_rate": (1e300, 1)}},
        {"flight": {"agility": 1e-300}},
    ],
)
def test_numbers_that_would_overflow_are_refused(setting):
    with pytest.raises(teem.TeemError, match=next(iter(setting))):
        grass().add("monarch", count=1, **setting)
