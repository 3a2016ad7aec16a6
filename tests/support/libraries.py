"""Building the C library and programs that use it, and calling it from tests."""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cffi
import numpy as np
from engine.libraries import HEADER, build
from engine.targets import TARGETS
from PIL import ImageGrab

import teem
from support.desktop import virtual_display
from support.environment import ROOT, skip_or_fail_in_ci
from teem.simulation.frames import warm_up

PROGRAMS = ROOT / "tests" / "library" / "programs"
# Each process has its own, since a library must not be replaced while it runs.
_BUILT = tempfile.TemporaryDirectory()
ffi = cffi.FFI()
ffi.cdef(re.sub(r"(?s)#ifdef __cplusplus.*?#endif|(?m:^#[^\n]*)|TEEM_API", "", HEADER.read_text()))


@functools.cache
def library(target="linux-x64"):
    return build(TARGETS[target], Path(_BUILT.name, target))


@functools.cache
def program(source, target="linux-x64", flags=()):
    own, source = TARGETS[target], PROGRAMS / source
    folder = library(target).parent
    output = folder / source.with_suffix(".exe" * (own.system == "windows")).name
    linked = library(target).with_suffix(".lib") if own.system == "windows" else "-lteem"
    zig_target = "native" if flags else own.zig_target
    command = [sys.executable, "-m", "ziglang", "cc", "-target", zig_target, "-O1", "-Wall", "-Werror"]
    paths = f"-I{HEADER.parent}", f"-L{folder}", "-Wl,-rpath,$ORIGIN"
    subprocess.run([*command, source, *paths, linked, *flags, "-o", output], check=True)
    return output


def output_of(*command, **options):
    if not (shutil.which(command[0]) or Path(command[0]).exists()):
        skip_or_fail_in_ci(f"{command[0]} is not installed")
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", **options
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def replayed(scene, seconds, pack):
    """Pack a scene, and give the hash that `replay.c` should print."""
    warm_up(world := teem.load(scene))
    world.pack(pack, detail=3)
    x, y, z = next(iter(world.groups.values())).positions[0]
    threat = world.add_threat((x, y, z), 6, name="player")
    for frame in range(60 * seconds):
        threat.move((x + (abs(frame % 640 - 320) - 160) / 16, y, z))
        world.step(1 / 60)
    return world.state_hash()


def before_and_after_a_click(pack, seconds):
    """Two pictures of the C example."""
    flags = tuple(output_of("sdl2-config", "--cflags", "--libs").split())
    command = program(ROOT / "examples" / "c" / "rooftops.c", flags=flags), pack
    with virtual_display() as display, subprocess.Popen(command, env={"DISPLAY": display}) as process:
        output_of("xdotool", "search", "--sync", "--name", "rooftops", env={"DISPLAY": display}, timeout=60)
        time.sleep(2)
        before = ImageGrab.grab(xdisplay=display)
        output_of("xdotool", "mousemove", 480, 400, "click", 1, env={"DISPLAY": display})
        time.sleep(seconds)
        after = ImageGrab.grab(xdisplay=display)
        process.terminate()
    assert process.returncode == 0
    return before, after


class RefusedError(Exception):
    pass


@functools.cache
def api():
    return ffi.dlopen(str(library()))


def last_error():
    return ffi.string(api().teem_last_error()).decode()


class Game:
    """A `teem_world`, whose methods are the functions of teem.h. A dict stands for a struct."""

    def __init__(self, pack, empty=None, **options):
        pack, options = (
            pack if isinstance(pack, bytes) else pack.read_bytes(),
            ffi.new("teem_options *", options),
        )
        arguments = ffi.from_buffer(pack), len(pack)
        own = (
            api().teem_open_with(*arguments, options)
            if empty is None
            else api().teem_create(*arguments, [empty], options)
        )
        if not own:
            raise RefusedError(last_error())
        self.pointer = ffi.gc(own, api().teem_close)

    def __getattr__(self, name):
        function = getattr(api(), f"teem_{name}")
        kind = ffi.typeof(function)

        def call(*given):
            kept = []
            values = [_for_c(each, own, kept) for each, own in zip(given, kind.args[1:], strict=True)]
            result = function(self.pointer, *values)
            is_text = kind.result.cname == "char *"
            if (
                result != result
                or result == ffi.NULL
                or (isinstance(result, int) and (result < 0 or (kind.result.cname == "int" and result)))
            ):
                raise RefusedError(last_error())
            return ffi.string(result).decode() if is_text else result

        return call

    def run(self, seconds):
        for _ in range(round(60 * seconds)):
            self.step(1 / 60)

    def positions(self, group=0):
        self.read_positions(group, positions := np.empty((self.animal_count(group), 3)), len(positions))
        return positions

    def perches(self):
        self.read_perches(places := np.empty((self.perch_count(), 3)), len(places))
        return places

    def poses(self, group=0):
        self.read_poses(group, poses := ffi.new("teem_pose[]", self.animal_count(group)), len(poses))
        return poses

    def states(self, group=0):
        poses = self.poses(group)
        return [self.state_name(group, pose.state) for pose in poses]

    def events(self):
        self.read_events(events := ffi.new("teem_event[]", self.event_count()), len(events))
        return events

    def saved(self, with_bodies=True):
        return ffi.buffer(self.save(with_bodies, size := ffi.new("int64_t *")), size[0])[:]


def _for_c(value, kind, kept):
    if value is None:
        return ffi.NULL
    if isinstance(value, str):
        kept.append(ffi.new("char[]", value.encode()))
    elif isinstance(value, np.ndarray):
        kept.append(ffi.from_buffer(f"{kind.item.cname}[]", value))
    elif isinstance(value, dict):
        types = {name: field.type for name, field in kind.item.fields}
        kept.append(ffi.new(kind, {key: _for_c(each, types[key], kept) for key, each in value.items()}))
    elif isinstance(value, list | tuple) and kind.kind == "pointer":
        kept.append(ffi.new(f"{kind.item.cname}[]", value))
    else:
        return value
    return kept[-1]
