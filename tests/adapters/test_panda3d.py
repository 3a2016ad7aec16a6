import re
import runpy

import numpy as np
import pytest
from panda3d.core import CardMaker, CollisionNode, LineSegs, NodePath
from PIL import Image
from support import glowing
from support.bakes import AWKWARD_NAME, FPS, shown, showpiece
from support.environment import ROOT
from support.panda3d_scripts import in_panda3d
from support.portraits import (
    FIELD_OF_VIEW,
    HUES,
    PICTURES,
    PORTRAIT_FRAMES,
    assert_likenesses,
    keep,
    portrait,
    seen_in,
)

import teem
from teem.adapters.panda3d import Flock, solid_from, to_engine, to_teem

GAME = f"""
        import teem
        from direct.showbase.ShowBase import ShowBase
        from teem.adapters.panda3d import Flock, to_engine, to_teem
        game = ShowBase()
        game.set_background_color(0, 1, 0, 1)
        game.camLens.set_fov({FIELD_OF_VIEW})
        game.camLens.set_near_far(0.02, 20)
"""


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    return showpiece(tmp_path_factory.mktemp("shot") / "shot.npz")


@pytest.mark.parametrize("axes", ["z-up", "y-up-left"])
def test_it_shows_the_animals_where_they_are(axes, shot, tmp_path):
    baked, frames = dict(np.load(shot)), [0, 29.5, 30, 45.25, 60, 88]
    sittings = [(frame, animal) for animal in HUES for frame in PORTRAIT_FRAMES]
    portraits = [portrait(baked, *each, tmp_path / f"{index}.png") for index, each in enumerate(sittings)]
    found = in_panda3d(
        tmp_path,
        f"""{GAME}
        playback = teem.play({str(shot)!r})
        flocks = [Flock(group, game.render) for group in playback.groups.values()]

        def show(time):
            playback.seek(time)
            for flock in flocks:
                flock.update()

        found["animals"], rider = [], flocks[0].node.attach_new_node("rider")
        for frame in {frames}:
            show(frame / {FPS})
            found["animals"].append([animal for flock in flocks for animal in read_back(flock)])
        rider.set_transform(flocks[0].transform_of(0))
        turn = rider.get_quat()
        found["rider"] = to_teem([rider.get_pos(), turn.get_forward(), turn.get_up()]).tolist()
        for moment in {[moment for moment, _ in portraits]}:
            show(moment["time"])
            photograph(game, moment["picture"], moment["eye"], moment["target"])
        found["name"], found["point"] = flocks[0].node.name, list(to_engine((1, 2, 3)))
        found["draw calls"] = [len(flock.node.find_all_matches("**/+GeomNode")) for flock in flocks]
        """,
        axes,
    )
    keep(f"panda3d-{axes}", [moment["picture"] for moment, _ in portraits], len(PORTRAIT_FRAMES))
    assert_likenesses(sittings, portraits, slack=2)
    for frame, animals in zip(frames, map(np.array, found["animals"]), strict=True):
        expected = np.array(list(shown(baked, frame).values()))
        nearest = np.linalg.norm(animals[None, :, 0] - expected[:, None, 0], axis=2).argmin(axis=1)
        assert len(animals) == len(expected)
        assert np.linalg.norm(animals[nearest, 0] - expected[:, 0], axis=1).max() < 1e-3
        assert np.abs(animals[nearest, 1:] - expected[:, 1:]).max() < 5e-3
    place, *directions = shown(baked, frames[-1])[0]
    assert (
        np.abs(np.subtract(found["rider"], [place, *directions / np.linalg.norm(directions[0])])).max() < 2e-3
    )
    assert found["name"] == AWKWARD_NAME and found["draw calls"] == [1, 1, 1, 12, 2]
    assert found["point"] == ([1, 2, 3] if axes == "z-up" else [1, 3, 2])


def test_it_takes_the_scenes_lights_and_fog_and_follows_the_group(tmp_path):
    in_panda3d(
        tmp_path,
        f"""{GAME}
        from panda3d.core import AmbientLight, DirectionalLight, Fog, PointLight, Spotlight
        world, far = teem.World(), np.array([1e7, 0, 0])
        birds = world.add("gull", count=0)
        flock = Flock(birds, game.render, origin=far)

        def look(name):
            flock.update()
            photograph(game, name + ".png", (0, -0.5, 3), (0, 0, 0))

        look("none")
        birds.add(positions=far + [(0, 50 * each, 0) for each in range(-20, 1)])
        look("daylight")
        for name, light, pitch in [
            ("ambient", AmbientLight, 0), ("sun", DirectionalLight, -90), ("sun below", DirectionalLight, 90),
            ("lamp", PointLight, 0), ("spot", Spotlight, -90), ("spot away", Spotlight, 0),
        ]:
            lamp = game.render.attach_new_node(light(name))
            lamp.node().color = (1, 0, 0, 1)
            lamp.set_pos_hpr((0, 0, 4), (0, pitch, 0))
            game.render.set_light(lamp)
            look(name)
            game.render.clear_light()
        birds.set(body={{"look": "bat", "color": "blue"}})
        look("bat")
        fog = Fog("fog")
        fog.color, fog.exp_density = (1, 0, 1, 1), 1
        game.render.set_fog(fog)
        look("fog")
        birds.remove(birds.ids)
        look("gone")
        """,
    )

    def color(name):
        seen, colors = seen_in(tmp_path / f"{name}.png")
        return np.median(colors[seen], axis=0) if seen.any() else None

    assert color("none") is None and color("gone") is None and color("daylight").min() > 100
    for name in ("ambient", "sun", "lamp", "spot"):
        assert color(name)[0] > 90 and not color(name)[1:].any(), name
    assert color("sun below")[0] < color("sun")[0] / 2 and not color("spot away").any()
    assert color("bat").argmax() == 2 and np.abs(color("fog") - (255, 0, 255)).max() < 16


