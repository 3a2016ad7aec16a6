"""Real elevation files, against the facts that other readers found in them."""

import numpy as np
import pytest
import rasterio
from rasterio.warp import transform

from teem.errors import TeemError, TeemWarning
from teem.habitat.terrain import Terrain

SHADES_16 = {"size": 100, "height_range": (0, 65535)}
SHADES_8 = {"size": 100, "height_range": (0, 255)}
# Settings, shape, the lowest, highest and mean sample, and one sample with its row and column.
FACTS = {
    "alps-montblanc.png": (SHADES_16, (647, 647), 0, 65535, 21897.466, (10, 20), 500),
    "DERIVED_montblanc_513.r16": (SHADES_16, (513, 513), 0, 65535, 21229.630, (10, 20), 500),
    "ursina_heightmap_1.png": (SHADES_8, (128, 256), 5, 255, 127.509, (10, 20), 194),
    "N00E010.hgt": ({}, (1201, 1201), 1, 1005, 376.002, (600, 400), 339),
    "rmnp-dem.tif": ({}, (187, 152), 2281, 4261, 3119.111, (93, 50), 3461),
    "etopo1_1deg.tif": ({}, (181, 361), -9200, 5855, -1887.895, (90, 120), 139),
    "srtm_colorado_degrees.asc": ({}, (144, 240), 1943, 3286, 2547.078, (72, 80), 2540),
}


@pytest.mark.parametrize("name", FACTS)
def test_a_sample_has_its_known_facts(samples, name):
    settings, shape, lowest, highest, mean, place, value = FACTS[name]
    terrain = Terrain.from_file(samples / "heightmap" / name, **settings)
    assert terrain.grid.shape == shape
    assert terrain.bounds[:, 2].tolist() == [lowest, highest]
    assert terrain.grid.mean(dtype=float) == pytest.approx(mean, abs=1e-3)
    assert terrain.grid[::-1][place] == value


@pytest.mark.parametrize("name", ["N00E010.hgt", "rmnp-dem.tif", "srtm_colorado_degrees.asc"])
def test_degrees_become_true_meters_with_samples_where_gdal_puts_them(samples, name):
    terrain = Terrain.from_file(samples / "heightmap" / name)
    place = terrain.georeference
    with rasterio.open(samples / "heightmap" / name) as reference:
        coordinates, height = reference.xy(30, 100), reference.read(1)[30, 100]
        step_x, step_y = reference.res
    xy = np.subtract(coordinates, place.center) * place.meters_per_unit
    assert terrain.height(xy) == pytest.approx(height, abs=1e-3)
    longitude, latitude = place.center
    local = f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    (east,), (north,) = transform("EPSG:4326", local, [longitude + step_x], [latitude + step_y])
    assert terrain.spacing == pytest.approx((east, north), rel=1e-4)


def test_the_gully_is_filled_with_gentle_ground(samples):
    file = samples / "heightmap/west_bijou_gully.asc"
    terrain = Terrain.from_file(file)
    with rasterio.open(file) as reference:
        known = reference.read(1, masked=True)
    heights, gaps = terrain.grid[::-1], known.mask
    assert (heights[~gaps] == known.compressed()).all()
    np.testing.assert_allclose(terrain.bounds, [[-64.5, -133.5, 1680.78], [64.5, 133.5, 1725.43]], atol=0.01)
    assert (terrain.origin, terrain.spacing) == ((-63, -132), (3, 3))
    assert terrain.georeference.center == (559769.5, 4380353.5)
    assert "2,739 of them filled in" in terrain.describe()

    around = np.lib.stride_tricks.sliding_window_view(np.pad(heights, 1, "edge"), (3, 3))
    neighbors = np.delete(around.reshape(*heights.shape, 9), 4, axis=-1)
    assert (heights >= neighbors.min(axis=-1))[gaps].all(), "a pit"
    slopes = np.hypot(*np.gradient(heights, 3))
    assert slopes[gaps].max() < slopes[~gaps].max(), "a cliff"


def test_a_file_without_a_scale_says_once_what_was_assumed(samples):
    file = samples / "heightmap/alps-montblanc.png"
    with pytest.warns(TeemWarning, match=r"png: assumed size = \[646, 646\].*range = \[0, 64.6\]") as caught:
        assert Terrain.from_file(file).bounds[1] == pytest.approx([323, 323, 64.6])
    assert len(caught) == 1 and caught[0].filename == __file__
    with pytest.warns(TeemWarning, match=r"assumed height_range = \[0, 6000\]"):
        Terrain.from_file(file, size=60_000)
    alps = Terrain.from_file(file, size=60_000, height_range=(454, 4810))
    assert alps.bounds.tolist() == [[-30_000, -30_000, 454], [30_000, 30_000, 4810]]


def test_a_resized_map_takes_its_georeference_along(samples):
    terrain = Terrain.from_file(samples / "heightmap/west_bijou_gully.asc", size=534, height_range=(0, 9))
    assert terrain.bounds.tolist() == [[-129, -267, 0], [129, 267, 9]]
    assert terrain.georeference.meters_per_unit == (2, 2)


@pytest.mark.parametrize("name", [*FACTS, "west_bijou_gully.asc"])
@pytest.mark.parametrize("share", [0, 0.0002, 0.5, 0.99])
def test_a_file_cut_short_gets_a_short_error_that_names_it(samples, tmp_path, name, share):
    whole = (samples / "heightmap" / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(TeemError) as caught:
        Terrain.from_file(tmp_path / name)
    file, _, fault = str(caught.value).partition(": ")
    assert file == str(tmp_path / name) and len(fault) < 160
