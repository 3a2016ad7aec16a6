"""TIFF files as GDAL writes them."""

import numpy as np
import pytest
import rasterio
from affine import Affine
from PIL import Image
from rasterio.warp import transform as project

from teem.errors import TeemError, TeemWarning
from teem.habitat.terrain import Terrain

UTM = {"crs": "EPSG:32632", "transform": Affine(30, 0, 400_000, 0, -20, 5_000_000)}
RAMP = np.arange(12, dtype=np.float32).reshape(3, 4)
LAYOUTS = [
    {},
    {"compress": "lzw", "blockysize": 7},
    {"compress": "lzw", "predictor": 2, "endianness": "big"},
    {"compress": "deflate", "predictor": 2, "tiled": True, "blockxsize": 16, "blockysize": 32},
    {"compress": "packbits", "bigtiff": "yes", "tiled": True, "blockxsize": 32, "blockysize": 16},
    {"bigtiff": "yes", "endianness": "big", "tiled": True},
    {"compress": "zstd", "predictor": 2, "count": 2, "interleave": "pixel"},
    {"compress": "deflate", "count": 2, "interleave": "band", "blockysize": 10},
    {"driver": "COG", "blocksize": 128},
]


@pytest.fixture
def write(tmp_path):
    def write(heights, *, tags=None, attributes=None, count=1, **profile):
        rows, columns = heights.shape
        shape = {"height": rows, "width": columns, "count": count, "dtype": heights.dtype}
        with rasterio.open(
            tmp_path / "dem.tif", "w", **shape, **{"driver": "GTiff", **UTM, **profile}
        ) as file:
            file.update_tags(**(tags or {}))
            for name, value in (attributes or {}).items():
                setattr(file, name, value)
            file.write(np.stack([heights, heights[::-1], heights][:count]))
        return tmp_path / "dem.tif"

    return write


def noise(dtype, shape=(45, 37)):
    low, high = {"uint8": (0, 255), "uint16": (0, 65535)}.get(dtype, (-9000, 9000))
    return np.random.default_rng(0).uniform(low, high, shape).astype(dtype)


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int32", "float32", "float64"])
def test_every_type_in_every_layout(write, dtype, layout):
    heights = noise(dtype)
    assert (Terrain.from_file(write(heights, **layout)).grid[::-1] == heights.astype(np.float32)).all()


@pytest.mark.parametrize("layout", [{"compress": "lzw"}, {"compress": "deflate", "tiled": True, "count": 2}])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_floating_point_predictor(write, dtype, layout):
    heights = noise(dtype)
    terrain = Terrain.from_file(write(heights, predictor=3, **layout))
    assert (terrain.grid[::-1] == heights.astype(np.float32)).all()


@pytest.mark.parametrize("compress", ["none", "lzw", "deflate"])
def test_one_large_strip_is_read_whatever_pillows_limit(write, monkeypatch, compress):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 600_000)
    heights = noise("int16", (1000, 700))
    assert (Terrain.from_file(write(heights, compress=compress, blockysize=1000)).grid[::-1] == heights).all()


def test_cells_are_areas_or_points_as_the_file_says(write):
    areas = Terrain.from_file(write(RAMP))
    points = Terrain.from_file(write(RAMP, tags={"AREA_OR_POINT": "Point"}))
    assert areas.bounds.tolist() == [[-60, -30, 0], [60, 30, 11]]
    assert points.bounds.tolist() == [[-45, -20, 0], [45, 20, 11]]
    for terrain in (areas, points):
        assert (terrain.origin, terrain.spacing) == ((-45, -20), (30, 20))
        assert (terrain.georeference.center, terrain.georeference.epsg) == ((400_060, 4_999_970), 32632)


def test_a_south_up_file_is_not_mirrored(write):
    terrain = Terrain.from_file(write(RAMP, transform=Affine(30, 0, 400_000, 0, 20, 5_000_000)))
    assert (terrain.grid == RAMP).all()
    assert terrain.georeference.center == (400_060, 5_000_030)


@pytest.mark.parametrize(
    ("dtype", "mark", "tag"),
    [
        ("int16", -9999, -9999),
        ("int16", -32768, None),
        ("uint16", 65535, 65535),
        ("float32", np.nan, None),
        ("float32", np.nan, np.nan),
        ("float32", -9999.9, -9999.9),
        ("float64", -1.7e308, -1.7e308),
    ],
)
def test_no_data_is_filled(write, dtype, mark, tag):
    heights = RAMP.astype(dtype)
    heights[1, 1] = mark
    assert Terrain.from_file(write(heights, nodata=tag)).grid[1, 1] == pytest.approx(5)


def test_tiles_left_out_of_a_sparse_file_are_filled(write):
    heights = np.full((32, 32), 7, np.int16)
    heights[:16] = -1
    file = write(heights, nodata=-1, sparse_ok=True, tiled=True, blockxsize=16, blockysize=16)
    assert (Terrain.from_file(file).grid == 7).all()


