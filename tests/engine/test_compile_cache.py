"""The cache: damage to what it holds, and edits to the source."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import teem
from teem.engine.native.cache import cache_folder

FLIGHT = """
import teem
world = teem.World()
world.add("starling", count=20, at=(0, 0, 50), behaviors={"stay_home": {"radius": 1}})
world.run(1)
print(world.state_hash())
"""


@pytest.fixture
def cache(tmp_path):
    """A cache of its own, which has the engine's modules compiled already."""
    teem.World()
    own = tmp_path / "cache" / cache_folder().name
    shutil.copytree(
        cache_folder() / "modules",
        own / "modules",
        ignore=lambda _, names: [
            each for each in names if not each.startswith("teem.") or each.endswith(".lock")
        ],
    )
    return own


def started(script, cache, **options):
    environment = os.environ | {"TEEM_CACHE_DIR": str(cache.parent)}
    return subprocess.Popen(
        [sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE, **options
    )


def said(process):
    with process:
        output = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return output


def test_an_edited_rule_runs_at_once_and_only_its_module_is_compiled(cache, tmp_path):
    shutil.copytree(Path(teem.__file__).parent, tmp_path / "teem")
    before, modules = said(started(FLIGHT, cache, cwd=tmp_path)), set(cache.glob("modules/*"))
    rule = tmp_path / "teem" / "behaviors" / "stay_home.py"
    rule.write_text(rule.read_text().replace("ZERO) * pull)", "ZERO) * -pull)"))
    after, twin = [said(each) for each in [started(FLIGHT, cache, cwd=tmp_path) for _ in range(2)]]
    assert before != after == twin
    assert {each.name.partition("-")[0] for each in set(cache.glob("modules/*")) - modules} == {
        "teem.behaviors.stay_home"
    }


def test_damaged_code_and_bodies_are_made_again(cache):
    script = f"{FLIGHT}print(teem.bodies.pose_table(teem.Species().body).pose('flap', 0.3).tobytes().hex())"
    made = said(started(script, cache))
    (body,), (engine,) = cache.glob("made/*"), cache.glob("engine-*")
    written = body.stat().st_mtime_ns
    assert said(started(script, cache)) == made and body.stat().st_mtime_ns == written
    for file in (body, engine, *cache.glob("modules/teem.behaviors.stay_home-*")):
        file.write_bytes(file.read_bytes()[:1000])
    assert said(started(script, cache)) == made
    assert body.stat().st_size > 1000 and engine.stat().st_size > 1000
