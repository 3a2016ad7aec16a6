"""What a file says never makes a library open another file or a URL."""

import json
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from fuzzing.rounds import child_environment
from support.loopback import listening

import teem

# It is in another process, since a library that did ask would hold Python's lock while it waited.
READ_ALL = """
import sys, warnings, teem
warnings.simplefilter("ignore")
for file in sys.argv[1:]:
    try:
        print(teem.Terrain.from_file(file).bounds[1, 2])
    except teem.TeemError:
        print("refused")
"""


def run_online(url, folder, program, *files):
    online = {"PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": url, "PROJ_USER_WRITABLE_DIRECTORY": str(folder)}
    environment = child_environment() | online | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(
        [sys.executable, "-c", program, *files], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def tiff(path, height=7, **tags):
    place = {"crs": "EPSG:32632", "transform": rasterio.Affine(30, 0, 4e5, 0, -30, 5e6)}
    with rasterio.open(path, "w", driver="GTiff", width=4, height=4, count=1, dtype="uint8", **place) as file:
        file.write(np.full((1, 4, 4), height, np.uint8))
        file.update_tags(ns="OVERVIEWS", **tags)
    return path


def vrt(source):
    band = f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource>"
    flags = '<Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>'
    size = 'rasterXSize="4" rasterYSize="4"'
    return f"<VRTDataset {size}>{flags}<VRTRasterBand>{band}</VRTRasterBand></VRTDataset>"


def test_a_raster_opens_nothing_that_it_names(tmp_path):
    with listening() as (url, requests):
        remote = f"/vsicurl/{url}/a.tif"
        overviews = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{remote}</MDI></Metadata>'
        expected = {tiff(tmp_path / "inside.tif", OVERVIEW_FILE=remote): "refused"}
        for name, source in {
            "a.tif": remote,
            "a.png": tiff(tmp_path / "secret.tif"),
            "a.vrt": remote,
        }.items():
            (tmp_path / name).write_text(vrt(source))
            expected[tmp_path / name] = "refused"
        for number, (suffix, text, result) in enumerate(
            [
                (".msk", vrt(remote), "refused"),
                (".ovr", vrt(remote), "7.0"),
                (".aux.xml", f"<PAMDataset>{overviews}</PAMDataset>", "refused"),
                (".aux.xml", f"<PAMDataset><SRS>{url}/crs</SRS></PAMDataset>", "refused"),
                (
                    ".aux.xml",
                    f"<PAMDataset><SRS>+proj=sinu +lon_0=9 +R=6e6 +nadgrids={url}/g.tif</SRS></PAMDataset>",
                    "7.0",
                ),
            ]
        ):
            expected[tiff(tmp_path / f"{number}.tif")] = result
            (tmp_path / f"{number}.tif{suffix}").write_text(text)
        said = run_online(url, tmp_path, READ_ALL, *expected)
    assert said == list(expected.values())
    assert requests == []


PLACE_A_CITY = """
import sys, teem
city = teem.City.from_file(sys.argv[1])
print(len(city._plan_on(teem.Terrain.from_file(sys.argv[2])).buildings))
"""


def test_a_datum_shift_downloads_no_grid(tmp_path):
    """Both are on NAD27, whose best shift is a grid that PROJ would fetch."""
    ring = [(5e5 + x, 44e5 + y) for x, y in ((0, 0), (9, 0), (9, 9), (0, 0))]
    town = {"type": "Polygon", "coordinates": [ring], "crs": {"properties": {"name": "EPSG:26714"}}}
    (tmp_path / "a.json").write_text(json.dumps(town))
    (tmp_path / "a.asc").write_text(
        "ncols 2\nnrows 2\nxllcorner 499900\nyllcorner 4399900\ncellsize 99\n1 2 3 4"
    )
    (tmp_path / "a.prj").write_text(rasterio.CRS.from_epsg(26714).to_wkt())
    with listening() as (url, requests):
        said = run_online(url, tmp_path, PLACE_A_CITY, tmp_path / "a.json", tmp_path / "a.asc")
    assert (said, requests) == (["1"], [])


def test_a_files_name_is_only_a_name(tmp_path):
    tiff(tmp_path / "a.tif").rename(file := tmp_path / "zip+file!é {a}.tif")
    assert teem.Terrain.from_file(file).bounds[1, 2] == pytest.approx(7)
