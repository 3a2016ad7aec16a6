"""The compiled functions by which a host hands over its level."""

import ctypes
import math

import numpy as np
import pytest
from scipy.spatial import cKDTree
from support.collision_checker import Checker
from support.perching_birds import is_in

import teem
from teem.engine.runtime.heap import new_heap, python_function
from teem.engine.spatial.poses import UPRIGHT, pose_from
from teem.habitat import queries
from teem.habitat.shapes import rotation_matrix
from teem.simulation import level
from teem.simulation.clock import Clock
from teem.simulation.environment_data import empty_environment
from teem.simulation.world_settings import WorldSettings

pytestmark = pytest.mark.filterwarnings("ignore::teem.TeemWarning")

NAN = math.nan
SQUARE = np.array([(0, 0, 0), (30, 0, 0), (30, 30, 0), (0, 30, 0)], float)
FACES = [0, 1, 2, 0, 2, 3]
COMB = [(0, 0), (9, 0), (9, 5), (7, 5), (7, 1), (5, 1), (5, 5), (3, 4), (3, 1), (1, 1), (0, 5)]


def pose(at=(0, 0, 0), rotation=0.0):
    return pose_from(at, rotation_matrix(rotation))


def options(at=(0, 0, 0), rotation=0.0, *, name="", perches=True, hollow=False, is_level=False):
    return level.SolidOptions(name, pose(at, rotation), perches, hollow, is_level)


def perches_in(world):
    perches = world.habitat.perches
    return perches.ids.tolist(), perches.positions.tolist(), perches.kinds.tolist()


def is_inside(world, points):
    link = world._state.environment.habitat_data.solids.bvh.current()
    return queries.enclosed(link, np.pad(points, ((0, 0), (0, 1))))


@pytest.mark.parametrize("settings", [{}, {"dimensions": 2, "view": "side"}, {"dimensions": 2}])
def test_props_get_the_perches_and_ids_that_python_s_do(settings):
    ours, theirs = teem.World(**settings), teem.World(**settings)
    state, own = ours._state, [(1.5, 1.0, 0.5), (9, 9, 0)]
    level.add_perches(state, own, "post")
    crate = level.add_box(state, options((1, 0, 0), 10.0), (4, 2, 1))
    level.add_capsule(state, options((0, 9, 0)), (0, 0, 0), (5, 0, 0), 0.2)
    level.add_capsule(state, options((0, -9, 0), hollow=True), (0, 0, 0), (0, 0, 0), 2)
    theirs.add_perch(own, kind="post")
    box = theirs.add_solid(teem.Box((4, 2, 1), at=(1, 0, 0), rotation=10))
    theirs.add_solid(teem.Capsule((0, 0, 0), (5, 0, 0), 0.2, at=(0, 9, 0)))
    theirs.add_solid(teem.Sphere(2, at=(0, -9, 0), hollow=True))
    for rotation in (10.0, 15.0, (90.0, 0.0, 0.0)):
        level.move_solid(state, crate, pose((2, 0, 0), rotation), False)
        box.move((2, 0, 0), rotation=rotation)
        assert perches_in(ours) == perches_in(theirs)
    level.remove_solid(state, crate)
    box.remove()
    assert perches_in(ours) == perches_in(theirs)


def test_a_level_of_triangles_is_as_a_habitat_s_and_pigeons_land_on_it(samples):
    mesh = teem.Mesh.from_file(samples / "level" / "pathfinding_level.glb")
    ours, theirs = teem.World(), teem.World(teem.Habitat(solids=[mesh]))
    level.add_triangles(ours._state, options(is_level=True), mesh.triangles(), [])
    assert np.allclose(ours.habitat.perches.positions, theirs.habitat.perches.positions)
    regions = [each._state.environment.region_for(0) for each in (ours, theirs)]
    assert regions[0].space.box == regions[1].space.box
    assert np.array_equal(regions[0].level.heights.values, regions[1].level.heights.values)
    birds = ours.add(
        "pigeon", count=20, at=ours.habitat.perches.positions.max(axis=0) * (0, 0, 1) + (0, 0, 4)
    )
    ours.run(40)
    assert is_in(birds, "rest").any()
    assert Checker(mesh.triangles()).distances(birds.positions, birds.positions, 1).min() > 0


