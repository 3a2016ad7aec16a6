"""The examples in docs/architecture.md, each put into a copy of the package as one new file or folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import ClassVar

import pytest
from support.environment import ROOT
from support.manual import blocks

import teem
from teem.locomotion.base import Locomotion

FILES = (
    "behaviors/migrate.py",
    "routines/dithering.py",
    "locomotion/floating.py",
    "body_plans/snail/__init__.py",
    "body_plans/snail/mesh.py",
)

BEHAVIOR = """
world = teem.World()
flock = world.add("starling", count=20, at=(0, 0, 50), velocities=(10, 0, 0), behaviors={"migrate": 20})
world.run(4)
assert flock.velocities[:, 1].mean() < -7
"""

ROUTINE = """
world = teem.World()
flock = world.add("starling", count=20, at=(0, 0, 50), routine={"name": "dithering", "spell": 1})
world.run(0.5)
assert not flock.states.any() and flock.forces()["cohesion"].any()
world.run(1)
assert flock.states.all() and not flock.forces()["cohesion"].any()
"""

WAY_OF_MOVING = """
hills = teem.World(teem.Habitat(teem.Terrain.hills()))
places = hills.add("starling", count=50, at=(0, 0), radius=100, float={}).positions
heights = places[:, 2] - hills.habitat.terrain.height(places)
assert len(np.unique(places, axis=0)) == 50 and 0.1 < heights.min() and heights.max() < 0.4

room = teem.Box(10, at=(0, 0, 50), hollow=True)
world = teem.World(teem.Habitat(solids=[room]), wind=teem.Wind())
blind = {"avoid_solids": 0, "seek": {"target": (100, 0, 50)}}
flock = world.add("starling", count=20, at=(0, 0, 50), radius=2, float={"drag": 0.2}, behaviors=blind)
world.run(3)
assert flock.contacts and np.abs(flock.positions - (0, 0, 50)).max() < 5
world.save(file := io.BytesIO())
twin = teem.restore(io.BytesIO(file.getvalue()))
assert twin.groups["starling"].species.float.drag == 0.2
world.run(1), twin.run(1)
assert twin.state_hash() == world.state_hash()
with pytest.raises(teem.TeemError, match="float.drag: should be less than or equal to 1"):
    flock.set(float={"drag": 2})
with pytest.raises(teem.TeemError, match="can't be used along with"):
    teem.Species.load("monarch", float={})
"""

BODY_PLAN = """
mark = {"on": "shell", "color": "#ff0000", "at": (0.5, 0.5), "size": (5, 5)}
species = teem.Species(body={"shape": "snail", "length": 2, "snail": {"shell": 0.5}, "marks": [mark]})
assert teem.Species(**species.model_dump(mode="json")) == species

table = teem.bodies.pose_table(species.body)
from teem.species.body import foot_depth_of
assert table.foot_depth == foot_depth_of(species.body) == 1
assert table.radius == pytest.approx(1.1)

sheet = teem.sprite_sheet(species, phases=1)
red, green, blue, alpha = sheet.getpixel((sheet.width // 2, sheet.height // 2))
assert alpha == 255 and red > 3 * max(green, blue)

with pytest.raises(teem.TeemError, match="body.snail.shell: should be less than or equal to 0.5"):
    teem.Species(body={"shape": "snail", "snail": {"shell": 1}})
with pytest.raises(teem.TeemError, match="a bird takes no marks on 'shell'"):
    teem.Species(body={"marks": [mark]})
with pytest.raises(teem.TeemError, match="body.snail: has no effect, since its shape is 'bird'"):
    teem.World().add("gull", body={"snail": {"shell": 0.4}})
"""


def test_a_way_of_moving_that_is_defined_elsewhere_is_refused_and_harms_nothing():
    with pytest.raises(TypeError, match="should be a module in teem/locomotion"):

        class Stray(Locomotion):
            name: ClassVar[str] = "stray"

    assert teem.Species.load("starling").name == "starling"


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(Path(teem.__file__).parent, folder / "teem")
    examples = [text for language, text in blocks(ROOT / "docs" / "architecture.md") if language == "python"]
    for file, text in zip(FILES, examples, strict=True):
        (package / file).parent.mkdir(exist_ok=True)
        (package / file).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    "use",
    [BEHAVIOR, ROUTINE, WAY_OF_MOVING, BODY_PLAN],
    ids=["behavior", "routine", "way of moving", "body plan"],
)
def test_an_example_is_found_by_being_there(extended, use):
    script = f"import io, numpy as np, pytest, teem\n{use}"
    environment = os.environ | {"PYTHONPATH": str(extended)}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
