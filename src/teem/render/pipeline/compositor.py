"""A whole picture, overlays included, in an OpenGL context that the caller owns."""

import functools
import itertools
import time
from collections.abc import Iterable
from typing import Any

import numpy as np

from teem.render.camera.animal_finder import Animal, Drawables
from teem.render.drawables import FADE_VIEW_DISTANCES, FrameState
from teem.render.labels.labels import Labels, labels_from
from teem.render.labels.sheet import LabelSheet
from teem.render.lens import Lens
from teem.render.overlays.credit import Credit
from teem.render.overlays.marks import Overlays
from teem.render.overlays.sketch_painter import SketchPainter
from teem.render.pipeline.exposure import Exposure
from teem.render.pipeline.pipeline_2d import Pipeline2D
from teem.render.pipeline.pipeline_3d import Pipeline3D
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.simulation.view import Camera
from teem.simulation.world import World


class Compositor:
    def __init__(self, gl: Any, size: tuple[int, int], scenery: Scenery, quality: Quality) -> None:
        self._gl, self.size, self._is_transparent = gl, size, quality.is_transparent
        kind = Pipeline2D if scenery.is_flat else Pipeline3D
        self._pipeline = kind(gl, size, scenery, quality)
        self.texture = gl.texture(size, 4, dtype=quality.dtype)
        """The picture, top row first."""
        self.texture.swizzle = "RGBA" if quality.is_transparent else "RGB1"
        self._resolved = gl.framebuffer(self.texture)
        site = scenery.habitat.land.site
        self.credit = Credit(site.plan.credit, size) if site and site.plan.credit else None
        """The line of text that goes on every picture that is read."""
        self._sketch_painter: SketchPainter | None = None

    def paint(
        self,
        world: World,
        camera: Camera,
        drawables: Drawables,
        overlays: Overlays,
        followed: Animal | None,
        subframes: Iterable[tuple[Camera, Drawables]] = (),
        weight: float = 1.0,
    ) -> None:
        """With a `weight` under 1, that is the share of the picture and of each of the other `subframes`."""
        lens, start = Lens(camera, self.size), time.perf_counter()
        if weight == 1:
            self._draw(world, lens, drawables, overlays)
        else:
            self._exposure.clear()
            last = None
            # The frame's own moment goes last, so that labels and overlays are of that.
            for shot, moved in itertools.chain(subframes, [(camera, drawables)]):
                self._draw(world, Lens(shot, self.size), moved, overlays, has_same_view=shot == last)
                self._exposure.add(self.texture, weight)
                last = shot
            self._exposure.develop(self._resolved)
        self._lens = lens
        if "timings" in overlays.shown:
            self._gl.finish()
        if overlays.shown:
            sketch = overlays.sketch(lens, drawables, followed, time.perf_counter() - start)
            self._sketch_painter = self._sketch_painter or SketchPainter(self._gl)
            self._resolved.use()
            self._sketch_painter.draw(sketch, self._pipeline.nearness)

    def _draw(
        self, world: World, lens: Lens, drawables: Drawables, overlays: Overlays, has_same_view: bool = False
    ) -> None:
        shown = list(drawables.values())
        if world.observer is not None:
            shown = [
                drawable.within(world.observer, FADE_VIEW_DISTANCES * world.view_distance)
                for drawable in shown
            ]
        parts = [part for drawable in shown for part in drawable.by_body()]
        frame = FrameState(
            parts,
            world.sky,
            world.time,
            world.observer,
            world.view_distance,
            "no_plants" not in overlays.shown,
            has_same_view,
        )
        self._pipeline.draw(lens, frame)
        self._gl.copy_framebuffer(self._resolved, self._pipeline.framebuffer)

    @functools.cached_property
    def _exposure(self) -> Exposure:
        return Exposure(self._gl, self.size)

    def labels(self) -> Labels:
        """The labels of the last picture."""
        return labels_from(self._pipeline.coverage(self._lens, self._label_sheet), self._lens)

    @functools.cached_property
    def _label_sheet(self) -> LabelSheet:
        return LabelSheet(self._gl, self.size)

    def read(self) -> np.ndarray:
        """(height, width, 3) uint8 sRGB, with straight alpha as a fourth if it is transparent."""
        if self._is_transparent:
            return self._read_with_alpha()
        picture = np.empty((self.size[1], self.size[0], 3), np.uint8)
        self._resolved.read_into(picture, components=3)
        return self.credit.stamped(picture) if self.credit else picture

    def _read_with_alpha(self) -> np.ndarray:
        pixels = np.empty((self.size[1], self.size[0], 4), np.float32)
        self._resolved.read_into(pixels, components=4, dtype="f4")
        pixels *= 255
        if self.credit:
            self.credit.stamped(pixels)
        picture, is_seen = np.zeros(pixels.shape, np.uint8), pixels[..., 3] > 0.5
        seen = pixels[is_seen]
        seen[:, :3] *= 255 / seen[:, 3:]
        picture[is_seen] = np.rint(seen.clip(0, 255))
        return picture
