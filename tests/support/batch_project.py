"""A scene with companion files, a plugin, and Dask on loopback, for the tests of sweeps and datasets."""

import contextlib
import json
import subprocess
import sys

import numpy as np
from PIL import Image

PLUGIN = """
import functools, os, random
import numpy as np
from teem.habitat.habitat import state_of
import teem
from lifting import LIFT

calls = []

@functools.cache
def upward(push):
    return np.array([0, 0, push * LIFT])

@teem.behavior(memory={"ticks": 0})
def rise(animals, push=teem.setting(1.0, ge=-100)):
    animals.memory["ticks"][:] += 1
    if push == -1:
        print("in trouble")
        raise ValueError("too low")
    if push == -2:
        os._exit(7)
    return upward(push)

@teem.routine(states=["early", "late"])
def age(animals, after=0.25):
    animals.enter("late", animals.time_in_state > after)

@teem.measure.register
def altitude(animals):
    from heights import mean_height
    return mean_height(animals.positions)

@teem.measure.register
def leftovers(animals):
    calls.append(1)
    return len(calls) + np.random.random() + random.random()

@teem.measure.register
def ground(animals):
    habitat = animals.world.habitat
    textures = [each.texture for _, shape in state_of(habitat).solids.shapes() for each in shape._surfaces]
    return habitat.terrain.bounds[1, 0] + sum(int(each[0, 0, 0]) for each in textures)
"""

SCENE = """
seed = 5
tick_rate = 20
terrain = {{ file = "maps\\\\dem.asc", height_unit = "m" }}
mesh = [{{ file = "../models/wall.obj" }}]

[[group]]
species = "{species}"
name = "=birds"
count = 12
at = [0, 0, 60]
behaviors.rise = 2
routine = "age"
"""
PUSH = "group.=birds.behaviors.rise.push"
GROUND = 15_000 * 0.3048 / 2 + 200
"""What the measure `ground` finds if the .prj's feet and the wall's texture have come along."""


def write_project(folder):
    """Write them, and return the scene's path and the plugin's."""
    files = {
        "scenes/scene.toml": SCENE.format(species=(folder / "swift.toml").as_posix()),
        "swift.toml": 'based_on = "base.toml"\nmodel = "models/dart.gltf"\n',
        "base.toml": 'based_on = "starling"\n',
        "scenes/maps/dem.asc": "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 5000\n" + "0 1 2\n" * 3,
        "scenes/maps/dem.prj": 'PROJCS["local",UNIT["Foot",0.3048]]',
        "models/wall.obj": "mtllib Wall.MTL\nv 50 0 0\nv 51 0 0\nv 50 9 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
        "models/wall.mtl": "newmtl a\nmap_Kd C:\\art\\brick.png\n",
        "models/dart.gltf": json.dumps(DART),
        "code/plugin.py": PLUGIN,
        "code/lifting.py": "LIFT = 3.0\n",
        "code/heights.py": "def mean_height(places):\n    return places[:, 2].mean()\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "models/dart.bin").write_bytes(
        np.array([(0, 0, 1), (1, 0, -1), (-1, 0.2, -1)], "<f4").tobytes()
    )
    (folder / "models/textures").mkdir()
    Image.new("RGB", (2, 2), (200, 0, 0)).save(folder / "models/textures/brick.png")
    return folder / "scenes/scene.toml", folder / "code/plugin.py"


@contextlib.contextmanager
def dask(folder, *arguments):
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", "scheduler.json"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, words):
    assert any(words in line for line in process.stderr)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


DART = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": "dart.bin", "byteLength": 36}],
}
