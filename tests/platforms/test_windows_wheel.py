"""The core of the suite, in a Python for Windows under Wine, with teem from its Windows wheel."""

import os

from engine.linking import link
from engine.targets import TARGETS
from support.environment import ROOT
from support.installs import UV, wheel
from support.libraries import output_of

CORE = (
    "simulation/test_world.py",
    "simulation/test_time.py",
    "simulation/test_packs.py",
    "simulation/test_reactions.py",
    "behaviors/test_custom.py",
    "behaviors/test_behaviors.py",
    "scene/test_scene.py",
    "engine/test_table.py",
)
PYTHON = "3.11"
# Libraries in Rust, such as pydantic's, need this function of Windows, which Wine 8 lacks.
RANDOM_BYTES = """
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) {
    return SystemFunction036(bytes, size);
}
"""


def test_the_core_passes(tmp_path, tmp_path_factory):
    home, windows = tmp_path / "python", ("--python-platform", "windows", "--python-version", PYTHON)
    conda = "--platform", "win-64", "--override-channels", "-c", "conda-forge", f"python={PYTHON}"
    output_of("micromamba", "create", "-qy", "-p", home, *conda)
    wanted = wheel(tmp_path_factory, "windows-x64"), "pytest", "hypothesis", "scipy"
    output_of(*UV, "pip", "install", "-q", *windows, "--target", home / "Lib" / "site-packages", *wanted)
    assert not list(home.glob("Lib/site-packages/numba"))
    (shim := tmp_path / "shim.c").write_text(RANDOM_BYTES)
    link(TARGETS["windows-x64"], [], [shim], home / "bcryptprimitives.dll", ["-ladvapi32"])
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
        "WINEDEBUG": "-all",
        "WINEPATH": f"Z:{home};Z:{home}/Library/bin",
        # NumPy needs functions that Wine's own C library lacks.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
    }
    tests = "-m", "pytest", "-q", "-p", "no:cacheprovider", *(f"tests/{each}" for each in CORE)
    print(output_of("wine", home / "python.exe", *tests, cwd=ROOT, env=environment, input="")[-200:])
