"""Worlds to bake, and ways to look at bakes with NumPy alone."""

import itertools
import math
import os
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

import teem
from support.environment import ROOT
from support.flocks import only

JUDGES = Path(os.environ.get("TEEM_JUDGES", ROOT / ".judges")).absolute()
"""Where the programs that open exports are installed."""
FPS = 30
AWKWARD_NAME = '=cmd|"a,b" </script> \\ %s ${x} é'


def comings_and_goings():
    """Two birds go at 0.3 s, and three come at 0.5 s."""
    world = teem.World(seed=3)
    birds = world.add("pigeon", count=3, at=(0, 0, 20), radius=2, name=AWKWARD_NAME)
    world.add("monarch", count=2, at=(3, 0, 20), radius=1)
    script = {0.3: lambda: birds.remove([0, 2]), 0.5: lambda: birds.add(count=3, at=(-9, 4, 22), radius=2)}
    return world, _scripted(script)


def ferry():
    """A blue plank waits 5 frames, then goes 1 m east and turns 30° in each. A ball comes and goes."""
    world, frames = teem.World(), itertools.count()
    world.add_solid(teem.Box(1, at=(0, 50, 0)), name="rock")
    plank = world.add_solid(teem.Box((6, 0.6, 0.6), at=(0, 0, 9), color="#0000ff"), name="plank")
    world.add(only(), positions=[[0, 90, 30]], velocities=[[10, 0, 0]])

    def each_frame(world):
        frame = next(frames)
        plank.move((max(frame - 5, 0), 0, 9), rotation=30 * max(frame - 5, 0))
        if frame == 8:
            world.add_solid(teem.Sphere(radius=1, at=(0, -20, 9), color="#ff0000"), name="ball")
        elif frame == 12:
            world.solids["ball"].remove()

    return world, each_frame


def _scripted(script):
    def each_frame(world):
        for time in [time for time in script if world.time >= time]:
            script.pop(time)()

    return each_frame


def edited(file, **changes):
    """Save an NPZ again, as a user of NumPy would."""
    with np.load(file) as old:
        arrays = dict(old)
    np.savez(file, **arrays | changes)


def showpiece(file):
    """Three seconds almost 4 km out, with a whole turn and more, a mix, and animals that come and go.

    Id 0 is a red starling that circles, 1 a blue bat, 2 a monarch and 3 a koi. They are far apart.
    """
    teem.behavior(lambda animals: teem.Steer(turn=150), name="wheel_about")
    world, home = teem.World(seed=5), np.array([3900.0, -3900, 100])
    world.add(
        only(wheel_about=1), name=AWKWARD_NAME, positions=[home], body={"look": "starling", "color": "red"}
    )
    world.add("bat", positions=[home + 60 * np.eye(3)[2]], body={"color": "#2040ff"})
    world.add("monarch", positions=[home + 120 * np.eye(3)[2]])
    world.add("koi", positions=[home + 180 * np.eye(3)[2]], body={"color": "#ff6000"})
    others = world.add({"morpho": 1, "swallowtail": 1}, name="others", count=6, at=home - 40 * np.eye(3)[2])
    world.run(0.5)
    script = {1.0: lambda: others.remove(others.ids[::2]), 2.0: lambda: others.add(count=4, at=home - 50)}
    teem.bake(world, file, seconds=3, fps=FPS, each_frame=_scripted(script))
    return file


def shown(baked, moment, ids=None):
    """By id, rows of place, forward and up, the last two as long as the size, `moment` frames in."""
    count, whole = len(baked["time"]), math.floor(moment)
    before, after = (
        rows_of(baked, each % count if baked["loop"] else min(each, count - 1)) for each in (whole, whole + 1)
    )
    found = {}
    for animal in ids or before:
        row = before[animal]
        rows = [row, after.get(animal, row)]
        turn = Slerp([0, 1], Rotation.from_quat(baked["orientation"][rows]))(moment - whole)
        place = np.array([1 + whole - moment, moment - whole]) @ baked["position"][rows] - baked["origin"]
        found[animal] = np.array([place, *baked["size"][row] * turn.apply([(1, 0, 0), (0, 0, 1)])])
    return found


def rows_of(baked, frame):
    return {int(baked["id"][row]): row for row in range(*baked["frame_start"][frame : frame + 2])}


def own_vertices(baked, frame, animal):
    """One animal's finest mesh in its own frame, by docs/formats.md alone, and its triangles."""
    rows = [rows_of(baked, each)[animal] for each in (math.floor(frame), math.ceil(frame))]
    row, change = rows[0], np.diff(baked["phase"][rows]).item()
    beats = round(baked["beat"][rows].mean() / baked["fps"] - change)
    phase = (baked["phase"][row] + frame % 1 * (change + beats)) % 1
    group, kind = baked["group"][row], baked["kind"][row]
    body, vertices = f"bodies/{baked['body_of_kind'][group, kind]}", 0
    for name, weight in (("clip", 1 - baked["blend"][row]), ("blend_clip", baked["blend"][row])):
        clip = baked["body_clip"][group, kind, baked[name][row]]
        poses = baked[f"{body}/0/positions"][clip]
        whole, share = divmod(phase * (len(poses) - int(baked[f"{body}/plays_once"][clip])), 1)
        vertices += weight * ((1 - share) * poses[int(whole)] + share * poses[(int(whole) + 1) % len(poses)])
    return vertices, baked[f"{body}/0/triangles"]


def z_up(vectors):
    """From glTF's axes."""
    return np.asarray(vectors)[..., [0, 2, 1]] * (1, -1, 1)


def assert_same_animals(found, expected):
    assert sorted(found) == sorted(expected)
    for animal, (place, *directions) in expected.items():
        assert np.linalg.norm(found[animal][0] - place) < 1e-3, animal
        assert np.abs(np.subtract(found[animal][1:], directions)).max() < 5e-3, animal
