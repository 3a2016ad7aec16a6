"""Runs a second of `teem sweep` on two workers against one, with the command's whole start included."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import print_table

RUNS, SECONDS = (4, 2) if "--quick" in sys.argv else (24, 15)
LEAST_RATIO = 1.7


def sweep_seconds(table, workers, runs=RUNS, seconds=SECONDS):
    options = f"murmuration --seeds {runs} --seconds {seconds} --workers {workers} --threads 1"
    start = time.perf_counter()
    command = [sys.executable, "-m", "teem", "sweep", *options.split(), "-o", table]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder) / f"{name}.csv" for name in ("one", "two", "least")]
        sweep_seconds(tables[2], 1, runs=1, seconds=1)  # which compiles
        least = sweep_seconds(tables[2], 1, runs=1, seconds=1)
        one, two = sweep_seconds(tables[0], 1), sweep_seconds(tables[1], 2)
        is_same = tables[0].read_bytes() == tables[1].read_bytes()
    print_table(
        f"A sweep of {RUNS} runs of `murmuration`, {SECONDS} s each",
        ["single-threaded workers", "seconds", "runs a second"],
        [[workers, f"{total:.1f}", f"{RUNS / total:.3f}"] for workers, total in ((1, one), (2, two))],
    )
    print(f"\nTwo give {one / two:.2f} times the runs a second of one; the aim is {LEAST_RATIO}.")
    print(
        f"The tables are {'the same' if is_same else 'DIFFERENT'}. One run of 1 s takes {least:.1f} s in all."
    )


if __name__ == "__main__":
    main()
