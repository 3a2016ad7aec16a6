"""Contact sheets: every body through every clip, from three sides, drawn by the real renderer.

python tools/sheets.py                     every built-in look, and an overview of them all
python tools/sheets.py gull fox.glb        only these looks and models
python tools/sheets.py fish.obj@sardine    a model, with a look's size and shape
"""

import argparse
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from teem.bodies import pose_table
from teem.body_plans import BODY_PLANS
from teem.errors import TeemError
from teem.render.drawables import Drawable, FrameState
from teem.render.gl.context import open_context
from teem.render.lens import Lens
from teem.render.pipeline.pipeline_3d import Pipeline3D
from teem.render.quality import QUALITIES
from teem.render.scenery import Scenery
from teem.simulation.poses import Poses
from teem.simulation.view import Camera, Sky
from teem.simulation.world import World
from teem.species.body import Body, build_of, coloring_of, looks

TILE = 400  # pixels as drawn
SKY = Sky(sun_azimuth=150, sun_elevation=42, clouds=0, haze=0)
FIELD_OF_VIEW = 8.0
# Where the eye is, as degrees from ahead toward the animal's left, and degrees above it.
SIDES = {"side": (80, 6), "above": (90, 82), "front": (20, 12)}
LOOP_PHASES = (0, 0.25, 0.5)
ONCE_PHASES = (0.15, 0.45, 0.8)
DISTANT_PIXELS = (160, 70, 30, 15, 7)


class Shot(NamedTuple):
    clip: str
    phase: float
    side: tuple[float, float]
    pixels: float = TILE
    """How wide the animal's ball is."""


class Studio:
    def __init__(self) -> None:
        self._gl = open_context()
        with self._gl:
            self._pipeline = Pipeline3D(self._gl, (TILE, TILE), Scenery(World()), QUALITIES["medium"])
            self._resolved = self._gl.framebuffer(self._gl.renderbuffer((TILE, TILE)))

    def picture(self, body: Body, shot: Shot) -> Image.Image:
        """The animal turns, and the camera and the sun stay."""
        framed = "idle" if shot.clip == "hide" else shot.clip
        poses_shown = [pose_table(body).pose(framed, phase) for phase in (0.25, shot.phase)]
        radius = float(np.linalg.norm(poses_shown, axis=-1).max())
        distance = 1.03 * TILE / shot.pixels / math.tan(math.radians(FIELD_OF_VIEW / 2))
        yaw, elevation = np.radians([-90 - shot.side[0], shot.side[1]])
        eye = distance * np.array([0, -math.cos(elevation), math.sin(elevation)])
        camera = Camera(position=eye, target=(0, 0, 0), field_of_view=FIELD_OF_VIEW)
        poses = Poses(
            ids=np.zeros(1, np.int64),
            position=np.zeros((1, 3)),
            orientation=np.array([(0, 0, math.sin(yaw / 2), math.cos(yaw / 2))]),
            clip=np.zeros(1, np.uint8),
            blend_clip=np.zeros(1, np.uint8),
            blend=np.zeros(1),
            phase=np.array([shot.phase]),
            size=np.array([1 / radius]),
            color=coloring_of(body)["palette"][:1].astype(np.float32),
        )
        with self._gl:
            self._pipeline.draw(
                Lens(camera, (TILE, TILE)),
                FrameState([Drawable(body, poses, [shot.clip])], SKY, 0, None, math.inf),
            )
            self._gl.copy_framebuffer(self._resolved, self._pipeline.framebuffer)
            return Image.frombytes("RGB", (TILE, TILE), self._resolved.read())


def grid(tiles: Sequence[tuple[str, Image.Image]], columns: int, side: int) -> Image.Image:
    sheet = Image.new("RGB", (columns * side, math.ceil(len(tiles) / columns) * side), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for index, (label, picture) in enumerate(tiles):
        row, column = divmod(index, columns)
        sheet.paste(
            picture.resize((side - 1, side - 1), Image.Resampling.LANCZOS), (column * side, row * side)
        )
        pen.text((column * side + 4, row * side + 2), label, fill="black", font=font)
    return sheet


def clip_tiles(studio: Studio, body: Body) -> Iterator[tuple[str, Image.Image]]:
    """A row for each clip, and then one of the levels of detail, enlarged."""
    table = pose_table(body)
    for clip, plays_once in zip(table.clip_names, table.plays_once, strict=True):
        for name, side in SIDES.items():
            for phase in ONCE_PHASES if plays_once else LOOP_PHASES:
                yield f"{clip} {phase:g}, {name}", studio.picture(body, Shot(clip, phase, side))
    for pixels in DISTANT_PIXELS:
        picture = studio.picture(body, Shot(table.clip_names[0], 0.25, (70, 50), pixels))
        yield (
            f"{pixels} pixels",
            picture.crop([TILE // 2 + sign * (pixels // 2 + 4) for sign in (-1, -1, 1, 1)]),
        )


def portraits(studio: Studio, name: str, body: Body) -> Iterator[tuple[str, Image.Image]]:
    """It on the move, from above, and at rest, from the side."""
    main = BODY_PLANS[body.shape].main_clip_of(build_of(body))
    moving = "glide" if main == "flap" and "glide" in pose_table(body).clip_names else main
    shots = Shot(moving, 0.1, (55, 45)), Shot("idle", 0, (72, 10))
    return ((name, studio.picture(body, shot)) for shot in shots)


def named_body(subject: str) -> tuple[str, Body]:
    if subject in looks():
        return subject, Body(look=subject)
    file, _, look = subject.partition("@")
    return f"model_{Path(file).stem}", Body(look=look or "pigeon", model=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("subjects", nargs="*", default=list(looks()))
    parser.add_argument("-o", "--output", type=Path, default=Path("out/sheets"))
    parser.add_argument("--overview", action="store_true", help="draw only the overview")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    studio, overview = Studio(), []
    for name, body in sorted(map(named_body, options.subjects), key=lambda pair: pair[1].shape):
        overview += portraits(studio, name, body)
        if not options.overview:
            grid(list(clip_tiles(studio, body)), 9, 200).save(options.output / f"{name}.png")
    grid(overview, 6, 320).save(options.output / "overview.png")
    print(f"The sheets are in {options.output.resolve()}")


if __name__ == "__main__":
    try:
        main()
    except TeemError as error:
        raise SystemExit(str(error)) from None
