"""One pack and the same inputs give one hash on every platform. `TEEM_SECONDS` shortens the runs."""

import os

import pytest
from support.libraries import PROGRAMS, library, output_of, program, replayed

from teem.species.presets import built_in

SECONDS = int(os.environ.get("TEEM_SECONDS", "60"))
RUNNERS = {
    "x86-64": ("linux-x64",),
    "x86-64 without AVX": ("linux-x64", "qemu-x86_64", "-cpu", "Nehalem"),
    "Windows": ("windows-x64", "wine"),
    "ARM": ("linux-arm64", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
}


@pytest.fixture(scope="module", params=sorted(built_in("scene")))
def replay(request, tmp_path_factory):
    pack = tmp_path_factory.mktemp("packs") / f"{request.param}.teempack"
    return pack, replayed(request.param, SECONDS, pack)


@pytest.mark.parametrize("platform", RUNNERS)
def test_from_c(replay, platform):
    (pack, expected), (target, *runner) = replay, RUNNERS[platform]
    environment = os.environ | {"WINEDEBUG": "-all"}
    assert output_of(*runner, program("replay.c", target), pack, SECONDS, 2, env=environment) == expected


def test_as_webassembly(replay):
    pack, expected = replay
    assert output_of("node", PROGRAMS / "replay.mjs", library("wasm"), pack, SECONDS) == expected
