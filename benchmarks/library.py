"""The C library against Python's own tick, many small groups, and edits at every frame. All on one thread."""

import itertools
import sys
import tempfile
import time
from pathlib import Path

from support.libraries import output_of, program
from timing import print_table

import teem

RUNS = 5


def from_c(world, edit="none", frames=60):
    with tempfile.TemporaryDirectory() as folder:
        world.pack(pack := Path(folder, "world.teempack"), species=["pigeon"], detail=3)
        return float(output_of(program(Path(__file__).with_suffix(".c").resolve()), pack, edit, frames))


def from_python(world, edit=lambda frame: None, frames=60):
    means = []
    for run in range(RUNS):
        start = time.process_time()
        for frame in range(frames):
            edit(run * frames + frame)
            world.step(1 / 60)
        means.append((time.process_time() - start) * 1e3 / frames)
    return min(means)


def starlings(groups, count):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=8000)), threads=1)
    for number in range(groups):
        world.add(
            "starling", name=str(number), count=count, at=(number % 18 * 80 - 700, number // 18 * 80 - 700)
        )
    world.run(1)
    return world


def ticks():
    rows = []
    for groups, count, frames in ((1, 200, 600), (1, 100_000, 30), (20, 100, 60), (200, 10, 60)):
        world = starlings(groups, count)
        c, python = from_c(world, frames=frames), from_python(world, frames=frames)
        rows.append([f"{groups} × {count:,}", f"{c:.3f}", f"{python:.3f}", f"{c / python:.2f}"])
    print_table("A tick of starlings", ["groups × birds", "from C, ms", "from Python", "C over Python"], rows)


def city():
    world = teem.load("city", threads=1)
    world.wind = teem.Wind(speed=3)
    world.run(2)
    return world


def python_edit(world, kind):
    group, names = next(iter(world.groups.values())), itertools.pairwise(map(str, itertools.count()))
    boxes = [teem.Box((4, 2, 1.5), at=(8 * car - 200, 0, 0.75)) for car in range(50)]
    cars = list(map(world.add_solid, boxes)) if kind in ("parked", "moving") else []

    def swap_group(frame):
        old, new = next(names)
        if frame:
            world.remove(old)
        world.add("pigeon", name=new, count=10, at=(0, 0, 60))

    return {
        "wind": lambda frame: setattr(world, "wind", teem.Wind(speed=3 + frame / 100)),
        "setting": lambda frame: group.set(behaviors={"cohesion": 1 + frame / 100}),
        "color": lambda frame: group.set(body={"color": f"#{frame % 256:02x}3030"}),
        "group": swap_group,
        "moving": lambda frame: [car.move((8 * k - 200 + frame / 10, 0, 0.75)) for k, car in enumerate(cars)],
    }.get(kind, lambda frame: None)


def edits():
    rows, quiet = [], None
    for kind in ("none", "wind", "color", "setting", "group", "parked", "moving"):
        world = city()
        times = (
            float("nan") if kind == "color" else from_c(world, kind, 30),
            from_python(world, python_edit(world, kind), 30),
        )
        quiet = quiet or times
        rows.append(
            [
                kind,
                *(
                    f"{own:.2f} ({own / usual:.1f}×)" if own == own else ""
                    for own, usual in zip(times, quiet, strict=True)
                ),
            ]
        )
    print_table(
        "A frame of `city` with an edit, and over a quiet one", ["edit", "from C, ms", "from Python"], rows
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("ticks", "edits"):
        globals()[part]()
