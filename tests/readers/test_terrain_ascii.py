"""ESRI ASCII grids, as programs write them and as people edit them."""

import numpy as np
import pytest
from rasterio.crs import CRS

from teem.errors import TeemError, TeemWarning
from teem.habitat.terrain import Terrain

CLEAN = """\
ncols 4
nrows 3
xllcorner 500000
yllcorner 4000000
cellsize 2.5
NODATA_value -1
1.5 2.5 3.5 4.5
5.5 -1 7.5 8.5
9.5 10.5 11.5 12.5
"""
HEADER, BODY = CLEAN[: CLEAN.index("1.5")], CLEAN[CLEAN.index("1.5") :]
SPELLINGS = {
    "clean": CLEAN,
    "capitals": CLEAN.upper(),
    "CRLF and a BOM": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "tabs and blank lines": "\n" + CLEAN.replace(" ", "\t").replace("\n", " \n\n"),
    "one line": HEADER + BODY.replace("\n", " ").strip(),
    "a number a line": HEADER + BODY.replace(" ", "\n"),
    "decimal commas": CLEAN.replace(".", ","),
    "semicolons": CLEAN.replace(".", ",").replace(" ", ";"),
    "commas and spaces": CLEAN.replace(" ", ", "),
    "exponents": CLEAN.replace("10.5", "+1.05E+01"),
    "NaN": CLEAN.replace("-1", "nan"),
    "the default mark": CLEAN.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
    "centers": CLEAN.replace("corner 500000", "center 500001.25").replace(
        "corner 4000000", "center 4000001.25"
    ),
    "dx and dy": CLEAN.replace("cellsize 2.5", "dx 2.5\ndy 2.5"),
}


@pytest.fixture
def load(tmp_path):
    def load(text, prj=None, **options):
        (tmp_path / "dem.asc").write_bytes(text if isinstance(text, bytes) else text.encode())
        if prj:
            (tmp_path / "dem.prj").write_text(prj)
        return Terrain.from_file(tmp_path / "dem.asc", **options)

    return load


def placed(x, y, cell):
    return f"ncols 2\nnrows 2\nxllcorner {x}\nyllcorner {y}\ncellsize {cell}\n0 100\n200 300\n"


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_ground(load, spelling):
    terrain = load(SPELLINGS[spelling])
    assert terrain.grid[::-1] == pytest.approx(np.arange(1.5, 13).reshape(3, 4))
    assert terrain.bounds.tolist() == [[-5, -3.75, 1.5], [5, 3.75, 12.5]]
    assert terrain.georeference.center == (500_005, 4_000_003.75)
    assert terrain.height([-3.75, 2.5]) == 1.5


def test_cells_may_be_oblong(load):
    assert load(CLEAN.replace("cellsize 2.5", "dx 2\ndy 7")).spacing == (2, 7)


def test_swapped_counts_get_a_warning(load):
    with pytest.warns(TeemWarning, match="ncols and nrows swapped"):
        load(CLEAN.replace("ncols 4\nnrows 3", "ncols 3\nnrows 4"))


def test_a_long_file_is_read_whole_and_its_faults_are_found(load):
    heights = np.random.default_rng(0).integers(-4000, 4000, (300, 400)) / 4
    lines = [" ".join(map(str, row)) for row in heights]
    header = HEADER.replace("ncols 4", "ncols 400").replace("nrows 3", "nrows 300")
    assert (load(header + "\n".join(lines), no_data=-9999).grid[::-1] == heights).all()
    lines[290] += "m"
    with pytest.raises(TeemError, match="line 297: "):
        load(header + "\n".join(lines))


