"""Baking 5,000 starlings for 30 s to each format, against only simulating them."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from timing import print_table

import teem

COUNT, SECONDS, FPS = 5000, 30, 30
JUDGED, MOST_SECONDS = (".npz", ".godot", ".three"), 30
GLB_COUNT = 1000
CLOCK = time.process_time if "--cpu-time" in sys.argv else time.perf_counter


def flock(count):
    threads = 1 if CLOCK is time.process_time else None
    world = teem.World(teem.Habitat(terrain=teem.Terrain.hills()), seed=1, threads=threads)
    world.add("starling", count=count, at=(0, 0), radius=30)
    world.run(1)
    return world


def seconds_of(work, *arguments, **options):
    start = CLOCK()
    work(*arguments, **options)
    return CLOCK() - start


def measure(folder, suffix, count):
    """The same run is simulated alone just before, so that a busy spell slows both alike."""
    alone = seconds_of(flock(count).run, SECONDS)
    whole = seconds_of(teem.bake, flock(count), folder / f"flock{suffix}", seconds=SECONDS, fps=FPS)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    shutil.rmtree(folder)
    return alone, whole, size


def main():
    rows, misses = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for suffix in (*JUDGED, ".usdc", ".glb"):
            count = GLB_COUNT if suffix == ".glb" else COUNT
            alone, whole, size = measure(Path(scratch) / "out", suffix, count)
            ratio = whole / alone - 1
            rows.append(
                (suffix, f"{count:,}", f"{alone:.1f}", f"{whole:.1f}", f"{ratio:.2f}", f"{size / 1e6:.0f}")
            )
            misses += [suffix] * (suffix in JUDGED and (whole > MOST_SECONDS or ratio >= 1))
    header = ("format", "animals", "simulating alone, s", "baking, s", "writing / simulating", "MB")
    print_table(f"{SECONDS} s at {FPS} frames a second", header, rows)
    if misses:
        sys.exit(f"{', '.join(misses)}: should take under {MOST_SECONDS} s, with writing the smaller part")


if __name__ == "__main__":
    main()
