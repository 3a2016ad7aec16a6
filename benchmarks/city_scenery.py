"""How long cities take to load, and to draw without animals."""

import os
import warnings
from pathlib import Path

import numpy as np
from timing import ms, print_table

import teem
from teem.render import Renderer

SAMPLES = Path(os.environ.get("TEEM_SAMPLES", Path(__file__).resolve().parents[2] / "shared" / "samples"))
HELSINKI = SAMPLES / "city" / "Helsinki.osm.pbf"
SIZE = (1280, 720)
EYE_HEIGHTS_M = (2, 45)
FRAMES, ROUNDS = 15, 3


def frame_ms(renderer, place, height):
    """The median of a walk across a plaza, at its best."""
    cameras = [
        teem.Camera(
            position=tuple(place + np.array([0.3 * step, 0, height])),
            target=tuple(place + np.array([100, 60 + step, 0.6 * height + 5])),
        )
        for step in range(FRAMES)
    ]
    return min(np.median([ms(renderer.draw, camera) for camera in cameras]) for _ in range(ROUNDS))


def row(name, city):
    loading = min(ms(lambda: teem.Habitat(city=city()).perches) for _ in range(2))
    world = teem.World(teem.Habitat(city=city()))
    perches = world.habitat.perches
    place = perches.positions[perches.kinds == "plaza"][300]
    with Renderer(world, SIZE, quality="low") as renderer:
        frames = [f"{frame_ms(renderer, place, height):.0f}" for height in EYE_HEIGHTS_M]
    return [name, f"{len(perches):,}", f"{loading / 1e3:.1f}", *frames]


if __name__ == "__main__":
    warnings.simplefilter("ignore", teem.TeemWarning)
    rows = [
        row(style, lambda style=style: teem.City.generate(style, seed=1)) for style in ("downtown", "suburb")
    ]
    if HELSINKI.is_file():
        rows.append(row("Helsinki", lambda: teem.City.from_file(HELSINKI)))
    heads = ["city", "perches", "loads in, s", *(f"a frame from {height} m, ms" for height in EYE_HEIGHTS_M)]
    print_table(f"Cities, drawn at {SIZE[0]} × {SIZE[1]} and low quality", heads, rows)
