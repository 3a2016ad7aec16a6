"""Pigeons in a Panda3D courtyard. They perch on its geometry and fly round it. Space scares them.

pip install panda3d && python examples/panda3d_courtyard.py
"""

import math

from direct.showbase.ShowBase import ShowBase
from panda3d.core import AmbientLight, CardMaker, DirectionalLight, NodePath

import teem
from teem.adapters.panda3d import Flock, solid_from

# The middle of each one's base, and its size.
BLOCKS = [
    ((-7, 5, 0), (5, 4, 5)),
    ((0, 8, 0), (3, 3, 9)),
    ((7, 4, 0), (4, 6, 3.5)),
    ((0, 0, 0), (5, 0.5, 1.2)),
]


def block():
    """A cube of one meter that stands on its origin."""
    cube, card = NodePath("block"), CardMaker("side")
    card.set_frame(-0.5, 0.5, -0.5, 0.5)
    for turn in ((0, 0, 0), (90, 0, 0), (180, 0, 0), (270, 0, 0), (0, 90, 0), (0, -90, 0)):
        side = cube.attach_new_node(card.generate())
        side.set_pos_hpr((0, 0, 0.5), turn)
        side.set_y(side, -0.5)
    return cube


class Courtyard(ShowBase):
    def __init__(self):
        super().__init__()
        self.build_scene()

        habitat = teem.Habitat(teem.Terrain.flat(size=120), solids=solid_from(self.level))
        self.world = teem.World(habitat, seed=1)
        self.pigeons = self.world.add("pigeon", count=60, at=(0, 2), radius=14, seated=True)
        self.world.prepare()
        self.flock = Flock(self.pigeons, self.render)

        self.accept("space", self.world.startle, [(0, 2), 25])
        self.accept("escape", self.userExit)
        self.task_mgr.add(self.advance, "advance")

    def build_scene(self):
        self.disable_mouse()
        self.set_background_color(0.62, 0.75, 0.9)
        self.level = self.render.attach_new_node("level")
        for place, size in BLOCKS:
            building = block()
            building.reparent_to(self.level)
            building.set_pos_hpr_scale(place, (0, 0, 0), size)
        self.level.set_color(0.85, 0.72, 0.56)
        ground = block()
        ground.reparent_to(self.render)
        ground.set_pos_hpr_scale((0, 0, -1), (0, 0, 0), (400, 400, 1))
        ground.set_color(0.6, 0.6, 0.52)

        sky, sun = (
            self.render.attach_new_node(each) for each in (AmbientLight("sky"), DirectionalLight("sun"))
        )
        sky.node().color, sun.node().color = (0.5, 0.52, 0.58, 1), (0.7, 0.66, 0.56, 1)
        sun.set_hpr(-40, -45, 0)
        for light in (sky, sun):
            self.render.set_light(light)
        self.camLens.set_fov(75)

    def advance(self, task):
        self.world.step(self.clock.dt)
        self.flock.update()
        bearing = 0.4 * math.sin(self.world.time / 8)
        self.camera.set_pos(13 * math.sin(bearing), -13 * math.cos(bearing), 4)
        self.camera.look_at(0, 3, 3.5)
        return task.cont


if __name__ == "__main__":
    Courtyard().run()
