import dataclasses
import io

import numpy as np
import pytest
from PIL import Image

import teem
from teem.species.body import Body
from teem.sprites import Facing, sprites_of

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def arrow():
    """A red head on the right, with a blue back and a wide clear margin."""
    pixels = np.zeros((40, 60, 4), np.uint8)
    pixels[15:25, 5:45] = 255
    pixels[15:18, 5:35], pixels[15:25, 35:45] = BLUE, RED
    return pixels


def saved(path, pixels):
    Image.fromarray(np.ascontiguousarray(pixels)).save(path)
    return path


def extent(frame):
    rows, columns = np.nonzero(frame[..., 3] > 64)
    return np.array([columns.min(), columns.max() + 1]), np.array([rows.min(), rows.max() + 1])


@pytest.mark.parametrize("view", ["top", "side"])
def test_a_rendered_fish_has_its_true_size_and_beats_its_tail(view):
    sprites = sprites_of(Body(look="koi"), view=view)
    frames = sprites.colored((1, 0, 0))
    columns, _ = extent(frames[sprites.clip_names.index("coast"), 0])
    assert (columns - sprites.pivot[0]) * sprites.pixel_size == pytest.approx([-0.275, 0.275], abs=0.015)
    change = np.ptp(frames[0, ..., 3], axis=0).sum(axis=0, dtype=int)
    assert change[:30].sum() > 2 * change[-30:].sum()
    assert len(np.unique(frames[0, 0, ..., 3])) > 8, "its edges are blended"
    assert (frames[..., 0].astype(int) - sprites.colored((0, 0, 1))[..., 0]).max() > 200


def test_from_the_side_the_back_is_up_and_from_above_a_left_turn_bends_up():
    side = sprites_of(Body(look="shark"), view="side")
    column = side.colored((0.3, 0.3, 0.3))[1, 0, :, round(side.pivot[0])]
    shades = column[column[:, 3] == 255, 1]
    assert shades[-2] > shades[len(shades) // 2] + 20, "its belly is pale"
    top = sprites_of(Body(look="shark"), view="top")
    tail = top.colors[top.clip_names.index("turn_left"), :, :, :20, 3].sum(axis=(0, 2))
    assert np.average(np.arange(len(tail)), weights=tail) < top.pivot[1] - 5


def test_a_sheet_has_a_row_a_clip_and_a_column_a_phase():
    sheet = teem.sprite_sheet("gull", view="side", pixels=32, phases=5)
    width, height = sheet.info["frame"]
    assert (sheet.mode, sheet.size) == ("RGBA", (5 * width, len(sheet.info["clips"]) * height))
    wings_up, wings_down = (extent(np.asarray(sheet)[:height, i * width :][:, :width])[1] for i in (0, 2))
    assert (wings_up < wings_down).all()


@pytest.mark.parametrize(
    ("faces", "turn"),
    [("right", np.array), ("left", np.fliplr), ("up", np.rot90), ("down", lambda each: np.rot90(each, -1))],
)
def test_a_picture_is_cropped_and_turned_to_face_right(tmp_path, faces, turn):
    file = saved(tmp_path / "fish.png", turn(arrow()))
    sprites = sprites_of(Body(look="koi", sprite={"file": file, "faces": faces, "sway": 0}))
    assert np.array_equal(sprites.colored((0, 1, 0))[0, 0, 1:-1, 1:-1], arrow()[15:25, 5:45])
    assert 40 * sprites.pixel_size == pytest.approx(0.55)


def test_a_sheet_or_a_gif_gives_the_phases(tmp_path):
    frames = [np.full((8, 16, 4), (50 * i, 0, 0, 255), np.uint8) for i in range(5)]
    grid = np.vstack([np.hstack(frames[:3]), np.hstack([*frames[3:], 0 * frames[0]])])
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "swim.gif", save_all=True, append_images=rest)
    sheet = {"file": saved(tmp_path / "sheet.png", grid), "frames": 5, "columns": 3}
    for sprite in (sheet, tmp_path / "swim.gif"):
        assert list(sprites_of(Body(look="koi", sprite=sprite)).colors[0, :, 4, 4, 0]) == [
            0,
            50,
            100,
            150,
            200,
        ]


def test_a_real_still_swims(samples):
    sprites = sprites_of(Body(look="koi", sprite={"file": samples / "sprite/fishGreen.png", "faces": "left"}))
    assert np.ptp([extent(frame[:, :10])[1][0] for frame in sprites.colors[0]]) > 5


def test_pictures_mix_by_weight_from_a_scene_and_survive_a_snapshot(tmp_path):
    saved(tmp_path / "a.png", arrow()), saved(tmp_path / "b.png", arrow())
    (tmp_path / "scene.toml").write_text(
        'dimensions = 2\n[[group]]\nspecies = "starling"\ncount = 800\n'
        'sprite = { "a.png" = 3, "b.png" = 1, faces = "left" }'
    )
    teem.load(tmp_path / "scene.toml").save(file := io.BytesIO())
    group = teem.restore(io.BytesIO(file.getvalue())).groups["starling"]
    assert {name: body.sprite.faces for name, body in group.bodies.items()} == {"a": "left", "b": "left"}
    assert group.poses().kind.mean() == pytest.approx(0.25, abs=0.06)
    group.set(sprite=[tmp_path / "b.png"])
    assert list(group.bodies) == ["b"]
    group.set(sprite=None)
    assert group.bodies["b"].sprite is None


@pytest.mark.parametrize(
    ("sprite", "message"),
    [
        ("none.png", "no such file"),
        ("text.png", "not a whole, readable picture"),
        ("clear.png", "wholly transparent"),
        ({"file": "a.png", "frames": 7}, "don't divide"),
        ({"file": "a.png", "faces": "north"}, "faces"),
        ({"a.png": -1}, "weight"),
        (["a.png", 3], "sprite.2"),
        ([], "at least one"),
    ],
)
def test_a_bad_picture_is_refused_at_once(tmp_path, monkeypatch, sprite, message):
    monkeypatch.chdir(tmp_path)
    saved("a.png", arrow()), saved("clear.png", 0 * arrow()), (tmp_path / "text.png").write_text("fish")
    with pytest.raises(teem.TeemError, match=message):
        teem.World(dimensions=2).add("starling", count=1, sprite=sprite)


def test_from_the_side_nobody_is_upside_down_or_flickers():
    facing, flips = Facing("side"), []
    for degrees in [0, 80, 95, 85, 100, 88, 120, 180, 265, 280, 262, 300]:
        half = np.radians(degrees) / 2
        turned = np.array([[0, 0, np.sin(half), np.cos(half)]])
        angle, is_left = facing(teem.Poses(np.array([7]), None, turned, *[None] * 6))
        assert abs(angle[0]) < np.pi / 2
        assert np.sin(angle[0]) * np.sin(2 * half) >= 0
        flips.append(bool(is_left[0]))
    assert flips == [False] * 6 + [True] * 5 + [False]


def test_a_picture_of_a_wing_beat_is_still_while_its_bird_stands(tmp_path):
    sheet = {"file": saved(tmp_path / "beat.png", np.hstack([arrow()] * 4)), "frames": 4}
    group = teem.World().add("pigeon", count=12, sprite=sheet)
    poses = dataclasses.replace(group.poses(), clip=np.arange(12), phase=np.full(12, 0.5))
    _, frames = sprites_of(group.species.body).frames_for(poses, group.clip_names)
    assert {name for name, frame in zip(group.clip_names, frames, strict=True) if frame == 0} == {
        *("idle", "walk", "peck", "step_left", "step_right", "preen", "stretch")
    }
