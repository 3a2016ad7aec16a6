"""Close strips of consecutive frames, which show how each animal moves."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation
from support.close_up import sea
from support.close_up import strike as close_up_strike
from support.new_life import flashes
from support.walkers import shore

import teem
from teem.render import Renderer

TILE, FRAMES = (240, 160), 6
ONCE = ("take_off", "landing", "preen", "stretch")


class Shot(NamedTuple):
    clip: str
    """The strip starts when some animal shows this clip."""
    ticks: int
    """From one frame to the next."""
    lengths: float = 2.6
    """The camera's distance."""
    elevation: float = 16.0
    bearing: float = 75.0
    """From straight ahead of the animal, in degrees."""


SHOTS = {
    "rat": Shot("run", 3, 3.0),
    "rabbit": Shot("walk", 5),
    "crab": Shot("walk", 2, 1.7, 24, 10),
    "frog": Shot("leap", 3, 3.6),
    "ant": Shot("walk", 1, 2.2, 32),
    "chicken": Shot("walk", 7),
    "firefly": Shot("flash", 2, 2.6),
    "moth": Shot("flap", 1, 1.8, 45),
    "gnat": Shot("flap", 1, 2.0),
    "bee": Shot("flap", 1, 1.8, 20),
    "dragonfly": Shot("flap", 1, 1.7, 35),
    "duck": Shot("swim", 12, 2.8, 22),
    "swallow": Shot("flap", 1, 1.8, 35),
    "vulture": Shot("glide", 20, 1.6, 30, 50),
    "ray": Shot("swim", 16, 1.9, 28, 55),
    "jellyfish": Shot("swim", 20, 2.2, 5, 90),
}


def strip(name):
    shot, world = SHOTS[name], teem.World(shore(), seed=1)
    species = teem.Species.load(name)
    at = (70, 0) if species.swim else (20, 0) if species.paddle else (-12, 0)
    group = world.add(name, count=1, at=at)
    world.sky = teem.Sky(sun_azimuth=200, sun_elevation=0 if name == "firefly" else 45)
    world.run(4)
    showing = before = np.ones(len(group), bool)
    for _ in range(120 * round(world.tick_rate)):
        before, showing = showing, group.poses().clip == group.clip_names.index(shot.clip)
        if (found := showing & (~before | (shot.clip not in ("leap", "flash")))).any():
            break
        world.run(1 / world.tick_rate)
    return followed(world, group, int(found.argmax()), shot)


def followed(world, group, row, shot):
    species, frames = group.species, []
    x, y, z, w = group.poses().orientation[row]
    bearing = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) + np.radians(shot.bearing)
    rise, size = np.radians(shot.elevation), max(species.body.length, species.body.span)
    back = np.array([np.cos(bearing) * np.cos(rise), np.sin(bearing) * np.cos(rise), np.sin(rise)])
    with Renderer(world, [2 * side for side in TILE], quality="high") as renderer:
        for _ in range(FRAMES):
            place = group.poses().position[row]
            # A long lens keeps the smallest beyond the nearest that a camera sees.
            away = max(shot.lengths * size, 0.25)
            angle = np.degrees(2 * np.arctan(0.2 * shot.lengths * size / away * 1.15))
            world.camera = teem.Camera(position=place + back * away, target=place, field_of_view=angle)
            frames.append(np.asarray(Image.fromarray(renderer.draw()).resize(TILE, Image.LANCZOS)))
            world.run(shot.ticks / world.tick_rate)
    return np.hstack(frames)


