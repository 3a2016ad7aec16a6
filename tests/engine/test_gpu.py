"""The GPU's path where there is no GPU. The tests in tests/gpu run here in Numba's CUDA simulator."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import teem


def run(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=900,
    )


def test_the_kernels_pass_in_the_simulator():
    folder = Path(__file__).parents[1] / "gpu"
    done = run("-m", "pytest", "-q", "-p", "no:cacheprovider", folder, NUMBA_ENABLE_CUDASIM="1")
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 25


def test_asking_for_a_gpu_where_there_is_none_is_a_clear_error():
    arguments = "-m", "teem", "check", "murmuration", "--device", "cuda"
    done = run(*arguments, CUDA_VISIBLE_DEVICES="", NUMBA_ENABLE_CUDASIM="0")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "NVIDIA card" in done.stderr and re.search(r"pip install|nvidia-smi", done.stderr)


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", 0, None])
def test_an_unknown_device_is_refused(device):
    with pytest.raises(teem.TeemError, match=r'device.*"cpu", "cuda"'):
        teem.World(device=device)


def test_a_world_on_the_cpu_has_nothing_on_a_device():
    world = teem.World()
    assert world.device == "cpu"
    with pytest.raises(teem.TeemError, match=r"group\.positions"):
        world.add("starling", count=3, at=(0, 0, 50)).on_device()
