"""Masks and boxes, judged by the picture itself and by a pinhole camera of the tests' own."""

import numpy as np
import pytest
from PIL import Image
from support.filmed_worlds import MAGENTA, NOON, SIZE, project

import teem
from teem.render import Renderer

CAMERA = teem.Camera(position=(3, -4, 50), target=(3, 0, 50))
WALL = {"size": (0.6, 0.1, 4), "color": "#00ff00"}


def check_boxes(labels):
    assert set(np.unique(labels.mask)) - {-1} == set(labels.ids[labels.areas > 0])
    for id_, area, box, full in zip(labels.ids, labels.areas, labels.boxes, labels.full_boxes, strict=True):
        y, x = np.nonzero(labels.mask == id_)
        assert len(x) == area
        if area:
            assert box.tolist() == [x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1]
            assert (full[:2] <= box[:2]).all() and (full[:2] + full[2:] >= box[:2] + box[2:]).all()


def changed_pixels(picture, empty):
    return np.abs(picture.astype(int) - empty).max(axis=2)


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_masks_are_the_pixels_that_animals_color_at_every_size(quality):
    world, chance = teem.World(seed=1, sky=NOON), np.random.default_rng(1)
    ranges = np.geomspace(0.6, 300, 120)[:, None]
    places = CAMERA.position + ranges * (chance.uniform(-1, 1, (120, 3)) * (0.7, 0, 0.4) + (0, 1, 0))
    flock = world.add("starling", positions=places, velocities=chance.normal(0, 6, (120, 3)), body=MAGENTA)
    with Renderer(world, SIZE, camera=CAMERA, quality=quality) as renderer:
        picture, labels = renderer.draw(), renderer.labels()
        assert np.array_equal(renderer.draw(), picture)
        seen = flock.positions[labels.ids]
        flock.remove(flock.ids)
        change = changed_pixels(picture, renderer.draw())
        assert not len(renderer.labels().ids)
    is_animal = labels.mask >= 0
    assert is_animal[change > 40].mean() > 0.995 and (change[is_animal] > 4).mean() > 0.995
    check_boxes(labels)
    assert len(labels.ids) > 90 and labels.boxes[:, 2].max() > 80

    pixels = np.column_stack([seen, np.ones(len(seen))]) @ (labels.intrinsics @ labels.extrinsics).T
    pixels = pixels[:, :2] / pixels[:, 2:]
    assert pixels == pytest.approx(project(CAMERA, seen))
    assert np.linalg.det(labels.extrinsics[:, :3]) == pytest.approx(1)
    corners = labels.full_boxes[:, :2], labels.full_boxes[:, :2] + labels.full_boxes[:, 2:]
    assert ((corners[0] <= pixels) & (pixels <= corners[1])).all()


def test_visibility_counts_scenery_other_animals_and_the_frames_edge():
    world = teem.World(seed=1, sky=NOON)
    edge = 3 + 4 * np.tan(np.radians(20)) * SIZE[0] / SIZE[1]
    places = {"clear": (2, 0, 50.6), "half": (3.3, 0, 50), "hidden": (3, 1, 50.7), "behind": (4.6, 0.6, 49.3)}
    places |= {"before": (4.4, -0.3, 49.43), "cut": (edge, 0, 50.8), "outside": (9, 0, 50)}
    gulls = world.add("gull", positions=list(places.values()), velocities=(0, 9, 0), scale=0.4)
    with Renderer(world, SIZE, camera=CAMERA) as renderer:
        wall = world.add_solid(teem.Box(at=(3, -0.5, 50), **WALL))
        renderer.draw()
        labels = renderer.labels()
        wall.remove()
        gulls.remove([4])
        renderer.draw()
        alone = renderer.labels()
    check_boxes(labels)
    assert labels.ids.tolist() == [0, 1, 2, 3, 4, 5]
    clear, half, hidden, behind, before, cut = labels.visibility
    assert (clear, hidden, before) == (1, 0, 1) and 0.1 < half < 0.7 and 0.3 < cut < 0.7 and 0 < behind < 1
    assert labels.areas[:4] / alone.areas[:4] == pytest.approx(labels.visibility[:4], abs=0.01)
    assert np.array_equal(labels.full_boxes[:4], alone.boxes[:4])
    assert labels.boxes[5, ::2].sum() == SIZE[0] < labels.full_boxes[5, ::2].sum()


def test_in_2d_masks_follow_the_sprites_and_what_floats_over_them(tmp_path):
    dot = np.zeros((32, 32, 4), np.uint8)
    dot[np.hypot(*np.mgrid[-15.5:16, -15.5:16]) < 15] = 255
    Image.fromarray(dot).save(tmp_path / "dot.png")
    world = teem.World(seed=1, dimensions=2)
    places = [(-3, 0), (-2.6, 0.1), (0, 0), (3, 1)]
    for name, color, own in (("red", "#ff0000", places[:1]), ("blue", "#0000ff", places[1:])):
        body = {"color": color, "color_spread": 0, "size_spread": 0, "length": 1, "span": 1}
        body["sprite"] = {"file": tmp_path / "dot.png", "tint": 1}
        world.add("starling", name=name, positions=own, velocities=(5, 0), body=body)
    world.add_solid(teem.Box(size=(2, 2, 0.1), at=(1, 0, 1), color="#00ff00"))
    camera = teem.Camera(position=(0, 0, 8), target=(0, 0, 0))
    with Renderer(world, SIZE, camera=camera) as renderer:
        picture, labels = renderer.draw().astype(int), renderer.labels()
    check_boxes(labels)
    red, green, blue = np.moveaxis(picture, 2, 0)
    assert (labels.mask[(red > 200) & (green + blue < 40)] == 0).all()
    assert (labels.mask[(blue > 200) & (green + red < 40)] > 0).all()
    assert (labels.mask[(green > 150) & (red + blue == 0)] == -1).mean() > 0.99
    assert labels.visibility == pytest.approx([0.5, 1, 0.5, 1], abs=0.08)
    middles = labels.full_boxes[:, :2] + labels.full_boxes[:, 2:] / 2
    assert middles == pytest.approx(project(camera, np.column_stack([places, np.zeros(4)])), abs=1)


def test_a_small_butterflys_center_is_in_its_box_wherever_its_wings_are():
    world, chance = teem.World(seed=1, sky=NOON), np.random.default_rng(1)
    places = CAMERA.position + chance.uniform(2, 25, (600, 1)) * chance.uniform(
        (-0.6, 1, -0.3), (0.6, 1, 0.3), (600, 3)
    )
    swarm = world.add("monarch", positions=places)
    with Renderer(world, SIZE, camera=CAMERA, quality="low") as renderer:
        renderer.draw()
        labels = renderer.labels()
    within = project(CAMERA, swarm.poses().position[labels.ids]) - labels.full_boxes[:, :2]
    assert len(within) > 550 and ((within >= 0) & (within <= labels.full_boxes[:, 2:])).all()
