"""State on the card: it stays there, repeats itself, and can be shared."""

import ctypes
import gc
import io
import threading
import weakref

import numpy as np
import pytest
from typer.testing import CliRunner
from worlds import TICK_RATE, WORLDS, in_the_open, over_hills, solids, starlings

import teem
from teem.cli.commands import app
from teem.engine.cuda.memory import SharedMirror
from teem.engine.cuda.processor import Gpu
from teem.engine.native.cache import on_compile


def played(story):
    for world in story:
        world.run(1 / world.tick_rate)
    return world


@pytest.mark.parametrize("story", [starlings, solids])
def test_a_run_repeats_bit_for_bit(story, count, card):
    if card == "simulator" and story is solids:
        pytest.skip("too slow")
    assert played(story(count, "cuda")).state_hash() == played(story(count, "cuda")).state_hash()


@pytest.mark.parametrize("story", WORLDS)
def test_the_host_reads_no_stale_array(story, compiled, count, monkeypatch):
    """One run is looked at and collected at every tick. In the other, what the host is behind on is wiped."""
    for world in story(count, "cuda"):
        world.run(1 / world.tick_rate)
        world.state_hash()
        (owner := world._state._owner).collect(owner)
    on_card = SharedMirror.on_card

    def wiping(mirror, *, to_write):
        array = on_card(mirror, to_write=to_write)
        if to_write:
            mirror.host[:] = 0
        return array

    monkeypatch.setattr(SharedMirror, "on_card", wiping)
    assert played(story(count, "cuda")).state_hash() == world.state_hash()


def test_a_restored_world_goes_on_bit_for_bit(count):
    """Its rows are stored in another order, and sorted at other ticks."""
    world = over_hills(count, "cuda")
    world.run(0.5)
    world.save(file := io.BytesIO())
    twin = teem.restore(io.BytesIO(file.getvalue()), device="cuda")
    for each in (world, twin):
        each.run(0.5)
    assert world.state_hash() == twin.state_hash()


def test_worlds_in_two_threads_repeat_each_other(compiled, count):
    worlds = [over_hills(count, "cuda") for _ in range(2)]
    threads = [threading.Thread(target=world.run, args=(2,)) for world in worlds]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert worlds[0].tick == 16 and worlds[0].state_hash() == worlds[1].state_hash()


def test_a_formed_flock_stays_on_the_card(count):
    world, _ = in_the_open(count, "cuda")
    memory = world._state.processor.memory
    world.run(1.125)
    before = memory.bytes_downloaded, memory.bytes_uploaded
    world.run(1)
    # In a second with two censuses and a sorting, a tick moves less than a byte for each of many animals.
    most = 2000 + TICK_RATE * count
    assert memory.bytes_downloaded - before[0] < most and memory.bytes_uploaded - before[1] < most


def test_a_world_that_has_gone_leaves_nothing_on_the_card():
    world, _ = in_the_open(3, "cuda")
    world.run(1 / TICK_RATE)
    memory = weakref.ref(world._state.processor.memory)
    del world, _
    gc.collect()
    assert memory() is None


def test_a_group_may_dwindle_to_nothing_and_grow_again():
    world, flock = in_the_open(3, "cuda")
    for left in (1, 0):
        flock.remove(flock.ids[left:])
        world.run(0.25)
        assert flock.positions.shape == flock.on_device().positions.shape == (left, 3)
    flock.add(positions=[(0, 0, 50)], velocities=(10, 0, 0))
    world.run(0.25)
    assert flock.positions[0, 0] > 2


def test_the_command_bakes_on_the_card(tmp_path, monkeypatch):
    (scene := tmp_path / "few.toml").write_text('[[group]]\nspecies = "starling"\ncount = 5\nat = [0, 0, 50]')
    asked, follow = [], Gpu.follow
    monkeypatch.setattr(Gpu, "follow", lambda gpu, habitat: asked.append(gpu.name) or follow(gpu, habitat))
    for device in ("cpu", "cuda"):
        options = "--seconds", "0.1", "--device", device, "-o", tmp_path / f"{device}.csv"
        assert CliRunner().invoke(app, list(map(str, ["bake", scene, *options]))).exit_code == 0
    cpu, gpu = (
        np.genfromtxt(tmp_path / f"{device}.csv", delimiter=",", names=True) for device in ("cpu", "cuda")
    )
    assert asked == ["cuda:0"] and np.ptp(gpu["x"]) > 0 and np.allclose(gpu["x"], cpu["x"], atol=1e-3)


def fetched(world, address, shape, dtype):
    world._state.processor.memory.card.download(address, values := np.empty(shape, dtype))
    return values


