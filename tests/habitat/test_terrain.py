"""Terrain from arrays and generators: its surface, gaps, texture and storage."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from teem.errors import TeemError
from teem.generators import hills
from teem.habitat.terrain import Terrain, terrain_from_stored, terrain_to_stored


def triangles(terrain):
    """The surface's triangles as (n, 3, 3), built the slow and obvious way."""

    def corner(row, column):
        x, y = np.add(terrain.origin, np.multiply((column, row), terrain.spacing))
        return x, y, float(terrain.grid[row, column])

    return np.array(
        [
            (corner(row, column), third, corner(row + 1, column + 1))
            for row, column in np.ndindex(terrain.grid[1:, 1:].shape)
            for third in (corner(row, column + 1), corner(row + 1, column))
        ]
    )


@pytest.fixture
def rough():
    return Terrain(np.random.default_rng(1).uniform(-20, 50, (7, 11)), size=(90, 24))


def test_row_zero_of_an_array_is_north_and_the_corners_lie_on_the_bounds():
    terrain = Terrain([[1, 2, 3], [4, 5, 6]], size=(40, 10))
    assert terrain.grid.tolist() == [[4, 5, 6], [1, 2, 3]]
    assert terrain.bounds.tolist() == [[-20, -5, 1], [20, 5, 6]]
    assert (terrain.origin, terrain.spacing) == ((-20, -5), (20, 10))
    assert terrain.height([[-20, 5], [20, 5], [-20, -5], [20, -5]]).tolist() == [1, 3, 4, 6]


def test_the_grid_is_a_read_only_float32_copy():
    heights = np.asfortranarray(np.ones((3, 4), np.float32))
    terrain = Terrain(heights)
    heights[:] = 9
    assert terrain.grid.dtype == np.float32 and terrain.grid.flags.c_contiguous
    assert not terrain.grid.flags.writeable and not terrain.bounds.flags.writeable
    assert (terrain.grid == 1).all() and terrain.spacing == (1, 1)


def test_one_number_for_size_keeps_the_proportions():
    assert Terrain(np.zeros((3, 5)), size=100).bounds[1].tolist() == [50, 25, 0]


def test_height_range_stretches_an_array_from_its_lowest_to_its_highest():
    assert Terrain(np.uint8([[10, 20], [30, 50]]), height_range=(-4, 4)).grid.tolist() == [[0, 4], [-4, -2]]
    assert Terrain(np.ones((2, 2)), height_range=(5, 9)).grid.tolist() == [[5, 5], [5, 5]]


def test_height_lies_on_the_triangles(rough):
    faces = triangles(rough)
    weights = np.random.default_rng(2).dirichlet((1, 1, 1), len(faces))
    points = np.einsum("nc,ncx->nx", weights, faces)
    np.testing.assert_allclose(rough.height(points), points[:, 2], rtol=0, atol=1e-11)


def test_the_edge_continues_level_outward(rough):
    beyond = rough.height([[1e308, 3], [7, -np.inf], [-99, 99]])
    assert beyond.tolist() == rough.height([[45, 3], [7, -12], [-45, 12]]).tolist()


def test_height_takes_one_point_or_none(rough):
    assert float(rough.height((1, 2))) == rough.height([[1, 2, 99]])[0]
    assert rough.height(np.empty((0, 2))).shape == (0,)


@pytest.mark.parametrize("xy", [[[0, np.nan]], [1, 2, 3, 4], 5, "ab", [[1, 2], [3]], None])
def test_height_refuses_what_are_not_points(rough, xy):
    with pytest.raises(TeemError, match=r"^xy: "):
        rough.height(xy)


def test_max_slope_is_that_of_the_steepest_triangle(rough):
    faces = triangles(rough)
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    assert rough.max_slope == pytest.approx((np.hypot(*normals.T[:2]) / abs(normals[:, 2])).max())


