"""TIFF files as GDAL writes them."""

import numpy as np
import pytest
import rasterio
from affine import Affine
from PIL import Image
from rasterio.warp import transform as project

from teem.batch.scene_files import Recorder, Replayer
from teem.errors import TeemError, TeemWarning
from teem.files import finding_files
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
@pytest.mark.parametrize(("east", "north"), [(1, -1), (1, 1), (-1, -1)])
def test_one_large_strip(write, compress, east, north):
    heights, transform = noise("int16", (1001, 701)), Affine(east, 0, 4e5, 0, north, 5e6)
    file = write(heights, compress=compress, blockysize=1001, transform=transform)
    assert (Terrain.from_file(file).grid[::north, ::east] == heights).all()


def test_cells_are_areas_or_points_as_the_file_says(write):
    areas = Terrain.from_file(write(RAMP))
    points = Terrain.from_file(write(RAMP, tags={"AREA_OR_POINT": "Point"}))
    assert areas.bounds.tolist() == [[-60, -30, 0], [60, 30, 11]]
    assert points.bounds.tolist() == [[-45, -20, 0], [45, 20, 11]]
    for terrain in (areas, points):
        assert (terrain.origin, terrain.spacing) == ((-45, -20), (30, 20))
        assert (terrain.georeference.center, terrain.georeference.epsg) == ((400_060, 4_999_970), 32632)


def test_the_programs_own_gdal_keeps_its_cache(write):
    file, before = write(RAMP.astype(np.int16)), rasterio.env.get_gdal_config("GDAL_CACHEMAX")
    Terrain.from_file(file)
    assert rasterio.env.get_gdal_config("GDAL_CACHEMAX") == before > 2**24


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


def test_a_system_known_only_by_its_code_has_its_own_unit(write):
    assert Terrain.from_file(write(RAMP, geotiff_version="1.1")).spacing == (30, 20)
    file = write(RAMP, crs="EPSG:2263", geotiff_version="1.1")
    assert Terrain.from_file(file, height_unit="ft").spacing == pytest.approx((9.144018, 6.096012))
    assert Terrain.from_file(file, cell_unit="m").spacing == (30, 20)


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize(
    ("crs", "heights"),
    [
        ("32632+8050", (0, 3.3528)),
        ("2263+5773", (0, 11)),
        ("32632+5715", (-11, 0)),
        ("32632+6358", (-3.3528, 0)),
    ],
)
def test_the_vertical_system_gives_the_unit_and_direction(write, crs, heights, version):
    file = write(RAMP, crs=f"EPSG:{crs}", geotiff_version=version)
    assert Terrain.from_file(file).bounds[:, 2] == pytest.approx(heights, abs=1e-4)


def test_a_scale_applies_under_a_compound_system_and_before_heights_are_judged(write):
    millimeters = RAMP.astype(np.int32) * 1000 + 3_000_000
    millimeters[1, 1] = np.iinfo(np.int32).min
    file = write(millimeters, crs="EPSG:32632+5773", attributes={"scales": [1e-4], "offsets": [50]})
    assert Terrain.from_file(file).grid[::-1] == pytest.approx(350 + RAMP / 10)


@pytest.mark.parametrize(("unit", "meters"), [("dm", 0.1), ("Centimeters", 0.01), ("fathom", 1.8288)])
def test_a_bands_unit_may_be_any_length(write, unit, meters):
    assert Terrain.from_file(write(RAMP, attributes={"units": [unit]})).bounds[1, 2] == pytest.approx(
        11 * meters
    )


def around(crs, longitude, latitude, count=40, cell=50):
    """A transform, and the meters east and north of the middle for each sample."""
    (x,), (y,) = project("EPSG:4326", crs, [longitude], [latitude])
    transform = Affine(cell, 0, x - cell * count / 2, 0, -cell, y + cell * count / 2)
    xs, ys = transform @ np.meshgrid(np.arange(count) + 0.5, np.arange(count) + 0.5)
    local = f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    return transform, np.reshape(project(crs, local, xs.ravel(), ys.ravel()), (2, count, count))


@pytest.mark.parametrize(
    ("crs", "longitude", "latitude"),
    [
        ("EPSG:3395", 25, 60),
        ("ESRI:102100", 25, -45),
        ("EPSG:4087", 25, 60),
        ("EPSG:6933", 25, 50),
        ("EPSG:3413", -45, 88),
        ("EPSG:3034", 10, 50),
        ("+proj=sinu +datum=WGS84", 100, 45),
        ("EPSG:2053", 29, -26),
    ],
)
def test_any_projection_gives_true_meters_with_east_along_x(write, crs, longitude, latitude):
    transform, (east, north) = around(crs, longitude, latitude)
    terrain = Terrain.from_file(write(np.float32(east + 2 * north), crs=crs, transform=transform))
    assert terrain.height([(200, 0), (0, 200), (-100, -50)]) == pytest.approx([200, 400, -200], abs=1)


