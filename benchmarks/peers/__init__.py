"""Other ways to run boids. Each gives its best time for a tick in ms, or None where it isn't installed."""

import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from baseline import DT, NEIGHBORS, baseline_tick
from scipy.spatial import cKDTree
from timing import ms

_HERE = Path(__file__).parent
_MESA_VISION = 10


def like_radius(positions):
    """That which holds as many as teem heeds, for peers that take all in range."""
    distances, _ = cKDTree(positions).query(positions[::100], NEIGHBORS + 1)
    return float(np.median(distances[:, -1]))


def scipy_and_numpy(positions, velocities):
    return min(ms(baseline_tick, positions, velocities) for _ in range(3))


def c_grid(positions, velocities):
    if not shutil.which("gcc"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O3", "-march=native", "-ffast-math", "-fopenmp", "-fPIC"]
        subprocess.run(["gcc", *flags, "-c", _HERE / "grid.c", "-o", f"{folder}/grid.o"], check=True)
        # Linked with -ffast-math, it would change how the whole process rounds.
        subprocess.run(
            ["gcc", "-shared", "-fopenmp", f"{folder}/grid.o", "-o", f"{folder}/grid.so"], check=True
        )
        tick = ctypes.CDLL(f"{folder}/grid.so").tick
    array = np.ctypeslib.ndpointer(np.float32)
    tick.argtypes = ctypes.c_int, array, array, ctypes.c_float, ctypes.c_float
    state, radius = (positions.astype(np.float32), velocities.astype(np.float32)), like_radius(positions)
    return min(np.mean([ms(tick, len(positions), *state, radius, DT) for _ in range(20)]) for _ in range(3))


def warp(positions, velocities):
    if not importlib.util.find_spec("warp"):
        return None
    from peers.warp_grid import ticker

    tick = ticker(positions, velocities, like_radius(positions), DT)
    return min(ms(tick) for _ in range(5))


def mesa(positions, _velocities):
    if not importlib.util.find_spec("mesa"):
        return None
    from mesa.examples.basic.boid_flockers.model import BoidFlockers

    side = np.sqrt(len(positions) * np.pi * _MESA_VISION**2 / NEIGHBORS)
    model = BoidFlockers(population_size=len(positions), width=side, height=side, vision=_MESA_VISION)
    return min(ms(model.step) for _ in range(2))


def blender(positions, _velocities):
    judge = Path(os.environ.get("TEEM_JUDGES", "")) / "bpy" / "bin" / "python"
    python = sys.executable if importlib.util.find_spec("bpy") else judge
    if not Path(python).exists():
        return None
    side = like_radius(positions) * (len(positions) * 4 / 3 * np.pi / NEIGHBORS) ** (1 / 3)
    command = [python, _HERE / "blender_boids.py", str(len(positions)), str(side)]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return next((float(line.split()[1]) for line in lines if line.startswith("ms ")), None)