def test_a_box_that_is_the_level_sets_the_bounds_and_its_plazas_have_no_rows():
    world = teem.World()
    level.add_box(world._state, options((0, 0, -0.5), is_level=True), (40, 40, 1))
    box = world._state.environment.space.box
    assert (box.low[:2], box.high[:2]) == ((-20, -20), (20, 20))
    perches = world.habitat.perches
    seats = perches.positions[perches.kinds == "plaza"]
    gaps, nearest = cKDTree(seats).query(seats, 2)
    east, north, _ = (seats[nearest[:, 1]] - seats).T
    assert len(seats) > 100 and gaps[:, 1].min() > 0.65
    for sides in (4, 6):
        assert abs(np.exp(1j * sides * np.arctan2(north, east)).mean()) < 0.3


def test_the_level_s_perches_give_way_to_what_is_added_later():
    world = teem.World()
    state, perches = world._state, world.habitat.perches
    for x in (0, 6):
        level.add_box(state, options((x, 0, 0), is_level=True), (6, 6, 1))
    ledges = perches.positions[perches.kinds == "ledge"]
    assert not ((np.abs(ledges[:, 0] - 3) < 0.5) & (np.abs(ledges[:, 1]) < 2.5)).any()
    level.add_box(state, options((-3, 0, 1), is_level=True, perches=False), (3, 9, 3))
    assert perches.positions[:, 0].min() > -1.5
    assert not cKDTree(perches.positions).query_pairs(0.65)
    level.set_sea(state, 2.0)
    assert not len(perches)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("count", [4, 5, 8, 9, 11])
def test_an_outline_encloses_what_a_polygon_does(order, count):
    ours, theirs, corners = teem.World(dimensions=2), teem.World(dimensions=2), [*COMB[: count - 1], COMB[-1]]
    corners[-1] = (-1, 5) if count == 11 else (-1, 0.5)
    level.add_outline(ours._state, options(), corners[::order], True, 0.0)
    theirs.add_solid(teem.Polygon(corners))
    points = np.random.default_rng(0).uniform(-2, 10, (2000, 2))
    assert np.array_equal(is_inside(ours, points), is_inside(theirs, points))


def test_a_tile_grid_is_as_a_tile_map():
    cells, settings = np.random.default_rng(1).random((9, 14)) < 0.45, {"dimensions": 2, "view": "side"}
    ours = teem.World(**settings)
    theirs = teem.World(teem.Habitat(tilemap=teem.TileMap(cells, tile_size=2)), **settings)
    level.add_tile_grid(ours._state, options(is_level=True), cells, 14, 2, 0.0)
    points = np.random.default_rng(0).uniform(-2, 30, (3000, 2))
    assert np.array_equal(is_inside(ours, points), is_inside(theirs, points))
    assert ours._state.environment.space.box == theirs._state.environment.space.box
    assert len(ours.habitat.perches) == len(theirs.habitat.perches) > 20


def test_animals_follow_new_bounds_and_water():
    world = teem.World(bounds={"min": (-50, -50, -30), "max": (50, 50, 30)})
    birds, fish = (
        world.add("starling", count=30, at=(0, 0, 15)),
        world.add("sardine", count=30, at=(0, 0, -15)),
    )
    world.run(1)
    level.set_sea(world._state, 0.0)
    level.set_bounds(world._state, (-15, -15, -30), (15, 15, NAN), True)
    world.run(20)
    assert birds.positions[:, 2].min() > 0 > fish.positions[:, 2].max()
    assert np.abs(birds.positions[:, :2]).max() <= 15
    assert all(each.search.period.x == 30 for each in world._state.pipelines.all)


