"""The Panda3D adapter in Ursina, which needs a later Python than Blender does."""

import numpy as np
from engines import programs
from PIL import Image
from support.panda3d_scripts import in_panda3d
from support.portraits import PICTURES


def test_the_gardens_butterflies_are_drawn_in_its_axes_and_mind_the_player(tmp_path):
    found = in_panda3d(
        tmp_path,
        """
        from ursina import Ursina, camera, color, held_keys, scene
        from ursina_butterflies import Garden
        from teem.adapters.panda3d import to_engine
        game = Ursina(window_type="offscreen", size=(960, 540), editor_ui_enabled=False)
        garden = Garden()
        held_keys["w"] = 1
        for _ in range(30):
            game.step()
        found["threat"], found["solid"] = garden.threat.at, garden.world.habitat.triangles().tolist()
        photograph(game, "garden.png")
        scene.fog_color, scene.fog_density = color.magenta, (0, 1)
        garden.flock.update()
        photograph(game, "fog.png")
        scene.fog_color = color.clear
        garden.flock.update()
        garden.flock.node.hide()
        photograph(game, "empty.png")
        found["on screen"] = []
        for place in to_engine(garden.butterflies.poses().position):
            ahead = game.cam.get_relative_point(scene, tuple(place))
            point = camera.lens.get_projection_mat().xform((*ahead, 1))
            found["on screen"].append([point.x / point.w, point.y / point.w])
        """,
        size=(960, 540),
        python=programs.URSINA_PYTHON,
    )
    garden, empty = (Image.open(tmp_path / f"{name}.png").convert("RGB") for name in ("garden", "empty"))
    PICTURES.mkdir(parents=True, exist_ok=True)
    garden.save(PICTURES / "ursina-example.png")
    assert np.allclose(found["threat"], (0, 1, 0.3), atol=0.2), "forward is north, and Y is up"
    solid = np.array(found["solid"])
    assert np.allclose([solid.min(axis=(0, 1)), solid.max(axis=(0, 1))], [(-3.5, -1.5, 0), (4.5, 4.5, 3)])
    assert np.isclose(np.linalg.det(solid).sum() / 6, 2 + 3 + 1.5), "its faces point outward"

    differs = np.abs(np.asarray(garden, int) - np.asarray(empty)).max(axis=2) > 10
    pixels = ((np.array(found["on screen"]) * (1, -1) + 1) / 2 * garden.size).astype(int)
    pixels = pixels[((pixels > 3) & (pixels < np.subtract(garden.size, 3))).all(axis=1)]
    assert (
        len(pixels) > 80 and np.mean([differs[y - 3 : y + 4, x - 3 : x + 4].any() for x, y in pixels]) > 0.8
    )
    red, _, blue = np.asarray(garden, int)[differs].T
    assert (red > blue + 80).sum() > 100 and (blue > red + 80).sum() > 100, "monarchs and morphos"
    assert np.median(
        np.asarray(Image.open(tmp_path / "fog.png").convert("RGB"))[differs], axis=0
    ).tolist() == [
        255,
        0,
        255,
    ]
