"""A body plan is one folder, which is found by being there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import teem

PLAN = """
from teem.body_plans.base import BodyPlan
from teem.settings import Settings, setting


class SnailBuild(Settings):
    shell: float = setting(0.25, "The shell's radius.", ge=0.1, le=0.5)


PLAN = BodyPlan(foot_depth=lambda build: build.shell, build=SnailBuild, marked_parts=("shell",))
"""

MESH = """
import numpy as np

from teem.meshes.clips import phases
from teem.meshes.painting import Canvas, Layout
from teem.meshes.parts import assemble, bead
from teem.meshes.table import PoseTable


def pose_table(body):
    layout, canvas = Layout("shell"), Canvas(body.colors.back)
    canvas.mark(body.marks, "shell")
    coat = layout.coat({"shell": canvas})
    shell = bead((0, 0, 0), body.build.shell, uvs=layout.uvs("shell"))
    swell = 1 + 0.1 * np.sin(2 * np.pi * phases("flap"))[None, :, None, None]
    mesh = assemble([shell.moved_to(swell * shell.positions)], scale=body.length, coat=coat)
    return PoseTable(("flap",), (mesh,) * 4, body.foot_depth, coat, body.gloss)
"""

USE = """
import pytest
import teem

mark = {"on": "shell", "color": "#ff0000", "at": (0.5, 0.5), "size": (5, 5)}
species = teem.Species(body={"shape": "snail", "length": 2, "snail": {"shell": 0.5}, "marks": [mark]})
assert teem.Species(**species.model_dump(mode="json")) == species

table = teem.bodies.pose_table(species.body)
assert table.foot_depth == species.body.foot_depth == 1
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


def run(script, **options):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_new_folder_gives_a_species_a_pose_table_and_a_sprite(tmp_path):
    copy = shutil.copytree(Path(teem.__file__).parent, tmp_path / "teem")
    folder = copy / "body_plans" / "snail"
    folder.mkdir()
    (folder / "__init__.py").write_text(PLAN, encoding="utf-8")
    (folder / "mesh.py").write_text(MESH, encoding="utf-8")
    run(USE, env=os.environ | {"PYTHONPATH": str(tmp_path)})


def test_a_world_does_not_wait_for_mesh_builders_to_be_imported():
    modules = run("import sys, teem; teem.World(); print(*sys.modules)").split()
    assert "teem.body_plans.bird" in modules
    assert not [name for name in modules if name.startswith("teem.body_plans.") and name.endswith(".mesh")]
