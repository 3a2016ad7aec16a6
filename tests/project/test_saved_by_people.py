"""Every kind of text file reads the same, however an editor saved it."""

import numpy as np
import pytest
from fuzzing.targets import CSV, seed_files, write

import teem
from teem.habitat.shapes import shape_to_stored
from teem.measure import measure

TEXTS = (
    ".toml",
    ".asc",
    ".prj",
    ".obj",
    ".mtl",
    ".gltf",
    ".geojson",
    ".json",
    ".osm",
    ".tmx",
    ".tsx",
    ".tmj",
    ".csv",
)
WAYS = {
    "with a BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "with CR": lambda text: text.replace("\n", "\r").encode(),
    "with blank lines and trailing spaces": lambda text: (text.replace("\n", " \n") + "\n\n").encode(),
    "without a last line end": lambda text: text.rstrip().encode(),
    "as UTF-16": lambda text: text.encode("utf-16"),
    "as big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "as UTF-32": lambda text: text.encode("utf-32"),
    "as Windows-1252": lambda text: text.encode("cp1252"),
}


def terrain(path):
    made = teem.Terrain.from_file(path)
    return made.grid, made.bounds


def mesh(path):
    facts, arrays = shape_to_stored(teem.Mesh.from_file(path))
    return facts, arrays


def tilemap(path):
    made = teem.TileMap.from_file(path)
    return made.triangles(), made.picture


def city(path):
    return teem.Habitat(city=teem.City.from_file(path)).triangles()


READINGS = {
    "scene-shapes": lambda path: teem.load(path).state_hash(),
    "species-starling": lambda path: teem.Species.load(path).model_dump(),
    "ascii": terrain,
    "obj": mesh,
    "gltf": mesh,
    "geojson": city,
    "osm": city,
    "overpass": city,
    "tmx": tilemap,
    "tmj": tilemap,
    "tracks-csv": lambda path: measure(path).series,
}


@pytest.mark.filterwarnings("ignore::teem.errors.TeemWarning")
@pytest.mark.parametrize("kind", READINGS)
def test_it_reads_as_the_clean_one_does(kind, tmp_path):
    files = seed_files(kind)
    clean = READINGS[kind](write(files, tmp_path / "clean"))
    for way, saved in WAYS.items():
        again = {name: saved(data.decode()) for name, data in files.items() if name.endswith(TEXTS)}
        np.testing.assert_equal(READINGS[kind](write(files | again, tmp_path / way)), clean, way)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["é", "Straße", "€", "°"])
def test_a_lone_accent_in_a_path_survives(name, encoding, tmp_path):
    np.save(tmp_path / f"{name}.npy", np.full((2, 2), 7))
    (tmp_path / "a.toml").write_text(f'[terrain]\nfile = "{name}.npy"\nsize = 10\n', encoding=encoding)
    assert teem.load(tmp_path / "a.toml").habitat.terrain.height((0, 0)) == 7


def test_a_row_of_units_and_other_spellings_make_no_more_groups(tmp_path):
    header, first, second, *rows = CSV.replace("fish", "Méné").splitlines()
    lines = header, "-,,,,,name,name", first.upper(), second.replace("é", "e\u0301"), *rows
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding="utf-8")
    (medians,) = measure(tmp_path / "a.csv").medians.values()
    assert medians["count"] == 3 and medians["time_in_SWIM"] == 1


@pytest.mark.parametrize(
    ("text", "cure"), [("seed =\u00a01", "no-break"), ("```toml\nseed = 1\n```", "backticks")]
)
def test_what_comes_along_from_a_web_page_is_named(text, cure, tmp_path):
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    with pytest.raises(teem.TeemError, match=f"line 1.*{cure}"):
        teem.load(tmp_path / "a.toml")
