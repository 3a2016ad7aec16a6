"""The library runs the tick that Python does, so like edits give like hashes."""

import io
import math

import numpy as np
import pytest
from support.libraries import Game, api, ffi, output_of, program, replayed

import teem
from teem.species.presets import built_in


@pytest.mark.parametrize("scene", sorted(built_in("scene")))
def test_a_scene_with_a_moving_threat_has_pythons_hash(scene, tmp_path):
    expected = replayed(scene, 4, pack := tmp_path / "scene.teempack")
    assert [output_of(program("replay.c"), pack, 4, threads) for threads in (1, 3)] == [expected] * 2


def pigeons(**settings):
    return lambda world: world.groups["pigeon"].set(**settings)


def set_on(name, value):
    return lambda world: setattr(world, name, value)


WIRE = np.array([(x, 6, 8.5) for x in range(12)], float)
EDITS = {
    "speed": (lambda game: game.set_number(0, "flight.speed", 13), pigeons(flight={"speed": 13})),
    "scale": (lambda game: game.set_number(0, "scale", 1.5), pigeons(scale=1.5)),
    "weight": (lambda game: game.set_number(0, "behaviors.cohesion", 9), pigeons(behaviors={"cohesion": 9})),
    "count": (lambda game: game.set_number(0, "neighbors.count", 4), pigeons(neighbors={"count": 4})),
    "word": (lambda game: game.set_text(0, "neighbors.count", "all"), pigeons(neighbors={"count": "all"})),
    "switch": (
        lambda game: game.set_number(0, "behaviors.alignment.by_direction", 1),
        pigeons(behaviors={"alignment": {"by_direction": True}}),
    ),
    "new behavior": (
        lambda game: game.set_numbers(0, "behaviors.seek.target", [9, 9, 30], 3),
        pigeons(behaviors={"seek": {"target": (9, 9, 30)}}),
    ),
    "path": (
        lambda game: game.set_numbers(0, "behaviors.follow_path.points", [0, 0, 30, 40, 0, 30], 6),
        pigeons(behaviors={"follow_path": {"points": [(0, 0, 30), (40, 0, 30)]}}),
    ),
    "mix": (
        lambda game: game.set_number(1, "behaviors.cohesion", 1),
        lambda world: world.groups["mix"].set(behaviors={"cohesion": 1}),
    ),
    "mode": (
        lambda game: game.set_mode(0, "tight", 0.5, None),
        lambda world: world.groups["pigeon"].set_mode("tight", blend=0.5),
    ),
    "cluster": (
        lambda game: game.set_mode(1, "cluster", 1, "post"),
        lambda world: world.groups["mix"].set_mode("cluster", around="post"),
    ),
    "wind": (lambda game: game.set_number(-1, "wind.speed", 6), set_on("wind", teem.Wind(speed=6))),
    "calm": (lambda game: game.set_numbers(-1, "wind", None, 0), set_on("wind", None)),
    "night": (lambda game: game.set_day(23, 86400), set_on("hour", 23)),
    "observer": (lambda game: game.set_observer([330, 0, 9]), set_on("observer", (330, 0, 9))),
    "startle": (lambda game: game.startle([0, 0, math.nan], 90), lambda world: world.startle((0, 0), 90)),
    "threat": (
        lambda game: game.add_threat([0, 0, 20], 70, 1, None),
        lambda world: world.add_threat((0, 0, 20), 70, style="run_around"),
    ),
    "trigger entered": (
        lambda game: game.move(game.find(api().TEEM_THREAT, "cat"), [1, 1, 9], 1),
        lambda world: world.threats["cat"].move((1, 1, 9)),
    ),
    "new trigger": (
        lambda game: game.add_trigger(
            {"at": [60, 0, 5], "size": [9, 9, 9], "mode": "tight", "groups": "pigeon", "by": "cat"}
        ),
        lambda world: world.add_trigger((60, 0, 5), size=(9, 9, 9), mode="tight", groups="pigeon", by="cat"),
    ),
    "perches move": (
        lambda game: game.move(game.find(api().TEEM_PERCH, "wire"), WIRE, 12),
        lambda world: world.perches["wire"].move(WIRE),
    ),
    "perches go": (
        lambda game: game.remove(game.find(api().TEEM_PERCH, "wire")),
        lambda world: world.perches["wire"].remove(),
    ),
    "solid moves": (
        lambda game: game.move(game.find(api().TEEM_SOLID, "cart"), [-7, 0, 5], 1),
        lambda world: world.solids["cart"].move((-7, 0, 5)),
    ),
    "solid goes": (
        lambda game: game.remove(game.find(api().TEEM_SOLID, "cart")),
        lambda world: world.solids["cart"].remove(),
    ),
    "box": (
        lambda game: game.add_box([9, 4, 12], {"at": [0, -9, 8]}),
        lambda world: world.add_solid(teem.Box((9, 4, 12), at=(0, -9, 8))),
    ),
    "group": (
        lambda game: game.add_group("falcon", None, {"count": 2, "at": [0, 0, math.nan]}),
        lambda world: world.add("falcon", count=2, at=(0, 0)),
    ),
    "seated": (
        lambda game: game.add_group("sparrow", "tits", {"count": 3, "is_seated": 1}),
        lambda world: world.add("sparrow", name="tits", count=3, seated=True),
    ),
    "animals": (
        lambda game: game.add_animals(1, {"count": 1, "positions": [0, 0, 40], "velocities": [9, 0, 0]}),
        lambda world: world.groups["mix"].add(positions=[(0, 0, 40)], velocities=(9, 0, 0)),
    ),
    "animals go": (
        lambda game: game.remove_animals(0, [7, 2, 7], 3),
        lambda world: world.groups["pigeon"].remove([2, 7]),
    ),
    "group goes": (lambda game: game.remove_group(0), lambda world: world.remove("pigeon")),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_does_what_it_does_in_python_and_is_saved(world, pack, name):
    game, untouched = Game(pack), Game(pack)
    EDITS[name][0](game), EDITS[name][1](world)
    reopened, restored = Game(game.saved(False)), teem.restore(io.BytesIO(game.saved(False)))
    for _ in range(600):
        for each in (world, game, untouched, reopened, restored):
            each.step(1 / 50)
    assert game.state_hash() == reopened.state_hash() == world.state_hash() == restored.state_hash()
    assert game.state_hash() != untouched.state_hash()


def test_a_swimmers_speed_is_in_body_lengths(tmp_path):
    world = teem.World()
    school = world.add("sardine", count=30, at=(0, 0, 0))
    world.pack(tmp_path / "sea.teempack", detail=3)
    game = Game(tmp_path / "sea.teempack")
    game.set_number(0, "swim.speed", 3), school.set(swim={"speed": 3})
    game.run(2), world.run(2)
    assert game.state_hash() == world.state_hash() and game.get_number(0, "swim.speed") == 3


def test_poses_instances_and_events_are_pythons(world, pack):
    game = Game(pack)
    game.startle([0, 0, 9], 200), world.startle((0, 0, 9), 200)
    game.step(0.04), world.step(0.04)
    ours, theirs = game.poses(1), world.groups["mix"].poses()
    for name in ("position", "orientation", "color"):
        assert [list(getattr(each, name)) for each in ours] == getattr(theirs, name).tolist()
    for name in ("size", "phase", "blend", "clip", "blend_clip", "kind"):
        assert [getattr(each, name) for each in ours] == getattr(theirs, name).tolist()
    assert [each.id for each in ours] == theirs.ids.tolist()
    assert game.states(0) == [
        world.groups["pigeon"].state_names[each] for each in world.groups["pigeon"].states
    ]

    y_up, room = np.array([[1, 0, 0, -5], [0, 0, 1, 0], [0, -1, 0, 0]], float), ffi.new("teem_instance[]", 30)
    count, gulls = game.read_instances(1, 1, y_up, room, 30), theirs[theirs.kind == 1]
    transforms = np.array([list(each.transform) for each in room[0:count]]).reshape(-1, 3, 4)
    x, y, z, w = gulls.orientation.T
    ahead = np.column_stack([1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)])
    assert count == len(gulls) > 0
    assert transforms[:, :, 3] == pytest.approx(gulls.position @ y_up[:, :3].T + y_up[:, 3], abs=1e-4)
    assert transforms[:, :, 0] == pytest.approx(ahead * gulls.size[:, None] @ y_up[:, :3].T, abs=1e-5)

    events, kinds = game.events(), ffi.typeof("teem_event_kind").elements
    assert [kinds[each.kind].removeprefix("TEEM_").lower() for each in events] == world.events.kind.tolist()
    assert [game.group_name(each.source) for each in events] == world.events.group.tolist() != []
    assert [each.count for each in events] == world.events.count.tolist()


def test_a_body_is_its_pose_table(world, tmp_path):
    world.pack(tmp_path / "fine.teempack", detail=0)
    game, table = Game(tmp_path / "fine.teempack"), teem.bodies.pose_table(world.groups["mix"].bodies["gull"])
    game.get_body(1, 1, 1, body := ffi.new("teem_body *"))
    shape = body.clips, body.poses, body.vertices, 3
    positions = (
        np.frombuffer(ffi.buffer(body.positions, 2 * math.prod(shape)), np.int16).reshape(shape) * body.step
    )
    for clip in range(body.clips):
        row = table.clip_index(game.clip_name(1, clip))
        assert np.abs(positions[clip] - table.levels[1].positions[row]).max() < 1e-4
    assert list(body.indices[0 : 3 * body.triangles]) == table.levels[1].triangles.ravel().tolist()
    assert ffi.buffer(body.coat_dye, 3 * body.coat_rows * body.coat_columns)[:] == table.coat.dye.tobytes()
