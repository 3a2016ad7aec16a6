"""What the wheel and the sdist hold, and that what they need exists for other systems."""

import email
import tarfile
import zipfile

import pytest
from support.environment import ROOT
from support.installs import PYTHONS, UV, built, install, run, wheel

import teem

EXTRAS = ("pygame", "panda3d", "usd", "cluster", "parquet", "plots", "dev")


def tracked(*folders):
    return set(run("git", "ls-files", "-co", "--exclude-standard", *folders, folder=ROOT).splitlines())


def test_the_wheel_holds_the_package_and_nothing_else(tmp_path_factory):
    with zipfile.ZipFile(wheel(tmp_path_factory)) as archive:
        names, about = archive.namelist(), f"teem-{teem.__version__}.dist-info/"
        metadata = email.message_from_bytes(archive.read(f"{about}METADATA"))
    engine = {f"src/teem/engine/prebuilt/{name}" for name in ("libteem.so", "contents.json")}
    assert {f"src/{name}" for name in names if not name.startswith(about)} == tracked("src") | engine
    assert {"teem/py.typed", f"{about}licenses/LICENSE"} <= set(names)
    assert len({name.lower() for name in names}) == len(names), "Windows and macOS ignore case"
    assert (metadata["License-Expression"], metadata["Requires-Python"]) == ("MIT", ">=3.11")
    for version in PYTHONS:
        assert f"Programming Language :: Python :: {version}" in metadata.get_all("Classifier")


def test_the_sdist_holds_the_project_and_nothing_else(tmp_path_factory):
    with tarfile.open(built(tmp_path_factory.getbasetemp())[0]) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names == tracked() - tracked(".ci") | {"PKG-INFO"}


def test_it_installs_from_a_git_url(tmp_path):
    python = install(tmp_path, f"git+{ROOT.as_uri()}")
    assert "murmuration" in run(python.with_name("teem"), "list", folder=tmp_path)


@pytest.mark.parametrize("version", PYTHONS)
@pytest.mark.parametrize("system", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"])
def test_the_dependencies_and_extras_resolve_to_wheels(system, version):
    """Unlike `pip download`, uv reads the environment markers for the other system."""
    target = "--python-platform", system, "--python-version", version
    command = *UV, "pip", "compile", "--only-binary", ":all:", *target, *(f"--extra={x}" for x in EXTRAS)
    pins = run(*command, ROOT / "pyproject.toml", MACOSX_DEPLOYMENT_TARGET="14.0")
    assert "\nnumba==" in pins and "\nusd-core==" in pins
    assert ("\ncolorama==" in pins) == ("windows" in system)
