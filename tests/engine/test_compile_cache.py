"""The cache of compiled code: two processes that fill it at once, damage, and edits to the source."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import teem

# Each compiles for another type. Their writes are interleaved in the worst way: both pick the same file, and
# then the index is the first one's and the code is the second one's.
SCRIPT = """
import multiprocessing
import sys

from numba.core.caching import IndexDataCacheFile

from teem.engine.compile.compiler import compiled


def double(number):
    return 2 * number


def fill(number, turns, barrier):
    def in_turn(save, before, after):
        def save_in_turn(*arguments):
            [barrier.wait(60) for _ in range(before)]
            save(*arguments)
            [barrier.wait(60) for _ in range(after)]

        return save_in_turn

    for name, waits in zip(("_save_index", "_save_data"), turns):
        setattr(IndexDataCacheFile, name, in_turn(getattr(IndexDataCacheFile, name), *waits))
    assert compiled(double)(number) == 2 * number


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(2)
    work = [(1.25, [(2, 0), (0, 1)], barrier), (3, [(1, 1), (1, 0)], barrier)]
    processes = [context.Process(target=fill, args=each) for each in work]
    [process.start() for process in processes]
    [process.join() for process in processes]
    print([process.exitcode for process in processes])
    for _ in range(2):
        function = compiled(double)
        print(function(1.25), function(3), sum(function.stats.cache_hits.values()))
"""


def test_both_work_and_the_cache_is_sound_afterward(tmp_path):
    (tmp_path / "race.py").write_text(SCRIPT)
    settings = os.environ | {"TEEM_CACHE_DIR": str(tmp_path / "cache")}
    done = subprocess.run(
        [sys.executable, tmp_path / "race.py"], env=settings, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.splitlines() == ["[0, 0]", "2.5 6 0", "2.5 6 2"], done.stderr


def pose_digest(cache):
    script = (
        "import teem, zlib; print(zlib.crc32(teem.bodies.pose_table(teem.Species().body).pose('flap', 0.3)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", "import teem.bodies; " + script],
        env=os.environ | {"TEEM_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_body_is_the_same_when_made_when_kept_and_when_what_was_kept_is_damaged(tmp_path):
    made = pose_digest(tmp_path)
    (kept,) = tmp_path.glob("*/made/*")
    written = kept.stat().st_mtime_ns
    assert pose_digest(tmp_path) == made
    assert kept.stat().st_mtime_ns == written
    kept.write_bytes(kept.read_bytes()[:1000])
    assert pose_digest(tmp_path) == made
    assert kept.stat().st_size > 1000


@pytest.mark.parametrize("used", ["used.py", "used/__init__.py"])
def test_an_edit_to_a_module_that_is_imported_from_its_package_changes_the_key(tmp_path, used):
    shutil.copytree(
        Path(teem.__file__).parent, tmp_path / "teem", ignore=shutil.ignore_patterns("__pycache__")
    )
    (tmp_path / "teem/behaviors/user.py").write_text("from teem.behaviors import (\n    used,\n)\n")
    script = "from teem.engine.compile.code_cache import source_digest as d; print(d('teem.behaviors.user'))"
    digests, path = set(), tmp_path / "teem/behaviors" / used
    path.parent.mkdir(exist_ok=True)
    for number in (1, 2):
        path.write_text(f"NUMBER = {number}")
        digests.add(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert len(digests) == 2
