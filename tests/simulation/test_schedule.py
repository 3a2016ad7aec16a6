"""A tick is a list of steps, and an edit binds anew only what it has changed."""

import functools
import gc
import io
import weakref

import numpy as np
import pytest

import teem
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.schedule import Call
from teem.simulation.pipeline.search import NeighborSearch
from teem.species.presets import built_in


@pytest.fixture
def world():
    world = teem.World(teem.Habitat(teem.Terrain.flat()), wind=teem.Wind(speed=1), threads=1)
    world.add_perch([(x, 0, 2) for x in range(20)])
    for species in ("starling", "pigeon", "monarch", "gull", "falcon"):
        world.add(species, count=5, at=(0, 0))
    world.add("starling", name="escort", count=5, at=(0, 0), behaviors={"follow_leader": {"group": "gull"}})
    world.run(0.1)
    return world


@pytest.fixture
def rebound(world, monkeypatch):
    """Gives the names of the groups that have rules bound to their columns by an edit and the next tick."""

    def arrays_in(value):
        if isinstance(value, tuple):
            return [array for each in value for array in arrays_in(each)]
        return [value] if isinstance(value, np.ndarray) else []

    def rebound(edit):
        bound, bind = [], Rule.bind

        def noting(rule, *arguments):
            bound.extend(arrays_in(arguments))
            return bind(rule, *arguments)

        with monkeypatch.context() as patch:
            patch.setattr(Rule, "bind", noting)
            edit()
            world.step(1 / world.tick_rate)
        velocities = {name: group._group.table.flat("velocity") for name, group in world.groups.items()}
        return {
            name for name, own in velocities.items() if any(np.shares_memory(own, each) for each in bound)
        }

    return rebound


def test_a_change_of_wind_binds_nothing(world, rebound):
    assert rebound(lambda: setattr(world, "wind", teem.Wind(speed=6, direction=0))) == set()
    world.run(2)
    assert (world.groups["starling"]._group.table["carried"][:, 1] < -1).all()


def test_a_newcomer_binds_only_its_own_rules(world, rebound):
    assert rebound(lambda: world.add("crow", count=3, at=(0, 0))) == {"crow"}
    assert rebound(lambda: world.remove("crow")) == set()


def test_a_change_of_looks_binds_nothing(world, rebound):
    gulls = world.groups["gull"]
    assert rebound(lambda: gulls.set(body={"color": "#ff0000", "color_spread": 0})) == set()
    assert (gulls.poses().color == (1, 0, 0)).all()


@pytest.mark.parametrize("edge", ["turn", "wrap"])
def test_a_group_searches_only_the_groups_that_are_near(edge, monkeypatch):
    world = teem.World(bounds=teem.Bounds(min=(0, 0, 0), max=(4000, 400, 400), edge=edge), threads=1)
    for x in (5, 1000, 2000, 2010, 3000, 3995):
        world.add("starling", name=str(x), count=20, at=(x, 200, 200), radius=3)
    searched, nearest_to = set(), NeighborSearch.nearest_to

    def noting(search, places, reach):
        searched.add(search._group.name)
        return nearest_to(search, places, reach)

    monkeypatch.setattr(NeighborSearch, "nearest_to", noting)
    world.run(0.2)
    assert searched == {"2000", "2010"} | ({"5", "3995"} if edge == "wrap" else set())


@pytest.mark.parametrize(
    "change", [{"behaviors": {"cohesion": 1}}, {"scale": 1.5}, {"body": {"span": 2}}], ids=str
)
def test_retuning_binds_only_that_group(world, rebound, change):
    assert rebound(lambda: world.groups["gull"].set(**change)) == {"gull"}


def test_a_removed_group_is_freed_while_another_sleeps(world):
    world.run(0.2)
    table = weakref.ref(world.groups["starling"]._group.table)
    world.observer = 5000, 0, 0
    world.run(0.3)
    assert not any(group.is_awake.any() for group in world.groups.values())
    world.remove("starling")
    gc.collect()
    assert table() is None


def test_prey_that_starts_to_flutter_is_left_alone_as_in_a_restored_world(world):
    world.run(1)
    for name in ("starling", "escort"):
        world.groups[name].set(flutter={})
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()))
    world.run(3), twin.run(3)
    assert twin.state_hash() == world.state_hash()


@pytest.mark.parametrize("species", sorted(built_in("species")))
def test_no_step_hides_its_arguments_in_a_closure(species):
    world = teem.World(threads=1)
    world.add("falcon", name="predator", count=1, at=(0, 0, 50))
    group = world.add(species, count=2, at=(0, 0, 50))
    schedule = world._state.pipelines[group._group].schedule()
    steps = [step for stage in schedule.steps for step in stage]
    assert steps
    for function in (step.function for step in steps if isinstance(step, Call)):
        assert not isinstance(function, functools.partial)
        assert "<" not in function.__qualname__
