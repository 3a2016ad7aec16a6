"""Spawning as a C program meets it, with none of Python's checks before it."""

import ctypes
import itertools
import math

import numpy as np
import pytest

import teem
from teem.engine.native.encoding import encoded
from teem.engine.runtime.heap import Allocator
from teem.engine.vectors import Vec
from teem.simulation.spawning.request import DEFAULT_REQUEST, MOST_ANIMALS, default_request
from teem.simulation.spawning.spawner import spawn, spawn_on_tile

NAN, INF = math.nan, math.inf


def yard():
    world = teem.World(teem.Habitat(terrain=teem.Terrain.flat(size=400), plants=False))
    world.add_solid(teem.Box(size=(10, 10, 10), at=(50, 0, 5)))
    world.add_perch([(x, 20, 5) for x in range(40)], kind="wire")
    world.add_perch([(x, -60, 0) for x in range(-150, 151, 50)], kind="helipad")
    return world


def spawn_in(world, group, **fields):
    state = world._state
    return spawn(state.roster, state.environment, group._group, DEFAULT_REQUEST._replace(**fields))


def facts(world):
    state = world._state
    holders = state.environment.habitat.perches.listed_holders.tolist()
    return world.state_hash(), state.roster.next_id, len(state.log.pending.ids), holders


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"count": -2}, "count: should be from 0"),
        ({"count": 2**62}, "count: should be from 0"),
        ({"count": MOST_ANIMALS}, "would pass the limit"),
        ({"count": 1, "at": Vec(0, NAN, 5)}, "at: .* finite"),
        ({"count": 1, "at": Vec(INF, 0, 5)}, "at: .* finite"),
        ({"count": 1, "at": Vec(0, 0, -1e300)}, "at: .* finite"),
        ({"count": 1, "at": Vec(900, 0, NAN)}, r"at: \(900, 0\) is outside the bounds"),
        ({"count": 1, "radius": -1}, "radius: should be"),
        ({"count": 1, "radius": INF}, "radius: should be"),
        ({"radius": 5}, "count: is required"),
        ({"positions": [0, 0, 5, 1]}, "three numbers a row"),
        ({"positions": [0, 0, 5, NAN, 0, 5]}, r"positions: row 1 is \(nan, 0, 5\)"),
        ({"positions": [0, 0, 5, 50, 0, 5]}, "inside a solid"),
        ({"positions": [0, 0, -3]}, r"which is at z = 0\.0 there"),
        ({"positions": [0, 0, 5], "count": 2}, "has 1 rows for 2"),
        ({"positions": [0, 0, 5], "radius": 2}, "not both"),
        ({"count": 3, "velocities": [1, 0, 0] * 2}, "has 2 rows for 3"),
        ({"count": 3, "velocities": [1, 0, NAN]}, "velocities: row 0"),
        ({"is_seated": True}, "needs a count"),
        ({"count": 1, "is_seated": True, "kinds": encoded("wire")}, "list of names"),
        ({"count": 1, "is_seated": True, "kinds": encoded(["wyre"])}, "no perch is of the kind 'wyre'"),
        ({"count": 41, "is_seated": True, "kinds": encoded(["wire"])}, "only 40 free perches"),
        ({"count": 1, "is_seated": True, "among": [-7, 2**60], "is_among": True}, "only 0 free perches"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(fields, message):
    world = yard()
    group = world.add("crow", count=2)
    before = facts(world)
    with pytest.raises(teem.TeemError, match=message):
        spawn_in(world, group, **fields)
    assert facts(world) == before


def test_a_request_may_mix_places_on_the_map_with_full_ones():
    world = yard()
    group = world.add("crow", count=0)
    assert spawn_in(world, group, positions=[0, 0, 7, 9, 9, NAN], velocities=[0, 3, 0]) == 2
    assert group.positions[0].tolist() == [0, 0, 7]
    assert group.positions[1, 2] > 1
    assert group.velocities.tolist() == [[0, 3, 0]] * 2
    assert repr(default_request()) == repr(DEFAULT_REQUEST)


def test_only_a_loaded_tile_is_filled_and_only_for_a_group_that_comes_with_tiles():
    world = teem.World(teem.Habitat(terrain=teem.Tiles.pushed()))
    state = world._state
    wild, counted = world.add("starling"), world.add("crow", count=0)
    with pytest.raises(teem.TeemError, match=r"tile \(3, -4\) is not loaded"):
        spawn_on_tile(state.roster, state.environment, wild._group, 3, -4)
    with pytest.raises(teem.TeemError, match="doesn't come with tiles"):
        spawn_on_tile(state.roster, state.environment, counted._group, 0, 0)


@pytest.mark.parametrize(
    ("species", "fields"),
    [
        ("starling", {"count": 500}),
        ("starling", {}),
        ("crow", {"count": 30, "is_seated": True}),
        ("helicopter", {"count": 2}),
        ("helicopter", {"count": 20}),
    ],
)
def test_nothing_changes_whichever_allocation_fails(species, fields):
    world, untroubled = yard(), yard()
    group = world.add(species, count=1)
    spawn_in(untroubled, untroubled.add(species, count=1), **fields)
    heap, before, left = world._state.heap, facts(world), [0]
    usual, signature = heap.allocator, ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t)

    @signature
    def allocate(size, context):
        left[0] -= 1
        return signature(usual.allocate)(size, context) if left[0] >= 0 else 0

    for allowed in itertools.count():
        heap.drop_scratch()
        left[0] = allowed
        heap.allocator = Allocator(ctypes.cast(allocate, ctypes.c_void_p).value, usual.free, usual.context)
        try:
            spawn_in(world, group, **fields)
            break
        except MemoryError:
            pass
        finally:
            heap.allocator = usual
        assert facts(world) == before
    assert allowed > 5
    assert facts(world) == facts(untroubled)
    assert np.isfinite(group.positions).all()
