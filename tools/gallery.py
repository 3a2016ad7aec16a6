"""Remakes the pictures in docs/pictures: all of them, or those whose names are given.

A flock is chaotic, so after a change to the simulation these show other moments. Look before you commit.
"""

import functools
import io
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import gallery_guests as guests
import gallery_life as life
import numpy as np
from field_data import SUNBLEAK
from PIL import Image, ImageDraw
from support import games, played_examples

import teem
from teem.render import Renderer

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "docs" / "pictures"
STILL_SIZE, MOST_STILL_BYTES = (1120, 630), 150_000
FILM_SIZE, FILM_FPS, FILM_QUALITY = (720, 405), 20, 58
# Far animals are drawn bolder than life, so a flock keeps its shades only if it is drawn large and shrunk.
FILM_DRAWN_AT = (1440, 810)
AMONG_PIGEONS = teem.Camera(position=(-18.8, -37.6, 0.5), target=(-19.9, -33.9, 0.95), field_of_view=45)
OVER_THE_REEF = teem.Camera(position=(-0.6, -6.6, -5.3), target=(0.9, 0, -5.1), field_of_view=55)


def scene(name, seconds=0, camera=None):
    """A scene from beside the pictures, or else a built-in one, at that time."""
    file = FOLDER / f"{name}.toml"
    world = teem.load(file if file.exists() else name)
    world.camera = camera or world.camera
    world.run(seconds)
    return world