def test_the_array_interface_shows_the_state_in_place(count):
    world, flock = in_the_open(count, "cuda")
    first = flock.on_device()
    world.run(0.25)
    state, arrays = flock.on_device(), []
    assert state.positions.address == first.positions.address
    for each in (state.ids, state.positions, state.velocities):
        facts = each.__cuda_array_interface__
        arrays.append(fetched(world, facts["data"][0], facts["shape"], facts["typestr"]))
    order = np.argsort(arrays[0])
    for found, expected in zip(arrays, (flock.ids, flock.positions, flock.velocities), strict=True):
        assert np.array_equal(found[order], expected)
    with pytest.raises(TypeError, match=r"group\.positions"):
        np.asarray(state.positions)


class Tensor(ctypes.Structure):
    """DLPack's."""

    _fields_ = (
        ("data", ctypes.c_uint64),
        *((name, ctypes.c_int32) for name in ("device_type", "device", "dimensions")),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    )


def test_a_dlpack_capsule_describes_the_card_and_outlives_the_world(count):
    world, flock = in_the_open(count, "cuda")
    positions, card = flock.on_device().positions, world._state.processor.memory.card
    capsule, address, expected = positions.__dlpack__(stream=1), positions.address, flock.positions
    with pytest.raises(BufferError):
        positions.__dlpack__(dl_device=(1, 0))
    del world, flock, positions
    gc.collect()
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    tensor = Tensor.from_address(pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor"))
    assert (tensor.data, tensor.device_type, tensor.device) == (address, 2, 0)
    assert (tensor.code, tensor.bits, tensor.shape[: tensor.dimensions]) == (2, 64, [count, 3])
    card.download(tensor.data, values := np.empty((count, 3)))
    assert np.array_equal(values, expected)


def test_nvidias_own_reader_takes_both_protocols(compiled, count):
    from cuda.core.utils import StridedMemoryView

    positions = in_the_open(count, "cuda")[1].on_device().positions
    view = StridedMemoryView.from_dlpack(positions, stream_ptr=1)
    assert (view.ptr, view.shape, view.dtype) == (positions.address, (count, 3), np.float64)
    assert view.is_device_accessible and view.device_id == 0


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_other_libraries_take_the_state_without_a_copy(library, card, count):
    module = pytest.importorskip(library) if card == "real" else pytest.skip("this needs a real card")
    world, flock = in_the_open(count, "cuda")
    world.run(1.25)
    state = flock.on_device()
    for take in (module.from_dlpack, module.asarray if library == "cupy" else module.as_tensor):
        ids, positions = take(state.ids), take(state.positions)
        assert positions.__cuda_array_interface__["data"][0] == state.positions.address
        assert positions[ids.argsort()].tolist() == flock.positions.tolist()


def test_nothing_compiles_after_prepare(compiled, count):
    world, compiles = over_hills(count, "cuda"), []
    world.prepare()
    known = len(world._state.processor.memory.card._functions)
    with on_compile(lambda: compiles.append(True)):
        world.run(1.25)
        world.add_solid(teem.Box(5, at=(0, 0, 100)))
        world.groups["starling"].set_mode("cluster")
        world.observer = 0, 0, 100
        world.run(1.25)
        world.groups["starling"].poses()
    assert world.groups["starling"].is_awake.all()
    assert not compiles and len(world._state.processor.memory.card._functions) == known


def test_memory_is_steady_and_is_given_back(stand_in, count):
    gc.collect()
    in_use = stand_in.counter("bytes_in_use")
    at_first, world = in_use.value, over_hills(count, "cuda")
    world.run(3)
    settled = in_use.value
    world.run(10)
    assert at_first < settled <= in_use.value < settled * 1.05
    del world
    gc.collect()
    assert in_use.value == at_first


def test_a_full_card_is_a_clear_error(stand_in):
    room = stand_in.counter("room")
    usual, room.value = room.value, stand_in.counter("bytes_in_use").value + 100_000
    try:
        with pytest.raises(teem.TeemError, match=r"cuda:0 has no room .* fewer animals"):
            in_the_open(5000, "cuda")[0].run(1)
    finally:
        room.value = usual


def test_a_card_that_is_not_there_is_named(compiled):
    with pytest.raises(teem.TeemError, match="no card cuda:99"):
        teem.World(device="cuda:99")


@pytest.mark.parametrize(
    ("species", "words"),
    [("pigeon", "routine 'perching'"), ("falcon", "routine 'hunting'"), ("goose", "behavior 'formation'")],
)
def test_what_is_not_supported_is_refused_by_name(species, words):
    world = teem.World(device="cuda")
    with pytest.raises(teem.TeemError, match=f"{words} of {species} doesn't run on a GPU"):
        world.add(species, count=3, at=(0, 0, 50))
    assert not world.groups


def test_a_refused_change_leaves_the_group_as_it_was():
    _, flock = in_the_open(3, "cuda")
    with pytest.raises(teem.TeemError, match="routine 'roosting'"):
        flock.set(routine="roosting")
    assert flock.species.routine.name == "flocking"