def test_grads_and_other_planets_have_their_own_lengths(write):
    step = Affine(0.001, 0, 0, 0, -0.001, 0.0015)
    assert Terrain.from_file(write(RAMP, crs="EPSG:4807", transform=step)).spacing[0] == pytest.approx(
        100.19, abs=0.01
    )
    moon = Terrain.from_file(write(RAMP, crs="+proj=longlat +R=1737400", transform=step))
    assert moon.spacing == pytest.approx((30.323, 30.323), abs=1e-3)


@pytest.mark.parametrize("crs", ["EPSG:32632", None])
@pytest.mark.parametrize("angle", [30, 90, 180, -135])
def test_a_rotated_grid_is_turned_to_the_north(write, angle, crs):
    turned = Affine.translation(5e5, 5e6) @ Affine.rotation(angle) @ Affine(10, 0, -100, 0, -10, 80)
    x, y = turned @ np.meshgrid(np.arange(20) + 0.5, np.arange(16) + 0.5)
    terrain = Terrain.from_file(write(np.float32(x - 5e5 + 2 * (y - 5e6)), transform=turned, crs=crs))
    cosine, sine = np.abs([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    assert terrain.bounds[1, :2] == pytest.approx([100 * cosine + 80 * sine, 100 * sine + 80 * cosine])
    assert terrain.height([(40, 0), (0, 40), (-30, 20)]) == pytest.approx([40, 80, 10], abs=0.01)
    assert terrain.georeference.center == pytest.approx((5e5, 5e6))


@pytest.mark.parametrize("way", ["internal mask", "mask file", "alpha"])
def test_masks_and_alpha_are_gaps_as_well_as_no_data(tmp_path, way):
    heights, shown = np.full((2, 8, 8), [[[70]], [[65535]]], np.uint16)
    heights[2, 2] = shown[2, 2] = 0
    heights[5, 5] = 9
    profile = {"width": 8, "height": 8, "dtype": "uint16", "nodata": 9, **UTM}
    profile |= {"count": 2, "alpha": "yes"} if way == "alpha" else {"count": 1}
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=way == "internal mask"),
        rasterio.open(tmp_path / "dem.tif", "w", **profile) as file,
    ):
        file.write(heights, 1)
        file.write(shown, 2) if way == "alpha" else file.write_mask(shown > 0)
    assert (Terrain.from_file(tmp_path / "dem.tif").grid == 70).all()


@pytest.mark.parametrize(
    ("dtype", "profile"),
    [("float32", {"compress": "lerc"}), ("uint16", {"nbits": 12}), ("uint8", {"nbits": 4})],
)
def test_rarer_compressions_and_depths(write, dtype, profile):
    assert (Terrain.from_file(write(RAMP.astype(dtype), **profile)).grid[::-1] == RAMP).all()


def test_the_files_beside_a_raster_place_it_and_travel_with_it(tmp_path):
    Image.fromarray(RAMP).save(tmp_path / "dem.tif")
    (tmp_path / "dem.TFW").write_text("30\n0\n0\n-20\n1000015\n199990\n")
    (tmp_path / "dem.prj").write_text(rasterio.CRS.from_epsg(2263).to_wkt(version="WKT1_ESRI"))
    band = '<PAMRasterBand band="1"><Scale>2</Scale><UnitType>m</UnitType></PAMRasterBand>'
    (tmp_path / "dem.tif.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    recorder = Recorder(tmp_path)
    with finding_files(recorder):
        terrain = Terrain.from_file(tmp_path / "dem.tif")
    assert terrain.bounds[1] == pytest.approx([18.288, 9.144, 22], abs=1e-3)
    manifest, contents = recorder.packed()
    for number, content in enumerate(contents):
        copy = manifest.place(number, tmp_path / "worker")
        copy.parent.mkdir(parents=True)
        copy.write_bytes(content)
    with finding_files(Replayer(manifest, tmp_path / "worker")):
        assert (Terrain.from_file(tmp_path / "dem.tif").bounds == terrain.bounds).all()


def test_a_name_in_windows_text_inside_the_file_does_no_harm(write):
    wkt = rasterio.CRS.from_proj4("+proj=tmerc +lon_0=9 +x_0=400000 +ellps=bessel").to_wkt()
    file = write(RAMP, crs=wkt.replace("unknown", "Gauss-Kr_ger", 1))
    file.write_bytes(file.read_bytes().replace(b"Kr_ger", b"Kr\xfcger"))
    assert Terrain.from_file(file).bounds.tolist() == [[-60, -30, 0], [60, 30, 11]]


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
        ({"nodata": 1}, "no heights"),
        ({"transform": Affine(30, 30, 0, 5, 5, 0)}, "its cells measure"),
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