def manual(page):
    return (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")


def square(seconds_to_flush):
    world = scene("city", 3 - seconds_to_flush, AMONG_PIGEONS)
    world.schedule(3, "startle", at=(-19.9, -33.9), radius=5)
    return world


def still(name, seconds=0, camera=None):
    return drawn(scene(name, seconds, camera))


def drawn(world):
    with Renderer(world, STILL_SIZE, quality="high") as renderer:
        return Image.fromarray(renderer.draw())


def pigeons():
    world = square(seconds_to_flush=0.5)
    world.run(0.5 + 0.33)
    return drawn(world)


def helicopter():
    return still("city", 33, teem.FollowCamera(animal=1730, bearing=125, distance=17, elevation=17))


def moving():
    shots = [
        (scene("starlings", 20.5), 5),
        (scene("butterflies", 9), 2.5),
        (square(seconds_to_flush=1.2), 2.2),
        (scene("reef", 2.2, OVER_THE_REEF), 2),
    ]
    frames = []
    for world, seconds in shots:
        with Renderer(world, FILM_DRAWN_AT) as renderer:
            for _ in range(round(seconds * FILM_FPS)):
                frames.append(Image.fromarray(renderer.draw()).resize(FILM_SIZE, Image.LANCZOS))
                world.run(1 / FILM_FPS)
    return frames


def labels():
    """A frame, and beside it the same with each animal's mask and box."""
    width, height = 640, 480
    camera = teem.FollowCamera(animal="tangs", bearing=90, distance=1.5, elevation=5)
    with Renderer(scene("reef", 3, camera), (width, height), quality="high") as renderer:
        plain, found = renderer.draw(), renderer.labels()
    hues = np.random.default_rng(1).integers(40, 256, (found.ids.max() + 1, 3), dtype=np.uint8)
    marked = Image.fromarray(np.where(found.mask[..., None] < 0, plain, hues[found.mask]))
    pen = ImageDraw.Draw(marked)
    for animal, (left, top, wide, tall), area in zip(found.ids, found.boxes, found.areas, strict=True):
        if area:
            pen.rectangle((left, top, left + wide, top + tall), outline=tuple(hues[animal].tolist()))
    return Image.fromarray(np.hstack([plain, marked]))


def composite():
    """Transparent frames, sharp and blurred, over a dark and a light picture of the building alone."""
    size = (560, 360)
    camera = teem.Camera(position=(0, -12, 12), target=(0, 0, 14), focal_length=110, roll=3)
    building = [teem.Box(size=(6, 3, 15), at=(3.7, -1.5, 7.5), color="#b9a58c")]
    building.append(teem.Box(size=(6.2, 3.2, 0.15), at=(3.7, -1.5, 14.2), color="#d8d0c0"))
    building += [teem.Box(size=(0.5, 0.1, 0.7), at=(1.2, -3, z), color="#33414f") for z in (12.3, 13.4)]

    def place(sky):
        return teem.World(teem.Habitat(teem.Terrain.flat(), solids=building), seed=2, sky=sky, camera=camera)

    world, rng = place(teem.Sky(sun_elevation=30)), np.random.default_rng(4)
    ranges = np.geomspace(13.5, 120, 80)
    across, up = rng.uniform((-0.16, -0.09), (0.09, 0.1), (len(ranges), 2)).T
    across[:3], up[:3] = (0.052, 0.056, -0.05), (-0.04, 0.015, 0)  # the nearest, by the corner
    places = np.column_stack([across * ranges - 1, ranges - 12, 12 + (up + 1 / 6) * ranges])
    world.add("starling", positions=places, velocities=[(10, 0, 0)] * len(places))
    world.run(0.1)
    plates = []
    for sky in (teem.Sky(sun_elevation=-5), teem.Sky(sun_elevation=40, haze=4)):
        with Renderer(place(sky), size, quality="high") as renderer:
            plates.append(Image.fromarray(renderer.draw()).convert("RGBA"))
    rows = []
    for shutter in (0, 180):
        with Renderer(world, size, transparent=True, shutter=shutter, fps=24) as renderer:
            birds = Image.fromarray(renderer.draw())
        rows.append(np.hstack([Image.alpha_composite(plate, birds) for plate in plates]))
    return Image.fromarray(np.vstack(rows))


def tutorial():
    text = re.search(r"(?s)```toml\n(.*?)```", manual("tutorial"))[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "first.toml").write_text(text, encoding="utf-8")
        world = teem.load(Path(folder, "first.toml"))
    world.run(11)
    return drawn(world)


def diver():
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    sys.path.append(str(ROOT / "examples"))
    import diver as example
    import pygame

    pygame.font.init()
    game = example.Game(pygame.display.set_mode(example.WINDOW))
    for frame in range(20 * 30):
        game.held = {pygame.K_RIGHT} if game.place.x < 960 and frame % 300 < 150 else set()
        game.frame(1 / 30)
    return Image.fromarray(pygame.surfarray.array3d(game.screen).swapaxes(0, 1))


def feeding():
    frames = [screen.resize((640, 400)) for _, screen, _ in played_examples.feed_pigeons()]
    return guests.strip(frames[1:])


def flushing():
    """Each point is the mean of twelve pigeons, which a wary threat of the usual radius walks straight at."""
    from matplotlib.figure import Figure

    figure, speeds = Figure((7, 4), layout="constrained"), (0.3, 0.7, 1.4, 2, 3, 4, 5, 6)
    axes = figure.subplots()
    for tameness in (0, 0.25, 0.5, 0.75, 1):
        found = np.array(
            [[games.flush_distance(seed, each, tameness) for seed in range(12)] for each in speeds]
        )
        axes.plot(speeds, found.mean(axis=1), "o-", label=f"{tameness:g}")
        axes.fill_between(speeds, found.min(axis=1), found.max(axis=1), alpha=0.15)
        print(tameness, found.mean(axis=1).round(1))
    axes.set(xlabel="speed of approach, m/s", ylabel="distance at take-off, m")
    axes.legend(title="tameness")
    figure.savefig(file := io.BytesIO(), dpi=110)
    return Image.open(file).convert("RGB").quantize(128)


def couzin():
    """By the manual's own command, which takes ten minutes of one core."""
    lines = manual("sweeps").replace("\\\n", "")
    command = shlex.split(re.search(r"(?m)^teem sweep .* -o couzin\.png$", lines)[0])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True)
        return Image.open(Path(folder, "couzin.png")).convert("RGB").quantize(256)


def fit_report():
    with tempfile.TemporaryDirectory() as folder:
        report = teem.fit(SUNBLEAK.with_name("bats-night-1.csv"), "bat", Path(folder, "bats.toml")).files[-1]
        return Image.open(report).convert("RGB").quantize(32)


