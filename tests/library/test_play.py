"""Play through the C API, against Python."""

import io

import numpy as np
import pytest
from support.games import meadow
from support.libraries import Game, RefusedError, api, ffi

import teem

NOWHERE = np.nan


@pytest.fixture
def twins():
    world = meadow(1)
    world.add("pigeon", count=25, at=(0, 0), radius=5, seated="ground", voice={"range": 50})
    world.add("monarch", population={"count": 20, "radius": 40})
    world.pack(file := io.BytesIO(), detail=3)
    return world, Game(file.getvalue())


def test_play_has_pythons_hash_and_events_and_goes_on_from_a_save(twins):
    world, game = twins
    world.observer = (0, 0, 2)
    world.set_sight((0, 1, 0), distance=20)
    world.add_threat((-3, 0), style="wary", name="player")
    world.add_lure((1, 1), amount=40, radius=0.5, name="crumbs")
    world.add_region((0, 0), 35, hours=(3, 4))
    world.hold(0, "player"), world.send([1, 2], (15, 0)), world.strike(3, (0, 0, 4))
    game.set_observer((0, 0, 2))
    game.set_sight((0, 1, 0), 0, 20)
    game.add_threat((-3, 0, NOWHERE), 10, api().TEEM_WARY, "player")
    lure = game.add_lure({"at": (1, 1, NOWHERE), "amount": 40, "radius": 0.5, "name": "crumbs"})
    game.add_region({"at": (0, 0, NOWHERE), "radius": 35, "start_hour": 3, "end_hour": 4})
    (
        game.hold([0], 1, None, "player"),
        game.send([1, 2], 2, (15, 0, NOWHERE), None, 0),
        game.strike([3], 1, (0, 0, 4)),
    )
    kinds, seen = ffi.typeof("teem_event_kind").elements, set()
    for frame in range(900):
        if frame == 240:
            assert 0 < game.lure_amount(lure) == world.lures["crumbs"].amount < 40
            restored, game = teem.restore(io.BytesIO(game.saved())), Game(game.saved())
        world.step(1 / 60), game.step(1 / 60)
        events = [(kinds[each.kind].removeprefix("TEEM_").lower(), each.animal) for each in game.events()]
        assert events == list(zip(world.events.kind, world.events.id, strict=True))
        seen |= {kind for kind, _ in events}
    restored.run(11)
    assert game.state_hash() == world.state_hash() == restored.state_hash()
    assert {
        "lured",
        "ate",
        "eaten",
        "alerted",
        "held",
        "sent",
        "arrived",
        "hit",
        "fell",
        "called",
        "clapped",
    } <= seen
    assert game.lure_amount(lure) == 0 and game.thing_count() == 2
    assert [pose.condition for pose in game.poses()][:4] == [1, 0, 0, 2]


def test_a_search_writes_the_nearest_that_fit_and_counts_all(twins):
    world, game = twins
    found = ffi.new("teem_found[]", 3)
    assert (
        game.find_animals({"at": (1, 0, NOWHERE), "radius": 4}, found, 3)
        == len(world.find_animals((1, 0), 4))
        > 3
    )
    assert [each.animal for each in found] == world.find_animals((1, 0), 4).id[:3].tolist()
    assert game.find_animals({"at": (0, 0, 0), "way": (3, 3, 3), "shape": api().TEEM_BOX}, None, 0) == len(
        world.find_animals((0, 0, 0), size=(3, 3, 3))
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("add_lure", {"kind": "crums"}), "no species is drawn by 'crums'"),
        (("add_lure", {"amount": -1}), "`amount` should be"),
        (("add_lure", None), "NULL"),
        (("add_region", {"radius": 3, "groups": "pigeon"}), "has no population"),
        (("add_region", {"radius": 3, "end_hour": 30}), "`hours` should be"),
        (("lure_amount", 77), "nothing has the id 77"),
        (("hold", [0, 999], 2, None, None), "no animal has the id 999"),
        (("hold", [0], 1, None, "net"), "no marker, threat or solid called 'net'"),
        (("send", [0], 1, None, None, 0), "give a place"),
        (("strike", [0], 1, (NOWHERE, 0, 0)), "`push` should be"),
        (("set_sight", (0, 0, 0), 0, 0), "not zero"),
        (("find_animals", {"shape": 9}, None, 0), "`shape` should be"),
        (("find_animals", {"groups": "doves"}, None, 0), "no group called 'doves'"),
        (("read_emitters", 0, None, 65), "`count` should be"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(twins, call, message):
    world, game = twins
    with pytest.raises(RefusedError, match=message):
        getattr(game, call[0])(*call[1:])
    assert (game.state_hash(), game.thing_count()) == (world.state_hash(), 0)


def test_a_packs_source_and_sink_run_as_in_python_and_are_found_as_regions():
    world = meadow(1)
    world.add_source((0, 0, 8), 1, group=world.add("bat", count=0), rate=40, toward=(1, 0, 0), name="cave")
    world.add_sink((0, 0), 12, outside=True)
    world.pack(file := io.BytesIO(), detail=3)
    game = Game(file.getvalue())
    for frame in range(240):
        if frame == 120:
            world.sources["cave"].move((3, 0, 8))
            game.move(game.find(api().TEEM_REGION, "cave"), [3, 0, 8], 1)
        world.step(1 / 60), game.step(1 / 60)
    assert game.state_hash() == world.state_hash() and len(world.groups["bat"]) > 20
