"""The frames of a package, read by docs/formats.md alone and compared with the bake that they came from."""

import itertools
import json
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.bakes import comings_and_goings, z_up

import teem

KEY_BYTES, RECORD_BYTES = 28, 11


def unpacked(folder, troupe, slot, frame):
    first, page, start, slots = [span for span in troupe["spans"] if span[0] <= frame][-1]
    if slot >= slots:
        return None
    with (folder / troupe["pages"][page]).open("rb") as file:
        file.seek(start + KEY_BYTES * slot)
        *anchor, step, dx, dy, dz, size, red, green, blue, beats = struct.unpack("<4f3hH4B", file.read(28))
        file.seek(start + slots * (KEY_BYTES + RECORD_BYTES * (frame - first)) + RECORD_BYTES * slot)
        bits = int.from_bytes(file.read(RECORD_BYTES), "little")
    fields = []
    for width in (10, 10, 10, 2, 11, 11, 11, 3, 4, 8, 4, 4):
        bits, field = divmod(bits, 2**width)
        fields.append(field)
    third, second, nearest, largest, x, y, z, link, blend, phase, _, clip = fields
    turn = [(each - 511) / 511 / 2**0.5 for each in (nearest, second, third)]
    turn.insert(largest, np.sqrt(max(1 - np.dot(turn, turn), 0)))
    return link and {
        "position": z_up(anchor + step * (np.array([dx, dy, dz]) * (frame - first) + (x, y, z))),
        "ahead": z_up(Rotation.from_quat(turn).apply((0, 0, 1))),
        "up": z_up(Rotation.from_quat(turn).apply((0, 1, 0))),
        "size": 2 ** (size / 2048 - 16),
        "color": np.array([red, green, blue]) / 255,
        "blend": blend / 30,
        "phase": (phase + 0.5) / 256,
        "clip": troupe["clips"][clip],
        "beats": link - 3 + beats if link > 1 else None,
    }


def packaged(world, folder, **options):
    """The troupes, once each animal at each frame has been found as it was baked."""
    teem.bake(world, folder / "run.npz", **options)
    teem.bake(folder / "run.npz", folder / "run.three", detail=3)
    baked, found = dict(np.load(folder / "run.npz")), 0
    troupes = json.loads((folder / "run.three/flock.json").read_text())["troupes"]
    for troupe in troupes:
        for animal, slot, first, last in troupe["lives"]:
            rows = np.flatnonzero(baked["id"] == animal)
            frames = np.searchsorted(baked["frame_start"], rows, "right") - 1
            assert first == 0 or not unpacked(folder / "run.three", troupe, slot, first - 1)
            for frame in range(first, last + 1):
                own, row = unpacked(folder / "run.three", troupe, slot, frame), rows[frames == frame][0]
                ahead, up = Rotation.from_quat(baked["orientation"][row]).apply([(1, 0, 0), (0, 0, 1)])
                assert np.linalg.norm(own["position"] - baked["position"][row]) < 1e-3
                assert np.abs([own["ahead"] - ahead, own["up"] - up]).max() < 5e-3
                assert own["size"] == pytest.approx(baked["size"][row], rel=2e-4)
                for name, slack in (("color", 1 / 500), ("blend", 1 / 59), ("phase", 1 / 500)):
                    assert np.abs(own[name] - baked[name][row]).max() < slack
                if own["beats"] is not None:
                    before = rows[frames == frame - 1][0]
                    advance = baked["phase"][row] - baked["phase"][before] + own["beats"]
                    assert abs(advance - baked["beat"][[row, before]].mean() / baked["fps"]) <= 0.5
                found += 1
    assert found == len(baked["id"])
    return troupes


def frame_bytes(troupe, frames):
    stops = [*(span[0] for span in troupe["spans"][1:]), frames]
    return sum(
        slots * (KEY_BYTES + RECORD_BYTES * (stop - first))
        for (first, _, _, slots), stop in zip(troupe["spans"], stops, strict=True)
    )


@pytest.mark.parametrize("species", ["starling", "pigeon", "monarch", "gnat", "rat"])
def test_an_animal_takes_12_bytes_a_frame(species, tmp_path):
    world = teem.World(teem.Habitat(teem.Terrain.flat()), seed=1)
    world.add(species, count=8, at=(0, 0), radius=3)
    troupes = packaged(world, tmp_path, seconds=96 / 30)
    assert sum(frame_bytes(troupe, 96) for troupe in troupes) <= 12 * 8 * 96


def test_slow_frames_keep_their_places_and_their_beats(tmp_path):
    world = teem.World(seed=2)
    world.add("starling", count=6)
    packaged(world, tmp_path, seconds=20, fps=2)


def test_a_slot_is_used_again_in_a_later_span(tmp_path):
    world, each_frame = comings_and_goings()
    birds = packaged(world, tmp_path, seconds=0.6, fps=200, each_frame=each_frame)[0]
    assert birds["slots"] == 4 and sorted(life[0] for life in birds["lives"]) == [0, 1, 2, 5, 6, 7]


def test_jumps_new_colors_and_spells_with_no_animal_are_kept(tmp_path):
    world, frames = teem.World(seed=4), itertools.count()
    birds = world.add("starling", count=0)
    script = {
        40: lambda: birds.add(count=4, at=(0, 0, 50)),
        45: lambda: world.hold(birds.ids[:1], at=(900, 0, 20)),
        50: lambda: birds.set(body={"color": "red"}),
        55: lambda: birds.remove(birds.ids),
        130: lambda: birds.add(count=2, at=(0, 0, 50)),
    }
    packaged(world, tmp_path, seconds=4.5, each_frame=lambda _: script.get(next(frames), list)())


def test_one_that_wraps_around_takes_a_new_slot(tmp_path):
    world = teem.World(bounds={"min": (0, 0, 0), "max": (20, 20, 20), "edge": "wrap"}, seed=5)
    world.add("starling", count=6, at=(10, 10, 10), radius=4)
    (birds,) = packaged(world, tmp_path, seconds=3)
    assert len(birds["lives"]) > 6 and len(birds["spans"]) == 3
