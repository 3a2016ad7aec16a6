"""Which libraries go along with a frozen program. tests/packaging freezes real ones."""

import pytest

from teem.freezing.needs import LARGE_LIBRARIES, libraries_for


@pytest.mark.parametrize(
    ("source", "libraries"),
    [
        ("import pygame, teem\npygame.image.load('a.png')\nteem.World().view", []),
        ("from teem.adapters.pygame import PixelWorld\nfrom json import load", []),
        (
            "import teem as life\ndef level():\n    return life.load('level.toml')",
            ["OpenEXR", "osmium", "pyproj", "rasterio"],
        ),
        ("import teem\nteem.Terrain.hills()", []),
        ("from teem import Terrain\nTerrain.from_file('a.tif')", ["OpenEXR", "pyproj", "rasterio"]),
        ("from teem import City", ["osmium", "pyproj"]),
        ("from teem.render import record", ["av", "moderngl"]),
        ("import teem\nteem.render.Renderer", ["av", "moderngl"]),
        ("import teem\nteem.view('town.toml')", sorted({*LARGE_LIBRARIES} - {"clevercsv"})),
        ("from teem.measure import measure", ["clevercsv", "pyproj"]),
        ("from teem import *", LARGE_LIBRARIES),
        ("\0 not source", LARGE_LIBRARIES),
    ],
)
def test_a_program_gets_the_libraries_that_its_names_need(source, libraries, tmp_path):
    (tmp_path / "game.py").write_text(source, encoding="utf-8")
    assert libraries_for([tmp_path / "game.py"]) == libraries