def test_degrees_are_told_from_meters(load):
    assert load(placed(25, 59.999, 0.001)).spacing == pytest.approx((55.8, 111.4), abs=0.05)
    assert load(placed(0, 0, 1)).spacing == (1, 1)
    assert load(placed(0, 0, 0.25)).spacing == (0.25, 0.25)
    assert load(placed(500_000, 0, 0.001)).spacing == (0.001, 0.001)
    with pytest.warns(TeemWarning, match=r"cells of 0\.5 are in degrees.*cell_unit"):
        assert load(placed(25, 59.5, 0.5)).spacing == pytest.approx((27_900, 55_706), abs=1)


def test_cell_unit_overrules_the_guess(load):
    assert load(placed(25, 60, 0.001), cell_unit="m").spacing == (0.001, 0.001)
    assert load(placed(0, -1, 1), cell_unit="degrees").spacing == pytest.approx((111_319, 110_574), abs=1)
    with pytest.raises(TeemError, match="off the globe"):
        load(CLEAN, cell_unit="degrees")


@pytest.mark.parametrize("dialect", ["WKT1_ESRI", "WKT1_GDAL", "WKT2_2019"])
def test_a_prj_file_gives_the_unit_and_the_system(load, dialect):
    def under(epsg, **options):
        return load(placed(25, 59.5, 0.5), CRS.from_epsg(epsg).to_wkt(version=dialect), **options)

    utm, degrees, feet = under(32613), under(4326), under(2263, height_unit="ft")
    assert (utm.spacing, utm.georeference.epsg) == ((0.5, 0.5), 32613)
    assert (degrees.georeference.degrees, degrees.georeference.epsg) == (True, 4326)
    assert feet.spacing[0] == pytest.approx(600 / 3937) and feet.bounds[1, 2] == pytest.approx(91.44)
    assert "Long" in feet.georeference.wkt


def test_an_incomplete_prj_file_still_gives_its_units(load):
    local = 'PROJCS["site",UNIT["Foot",0.3048]],VERTCS["h",UNIT["Meter",1.0]]'
    assert load(CLEAN, local).bounds[1] == pytest.approx([1.524, 1.143, 12.5])
    with pytest.warns(TeemWarning, match=r"dem\.prj is incomplete"):
        load(CLEAN, local.replace('"site",', '"site",PROJECTION["Mercator"],'))


def test_an_arcinfo_prj_file_gives_the_units(load):
    terrain = load(CLEAN, "Projection    STATEPLANE\nZunits        METERS\nUnits         FEET\n")
    assert terrain.bounds[1] == pytest.approx([1.524, 1.143, 12.5], abs=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7.5", "7.5m", "line 8: '7.5m' is not a number"),
        ("7.5", "1,007.5", "line 8: numbers have both commas and points"),
        ("7.5 ", "", "line 8: has 3 heights, but ncols is 4"),
        ("7.5", "7 5", "line 8: has 5 heights, but ncols is 4"),
        (" 12.5\n", "", "line 9: has 3 heights.*cut short"),
        (BODY, "", "ends after its header"),
        (BODY, "1,2,3,4\n" * 3, "line 7: .*separate numbers with spaces"),
        ("nrows 3", "nrows 4", "line 9: the file ends after 12 heights, but ncols × nrows is 4 × 4"),
        ("nrows 3", "nrows 2", "line 9: the file ends after 12 heights"),
        ("nrows 3", "nrows -3", "nrows is -3"),
        ("nrows 3", "nrows 3000000", "has 4 × 3000000 samples, past the limit"),
        ("nrows 3", "nrows 3\nnrows 4", "line 3: nrows is given twice"),
        ("cellsize", "celsize", "line 5: .*did you mean 'cellsize'"),
        ("cellsize 2.5\n", "", "has no cellsize"),
        ("cellsize 2.5", "cellsize 0", "cellsize is 0"),
        ("500000", "nan", "xllcorner is nan"),
        (HEADER, "", "line 1: expected the header"),
    ],
)
def test_a_fault_is_named_with_its_place(load, old, new, message):
    with pytest.raises(TeemError, match=rf"dem\.asc: {message}"):
        load(CLEAN.replace(old, new))
