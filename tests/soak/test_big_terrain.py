"""A heightmap of 8193 × 8193 samples is simulated and filmed in under 1 GB."""

import os
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

SIDE = 8193
SCENE = """
[terrain]
file = "big.png"
size = 16384
height_range = [500, 3200]

[[group]]
species = "starling"
count = 5000
at = [0, 0]
"""
# VmHWM starts afresh in a new program, where ru_maxrss would inherit the peak of the test's own process.
FILM_AND_MEASURE = """
import re, teem
from pathlib import Path
world = teem.load("big.toml")
teem.render.record(world, "big.mp4", seconds=4, fps=15)
with teem.render.Renderer(world) as renderer:
    for x, y in ((-8000, -8000), (8000, -8000), (8000, 8000), (-8000, 8000)):
        renderer.draw(teem.Camera(position=(x, y, 4000), target=(0, 0, 1500)))
print(re.search(r"VmHWM:\\s*(\\d+) kB", Path("/proc/self/status").read_text())[1])
"""


def mountains():
    """Rough at every scale, so that no level of detail comes cheap."""
    random, heights = np.random.default_rng(1), np.zeros((SIDE, SIDE), np.float32)
    for side in (9, 33, 129, 513, 2049):
        octave = Image.fromarray(random.random((side, side), np.float32) / side)
        heights += np.asarray(octave.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    heights -= heights.min()
    return (heights * (65535 / heights.max())).astype(np.uint16)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's record of peak memory")
def test_a_big_heightmap_is_filmed_in_under_1_gb(tmp_path):
    Image.fromarray(mountains()).save(tmp_path / "big.png", compress_level=1)
    (tmp_path / "big.toml").write_text(SCENE)
    # A first run, which compiles, takes the most memory.
    fresh = {**os.environ, "TEEM_CACHE_DIR": str(tmp_path / "cache")}
    result = subprocess.run(
        [sys.executable, "-c", FILM_AND_MEASURE], cwd=tmp_path, env=fresh, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    peak = int(result.stdout) * 1024
    print(f"peak resident memory: {peak / 1e6:.0f} MB")
    assert peak < 1e9
    with av.open(str(tmp_path / "big.mp4")) as film:
        assert sum(frame.to_ndarray().std() > 5 for frame in film.decode(video=0)) == 60
