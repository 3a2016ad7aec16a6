"""Frames a second for each built-in scene at each quality, with the simulation and the camera included."""

import sys

import numpy as np
from timing import ms, print_table

import teem
from teem.render import Renderer
from teem.render.camera.controller import observe_from
from teem.render.gl.context import open_context
from teem.render.quality import QUALITIES
from teem.species.presets import built_in

SIZE = (1280, 720)
SETTLING_S = 2
WARM_UP_FRAMES = 5
LEAST_FRAMES, LEAST_MS = 10, 3000
LONGEST_STEP_S = 0.125  # as in the viewer


def driver():
    gl = open_context()
    name = f"{gl.info['GL_RENDERER']}, OpenGL {gl.info['GL_VERSION']}"
    gl.release()
    return name


def frames_a_second(scene, quality):
    """As in the viewer, each frame pays for the ticks of the time that the last one took."""
    world = teem.load(scene)
    world.prepare()
    world.run(SETTLING_S)
    with Renderer(world, SIZE, quality=quality) as renderer:

        def frame(dt):
            world.step(min(dt, LONGEST_STEP_S))
            camera = renderer.follow()
            observe_from(world, camera)
            renderer.draw(camera)

        times = [0.0]
        while len(timed := times[1 + WARM_UP_FRAMES :]) < LEAST_FRAMES or sum(timed) < LEAST_MS:
            times.append(ms(frame, times[-1] / 1e3))
    return 1e3 / np.mean(timed)


if __name__ == "__main__":
    print_table(
        f"Frames a second at {SIZE[0]} × {SIZE[1]}, simulation included, on {driver()}",
        ["scene", *QUALITIES],
        [
            [scene, *(f"{frames_a_second(scene, quality):.1f}" for quality in QUALITIES)]
            for scene in sys.argv[1:] or built_in("scene")
        ],
    )
