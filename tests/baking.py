"""Worlds to bake, and ways to look at bakes with NumPy alone."""

import numpy as np

import teem

AWKWARD_NAME = '=cmd|"a,b" </script> \\ %s ${x} é'


def comings_and_goings():
    """Two birds go at 0.3 s, and three come at 0.5 s."""
    world = teem.World(seed=3)
    birds = world.add("pigeon", count=3, at=(0, 0, 20), radius=2, name=AWKWARD_NAME)
    world.add("monarch", count=2, at=(3, 0, 20), radius=1)
    script = {0.3: lambda: birds.remove([0, 2]), 0.5: lambda: birds.add(count=3, at=(-9, 4, 22), radius=2)}

    def each_frame(world):
        for time in [time for time in script if world.time >= time]:
            script.pop(time)()

    return world, each_frame


def edited(file, **changes):
    """Save an NPZ again, as a user of NumPy would."""
    with np.load(file) as old:
        arrays = dict(old)
    np.savez(file, **arrays | changes)
