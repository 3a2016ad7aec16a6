"""Random calls on random worlds, and the faults that they have found. tests/soak has many more worlds."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from support.flocks import over, track
from support.invariants import Judge
from support.perching_birds import is_in
from support.random_worlds import calls, hold_promises, numbered_calls, numbered_scene, scenes

import teem
from teem.species.body import foot_depth_of

WRAPPED = teem.Bounds(min=(-20, -20, 0), max=(20, 20, 40), edge="wrap")


@settings(max_examples=12)
@given(scenes(("flat", "lake", "room", "plane")), calls(30))
def test_every_promise_holds(scene, calls):
    hold_promises(scene, calls, presets=("starling", "pigeon", "monarch", "sardine"), most_ticks=40)


def test_particles_among_solids_keep_to_the_plane():
    world = teem.load("vicsek")
    group = world.groups["vicsek"]
    world.add_solid(teem.Box(3, rotation=(20, 30, 0)))
    world.run(100)
    assert not group.positions[:, 2].any()


def test_particles_pass_through_those_of_another_group():
    alone, mixed = teem.load("vicsek"), teem.load("vicsek")
    mixed.add("vicsek", count=100, name="others")
    assert np.array_equal(*(track(world, world.groups["vicsek"], 20) for world in (alone, mixed)))


def test_nobody_comes_round_a_wrapped_edge_into_a_solid():
    wall = teem.Box((8, 60, 100), at=(-23, 0, 0))
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=100), solids=[wall]), bounds=WRAPPED)
    birds = world.add("starling", count=20, at=(15, 0, 20), radius=3, velocities=(10, 0, 0))
    Judge(world).tick(120)
    assert birds.positions[:, 0].min() > -19 and birds.positions[:, 0].max() < 19


def test_nobody_is_shoved_past_a_wrapped_edge():
    wall = teem.Box((8, 60, 100), at=(-23, 0, 0))
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=100), solids=[wall]), bounds=WRAPPED)
    birds = world.add("starling", positions=[(19.5, 0, 20)], velocities=(0, 10, 0))
    plow = world.add_solid(teem.Box(4, at=(17, 0, 20)))
    world.run(1 / 60)
    plow.move((18.5, 0, 20))
    world.run(1 / 60)
    assert birds.positions[0, 0] < 20


@pytest.mark.parametrize("species", ["pigeon", "monarch"])
def test_perches_past_a_wrapped_edge_are_left_alone(species):
    world = over(teem.Terrain.flat(size=100), bounds=WRAPPED, tick_rate=30)
    beyond = world.add_perch([(21, y, 1) for y in range(-10, 10)])
    with pytest.raises(teem.TeemError, match="0 free perches"):
        world.add(species, count=1, seated=True)
    group = world.add(species, count=20, at=(16, 0, 2), radius=2)
    assert not (track(world, group, 12, "targets")[..., 0] > 20).any()
    beyond.move([(19, y, 1) for y in range(-10, 10)])
    sitters = world.add(species, count=1, seated=True, name="sitter")
    beyond.move([(21, y, 1) for y in range(-10, 10)])
    world.run(1 / 30)
    assert not is_in(sitters, "rest").any() and sitters.positions[0, 0] < 20


def cued():
    """A pigeon that sits on one perch, while a cue keeps another for it."""
    world = over(teem.Terrain.flat(size=200), tick_rate=30)
    world.add_perch([(0, 0, 2), (30, 0, 2)])
    bird = world.add("pigeon", count=1, at=(0, 0), seated=True)
    world.add_cue(bird, 12, perch=1)
    world.run(1)
    assert world.habitat.perches.holders.tolist() == [0, 0]
    return world, bird


@pytest.mark.parametrize("change", ["removed", "retuned", "replaced"])
def test_a_perch_that_a_cue_keeps_is_freed_with_its_animal(change):
    world, bird = cued()
    if change == "retuned":
        bird.set(routine="flocking")
    elif change == "removed":
        bird.remove(bird.ids)
    else:
        world.remove(bird)
        world.add("starling", count=1, name="pigeon")
    world.run(12)
    assert (world.habitat.perches.holders == -1).all() and world.cues["cue 1"].miss > 1000


def test_a_perch_that_a_cue_keeps_is_kept_in_a_snapshot():
    cued()[0].save(file := io.BytesIO())
    assert teem.restore(io.BytesIO(file.getvalue())).habitat.perches.holders.tolist() == [0, 0]


def test_the_timeline_passes_over_a_mode_that_its_group_has_lost():
    world = teem.World()
    world.schedule(0.1, "mode", group=world.add("starling", count=1, modes={"tight": {}}), mode="tight")
    world.remove("starling")
    birds = world.add("starling", count=1)
    world.run(0.2)
    assert birds.mode == "free" and np.isclose(world.time, 0.2)


def test_asking_for_forces_changes_nothing_once_a_group_has_gone():
    world = teem.World()
    world.add("starling", count=30, at=(0, 0, 0))
    world.add("falcon", count=1, at=(0, 0, 0))
    world.run(0.3)
    world.remove("falcon")
    before = world.state_hash()
    world.groups["starling"].forces()
    assert world.state_hash() == before


@pytest.mark.parametrize("species", ["helicopter", "pigeon", "monarch"])
@pytest.mark.parametrize("water", [None, teem.Water(level=0)])
def test_nobody_starts_on_a_perch_that_is_sunk_deeper_than_its_legs(species, water):
    ground = teem.Terrain(np.full((2, 2), -20.0 if water else 0.0), size=200)
    world = teem.World(teem.Habitat(ground, water=water))
    body = world.add(species, count=0, name="none").species.body
    world.add_perch((0, 0, -1.1 * foot_depth_of(body)), kind="helipad")
    with pytest.raises(teem.TeemError, match="only 0 free perches suit"):
        world.add(species, count=1, seated="helipad")


def test_helicopters_stay_under_the_top_of_a_box_that_wraps_upward():
    world = teem.World(bounds=teem.Bounds(min=(-200, -200, 0), max=(200, 200, 70), edge="wrap"))
    with pytest.raises(teem.TeemError, match="no room to keep so many apart"):
        world.add("helicopter", count=8, at=(0, 0, 20), radius=1)
    world.add_perch([(-100, 0, 45), (100, 0, 45)], kind="helipad")
    craft = world.add("helicopter", count=1, routine={"rest": 1})
    world.run(120)
    assert "landed" in world.events.kind and craft.positions[0, 2] > 45


def test_a_cued_bird_that_gives_up_its_trip_keeps_its_perch():
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=400)))
    world.add_perch([(0, 0, 3), (60, 0, 3)])
    bird = world.add("pigeon", count=1, at=(0, 0, 3), seated=True)
    world.add_cue(bird, 20, perch=int(world.habitat.perches.ids[1]))
    while bird.positions[0, 0] < 10:
        world.run(0.5)
    world.add_solid(teem.Box((1, 80, 80), at=(45, 0, 0)))
    kinds = []
    while "gave_up" not in kinds and world.time < 19:
        world.run(1 / world.tick_rate)
        kinds += world.events.kind.tolist()
        assert world.habitat.perches.holders[1] == bird.ids[0]
    assert "gave_up" in kinds


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_butterflies_that_stop_landing_sink_no_further_toward_their_flowers(seed):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=40)), seed=seed)
    world.add_perch(np.random.default_rng(seed).uniform(-3, 3, (200, 2)), kind="flower")
    butterflies, judge = world.add("monarch", count=100, at=(0, 0)), Judge(world)
    world.run(10)
    judge.look()
    butterflies.set(routine="flocking")
    judge.look()
    judge.tick(30)


def test_no_fish_comes_round_a_wrapped_edge_into_a_sloping_bed():
    bed = teem.Terrain(np.array([[0.0, 8.0], [0.0, 8.0]]), size=8)
    bounds = teem.Bounds(min=(-3, -3, 0), max=(3, 3, 20), edge="wrap")
    world = teem.World(teem.Habitat(bed, water=teem.Water(level=12)), bounds=bounds)
    places = np.linspace((-2.95, -2.5, 6.5), (-2.95, 2.5, 8), 40)
    world.add("koi", positions=places, velocities=(-0.5, 0, 0))
    Judge(world).tick(30)


def test_a_weight_that_a_mode_no_longer_fades_from_is_forgotten_as_in_a_snapshot():
    posts = [teem.Cylinder(0.5, 200, at=(x, y, 0)) for x in range(-40, 41, 10) for y in range(-40, 41, 10)]
    world = teem.World(teem.Habitat(solids=posts), tick_rate=10)
    birds = world.add("starling", count=50, at=(5, 5, 20), modes={"calm": {}})
    birds.set_mode("calm", blend=0.2)
    birds.set(behaviors={"avoid_solids": 5})
    world.run(0.5)
    birds.set_mode("free")
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()))
    for each in (world, twin):
        each.run(2)
    assert world.state_hash() == twin.state_hash()


@pytest.mark.parametrize(("gap", "is_carried"), [(0.2, False), (2, True)])
def test_a_perch_carries_a_bird_past_a_wall_only_if_its_body_fits(gap, is_carried):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=100)))
    perch = world.add_perch((0, 0, 3))
    bird = world.add("pigeon", count=1, seated=True, routine={"rest": 1000})
    world.add_solid(teem.Box((1, 2, 10), at=(2, 1 + gap * foot_depth_of(bird.species.body), 0)))
    world.run(0.1)
    perch.move((4, 0, 3))
    world.run(1 / world.tick_rate)
    assert (bird.positions[0, 0] > 3) == is_carried


def test_a_turning_box_shoves_no_bee_round_to_the_far_side_of_a_ball():
    assert hold_promises(numbered_scene(260), numbered_calls(260, 80)) > 0
