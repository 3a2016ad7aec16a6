"""A whole tick of starlings on a GPU, and a whole frame, beside NVIDIA Warp on the same card and positions.

Give other numbers of starlings as arguments.
"""

import importlib.util
import sys
import time

import numpy as np
from baseline import DT
from flocks import FORMING_S, over_hills, state_of
from frames import SIZE, driver
from peers import like_radius
from timing import ms, print_table, tick_times

import teem
from teem.render import Renderer

TARGETS_MS = {1_000_000: 4, 10_000_000: 33}
SECONDS, FRAMES = 3, 5


def best_second(world):
    """Its ticks. A whole second holds the sorting and the censuses, and a step waits for the card."""
    return min((tick_times(world, round(world.tick_rate)) for _ in range(SECONDS)), key=np.mean)


def warp_ms(positions, velocities):
    if not importlib.util.find_spec("warp"):
        return "not installed"
    import warp
    from peers.warp_grid import ticker

    if not warp.is_cuda_available():
        return "finds no card"
    tick = ticker(positions, velocities, like_radius(positions), DT, device="cuda")
    return f"{min(ms(tick) for _ in range(10)):.2f}"


def frame_ms(world):
    """A tick, the poses by way of the host, the drawing, and the picture back in memory."""
    with Renderer(world, SIZE, quality="medium") as renderer:

        def frame():
            world.step(1 / world.tick_rate)
            renderer.draw()

        frame()
        return np.median([ms(frame) for _ in range(FRAMES)])


def row(count, can_draw):
    world = over_hills(device="cuda")
    flock, memory = world.add("starling", count=count, at=(0, 0)), world._state.processor.memory
    world.run(FORMING_S)
    before = memory.bytes_downloaded, world.tick
    times = best_second(world)
    fetched = (memory.bytes_downloaded - before[0]) / (world.tick - before[1])
    state, frame = state_of(flock), f"{frame_ms(world):.0f}" if can_draw else "no OpenGL"
    flock.set(neighbors={"renew": 0})
    fresh = best_second(world).mean()
    own = (f"{each:.2f}" for each in (times.mean(), np.median(times), times.max(), fresh))
    return [f"{count:,}", TARGETS_MS.get(count, ""), *own, warp_ms(*state), f"{fetched / 1e3:.1f}", frame]


def main(counts):
    start = time.perf_counter()
    over_hills(device="cuda").prepare()
    print(f"prepare() took {time.perf_counter() - start:.0f} s")
    try:
        drawn_by = driver()
    except teem.TeemError:
        drawn_by = None
    header = ["starlings", "target", "mean tick", "median", "slowest", "mean, searching every tick", "Warp"]
    print_table(
        f"On cuda:0, in ms. Warp does only the three rules. Frames are drawn by {drawn_by}",
        [*header, "kB to the host a tick", f"a frame at {SIZE[0]} × {SIZE[1]}"],
        [row(count, drawn_by is not None) for count in counts],
    )


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or TARGETS_MS)
