"""Layers, the sea and lakes."""

import json

import numpy as np
import pytest
from scipy import ndimage, spatial

from teem.errors import TeemError
from teem.habitat.layer import Layer
from teem.habitat.terrain import Terrain
from teem.habitat.water import Lake, Water, water_map_of
from teem.habitat.water_map import WaterMap

SQUARE = [[0, 0], [10, 0], [10, 10], [0, 10]]
# With row 0 south, the neighbors along the triangles' edges.
MESH_EDGES = [[1, 1, 0], [1, 1, 1], [0, 1, 1]]


def sample_points(terrain):
    rows, columns = terrain.grid.shape
    return np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1) * terrain.spacing + terrain.origin


def two_bowls():
    x, y = np.meshgrid(np.linspace(-100, 100, 101), np.linspace(50, -50, 51))
    return Terrain(np.hypot(np.abs(x) - 50, y) / 2, size=(200, 100))


def test_a_layer_gives_the_containing_cell_and_clamps():
    layer = Layer(np.array([[1, 2, 3], [4, 5, 6]], np.uint8), (10, -4), (2, 4))
    points = [[10, -4], [11.99, -0.01], [12, -4], [12, 0], [15.9, 3.9], [-np.inf, 1e300], [99, -99]]
    assert layer.at(points).tolist() == [1, 1, 2, 5, 6, 4, 3]
    assert layer.at((13, 1, 99)) == 5
    assert layer.values.flags.c_contiguous and not layer.values.flags.writeable


def test_the_sea_is_everywhere_or_nowhere():
    assert water_map_of(Water(level=3), None).level([[0, 0], [1e6, 5]]).tolist() == [3, 3]
    dry = water_map_of(Water(), Terrain.flat())
    assert dry.lakes is None and dry.sea == dry.level((0, 0)) == -np.inf


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("terrain", [None, Terrain.flat(size=500)])
def test_a_lake_fills_its_area(seed, terrain):
    random = np.random.default_rng(seed)
    hull = spatial.ConvexHull(random.uniform(-40, 40, (9, 2)))
    water = water_map_of(Water(lakes=[Lake(2, area=hull.points[hull.vertices])]), terrain)
    points = random.uniform(-80, 80, (5000, 2))
    outside_by = (points @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1)
    assert (water.level(points[outside_by < -0.3]) == 2).all()
    assert (water.level(points[outside_by > 0.3]) == -np.inf).all()


def test_an_area_can_be_concave_and_the_higher_water_counts():
    horseshoe = [[0, 0], [30, 0], [30, 30], [20, 30], [20, 10], [10, 10], [10, 30], [0, 30]]
    lakes = [{"level": 7, "area": SQUARE}, Lake(5, area=horseshoe)]
    water = water_map_of(Water(level=1, lakes=lakes), None)
    assert water.level([[5, 5], [5, 20], [15, 20], [25, 20], [-9, 5]]).tolist() == [7, 5, 1, 5, 1]


def test_a_flood_stays_in_its_basin_until_it_spills():
    terrain, centers = two_bowls(), [[-50, 0], [50, 0]]
    assert water_map_of(Water(lakes=[Lake(20, at=(-45, 3))]), terrain).level(centers).tolist() == [
        20,
        -np.inf,
    ]
    assert water_map_of(Water(lakes=[Lake(26, at=(-45, 3))]), terrain).level(centers).tolist() == [26, 26]
    both = water_map_of(Water(lakes=[Lake(20, at=(-45, 3)), Lake(8, at=(50, 0))]), terrain)
    assert both.level(centers).tolist() == [20, 8]


@pytest.mark.parametrize("seed", range(4))
def test_a_flood_wets_what_scipy_finds_connected_and_shows_no_wall(seed):
    random = np.random.default_rng(seed)
    terrain = Terrain(ndimage.gaussian_filter(random.normal(0, 50, (90, 120)), 3), size=(600, 300))
    points, level = sample_points(terrain), -1.0
    deepest = np.unravel_index(terrain.grid.argmin(), terrain.grid.shape)
    water = water_map_of(Water(lakes=[Lake(level, at=points[deepest].round(6))]), terrain)
    pools, _ = ndimage.label(terrain.grid < level, MESH_EDGES)
    basin = pools == pools[deepest]
    is_wet = terrain.grid < water.level(points)
    assert is_wet[basin].all()
    assert not is_wet[~ndimage.binary_dilation(basin, np.ones((3, 3)))].any()
    # Every point of a triangle that touches the basin is claimed, out to its dry corners.
    near = points[basin] + random.uniform(-0.99, 0.99, (basin.sum(), 2)) * terrain.spacing
    assert (water.level(near) == level).all()