@pytest.mark.parametrize("row", [255, 256, 257])
def test_max_slope_misses_no_step_in_a_large_grid(row):
    heights = np.zeros((600, 1024))
    heights[-row:] = 3
    assert Terrain(heights).max_slope == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"heights": [1, 2, 3]}, "heights: .*rows × columns"),
        ({"heights": [[1, 2, 3]]}, "heights: .*at least 2 × 2"),
        ({"heights": [[1, 2], [3]]}, "heights: .*equal length"),
        ({"heights": [["a", "b"], ["c", "d"]]}, "heights: .*numbers"),
        ({"heights": np.full((3, 3), np.nan)}, "heights: .*no data"),
        ({"heights": np.broadcast_to(0, (20_000, 20_000))}, "heights: .*past the limit"),
        ({"heights": "valley.png"}, "from_file"),
        ({"size": 0}, "size: should be from"),
        ({"size": (10, np.nan)}, "size: should be from"),
        ({"size": (1, 2, 3)}, "size: should be a number"),
        ({"size": "big"}, "size: should be a number"),
        ({"height_range": 100}, "height_range: should be two"),
        ({"height_range": (9, 1)}, "height_range: .*lower height first"),
        ({"height_range": (0, np.inf)}, "height_range: should be within"),
        ({"texture": np.full((4, 4, 3), 200.0)}, "texture: .*from 0 to 1"),
        ({"texture": 7}, "texture: should be"),
        ({"texture": "absent.jpg"}, "absent.jpg: no such file"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(TeemError, match=message):
        Terrain(**{"heights": np.zeros((2, 2)), **arguments})


@pytest.mark.parametrize("side", [41, 700])
def test_a_gap_in_a_slope_is_filled_with_the_slope(side):
    rows, columns = np.mgrid[:side, :side] / side
    slope = 1000 + 60 * rows + 40 * columns
    gap = np.hypot(rows - 0.5, columns - 0.45) < 0.3
    filled = Terrain(np.ma.masked_array(slope, gap)).grid[::-1]
    assert (filled[~gap] == slope[~gap].astype(np.float32)).all()
    assert abs(filled - slope).max() < 0.5


def test_a_gap_down_a_large_grid_is_filled_without_seams():
    rows, columns = np.ogrid[:701, :16_001]
    slope = np.float32(0.5) * rows + np.float32(0.01) * columns
    gap = (abs(rows - 350) < 340) & (abs(columns - 9000) < 20)
    assert abs(Terrain(np.ma.masked_array(slope, gap)).grid[::-1] - slope).max() < 0.5


def test_one_known_sample_fills_everything():
    heights = np.full((2, 37), np.nan)
    heights[0, :3] = np.inf, -3.4e38, 12.5
    assert (Terrain(heights).grid == 12.5).all()


def test_flat_ground_is_at_zero():
    terrain = Terrain.flat(size=(30, 10))
    assert terrain.bounds.tolist() == [[-15, -5, 0], [15, 5, 0]]
    assert terrain.max_slope == 0 and terrain.georeference is None and terrain.texture is None


def test_default_hills_roll():
    terrain = Terrain.hills()
    assert terrain.bounds.tolist() == [[-1000, -1000, 0], [1000, 1000, 120]]
    assert terrain.spacing == (4, 4)
    assert 0.05 < np.median(np.hypot(*np.gradient(terrain.grid, 4))) < 0.25
    assert terrain.max_slope < 1


def test_hills_follow_their_seed():
    first, again, other = (Terrain.hills(size=200, seed=seed).grid for seed in (5, 5, -5))
    assert (first == again).all()
    assert abs(first - other).mean() > 1


def test_hills_suit_small_and_large_maps():
    assert Terrain.hills(size=100).bounds[:, 2].tolist() == [0, 6]
    strip = Terrain.hills(size=(1e6, 10), height_range=(-50, 900))
    assert strip.grid.shape == (2, 1025)
    assert strip.bounds.tolist() == [[-5e5, -5, -50], [5e5, 5, 900]]


@pytest.mark.parametrize("start", [-100.0, 1e7])
def test_any_part_of_the_hills_can_be_made_alone(start):
    x = y = start + 25.0 * np.arange(60)
    whole = hills.heights(x, y, seed=3, hill_width=900)
    assert (hills.heights(x[23:41], y[37:], seed=3, hill_width=900) == whole[37:, 23:41]).all()
    assert whole.std() > 0.05


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_texture_keeps_north_in_row_zero(tmp_path, mode):
    pixels = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [0, 0, 0]]])
    image = Image.fromarray(pixels).convert(mode)
    image.save(tmp_path / "map.png")
    for texture in (tmp_path / "map.png", image, pixels, pixels / 255):
        assert Terrain.flat(texture=texture).texture.tolist() == pixels.tolist()


def test_a_sixteen_bit_texture_is_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.uint16([[0, 257 * 100, 65535]])).save(tmp_path / "map.png")
    assert Terrain.flat(texture=tmp_path / "map.png").texture[0, :, 1].tolist() == [0, 100, 255]


def test_a_large_texture_is_shrunk():
    texture = Terrain.flat(texture=np.full((10, 9000), 70, np.uint8)).texture
    assert texture.shape == (10, 4096, 3) and (texture == 70).all()


def test_a_broken_texture_is_named(tmp_path):
    (tmp_path / "map.jpg").write_text("not a picture")
    with pytest.raises(TeemError, match=r"map\.jpg: is not a whole"):
        Terrain.flat(texture=tmp_path / "map.jpg")


def test_storing_is_exact_and_copies_no_grid(samples):
    terrain = Terrain.from_file(samples / "heightmap/rmnp-dem.tif", texture=np.eye(3))
    facts, arrays = terrain_to_stored(terrain)
    restored = terrain_from_stored(json.loads(json.dumps(facts)), arrays)
    assert np.shares_memory(restored.grid, terrain.grid)
    for name in ("grid", "bounds", "origin", "spacing", "texture"):
        assert np.array_equal(getattr(restored, name), getattr(terrain, name))
    assert restored.georeference == terrain.georeference
    assert restored.describe() == terrain.describe()


@pytest.mark.parametrize(
    ("facts", "arrays"),
    [
        ({"size": [0, 5]}, {}),
        ({"size": None}, {}),
        ({"georeference": {"center": "here"}}, {}),
        ({}, {"grid": None}),
        ({}, {"grid": np.zeros((2, 2))}),
        ({}, {"grid": np.zeros((1, 2), np.float32)}),
        ({}, {"grid": np.float32([[0, 1], [np.nan, 2]])}),
        ({}, {"texture": np.zeros((2, 2), np.uint8)}),
    ],
)
def test_damaged_storage_is_refused(rough, facts, arrays):
    good_facts, good_arrays = terrain_to_stored(rough)
    with pytest.raises(TeemError, match="saved terrain is damaged"):
        terrain_from_stored(good_facts | facts, good_arrays | arrays)


def test_terrain_needs_no_compiler():
    check = "import sys, teem.habitat.terrain; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
