"""Everything on the graphics card, and the order in which a picture is drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teem.bodies import pose_table
from teem.errors import TeemError
from teem.render.animals import AnimalPrograms, Figure, Sighting
from teem.render.backdrop import backdrop_size
from teem.render.cast import Cast, Moment
from teem.render.lens import SLABS, Lens, Slab
from teem.render.program import Uniforms
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.render.scenery_painter import SceneryPainter
from teem.simulation.body import Body


def canvas(gl: Any, size: tuple[int, int], quality: Quality) -> tuple[Any, int]:
    """A framebuffer for the whole picture, and the most pixels a side that the driver allows."""
    largest = min(gl.info["GL_MAX_RENDERBUFFER_SIZE"], *gl.info["GL_MAX_VIEWPORT_DIMS"])
    if max(size) > largest:
        raise TeemError(f"size: this graphics driver draws at most {largest} pixels a side, not {max(size)}")
    samples = min(quality.animal_samples, gl.max_samples)
    buffers = gl.renderbuffer(size, samples=samples), gl.depth_renderbuffer(size, samples=samples)
    return gl.framebuffer(*buffers), largest


class Stage:
    """Draws into `framebuffer`, in a context that the caller owns and has made current."""

    def __init__(
        self,
        gl: Any,
        size: tuple[int, int],
        scenery: Scenery,
        quality: Quality,
    ) -> None:
        self._gl = gl
        self._landscape = scenery.landscape
        self.framebuffer, largest = canvas(gl, size, quality)
        self._depth_only = gl.framebuffer(depth_attachment=self.framebuffer.depth_attachment)
        gl.front_face = "cw"  # the lens flips the picture
        self.painter = SceneryPainter(
            gl, backdrop_size(size, quality.backdrop_scale, largest), scenery, quality
        )
        self.nearness = self.painter.backdrop.nearness
        self._scenery = scenery
        # Both go by whether the camera is under water.
        self._animal_programs: dict[bool, AnimalPrograms] = {}
        self._figures: dict[bool, dict[Body, Figure]] = {False: {}, True: {}}

    def draw(self, lens: Lens, moment: Moment) -> None:
        sightings = self._sight(lens, moment.casts)
        shared = self.painter.draw(lens, moment, self._clearances([sighting for _, sighting in sightings]))
        self.painter.backdrop.paste(self.framebuffer)
        for slab in SLABS:
            if any(sighting.rows_in(slab).any() for _, sighting in sightings):
                self._draw_animals(slab, sightings, {**shared, **lens.uniforms(slab)})

    def _draw_animals(self, slab: Slab, sightings: list[tuple[Figure, Sighting]], uniforms: Uniforms) -> None:
        self._depth_only.clear()
        self.framebuffer.use()
        for figure, sighting in sightings:
            figure.draw_meshes(sighting, slab, uniforms)
        # Specks are translucent: they go last, and don't hide each other.
        self.framebuffer.depth_mask = False
        for figure, sighting in sightings:
            figure.draw_specks(sighting, slab, uniforms)
        self.framebuffer.depth_mask = True

    def _sight(self, lens: Lens, casts: Sequence[Cast]) -> list[tuple[Figure, Sighting]]:
        bodies, is_submerged = {cast.body for cast in casts}, self._scenery.depth(lens.eye) > 0
        if is_submerged not in self._animal_programs:
            defines = self.painter.defines + ("IS_SUBMERGED",) * is_submerged
            self._animal_programs[is_submerged] = AnimalPrograms.compiled(self._gl, defines)
        known = self._figures[is_submerged]
        for body in known.keys() - bodies:
            known.pop(body).release()
        for body in bodies - known.keys():
            known[body] = Figure(self._gl, self._animal_programs[is_submerged], pose_table(body))
        figures = [known[cast.body] for cast in casts]
        return [
            (figure, figure.sight(lens, cast.poses, cast.clip_names))
            for figure, cast in zip(figures, casts, strict=True)
        ]

    def _clearances(self, sightings: list[Sighting]) -> np.ndarray:
        """Rows of x, y and the height of each animal's lowest reach above the ground."""
        rows = [np.empty((0, 3))]
        for positions, radii, *_ in sightings:
            if self._landscape and len(positions):
                clearance = positions[:, 2] - radii - self._landscape.height_under(positions)
                rows.append(np.column_stack([positions[:, :2], clearance]))
        return np.vstack(rows)
