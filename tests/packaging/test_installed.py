"""The wheel at work, on each Python, in awkward places."""

import os
import sys

import pytest
from support.environment import ROOT
from support.installs import PYTHONS, UV, install, run, wheel

TOUR = ROOT / "tests" / "packaging" / "tour.py"
# Those that lean most on the versions of Python and NumPy.
SUITE = (
    "simulation/test_world.py",
    "scene/test_scene.py",
    "behaviors/test_custom.py",
    "routines/test_custom.py",
    "project/test_mistakes.py",
    "adapters/test_pygame_garden.py",
    "readers/test_mesh_gltf.py",
    "readers/test_terrain_geotiff.py",
)
# Root writes anywhere, unless it gives up that right.
AS_A_USER = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-all") if os.geteuid() == 0 else ()

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="leans on Linux's /proc and permissions")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache") / "mön cache 谷"


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    """The Python of an install that can't be written."""
    folder = tmp_path_factory.mktemp("read-only")
    python = install(folder, "--compile-bytecode", f"{wheel(tmp_path_factory)}[usd]")
    run("chmod", "-R", "a-w", folder)
    check = f"import os, teem; print(os.access(teem.__path__[0], os.W_OK), {str(folder)!r} in teem.__file__)"
    assert run(*AS_A_USER, python, "-c", check, folder=folder) == "False True\n"
    yield python
    run("chmod", "-R", "u+w", folder)


def test_everything_works_from_a_read_only_install_under_the_rules_of_windows(read_only, cache, tmp_path):
    faults = tmp_path / "faults.txt"
    rules = {"PYTHONPATH": TOUR.with_name("like_windows"), "FAULTS_FILE": faults}
    rules |= {"PYTHONWARNDEFAULTENCODING": 1, "PYTHONIOENCODING": "cp1252"}
    run(*AS_A_USER, read_only, TOUR, folder=tmp_path, TEEM_CACHE_DIR=cache, **rules)
    assert not faults.exists(), faults.read_text(encoding="utf-8")
    assert [each.name for each in cache.glob("*/*")] == ["made"], "nothing is compiled"
    with pytest.raises(AssertionError, match="of what is open"):
        run(read_only, "-c", "import os; f = open('a', 'wb'); os.remove('a')", folder=tmp_path, **rules)


def test_it_runs_with_no_home_or_cache_to_write_to(read_only, tmp_path):
    home = read_only.parents[2] / "nobody"
    (tmp_path / "few.toml").write_text('[[group]]\nspecies = "starling"\ncount = 20', encoding="utf-8")
    homeless = {"HOME": home, "XDG_CACHE_HOME": "", "TEEM_CACHE_DIR": ""}
    film = "render", "few.toml", "-o", "few.png", "--seconds", "0.2", "--size", "64x48"
    run(*AS_A_USER, read_only.with_name("teem"), *film, folder=tmp_path, **homeless)
    assert (tmp_path / "few.png").is_file() and not home.exists()


@pytest.mark.parametrize("version", [each for each in PYTHONS if not sys.version.startswith(each)])
def test_the_other_pythons_pass_the_tour_and_part_of_the_suite(version, cache, tmp_path, tmp_path_factory):
    python = install(tmp_path, f"{wheel(tmp_path_factory)}[dev]", version=version)
    run(python, TOUR, folder=tmp_path, TEEM_CACHE_DIR=cache)
    files = (f"tests/{name}" for name in SUITE)
    options = "-q", "-p", "no:cacheprovider", "--basetemp", tmp_path / "suite"
    print(run(python, "-m", "pytest", *options, *files, folder=ROOT, TEEM_CACHE_DIR=cache))


def test_the_oldest_allowed_dependencies_pass_the_tour(tmp_path, tmp_path_factory):
    oldest = "--resolution", "lowest-direct", "--only-binary", ":all:", "--extra", "usd"
    python = install(tmp_path, *oldest, "-r", ROOT / "pyproject.toml", version=PYTHONS[0])
    run(*UV, "pip", "install", "-q", "--no-deps", "--python", python, wheel(tmp_path_factory))
    run(python, "-m", "teem", "render", "--help", folder=tmp_path)
    run(python, TOUR, folder=tmp_path, TEEM_CACHE_DIR=tmp_path / "cache")
