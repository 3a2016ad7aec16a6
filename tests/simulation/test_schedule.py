"""A tick is a list of steps, and an edit binds anew only what it has changed."""

import gc
import io

import pytest

import teem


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
def rebound(world):
    """Gives the names of the groups whose schedules are made anew by an edit and the next tick."""

    def schedules():
        return {each.group.name: each.steps for each in world._state.pipelines.all}

    def rebound(edit):
        before = schedules()
        edit()
        world.step(1 / world.tick_rate)
        return {name for name, steps in schedules().items() if steps is not before.get(name)}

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
def test_a_group_minds_only_the_groups_that_are_near(edge):
    world = teem.World(bounds=teem.Bounds(min=(0, 0, 0), max=(4000, 400, 400), edge=edge), threads=1)
    for x in (0.5, 1000, 2000, 2001, 3000, 3999.5):
        world.add("starling", name=str(x), positions=[(x, 200, 200)], velocities=(0, 10, 0))
    dodging = set()
    for _ in range(12):
        world.step(1 / 60)
        dodging |= {name for name, group in world.groups.items() if group.forces()["avoid_others"].any()}
    assert dodging == {"2000", "2001"} | ({"0.5", "3999.5"} if edge == "wrap" else set())


@pytest.mark.parametrize(
    "change", [{"behaviors": {"cohesion": 1}}, {"scale": 1.5}, {"body": {"span": 2}}], ids=str
)
def test_retuning_binds_only_that_group(world, rebound, change):
    assert rebound(lambda: world.groups["gull"].set(**change)) == {"gull"}


def test_a_removed_group_is_freed_while_another_sleeps(world):
    world.run(0.2)
    table, heap = world.groups["starling"]._group.table._address, world._state.heap
    world.observer = 5000, 0, 0
    world.run(0.3)
    assert not any(group.is_awake.any() for group in world.groups.values())
    world.remove("starling")
    gc.collect()
    heap._owner.collect(heap._owner)
    assert not heap.holds(table)


def test_prey_that_starts_to_flutter_is_left_alone_as_in_a_restored_world(world):
    world.run(1)
    for name in ("starling", "escort"):
        world.groups[name].set(flutter={})
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()))
    world.run(3), twin.run(3)
    assert twin.state_hash() == world.state_hash()
