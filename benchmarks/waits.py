"""What a user waits for: the slowest tick of each built-in scene, and the start of the command."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
from timing import print_table, tick_times

import teem
from teem.engine.native.library import PREBUILT
from teem.species.presets import built_in

RUN_S = 30


def seconds(*arguments, **environment):
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], check=True, capture_output=True, env=os.environ | environment
    )
    return time.perf_counter() - start


def first_frame_s(scene, **environment):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--seconds", "0.05", "--fps", "40", "--quality", "low", "-o", f"{folder}/first.png"]
        return seconds("-m", "teem", "render", scene, *options, **environment)


def ticks(scenes):
    rows = []
    for scene in scenes:
        runs = []
        for _ in range(3):
            world = teem.load(scene)
            world.prepare()
            runs.append(tick_times(world, round(RUN_S * world.tick_rate)))
        best = np.min(runs, axis=0)
        figures = np.median(best), best.max(), best.max() - np.median(best)
        rows.append([f"`{scene}`", *(f"{each:.2f}" for each in figures), best.argmax()])
    header = ["scene", "median, ms", "slowest", "difference", "at tick"]
    print_table(f"Ticks in the first {RUN_S} s, each the best of three runs", header, rows)


def starts(scenes):
    rows = [["`import teem`", f"{min(seconds('-c', 'import teem') for _ in range(3)):.2f}"]]
    rows.append(["`teem --help`", f"{min(seconds('-m', 'teem', '--help') for _ in range(3)):.2f}"])
    rows += [[f"`{scene}`", f"{min(first_frame_s(scene) for _ in range(2)):.1f}"] for scene in scenes]
    print_table("From the start of the process until its first frame is written", ["", "s"], rows)


def first_starts(scenes):
    """Run this with a wheel installed. A checkout would compile the whole engine for each."""
    if not PREBUILT.is_dir():
        return
    rows = []
    for scene in scenes:
        with tempfile.TemporaryDirectory() as cache:
            first, second = (first_frame_s(scene, TEEM_CACHE_DIR=cache) for _ in range(2))
        rows.append([f"`{scene}`", f"{first:.1f}", f"{second:.1f}", f"{first / second:.2f}"])
    print_table("The same with an empty cache", ["", "first start, s", "second", "ratio"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("ticks", "starts", "first_starts"):
        globals()[part](sys.argv[2:] or built_in("scene"))