def test_the_lakes_layer_is_bounded():
    terrain = Terrain(np.zeros((40, 6000), np.float32), size=(60_000, 400))
    water = water_map_of(Water(lakes=[Lake(1, at=(0, 0))]), terrain)
    assert max(water.lakes.values.shape) <= 2048
    assert (water.level(sample_points(terrain)) == 1).all()


def test_a_valley_of_the_alps_floods(samples):
    terrain = Terrain.from_file(
        samples / "heightmap/alps-montblanc.png", size=60_000, height_range=(454, 4810)
    )
    points = sample_points(terrain)
    lowest = np.unravel_index(terrain.grid.argmin(), terrain.grid.shape)
    water = water_map_of(Water(lakes=[Lake(1000, at=points[lowest].round(6))]), terrain)
    is_wet = terrain.grid < water.level(points)
    assert 0.005 * is_wet.size < is_wet.sum() < (terrain.grid < 1000).sum()


@pytest.mark.parametrize("water", [Water(), Water(level=-2), Water(lakes=[Lake(4, area=SQUARE)])])
def test_a_water_map_survives_storing(water):
    before = water_map_of(water, None)
    facts, arrays = before.to_stored()
    after = WaterMap.from_stored(json.loads(json.dumps(facts, allow_nan=False)), arrays)
    points = np.random.default_rng(0).uniform(-5, 15, (200, 2))
    assert np.array_equal(after.level(points), before.level(points))


FAR_APART = [Lake(1, area=SQUARE), Lake(1, area=np.add(SQUARE, 1e7))]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Lake(3), "either area"),
        (lambda: Lake(3, area=SQUARE, at=(0, 0)), "either area"),
        (lambda: Lake(at=(0, 0)), "level: is required"),
        (lambda: Lake(3, area=[[0, 0], [1, 1]]), "area: should be three or more"),
        (lambda: Lake(3, area=[[0, 0], [1, 1], [2, 2]]), "one line"),
        (lambda: Lake(3, area=[[0, 0], [1, 1], [2, np.nan]]), "every corner within"),
        (lambda: Water(level=np.nan), "level"),
        (lambda: Water(lakes={"level": 1, "at": [0, 0]}), "should be a list"),
        (lambda: Water(lakes=[{"levl": 1}]), r"lakes\[0\]: unknown key 'levl'; did you mean 'level'"),
        (lambda: water_map_of(Water(lakes=[Lake(3, at=(0, 0))]), None), "needs a terrain"),
        (
            lambda: water_map_of(Water(lakes=[Lake(3, at=(0, 0))]), two_bowls()),
            r"lakes\[0\].at: the ground there is at 25",
        ),
        (lambda: water_map_of(Water(lakes=[Lake(3, at=(0, 99))]), two_bowls()), "off the terrain"),
        (
            lambda: water_map_of(Water(lakes=[Lake(0, area=SQUARE)]), Terrain.flat()),
            "raise the level above 0 m",
        ),
        (lambda: water_map_of(Water(lakes=FAR_APART), None), "closer together"),
        (lambda: water_map_of(Water(), None).level([[np.nan, 0]]), "NaN"),
        (lambda: Layer(np.zeros(3), (0, 0), (1, 1)), "values"),
        (lambda: Layer(np.zeros((1, 1)), (0, 0), (1, 0)), "cell"),
        (lambda: Layer.from_stored({"origin": [0, 0]}, {"values": np.zeros((1, 1))}), "damaged"),
        (lambda: WaterMap.from_stored({"sea": "high", "lakes": None}, {}), "damaged"),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(TeemError, match=message):
        attempt()
