"""Butterflies round the pillars of an Ursina garden. Steer the ball with W, A, S and D, and they make way.

pip install ursina && python examples/ursina_butterflies.py    # Ursina needs Python 3.12
"""

from ursina import Entity, Ursina, Vec3, camera, color, held_keys, scene, time, window

import teem
from teem.adapters.panda3d import Flock, solid_from, to_teem

SPEED = 4  # m/s
PILLARS = [(-3, 2, 2), (2.5, 3, 4), (4, 1.5, -1)]  # x, height and z, since Ursina has Y up


class Garden(Entity):
    def __init__(self):
        super().__init__()
        window.color = color.hex("#a9c8ea")
        Entity(model="plane", scale=60, texture="grass", texture_scale=(8, 8))
        self.pillars = [
            Entity(
                model="cube",
                texture="brick",
                color=color.hex("#e6cfae"),
                position=(x, tall / 2, z),
                scale=(1, tall, 1),
            )
            for x, tall, z in PILLARS
        ]
        self.player = Entity(model="sphere", color=color.white, position=(0, 0.3, -3), scale=0.6)

        habitat = teem.Habitat(teem.Terrain.flat(size=16), solids=solid_from(*self.pillars))
        self.world = teem.World(habitat, seed=1)
        mix = {"monarch": 2, "morpho": 1, "cabbage_white": 1}
        self.butterflies = self.world.add(
            mix, name="butterflies", count=150, at=to_teem(Vec3(0, 1.5, 1)), radius=3, scale=2.5
        )
        self.threat = self.world.add_threat(to_teem(self.player.world_position), radius=2)
        self.world.prepare()
        self.flock = Flock(self.butterflies, scene)

        camera.position, camera.fov = (0, 3, -9), 60
        camera.rotation_x = 11

    def update(self):
        wish = Vec3(held_keys["d"] - held_keys["a"], 0, held_keys["w"] - held_keys["s"])
        self.player.position += wish * SPEED * time.dt
        self.threat.at = to_teem(self.player.world_position)
        self.world.step(time.dt)
        self.flock.update()


if __name__ == "__main__":
    app = Ursina(title="Butterflies")
    Garden()
    app.run()
