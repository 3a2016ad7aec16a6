"""Bodies that give light, and the halos of those that flash."""

import numpy as np
import pytest
from support import glowing
from support.pictures import SIZE

import teem
from teem.render.drawables import Drawable, FrameState
from teem.render.gl.context import open_context
from teem.render.labels.sheet import LabelSheet
from teem.render.lens import Lens
from teem.render.pipeline.pipeline_3d import Pipeline3D
from teem.render.quality import QUALITIES
from teem.render.scenery import Scenery
from teem.simulation.poses import Poses
from teem.species.body import Body

NIGHT = teem.Sky(sun_elevation=-10, clouds=0, haze=0)
BAT = Body(**glowing.BODY)


def seen(away, flash=0.0, *, sky=NIGHT, solids=()):
    """A bat 10 m up, from so far away: the picture, and the number of pixels in its label."""
    one = np.ones(1)
    poses = Poses(
        ids=np.zeros(1, np.int64),
        position=np.array([[0.0, 0, 10]]),
        orientation=np.array([[0.0, 0, 0, 1]]),
        clip=np.zeros(1, np.uint8),
        blend_clip=np.ones(1, np.uint8),
        blend=flash * one,
        phase=0.25 * one,
        size=one,
        color=np.ones((1, 3), np.float32),
    )
    lens = Lens(teem.Camera(position=(0.8 * away, 0, 10 + 0.6 * away), target=(0, 0, 10)), SIZE)
    world = teem.World(teem.Habitat(teem.Terrain.flat(), solids=solids))
    with (gl := open_context()):
        pipeline = Pipeline3D(gl, SIZE, Scenery(world), QUALITIES["medium"])
        pipeline.draw(lens, FrameState([Drawable(BAT, poses, ["flap", "flash"])], sky))
        gl.copy_framebuffer(resolved := gl.framebuffer(gl.renderbuffer(SIZE)), pipeline.framebuffer)
        picture = np.frombuffer(resolved.read(), np.uint8).reshape(*SIZE[::-1], 3).astype(int)
        return picture, sum(len(each.ids) for each in pipeline.coverage(lens, LabelSheet(gl, SIZE)))


@pytest.mark.parametrize("sky", [NIGHT, teem.Sky(haze=0)], ids=["night", "day"])
def test_a_part_that_gives_light_shows_its_paint_in_any_light(monkeypatch, sky):
    glowing.make_bodies_glow(monkeypatch)
    picture, pixels = seen(0.5, sky=sky)
    assert 0.3 < glowing.share_in_paint(picture.reshape(-1, 3)) * np.prod(SIZE) / pixels < 0.6


@pytest.mark.parametrize("away", [2, 8, 200])
def test_a_flash_has_a_halo_of_its_share_that_no_label_shows(away):
    (dark, label), (half, _), (whole, label_in_flash) = (seen(away, share) for share in (0, 0.5, 1))
    light = whole - dark
    red, green, blue = light.sum(axis=(0, 1))
    assert green > red > 2 * blue and light.min() >= 0 and light.max() > 60
    assert (half - dark).sum() / light.sum() == pytest.approx(0.5, abs=0.1)
    pixel = away * 2 * np.tan(np.radians(teem.Camera(position=(1, 0, 0), target=(0, 0, 0)).field_of_view) / 2)
    across = max(12 * BAT.length * SIZE[1] / pixel, 7)
    assert 0.7 * across < light.any(axis=(0, 2)).sum() <= across + 1
    assert label_in_flash == label


def test_a_halo_doesnt_show_around_what_hides_its_animal():
    post = teem.Box((0.3, 0.3, 2), at=(0.8, 0, 10.6))
    assert np.array_equal(seen(4, 1, solids=post)[0], seen(4, 0, solids=post)[0])
