"""Behaviors that users write."""

import io

import numpy as np
import pytest
from support.flocks import only, track, turn_rates

import teem


@teem.behavior(memory={"age": 0.0, "luck": (0.0, 0.0)})
def aging(animals, rate=1.0):
    animals.memory["age"] += rate * animals.dt
    animals.memory["luck"] = animals.random(2)
    return (animals.random(3) - 0.5) * animals.memory["age"][:, None]


def test_a_behavior_can_ask_for_a_turn():
    @teem.behavior
    def swerve(animals, rate=20.0):
        return teem.Steer(turn=rate)

    world = teem.World()
    bird = world.add(only({"bank_sink": 0}, swerve={"rate": -45}), count=1)
    assert turn_rates(track(world, bird, 2, "velocities"), 60)[-1] == pytest.approx(-45, abs=0.1)


def test_memory_follows_adding_removing_and_saving():
    world = teem.World(seed=1)
    flock = world.add("starling", count=50, behaviors={"aging": {"rate": 2}})
    world.run(1.5)
    flock.remove(flock.ids[:48])
    flock.add(count=1)
    world.run(0.5)
    assert flock.memory["aging.age"] == pytest.approx([4, 4, 1])
    assert len(np.unique(flock.memory["aging.luck"])) == 6
    file = io.BytesIO()
    world.save(file)
    restored = teem.restore(file, functions=[aging])
    for each in (world, restored):
        each.run(1)
    assert restored.state_hash() == world.state_hash()


def test_its_settings_are_checked_like_any_others():
    for settings, named in (({"rat": 1}, "did you mean 'rate'"), ({"rate": np.nan}, r"aging\.rate")):
        with pytest.raises(teem.TeemError, match=named):
            teem.World().add("starling", count=1, behaviors={"aging": settings})


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (lambda animals: np.where(animals.ids[:, None] == 7, np.nan, np.zeros(3)), "NaN.*id 7"),
        (lambda animals: teem.Steer(turn=np.inf), "turn"),
        (lambda animals: np.zeros((3, 3)), r"shape \(3, 3\)"),
        (lambda animals: None, "NoneType"),
    ],
)
def test_a_bad_answer_names_the_behavior_and_infects_nobody(answer, fault):
    teem.behavior(answer, name="faulty")
    worlds = teem.World(), teem.World()
    flocks = [world.add("starling", count=20, behaviors={"aging": 1}) for world in worlds]
    flocks[0].set(behaviors={"faulty": 1})
    with pytest.raises(teem.TeemError, match=f"'faulty' of group 'starling'.*{fault}"):
        worlds[0].step(1 / 60)
    flocks[0].set(behaviors={"faulty": False})
    for world in worlds:
        world.run(1)
    assert worlds[0].state_hash() == worlds[1].state_hash()


def test_a_tick_that_failed_is_tried_again_as_if_it_had_not():
    failures = []

    @teem.behavior
    def flaky(animals):
        if failures:
            raise failures.pop()
        return (0, 0, 1)

    def final_hash(fails):
        world = teem.World(teem.Habitat(teem.Terrain.flat()), seed=1, threads=1)
        perch, threat = world.add_perch((20, 0, 5)), world.add_threat((0, 0, 30), 20)
        world.add("pigeon", count=1, seated="perch")
        world.add("starling", count=30, at=(0, 0, 30), behaviors={"flaky": 1})
        world.add_cue("starling", 12, at=(80, 0, 40))
        for frame in range(40):
            threat.move((frame * 0.1, 0, 30))
            perch.move((20 + frame * 0.01, 0, 5))
            if fails:
                failures.append(ValueError())
                with pytest.raises(ValueError):
                    world.run(1 / 60)
            world.run(1 / 60)
        return world.state_hash()

    assert final_hash(True) == final_hash(False)


def test_the_world_cannot_be_edited_from_inside_a_tick():
    @teem.behavior
    def meddle(animals):
        flock.remove([0])

    world = teem.World()
    flock = world.add(only(meddle=1), count=3)
    with pytest.raises(teem.TeemError, match="middle of a tick"):
        world.run(1)
    assert len(flock) == 3


def test_a_built_in_name_is_refused():
    with pytest.raises(teem.TeemError, match="built-in"):
        teem.behavior(aging, name="cohesion")