def test_water_that_leaves_fliers_no_air_is_refused():
    world = teem.World(dimensions=2, view="side", bounds={"min": (0, 0), "max": (50, 30)})
    level.set_sea(world._state, 40.0)
    with pytest.raises(teem.TeemError, match="no air to fly in"):
        world.add("sparrow", count=3)
    level.set_sea(world._state, 5.0)
    world.add("sparrow", count=3)
    with pytest.raises(teem.TeemError, match="no air to fly in"):
        level.set_sea(world._state, 40.0)
    assert world._state.environment.space.ground.sea == 5


def test_chunks_hold_animals_up_and_take_them_along():
    world = teem.World()
    birds = world.add("starling", count=40, at=(64, 32, 30))
    for column in (0, 1):
        level.add_chunk(world._state, column, 0, 64, np.full((5, 5), 20), [])
    world.run(3)
    assert birds.positions[:, 2].min() > 20
    staying = birds.ids[birds.positions[:, 0] < 64]
    level.remove_chunk(world._state, 1, 0)
    assert np.array_equal(birds.ids, staying)
    world.run(1)


def test_plants_have_perches_of_their_kinds():
    world = teem.World()
    plants = level.add_plants(world._state, "bed", [3, 0], [(0, 0, 0), (9, 0, 1)], [0.5, 10])
    assert perches_in(world)[1:] == ([[0, 0, 0.5], [9, 0, 11]], ["flower", "tree"])
    level.remove_solid(world._state, plants)
    assert not len(world.habitat.perches)


def test_an_empty_environment_is_as_python_s():
    bounds = {"min": (0, 0), "max": (9, 5), "edge": "wrap"}
    settings = {"dimensions": 2, "view": "side", "bounds": bounds, "day": {"hour": 7}, "seed": -3}
    heap, theirs = new_heap(), teem.World(**settings)._state.environment
    ours = empty_environment(heap, Clock(heap, 60.0, 0.25, 0.0), WorldSettings(**settings))
    assert ours.space[1:] == theirs.space[1:] and ours.seed == theirs.seed
    assert (ours.day.hour, ours.waking_distance) == (7, 400)
    assert ours.region_for(1).space.ground.medium == theirs.region_for(1).space.ground.medium


SKEWED = options()._replace(pose=UPRIGHT._replace(x=(2, 0, 0)))


@pytest.mark.parametrize(
    ("dimensions", "name", "arguments"),
    [
        (3, "add_triangles", (options(), [], [])),
        (3, "add_triangles", (options(), SQUARE, [])),
        (3, "add_triangles", (options(), SQUARE, [0, 1, 4])),
        (3, "add_triangles", (options(), SQUARE, [0, 1, -1])),
        (3, "add_triangles", (options(), SQUARE + NAN, FACES)),
        (3, "add_triangles", (options((math.inf, 0, 0)), SQUARE, FACES)),
        (3, "add_box", (SKEWED, (1, 1, 1))),
        (3, "add_box", (options(), (0, 0, 1))),
        (3, "add_box", (options(), (1, -1, 1))),
        (3, "add_capsule", (options(), (0, 0, 0), (1, 0, 0), 0)),
        (3, "add_outline", (options(), COMB, True, 0.0)),
        (2, "add_outline", (options(), [(0, 0), (1, 1), (2, 2)], True, 0.0)),
        (2, "add_outline", (options(), [(1, 1), (1, 1)], False, 0.0)),
        (2, "add_tile_grid", (options(), [0, 0], 2, 1, 0.0)),
        (2, "add_tile_grid", (options(), [1, 0, 1], 2, 1, 0.0)),
        (2, "add_tile_grid", (options(), [1], 0, 1, 0.0)),
        (3, "add_plants", ("", [6], [0, 0, 0], [1])),
        (3, "add_plants", ("", [0, 0], [0, 0, 0], [1])),
        (3, "add_perches", ([0, 0], "perch")),
        (3, "set_bounds", ((0, 0, 0), (9, 0, 9), False)),
        (3, "set_bounds", ((0, 0, 0), (9, 9, 0), False)),
        (3, "set_bounds", ((0, NAN, 0), (9, 9, 9), False)),
        (3, "set_sea", (math.inf,)),
        (3, "set_lakes", ([1, 2, 3], 2, (0, 0, 0), 1)),
        (3, "set_lakes", ([1, 2], 2, (0, 0, 0), NAN)),
        (3, "add_chunk", (0, 0, 64, [0, 0, 0], [])),
        (3, "add_chunk", (0, 0, 64, [0, 0, 0, NAN], [])),
        (3, "add_chunk", (0, 0, 64, [0, 0, 0, 0], [0, 0, 0, 7])),
        (3, "add_chunk", (-(2**63), 0, 64, [0, 0, 0, 0], [])),
        (2, "add_chunk", (0, 0, 64, [0, 0, 0, 0], [])),
        (3, "remove_chunk", (0, 0)),
    ],
)
def test_what_a_host_gets_wrong_is_refused(dimensions, name, arguments):
    world = teem.World(dimensions=dimensions)
    before = summary(world)
    with pytest.raises(teem.TeemError):
        getattr(level, name)(world._state, *arguments)
    assert summary(world) == before