PICTURES = {
    "starlings.jpg": functools.partial(still, "starlings", 23),
    "bats.jpg": functools.partial(
        still, "bats", 10, teem.FollowCamera(bearing=0, distance=0.6, elevation=-22, field_of_view=55)
    ),
    "butterflies.jpg": functools.partial(still, "butterflies", 11),
    "pigeons.jpg": pigeons,
    "helicopter.jpg": helicopter,
    "reef.jpg": functools.partial(still, "reef", 2.9, OVER_THE_REEF),
    "pond.jpg": functools.partial(still, "pond", 14),
    "coast.jpg": functools.partial(still, "coast"),
    "downtown.jpg": functools.partial(still, "downtown"),
    "alley.jpg": functools.partial(still, "alley", 14),
    "millpond.jpg": functools.partial(
        still, "millpond", 12, teem.Camera(position=(4, -1.5, 2.5), target=(11, 0.8, 1.5), field_of_view=35)
    ),
    "fireflies.jpg": lambda: drawn(life.dusk()),
    "flashes.png": life.flashes_plot,
    "on-foot.jpg": functools.partial(life.strips, "rat", "rabbit", "crab", "frog", "ant", "chicken"),
    "insects.jpg": functools.partial(life.strips, "firefly", "moth", "gnat", "bee", "dragonfly"),
    "water-and-sky.jpg": functools.partial(life.strips, "duck", "swallow", "vulture", "ray", "jellyfish"),
    "close-ups.jpg": life.close_ups,
    "tutorial.jpg": tutorial,
    "composite.jpg": composite,
    "labels.jpg": labels,
    "diver.jpg": diver,
    "feeding.jpg": feeding,
    "flushing.png": flushing,
    "teem.webp": moving,
    "couzin.png": couzin,
    "fit.png": fit_report,
}
ORCHARD = [("", 3, True), ("Right", 0.9, True), ("Right Up", 0.75, False), ("Right", 0.2, True)]
ORCHARD += [("Right", 0.3, False), ("", 9, True)]
DIVE = ("Right", 2.25), ("Right Down", 1), ("Right", 0.55), ("", 12)
GUESTS = {
    "blender.jpg": (guests.has_blender, lambda folder: guests.blender(folder, square(0), 0.35)),
    "godot.jpg": (guests.has_godot, lambda folder: guests.godot(folder, scene("butterflies", 11))),
    "godot-dive.jpg": (guests.has_addon, lambda folder: guests.godot_demo(folder, "dive", "Diver", *DIVE)),
    "godot-editor.jpg": (guests.has_addon, guests.godot_editor),
    "godot-orchard.jpg": (
        guests.has_addon,
        lambda folder: guests.godot_strip(folder, "orchard", "Player", (0, 0, 1152, 600), *ORCHARD),
    ),
    "godot-square.jpg": (
        guests.has_addon,
        lambda folder: guests.godot_demo(folder, "square", "Player", ("", 0.5), ("Up", 1.75)),
    ),
    "heading.jpg": (guests.has_web, guests.heading),
    "net.jpg": (guests.has_web, guests.net),
    "phone.jpg": (guests.has_web, guests.phone),
    "playground.jpg": (guests.has_web, guests.playground),
    "rooftops.jpg": (guests.has_sdl, guests.rooftops),
    "ursina.jpg": (guests.has_ursina, guests.ursina),
    "viewer.jpg": (guests.has_desktop, guests.viewer),
}


def save(picture, path):
    if path.suffix == ".webp":
        first, *rest = picture
        options = {"duration": 1000 // FILM_FPS, "quality": FILM_QUALITY, "method": 4, "minimize_size": True}
        first.save(path, save_all=True, append_images=rest, loop=0, **options)
    elif path.suffix == ".jpg":
        for quality in range(88, 30, -4):
            picture.convert("RGB").save(path, quality=quality, optimize=True, progressive=True)
            if path.stat().st_size < MOST_STILL_BYTES:
                break
    else:
        picture.save(path, optimize=True)


def main(wanted):
    files = {Path(file).stem: file for file in PICTURES | GUESTS}
    if unknown := set(wanted) - files.keys():
        sys.exit(f"There is no picture {', '.join(unknown)}. There are: {', '.join(files)}")
    for file in [files[name] for name in wanted or files]:
        if file in PICTURES:
            picture = PICTURES[file]()
        else:
            is_installed, take = GUESTS[file]
            if not is_installed():
                print(f"Left {file} alone: its program is missing. Run `make test-engines web godot`.")
                continue
            with tempfile.TemporaryDirectory() as folder:
                take(Path(folder))
                picture = Image.open(Path(folder, "picture.png")).copy()
        save(picture, FOLDER / file)
        print(f"Wrote {file}, {(FOLDER / file).stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
