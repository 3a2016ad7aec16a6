"""The user's own models and sprites, on animals that walk."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from support.aseprite import write_sheet
from support.gltf_rigs import Gltf

from teem.bodies import pose_table
from teem.bodies.model.matching import matched
from teem.species.body import Body
from teem.species.body_model import CLIPS
from teem.sprites import sprites_of
from teem.sprites.reel import reel_of

BOX = trimesh.creation.box((1, 2, 4))
WALKING = ("idle", "walk", "run", "reverse", "leap", "hide")


def model_of(folder, *animations):
    """A box that stands away from the origin. Each animation swells it, and carries it ahead."""
    model = Gltf(BOX.vertices + np.array([3, 5, 7]), BOX.faces.ravel())
    for name in animations:
        scales = [(1, 1, 1), (1.1, 1, 1), (1, 1, 1)]
        model.animate(name, [0, 0.25, 1], scale=scales, translation=[(0, 0, 0), (0, 0, 2), (0, 0, 8)])
    return {"file": model.save(folder / "box.gltf"), "forward": "+z"}


@pytest.mark.parametrize("look", ["rat", "crab", "ant", "chicken", "duck"])
@pytest.mark.parametrize("animations", [(), ("Walk",), ("Idle",), ("Take 001",), ("Gallop", "Jump")])
def test_a_walkers_model_stands_on_the_ground_at_its_length(tmp_path, look, animations):
    body = Body(look=look, model=model_of(tmp_path, *animations))
    table = pose_table(body)
    assert table.clip_names[0] == "idle" and "flap" not in table.clip_names
    for clip in ("idle", "walk", "run", "reverse", "leap"):
        pose = table.pose(clip, 0.4)
        assert np.ptp(pose, axis=0)[::2] == pytest.approx((body.length, body.length / 2), rel=1e-3)
        assert pose[:, 2].min() == pytest.approx(-table.foot_depth, rel=1e-3)
        assert np.abs(pose.mean(axis=0)[:2]).max() < 0.1 * body.length
    assert all(np.isfinite(table.pose(clip, 0.4)).all() for clip in CLIPS)
    assert (np.ptp(table.pose("hide", 0)[:, 0]) < 0.002 * body.length) == (body.shape != "bird")
    assert table.pose("reverse", 0.25) == pytest.approx(table.pose("walk", 0.75), abs=1e-6) or (
        animations == ("Idle",)
    )
    if look in ("rat", "duck"):
        for clip in ("coast", "swim"):
            heights = table.pose(clip, 0)[:, 2]
            assert heights.min() < -table.foot_depth < heights.max()


def test_a_bees_model_beats_its_wings_and_hides(tmp_path):
    table = pose_table(Body(look="bee", model={"file": Gltf().save(tmp_path / "a.gltf"), "forward": "+z"}))
    assert {"flap", "idle", "hide"} <= set(table.clip_names)


def test_a_walkers_animations_are_matched_by_their_names():
    names = {"walk": "Walk", "run": "Gallop", "leap": "Gallop_Jump", "peck": "Graze", "reverse": "WalkBack"}
    assert matched(dict.fromkeys(names.values(), 1.0), (), "walk") == names
    assert matched({"Run": 1.0}, (), "flap") == {"flap": "Run"}


def shown(body):
    reel = reel_of(sprites_of(body, view="side"), WALKING)
    frames = reel.timetable["cells"][: len(WALKING), 0] >> 1
    return dict(zip(WALKING, frames, strict=True)), reel


def test_a_sheet_walks_by_its_run_and_shows_nothing_in_hiding(tmp_path):
    frames, reel = shown(
        Body(look="rat", sprite=write_sheet(tmp_path, [("idle", 2), ("run", 4), ("jump", 3)]))
    )
    assert np.array_equal(frames["walk"], frames["run"]) and len(set(frames["run"])) == 4
    assert np.array_equal(frames["reverse"], frames["walk"][::-1]) and len(set(frames["leap"])) == 3
    assert not reel.timetable["seconds"][1:5].any(), "they follow the pose's phase"
    assert not reel.sprites.colors[0, frames["hide"]].any()
    assert "jump" in reel.timetable["states"]


def test_a_plain_picture_stands_on_the_ground_and_keeps_still_when_idle(tmp_path):
    Image.new("RGBA", (80, 20), "red").save(tmp_path / "hen.png")
    body = Body(look="chicken", sprite={"file": tmp_path / "hen.png", "frames": 2})
    frames, reel = shown(body)
    assert len(set(frames["idle"])) == 1 and len(set(frames["walk"])) == 2
    sprites = reel.sprites
    assert 40 * sprites.pixel_size == pytest.approx(body.length)
    assert (21 - sprites.pivot[1]) * sprites.pixel_size == pytest.approx(pose_table(body).foot_depth)
