"""The generated landscape, and terrains cut from it."""

import json

import numpy as np
import pytest
from scipy import ndimage

from teem.errors import TeemError
from teem.generators.biomes import BIOMES, CITY, DESERT, FOREST, MEADOW, SNOW, WATER
from teem.generators.landscape import Landscape
from teem.habitat.terrain import Terrain, terrain_from_stored, terrain_to_stored

SEEDS = [0, 1, -7]
AROUND = np.ones((3, 3), bool)


def around(half_width, spacing):
    return np.arange(-half_width, half_width + spacing / 2, spacing)


def shares(**settings):
    axis = around(150_000, 1501)
    biomes = Landscape(seed=3, **settings).sample(axis, axis).biomes
    return np.bincount(biomes.ravel(), minlength=len(BIOMES)) / biomes.size


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("offset", "finest"), [(0, 0), (0, 64), (1e7, 0), (-1e7, 16)])
def test_a_point_has_the_same_bits_in_every_grid(seed, offset, finest):
    random = np.random.default_rng(abs(seed))
    x, y = offset + np.sort(random.uniform(-5000, 5000, (2, 90)))
    whole = Landscape(seed=seed).sample(x, y[:70], finest)
    assert [part.dtype for part in whole] == [np.float32, np.float32, np.uint8]
    assert {part.shape for part in whole} == {(70, 90)}
    for count in (1, 7, 33):
        columns, rows = random.choice(90, count), random.choice(70, count)
        some = Landscape(seed=seed).sample(x[columns], y[rows], finest)
        for part, all_of_it in zip(some, whole, strict=True):
            assert part.tobytes() == all_of_it[np.ix_(rows, columns)].tobytes()


def test_the_origin_is_a_gentle_meadow_with_woods_a_lake_and_mountains_for_every_seed():
    near, far, underfoot = around(520, 20), around(6000, 250), around(20, 4)
    for seed in range(60):
        landscape = Landscape(seed=seed)
        heights, water, biomes = landscape.sample(underfoot, underfoot)
        assert (biomes == MEADOW).all() and (heights > water).all() and heights.min() > 10
        assert np.hypot(*np.gradient(heights, 4)).mean() < 0.3
        assert set(np.unique(landscape.sample(near, near).biomes)) >= {MEADOW, FOREST, WATER}
        assert landscape.sample(far, far, 100).heights.max() > 600


@pytest.mark.parametrize("seed", range(5))
def test_the_origin_is_a_dry_meadow_at_the_settings_limits(seed):
    utmost = Landscape(seed=seed, mountains=0.95, sea=0.9, lakes=1, forest=1, desert=0.95, city=0.5)
    heights, water, biomes = utmost.sample([0], [0])
    assert biomes == MEADOW and heights > max(water, 0)


@pytest.mark.parametrize(
    ("seed", "spacing", "half_width", "feature_size"),
    [(0, 4, 900, 1000), (1, 4, 1100, 250), (2, 16, 4500, 1000), (3, 32, 8000, 1000), (4, 64, 16000, 1000)],
)
def test_water_is_level_and_ends_under_the_ground(seed, spacing, half_width, feature_size):
    axis = around(half_width, spacing)
    landscape = Landscape(seed=seed, lakes=1, feature_size=feature_size)
    heights, water, biomes = landscape.sample(axis, axis, spacing)
    is_wet = heights < water
    assert np.array_equal(biomes == WATER, is_wet)
    assert is_wet[heights < 0].all()
    assert (water > 0).any()
    for level in np.unique(water[is_wet]):
        pool = is_wet & (water == level)
        shore = ndimage.binary_dilation(pool, AROUND) & ~pool
        assert (water[shore] == level).all() and (heights[shore] >= level).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_lakes_are_deep_and_irregular_and_have_levels_of_their_own(seed):
    axis = around(3750, 15)
    heights, water, _ = Landscape(seed=seed, lakes=1, sea=0, mountains=0).sample(axis, axis)
    levels = np.unique(water[heights < water])
    assert len(levels) >= 5 and levels.min() > 0
    departures = []
    for level in levels:
        pool = (water == level) & (heights < level)
        assert level - heights[pool].min() > 3
        assert np.ptp(np.argwhere(pool), axis=0).max() < 60
        shore = np.argwhere(pool & ~ndimage.binary_erosion(pool)) - np.argwhere(pool).mean(axis=0)
        ellipse_radii = np.sqrt(np.sum(shore @ np.linalg.inv(np.cov(shore.T)) * shore, axis=1))
        departures.append(ellipse_radii.std() / ellipse_radii.mean())
    assert np.median(departures) > 0.07


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("offset", [0, 1e7])
def test_the_ground_has_creases_but_no_steps(seed, offset):
    landscape, x = Landscape(seed=seed), offset + around(6000, 0.25)
    for y in offset + np.array([[-2900], [300], [3600]]):
        bends = np.abs(np.diff(landscape.sample(x, y).heights[0], 2))
        # Seen a millimeter at a time, a crease is a small change, but a step is as high as ever.
        closely = x[1:-1][np.argsort(bends)[-10:], None] + around(0.25, 0.001)
        heights = landscape.sample(closely.ravel(), y).heights.reshape(closely.shape)
        assert np.abs(np.diff(heights)).max() < 0.02