def close_up(name, shot, is_ready=lambda group: True):
    """A strip from the tick at which some animal begins the shot's clip, or plays it and `is_ready`."""
    habitat = sea() if name == "sardine" else teem.Habitat(teem.Terrain.flat(size=1000))
    world = teem.World(habitat, seed=2, sky=teem.Sky(sun_azimuth=200, sun_elevation=45))
    if name == "falcon":
        world.add("starling", count=200, at=(0, 0, 60))
    looks = {"body": {"look": name}, "seated": "ground"} if name in ("pigeon", "sparrow") else {}
    group = world.add(
        name, count=1 if name == "falcon" else 12, at=(0, 0), radius=3 if name == "sardine" else 12, **looks
    )
    world.run(2)
    showing = found = np.zeros(len(group), bool) if shot.clip not in ONCE else np.ones(len(group), bool)
    for _ in range(120 * round(world.tick_rate)):
        world.run(1 / world.tick_rate)
        before, showing = showing, group.poses().clip == group.clip_names.index(shot.clip)
        if (found := showing & (~before | (shot.clip not in ONCE)) & is_ready(group)).any():
            break
    return followed(world, group, int(found.argmax()), shot)


def close_ups():
    def speed(group):
        return np.linalg.norm(group.velocities, axis=1)

    def is_banking(group):
        return np.abs(Rotation.from_quat(group.orientations).as_euler("ZYX")[:, 2]) > 0.25

    rows = (
        close_up("pigeon", Shot("walk", 3, 1.4, 8, 90), lambda group: speed(group) > 0.35),
        close_up("pigeon", Shot("preen", 38, 1.3, 14, -50)),
        close_up("pigeon", Shot("stretch", 38, 1.4, 14, 70)),
        close_up("pigeon", Shot("take_off", 5, 2.0, 8, 90)),
        close_up("pigeon", Shot("landing", 7, 2.0, 8, 90)),
        close_up("sparrow", Shot("flap", 5, 1.7, 25, 70), lambda group: speed(group) > 8),
        close_up("falcon", Shot("flap", 4, 1.6, 35, 60), lambda group: speed(group) > 25),
        close_up("butterfly", Shot("flap", 1, 1.9, 10, 50), is_banking),
        close_up("sardine", Shot("swim", 6, 2.0, 8, 25), is_banking),
        strike(),
    )
    return Image.fromarray(np.vstack(rows))


def strike():
    """A falcon's strike, seen along its path: before, as the hole opens, and as it closes."""
    from matplotlib.figure import Figure

    (birds, hunter), figure = close_up_strike(1), Figure((12, 2), layout="constrained")
    across = np.cross(path := hunter[21] - hunter[19], (0, 0, 1))
    view = np.column_stack([each / np.linalg.norm(each) for each in (across, np.cross(across, path))])
    for axes, moment in zip(figure.subplots(1, FRAMES), (10, 22, 26, 32, 50, 80), strict=True):
        axes.plot(*(birds[moment] @ view).T, "k.", markersize=1.5)
        axes.set(
            xlim=(-22, 30), ylim=(-20, 20), aspect=1, xticks=[], yticks=[], title=f"{moment / 10 - 2:+.1f} s"
        )
    figure.savefig(file := io.BytesIO(), dpi=TILE[0] * FRAMES / 12)
    return np.asarray(Image.open(file).convert("RGB"))


def strips(*names):
    return Image.fromarray(np.vstack([strip(name) for name in names]))


def dusk():
    """The pond at the height of a burst of flashes."""
    world = teem.load("millpond")
    world.run(100)
    flies = world.groups["firefly"]
    while (flies.poses().clip == flies.clip_names.index("flash")).mean() < 0.6:
        world.run(1 / 30)
    return world


def flashes_plot():
    from matplotlib.figure import Figure

    figure = Figure((8, 4.2), layout="constrained")
    for axes, count in zip(figure.subplots(3, sharex=True), (1, 15, 300), strict=True):
        times, counts = np.unique(flashes(count, 150, seed=2).round(1), return_counts=True)
        axes.vlines(times, 0, counts, linewidth=0.7)
        axes.set(ylabel="flashes", title=f"{count} fireflies" if count > 1 else "one alone")
    axes.set(xlabel="time, s")
    figure.savefig(file := io.BytesIO(), dpi=110)
    return Image.open(file).convert("RGB").quantize(64)