def test_geometry_becomes_a_solid_where_it_stands():
    block = runpy.run_path(ROOT / "examples" / "panda3d_courtyard.py")["block"]
    top = NodePath("top")
    level = top.attach_new_node("level")
    level.set_pos_hpr((100, 0, 0), (90, 0, 0))
    for place, size in (((10, 0, 0), (2, 4, 6)), ((-10, 0, 0), (-2, 2, 2))):
        cube = block()
        cube.reparent_to(level)
        cube.set_pos_hpr_scale(place, (0, 0, 0), size)
    cube.hide()
    level.attach_new_node(CardMaker("stashed").generate()).stash()
    lines = LineSegs()
    lines.draw_to(0, 0, 0)
    lines.draw_to(0, 0, 99)
    level.attach_new_node(lines.create())
    Flock(teem.World().add("bat", count=2), level)

    triangles = solid_from(top, cube).triangles()
    corners = triangles.reshape(-1, 3)
    assert len(triangles) == 24
    assert np.allclose([corners.min(axis=0), corners.max(axis=0)], [(98, -11, 0), (102, 11, 6)], atol=1e-4)
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(48 + 8, rel=1e-3), "both face outward"
    assert np.allclose(
        solid_from(cube, relative_to=level).triangles().mean(axis=(0, 1)), (-10, 0, 1), atol=1e-4
    )


def test_a_crowd_gets_a_coarser_body():
    birds = teem.World().add("starling", count=10)
    flock, fine = Flock(birds, NodePath("top")), Flock(birds, NodePath("top"), detail=0)
    birds.add(count=5000)
    faces = []
    for each in (flock, fine):
        each.update()
        faces.append(each.node.find("**/+GeomNode").node().get_geom(0).get_primitive(0).get_num_faces())
    assert faces[0] < 200 < 1000 < faces[1]


def test_bad_input_is_refused():
    birds, top = teem.World().add("bat", count=1), NodePath("top")
    removed = Flock(birds, top)
    removed.node.remove_node()
    for fault, call in {
        "group: should be": lambda: Flock("bat", top),
        "parent: should be": lambda: Flock(birds, None),
        "detail": lambda: Flock(birds, top, detail=4),
        "has no animal 7": lambda: Flock(birds, top).transform_of(7),
        "has been removed": removed.update,
        "expected a NodePath": lambda: solid_from("level.bam"),
        "'wall': has no triangles": lambda: solid_from(NodePath(CollisionNode("wall"))),
        "expected x, y and z, or rows of them, not (1, 2)": lambda: to_teem((1, 2)),
        "expected x": lambda: to_engine("up"),
    }.items():
        with pytest.raises(teem.TeemError, match=re.escape(fault)):
            call()


def test_the_courtyards_pigeons_perch_on_it_and_flush(tmp_path):
    found = in_panda3d(
        tmp_path,
        """
        from panda3d_courtyard import Courtyard
        game = Courtyard()

        def play(seconds):
            game.world.run(seconds)
            game.task_mgr.step()
            sits = game.pigeons.states == game.pigeons.state_names.index("rest")
            return game.pigeons.positions[sits].tolist()

        found["before"] = play(0.1)
        game.messenger.send("space")
        found["after"] = play(0.9)
        photograph(game, "courtyard.png")
        found["drawn"], found["places"] = read_back(game.flock), game.pigeons.poses().position.tolist()
        """,
        size=(960, 540),
    )
    PICTURES.mkdir(parents=True, exist_ok=True)
    Image.open(tmp_path / "courtyard.png").save(PICTURES / "panda3d-example.png")
    assert (np.array(found["before"])[:, 2] > 1).sum() > 20 and len(found["after"]) < len(found["before"]) / 4
    assert np.abs(np.array(found["drawn"])[:, 0] - found["places"]).max() < 1e-3


def test_a_part_that_gives_light_shows_its_paint(monkeypatch, tmp_path):
    glowing.make_bodies_glow(monkeypatch)
    world, bake = teem.World(), tmp_path / "glow.npz"
    world.add("starling", positions=[[0, 0, 9]], body=glowing.BODY)
    teem.bake(world, bake, seconds=0.1, fps=FPS)
    moment, _ = portrait(dict(np.load(bake)), 0, 0, tmp_path / "glow.png")
    in_panda3d(
        tmp_path,
        f"""{GAME}
        Flock(teem.play("glow.npz").groups["starling"], game.render).update()
        photograph(game, "glow.png", {moment["eye"]}, {moment["target"]})
        """,
    )
    seen, colors = seen_in(moment["picture"])
    assert 0.15 < glowing.share_in_paint(colors[seen]) < 0.85
