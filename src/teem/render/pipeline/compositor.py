"""A whole picture, overlays included, in an OpenGL context that the caller owns."""

import functools
import time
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
from teem.render.pipeline.pipeline_2d import Pipeline2D
from teem.render.pipeline.pipeline_3d import Pipeline3D
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.simulation.view import Camera
from teem.simulation.world import World


class Compositor:
    def __init__(self, gl: Any, size: tuple[int, int], scenery: Scenery, quality: Quality) -> None:
        self._gl, self.size = gl, size
        kind = Pipeline2D if scenery.is_flat else Pipeline3D
        self._pipeline = kind(gl, size, scenery, quality)
        self.texture = gl.texture(size, 4)
        """The picture, top row first."""
        self.texture.swizzle = "RGB1"
        self._resolved = gl.framebuffer(self.texture)
        site = scenery.habitat.land.site
        self.credit = Credit(site.plan.credit, size) if site and site.plan.credit else None
        """The line of text that goes on every picture that is read."""
        self._sketch_painter: SketchPainter | None = None

    def paint(
        self, world: World, camera: Camera, drawables: Drawables, overlays: Overlays, followed: Animal | None
    ) -> None:
        lens, start = Lens(camera, self.size), time.perf_counter()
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
        )
        self._pipeline.draw(lens, frame)
        self._lens = lens
        self._gl.copy_framebuffer(self._resolved, self._pipeline.framebuffer)
        if "timings" in overlays.shown:
            self._gl.finish()
        if overlays.shown:
            sketch = overlays.sketch(lens, drawables, followed, time.perf_counter() - start)
            self._sketch_painter = self._sketch_painter or SketchPainter(self._gl)
            self._resolved.use()
            self._sketch_painter.draw(sketch, self._pipeline.nearness)

    def labels(self) -> Labels:
        """The labels of the last picture."""
        return labels_from(self._pipeline.coverage(self._lens, self._label_sheet), self._lens)

    @functools.cached_property
    def _label_sheet(self) -> LabelSheet:
        return LabelSheet(self._gl, self.size)

    def read(self) -> np.ndarray:
        """(height, width, 3) uint8 sRGB."""
        picture = np.empty((self.size[1], self.size[0], 3), np.uint8)
        self._resolved.read_into(picture, components=3)
        return self.credit.stamped(picture) if self.credit else picture
