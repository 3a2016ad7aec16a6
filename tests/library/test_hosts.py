"""The library as a guest: the host's allocator and tasks, bad arguments, and bad packs."""

import math
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.damaged_packs import mutated_packs
from support.libraries import Game, RefusedError, api, ffi, last_error, library, output_of, program

import teem


def test_a_quiet_tick_allocates_nothing_and_closing_frees_all(pack):
    blocks, sizes = {}, []

    @ffi.callback("void *(size_t, void *)")
    def allocate(size, _):
        sizes.append(size)
        block = ffi.new("char[]", size)
        blocks[int(ffi.cast("intptr_t", block))] = block
        return block

    @ffi.callback("void (void *, void *)")
    def free(block, _):
        del blocks[int(ffi.cast("intptr_t", block))]

    game = Game(pack, allocate=allocate, free=free)
    cat = game.find(api().TEEM_THREAT, "cat")
    for frame in range(1800):
        if frame == 5:
            sizes.clear()
        game.move(cat, [60, frame / 100, 5], 1), game.step(1 / 60), game.poses(0), game.events()
    assert sizes == [] and blocks
    ffi.release(game.pointer)
    assert not blocks


def test_the_hosts_task_system_gives_the_same_result(tmp_path):
    world, shares_run = teem.World(), []
    world.add("starling", count=3000, at=(0, 0, 100))
    world.pack(pack := tmp_path / "flock.teempack", detail=3)

    @ffi.callback("void (void *, teem_task *, void *, intptr_t)")
    def parallel_for(_, task, argument, shares):
        shares_run.extend(pool.map(lambda share: task(argument, share), reversed(range(shares))))

    with ThreadPoolExecutor(3) as pool:
        (game := Game(pack, threads=3, parallel_for=parallel_for)).run(0.5)
    world.run(0.5)
    assert shares_run and game.state_hash() == world.state_hash()


MISTAKES = {
    "dt should be a finite number": lambda game: game.step(math.nan),
    "no group has the id 7": lambda game: game.animal_count(7),
    "room for 3, and 20": lambda game: game.read_positions(0, [0] * 9, 3),
    "`the buffer` is NULL": lambda game: game.read_positions(0, None, 99),
    "`radius` should be from": lambda game: game.add_threat([0, 0, 0], -1, 0, None),
    "called 'cat' already": lambda game: game.add_threat([0, 0, 0], 1, 0, "cat"),
    "no species called 'dodo'; choose among": lambda game: game.add_group("dodo", None, None),
    "`max_turn` should be a number from 1e-06 to 3600": lambda game: game.set_number(
        0, "flight.max_turn", 1e5
    ),
    "`sped` should be one of": lambda game: game.set_number(0, "flight.sped", 9),
    "change the limits first": lambda game: game.set_number(0, "flight.speed", 900),
    "no behavior called 'cohesoin'": lambda game: game.set_number(0, "behaviors.cohesoin", 9),
    "`target` should be set first": lambda game: game.set_number(0, "behaviors.seek", 9),
    "not a setting that a running game can change": lambda game: game.set_number(0, "body.length", 1),
    "has no mode 'loose'": lambda game: game.set_mode(0, "loose", 1, None),
    "has no animal with id 45": lambda game: game.remove_animals(0, [1, 45], 2),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_explained_and_changes_nothing(pack, message):
    before = (game := Game(pack)).saved()
    with pytest.raises(RefusedError, match=message):
        MISTAKES[message](game)
    assert game.saved() == before


def test_an_id_is_stale_for_good(pack):
    game = Game(pack)
    game.remove(marker := game.add_marker([0, 0, 0], None)), game.remove_group(0)
    game = Game(game.saved())
    assert game.add_marker([0, 0, 0], None) != marker and game.add_group("pigeon", None, None) == 2
    assert [game.group_at(index) for index in range(game.group_count())] == [1, 2]
    for call in (lambda: game.remove(marker), lambda: game.animal_count(0)):
        with pytest.raises(RefusedError, match="may have been removed"):
            call()
    assert api().teem_step(ffi.NULL, 1) and last_error() == "the world is NULL"


def test_a_bad_pack_is_explained(pack):
    data = pack.read_bytes()
    place = random.Random(0).randrange(40, len(data))
    for message, bad in {
        "not a teem pack": b"PK" + data,
        "copy it again, whole": data[:-100],
        "has format 2, and this teem reads up to 1": data[:8] + struct.pack("<q", 2) + data[16:],
        "damaged": data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :],
    }.items():
        with pytest.raises(RefusedError, match=message):
            Game(bad)
    shifted = ffi.from_buffer(bytearray(3) + data)
    assert ffi.gc(api().teem_open(shifted + 3, len(data)), api().teem_close)


def test_packs_that_are_damaged_behind_a_good_checksum_never_crash(pack, tmp_path):
    files = mutated_packs(Game(pack).saved(False), tmp_path, 600)
    assert 50 < int(output_of(program("open_each.c"), *files, timeout=300)) < 550


@pytest.mark.parametrize("seed", range(8))
def test_random_calls_fail_cleanly(pack, seed):
    assert 100 < int(output_of(program("random_calls.c"), pack, seed, 1000, timeout=300)) < 900


def test_it_is_small_and_needs_only_the_c_library():
    needed = [
        line.split()[-1] for line in output_of("objdump", "-p", library()).splitlines() if "NEEDED" in line
    ]
    assert library().stat().st_size < 4e6
    assert {name.split(".")[0] for name in needed} <= {"libc", "libm", "libpthread", "ld-linux-x86-64"}


def test_one_animals_pose_is_its_row_among_all(pack):
    game, one = Game(pack), ffi.new("teem_pose *")
    game.step(0.02)
    for group in (0, 1):
        poses = game.poses(group)
        for pose in poses:
            game.read_pose(group, pose.id, one)
            assert ffi.buffer(one)[:85] == ffi.buffer(ffi.addressof(pose))[:85]  # the rest is padding
    with pytest.raises(RefusedError, match="no animal with id 999"):
        game.read_pose(0, 999, one)


def test_things_and_routines_are_listed(pack):
    game = Game(pack)
    names = {game.name(game.thing_at(index)) for index in range(game.thing_count())}
    assert names == {"wire", "cart", "post", "cat", "zone"}
    assert (game.routine(0), game.routine(game.add_group("falcon", None, None))) == ("perching", "hunting")
