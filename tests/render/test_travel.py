"""What drawing builds and keeps as the camera travels through endless country."""

import gc

import moderngl
import numpy as np
from support.pictures import place, waves

import teem
from teem.render import Renderer
from teem.render.plants.chunks import PlantChunk

SIZE = (320, 180)


def eastward(x):
    return teem.Camera(position=(x, 0, 80), target=(x + 100, 0, 70))


def held():
    gc.collect()
    kinds = [type(each) for each in gc.get_objects()]
    return np.array([kinds.count(kind) for kind in (PlantChunk, moderngl.Buffer, moderngl.Texture)])


def test_ground_and_plants_that_are_left_behind_are_dropped():
    tiles = teem.Tiles.from_function(waves, biomes=lambda xy: "desert")
    before, counts = held(), []
    with Renderer(place(tiles, plants=True), SIZE, quality="low") as renderer:
        for leg in np.arange(0, 9000, 600).reshape(3, -1):
            for x in leg:
                renderer.draw(eastward(x))
            counts.append(held() - before)
    assert (counts[0] > 10).all()
    assert (counts[2] < 1.2 * counts[1]).all()


def test_no_picture_on_the_way_has_to_sample_much_ground():
    asked = []

    def heights(xy):
        asked[-1:] = [sum(asked[-1:]) + len(xy)]
        return waves(xy / 4)

    world = place(teem.Tiles.from_function(heights, biomes=lambda xy: "desert"))
    with Renderer(world, SIZE, quality="low") as renderer:
        for x in range(400, 1650, 25):
            asked.append(0)
            renderer.draw(eastward(x))
    first, *rest = asked[-50:]
    assert 0 < max(rest) < 0.12 * first