def test_feet_become_meters(write):
    file = write(RAMP, crs="EPSG:2263")
    with pytest.warns(TeemWarning, match="assumed heights in feet.*height_unit"):
        terrain = Terrain.from_file(file)
    assert terrain.bounds[1] == pytest.approx(np.array([60, 30, 11]) * 1200 / 3937)
    assert Terrain.from_file(file, height_unit="m").bounds[1, 2] == 11
    both_stated = Terrain.from_file(write(RAMP, crs="EPSG:2263+5703"))
    assert both_stated.bounds[1] == pytest.approx([60 * 1200 / 3937, 30 * 1200 / 3937, 11])
    assert Terrain.from_file(write(RAMP, crs="EPSG:26918+8228")).bounds[1] == pytest.approx([60, 30, 3.3528])


def test_a_system_known_only_by_its_code_gets_a_warning_unless_it_is_a_common_one(write):
    assert Terrain.from_file(write(RAMP, geotiff_version="1.1")).spacing == (30, 20)
    file = write(RAMP, crs="EPSG:2263", geotiff_version="1.1")
    with pytest.warns(TeemWarning, match="assumed coordinates in meters.*cell_unit"):
        Terrain.from_file(file)
    assert Terrain.from_file(file, cell_unit="ft", height_unit="ft").spacing == pytest.approx((9.144, 6.096))


def test_a_scale_offset_and_unit_of_height_are_applied(write):
    file = write(RAMP, attributes={"scales": [0.5], "offsets": [100], "units": ["ft"]})
    assert Terrain.from_file(file).bounds[:, 2] == pytest.approx([100 * 0.3048, 105.5 * 0.3048])


def test_web_mercator_becomes_true_meters(write):
    terrain = Terrain.from_file(write(RAMP, crs="EPSG:3857", transform=Affine(10, 0, -20, 0, -10, 8_400_015)))
    _, (latitude,) = project("EPSG:3857", "EPSG:4326", [0], [8_400_000])
    (east,), (north,) = project("EPSG:3857", f"+proj=aeqd +lat_0={latitude} +datum=WGS84", [10], [8_400_010])
    assert terrain.spacing == pytest.approx((east, north), rel=1e-4)


def test_degrees_are_recognized_without_a_coordinate_system(write):
    file = write(RAMP, crs=None, transform=Affine(0.001, 0, 25, 0, -0.001, 60))
    assert Terrain.from_file(file).spacing == pytest.approx((55.8, 111.4), abs=0.05)


def test_an_aerial_photo_gets_a_warning(write):
    with pytest.warns(TeemWarning, match="color picture"):
        Terrain.from_file(write(noise("uint8"), count=3, photometric="RGB"))


def test_a_plain_tiff_is_shades_if_unsigned_and_otherwise_meters(tmp_path):
    Image.fromarray(np.uint16([[0, 13107], [13107, 26214]])).save(tmp_path / "a.tif", compression="tiff_lzw")
    shades = Terrain.from_file(tmp_path / "a.tif", size=8, height_range=(0, 100))
    assert shades.bounds.tolist() == [[-4, -4, 0], [4, 4, 40]] and shades.georeference is None
    Image.fromarray(RAMP).save(tmp_path / "b.tif")
    with pytest.warns(TeemWarning, match=r"assumed size = \[3, 2\]"):
        assert (Terrain.from_file(tmp_path / "b.tif").grid[::-1] == RAMP).all()


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ({"transform": Affine(30, 5, 0, 5, -30, 0)}, "rotated.*gdalwarp"),
        ({"compress": "jpeg"}, "compressed with JPEG.*gdal_translate"),
        ({"nbits": 4}, "4-bit samples"),
        ({"nodata": 1}, "no heights"),
    ],
)
def test_what_cannot_be_read_is_explained(write, profile, message):
    with pytest.raises(TeemError, match=rf"dem\.tif: .*{message}"):
        Terrain.from_file(write(np.ones((16, 16), np.uint8), **profile))


def test_a_huge_raster_is_refused_from_its_header(tmp_path):
    shape = {"width": 40_000, "height": 40_000, "count": 1, "dtype": "int16"}
    rasterio.open(tmp_path / "huge.tif", "w", **shape, **UTM, tiled=True, sparse_ok=True).close()
    with pytest.raises(TeemError, match=r"40000 × 40000 samples, past the limit"):
        Terrain.from_file(tmp_path / "huge.tif")


@pytest.mark.filterwarnings("ignore::teem.errors.TeemWarning")
@pytest.mark.parametrize("compress", ["none", "lzw", "deflate"])
def test_any_damaged_byte_gives_finite_ground_or_an_error(write, compress):
    file = write(RAMP, compress=compress, nodata=-1)
    whole = file.read_bytes()
    for index in range(len(whole)):
        file.write_bytes(whole[:index] + bytes([whole[index] ^ 0x85]) + whole[index + 1 :])
        try:
            assert np.isfinite(Terrain.from_file(file).bounds).all()
        except TeemError as error:
            assert str(error).startswith(str(file))