def test_every_biome_occurs_and_cities_are_rare():
    usual = shares()
    assert usual.all() and usual[CITY] < 0.03
    assert usual[MEADOW] > 0.25 and usual[FOREST] > 0.2


@pytest.mark.parametrize(
    ("key", "biome"),
    [("mountains", SNOW), ("sea", WATER), ("forest", FOREST), ("desert", DESERT), ("city", CITY)],
)
def test_a_setting_rules_its_biome(key, biome):
    without_shores = {"lakes": 0, "sea": 0}
    none, little, much = (shares(**without_shores | {key: share})[biome] for share in (0, 0.15, 0.5))
    assert none == 0 < little < much / 2


def test_cities_are_level_and_have_parks():
    axis = around(6000, 30)
    heights, _, biomes = Landscape(seed=1, city=0.2).sample(axis + 40_000, axis)
    is_city = biomes == CITY
    assert np.percentile(np.hypot(*np.gradient(heights, 30))[is_city], 95) < 0.06
    assert (biomes[ndimage.binary_fill_holes(is_city)] == MEADOW).sum() > 0.02 * is_city.sum()


def test_a_coarse_grid_keeps_the_form_and_loses_the_detail():
    axis, landscape = around(6000, 64), Landscape(seed=2)
    full, coarse = landscape.sample(axis, axis).heights, landscape.sample(axis, axis, 64).heights
    assert np.array_equal(landscape.sample(axis, axis[:9], 4).heights, full[:9])
    assert np.abs(full - coarse).mean() < 2.5
    assert np.abs(np.diff(coarse, 4)).mean() < 0.7 * np.abs(np.diff(full, 4)).mean()


def test_feature_size_scales_widths_and_heights_together():
    axis = around(5000, 200)
    usual = Landscape(seed=5).sample(axis, axis)
    doubled = Landscape(seed=5, feature_size=2000).sample(2 * axis, 2 * axis)
    np.testing.assert_allclose(doubled.heights, 2 * usual.heights, atol=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_terrain_is_a_piece_of_the_landscape(seed):
    terrain = Terrain.landscape(size=(1000, 800), seed=seed, center=(40, -20))
    x, y = around(500, 4), around(400, 4)
    heights, water, biomes = Landscape(seed=seed).sample(x + 40, y - 20)
    points = np.stack(np.meshgrid(x, y), axis=-1)
    assert np.array_equal(terrain.grid, heights)
    assert np.array_equal(terrain._biomes.at(points), biomes)
    assert np.array_equal(terrain._water.level(points), water)


def test_a_terrain_keeps_its_water_and_biomes_when_stored():
    terrain = Terrain.landscape(size=(3000, 240), seed=1, feature_size=250, sea=0.6, lakes=1)
    assert terrain._water.sea == 0 and terrain._water.lakes is not None
    facts, arrays = terrain_to_stored(terrain)
    again = terrain_from_stored(json.loads(json.dumps(facts, allow_nan=False)), arrays)
    points = np.random.default_rng(0).uniform(-1, 1, (5000, 2)) * (1600, 130)
    assert np.array_equal(again._water.level(points), terrain._water.level(points))
    assert np.array_equal(again._biomes.at(points), terrain._biomes.at(points))
    for damaged in ({"grid": arrays["grid"]}, arrays | {"biomes_values": arrays["biomes_values"] + 7}):
        with pytest.raises(TeemError, match="damaged"):
            terrain_from_stored(facts, damaged)


def test_other_terrains_have_no_water_or_biomes():
    terrain = terrain_from_stored(*terrain_to_stored(Terrain.flat()))
    assert terrain._water is None and terrain._biomes is None


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Landscape(mountain=0.2), "did you mean 'mountains'"),
        (lambda: Landscape(sea=1), "sea"),
        (lambda: Landscape().sample([0, np.nan], [0]), "x: should be"),
        (lambda: Landscape().sample([0], [[0]]), "y: should be"),
        (lambda: Landscape().sample([0], [0], -1), "finest"),
        (lambda: Landscape().sample(np.zeros(5000), np.zeros(5000)), "limit"),
        (lambda: Terrain.landscape(size=1e5), "size: should be at most 40,000 m"),
        (lambda: Terrain.landscape(forests=1), "did you mean 'forest'"),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(TeemError, match=message):
        attempt()
