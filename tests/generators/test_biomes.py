"""Biomes for terrains that bring none."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from teem.errors import TeemError
from teem.generators.biomes import BIOMES, CITY, DESERT, FOREST, MEADOW, ROCK, SNOW, WATER
from teem.habitat.biome_mask import MASK_COLORS
from teem.habitat.biomes import Biomes, biome_layer_of
from teem.habitat.terrain import Terrain
from teem.habitat.water import Lake, Water, water_map_of
from teem.habitat.water_map import WaterMap

DRY = WaterMap()


def ramp(low, high, length):
    """Ground that rises from west to east."""
    return Terrain(np.array([[low, high], [low, high]]), size=(length, length / 20))


def test_the_biomes_keep_their_numbers():
    assert BIOMES == ("meadow", "forest", "desert", "rock", "snow", "water", "city")


@pytest.mark.parametrize("seed", range(3))
def test_biomes_follow_one_another_up_a_mountain(seed):
    terrain = ramp(-200, 2000, 10_000)
    layer = biome_layer_of(Biomes(tree_line=900, snow_line=1500), terrain, WaterMap(sea=0), seed)
    columns = layer.values.shape[1]
    heights = np.broadcast_to(-200 + 2200 * (np.arange(columns) + 0.5) / columns, layer.values.shape)
    assert np.array_equal(layer.values == WATER, heights < 0)
    assert set(np.unique(layer.values[(heights > 0) & (heights < 700)])) == {MEADOW, FOREST}
    assert heights[layer.values == FOREST].max() < 1100
    assert 1200 < np.median(heights[layer.values == ROCK]) < 1500
    assert (layer.values[heights > 1700] == SNOW).all()


def test_steep_ground_is_rock():
    slope_of_35_degrees = ramp(0, 70, 100)
    assert (biome_layer_of(Biomes(rock_slope=33), slope_of_35_degrees, DRY, 0).values[:, 1:-1] == ROCK).all()
    assert (biome_layer_of(Biomes(rock_slope=37), slope_of_35_degrees, DRY, 0).values != ROCK).all()


@pytest.mark.parametrize("share", [0, 0.2, 0.45, 0.8, 1])
def test_woods_take_their_share_in_patches(share):
    biomes, flat = Biomes(forest=share, patch_size=90), Terrain.flat(size=1500)
    woods = [biome_layer_of(biomes, flat, DRY, seed).values == FOREST for seed in (1, 2, 1)]
    assert np.mean(woods) == pytest.approx(share, abs=0.05 if 0 < share < 1 else 0)
    assert np.array_equal(woods[0], woods[2])
    assert np.array_equal(woods[0], woods[1]) == (share in (0, 1))
    assert np.mean(ndimage.median_filter(woods[0], 3) == woods[0]) > 0.97


def test_the_defaults_suit_the_alps_and_low_country(samples):
    alps = Terrain.from_file(samples / "heightmap/alps-montblanc.png", size=60_000, height_range=(454, 4810))
    values = biome_layer_of(Biomes(), alps, DRY, 0).values
    assert values.dtype == np.uint8 and max(values.shape) <= 2048
    meadow, forest, _, rock, snow = np.bincount(values.ravel()) / values.size
    assert meadow > 0.25 and forest > 0.15 and 0.1 < rock < 0.35 and 0.03 < snow < 0.15
    assert set(np.unique(biome_layer_of(Biomes(), Terrain.hills(size=600), DRY, 0).values)) == {
        MEADOW,
        FOREST,
    }


@pytest.mark.parametrize("form", ["path", "array", "fractions", "image", "palette"])
def test_a_mask_lies_with_its_top_to_the_north_and_the_nearest_color_wins(form, tmp_path):
    names = [["meadow", "forest", "desert", "rock"], ["snow", "water", "city", "meadow"]]
    pixels = np.array([[MASK_COLORS[name] for name in row] for row in names])
    pixels = np.clip(pixels + np.random.default_rng(0).integers(-25, 25, pixels.shape), 0, 255).astype(
        np.uint8
    )
    Image.fromarray(pixels).save(tmp_path / "mask.png")
    mask = {
        "path": tmp_path / "mask.png",
        "array": pixels,
        "fractions": pixels / 255,
        "image": Image.fromarray(pixels),
        "palette": Image.fromarray(pixels).quantize(),
    }[form]
    layer = biome_layer_of(Biomes(mask=mask), Terrain.flat(size=(400, 100)), DRY, 0)
    found = [[BIOMES[layer.at((x, y))] for x in (-150, -50, 50, 150)] for y in (25, -25)]
    assert found == names


def test_a_legend_replaces_the_usual_colors_and_shrinking_blends_nothing():
    stripes = np.zeros((3, 5001, 3), np.uint8)
    stripes[:, ::2] = 255
    colors = {"City": "#000", "desert": [255, 255, 255], "rock": "gray"}
    values = biome_layer_of(Biomes(mask=stripes, colors=colors), Terrain.flat(), DRY, 0).values
    assert values.shape == (3, 2048) and set(np.unique(values)) == {CITY, DESERT}


def test_water_overrules_one_biome_everywhere():
    terrain, desert = ramp(-10, 10, 200), Biomes(everywhere="desert")
    assert biome_layer_of(desert, terrain, DRY, 0).at([[-9, 0], [9, 0]]).tolist() == [DESERT, DESERT]
    assert biome_layer_of(desert, terrain, WaterMap(sea=0), 0).at([[-9, 0], [9, 0]]).tolist() == [
        WATER,
        DESERT,
    ]
    pond = water_map_of(Water(lakes=[Lake(1, area=[[0, 0], [9, 0], [0, 9]])]), None)
    assert biome_layer_of(desert, None, pond, 0).at([[2, 2], [8, 8]]).tolist() == [WATER, DESERT]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"everywhere": "forrest"}, "everywhere: unknown biome 'forrest'; did you mean 'forest'"),
        ({"everywhere": "rock", "mask": "a.png"}, "not both"),
        ({"everywhere": "rock", "forest": 0.1}, "forest: means nothing with everywhere"),
        ({"colors": {"rock": "#000"}}, "give a mask"),
        ({"mask": "a.png", "colors": {"rock": "#00"}}, "colors: rock should be"),
        ({"mask": "a.png", "colors": {"rock": [0, 0, 0], "snow": "black"}}, "same color"),
        ({"mask": "missing.png"}, "mask: missing.png: no such file"),
        ({"mask": __file__}, "readable picture"),
        ({"mask": np.zeros((4, 4))}, "mask: should be"),
        ({"mask": np.full((4, 4, 3), 300)}, "from 0 to 255"),
        ({"tree_line": 900, "snow_line": 500}, "snow_line: should be at least"),
        ({"forest": 45}, "forest"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(TeemError, match=message):
        biome_layer_of(Biomes(**settings), Terrain.flat(size=10), DRY, 0)