def summary(world):
    environment = world._state.environment
    habitat, ground = environment.habitat_data, environment.space.ground
    return (
        (world.state_hash(), perches_in(world), list(habitat.perches.kind_names), habitat.perches.next_id),
        (
            [each.pose for each in habitat.solids.all],
            habitat.solids.next_serial,
            len(world._state.landmarks.named),
        ),
        (environment.space.box, ground.sea, ground.exists, len(ground.lakes.values), len(habitat.tiles.all)),
    )


def test_an_edit_changes_nothing_when_memory_runs_out():
    world, left = teem.World(), [math.inf]
    state, heap = world._state, world._state.heap
    signature = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)
    calloc = signature(python_function("PyMem_RawCalloc"))

    @signature
    def allocate(size, count):
        left[0] -= 1
        return calloc(size, count) if left[0] >= 0 else None

    def starved(function, *arguments):
        before = summary(world)
        for allowed in range(10_000):
            left[0] = allowed
            try:
                return function(state, *arguments)
            except MemoryError:
                pass
            finally:
                left[0] = math.inf
            assert summary(world) == before, (function.__name__, allowed)
        raise AssertionError

    usual = heap.allocator
    heap.allocator = usual._replace(allocate=ctypes.cast(allocate, ctypes.c_void_p).value)
    try:
        crate = starved(level.add_box, options((9, 9, 1), name="crate"), (4, 4, 2))
        world.add("pigeon", count=8, seated=True)
        floor = starved(level.add_triangles, options(is_level=True), SQUARE, FACES)
        starved(level.add_capsule, options(is_level=True), (0, 0, 0), (9, 0, 0), 1)
        own = starved(level.add_perches, [(9, 9, 2), (7, 7, 2)], "post")
        starved(level.move_solid, crate, pose((9, 9, 1), 5.0), False)
        starved(level.move_solid, crate, pose((9, 9, 1), (90.0, 0.0, 0.0)), True)
        starved(level.add_plants, "bed", [3], [5, 5, 0], [1])
        starved(level.remove_perches, own)
        starved(level.remove_solid, floor)
        starved(level.set_bounds, (0, 0, NAN), (60, 60, 50), False)
        starved(level.set_sea, -3.0)
        starved(level.set_lakes, [0.5, NAN], 2, (0, 0, 0), 4.0)
        starved(level.add_chunk, 0, 0, 64, np.zeros(9), [])
        starved(level.remove_chunk, 0, 0)
    finally:
        heap.allocator = usual
    world.run(0.1)
