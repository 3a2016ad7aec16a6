"""Everything on the graphics card, and the order in which a picture is drawn."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from teem.bodies import pose_table
from teem.render.animals.painter import AnimalPrograms, Figure, Sighting
from teem.render.cast import Cast, Moment
from teem.render.deferred.backdrop import backdrop_size
from teem.render.gl.program import Uniforms
from teem.render.gl.targets import largest_side, picture_framebuffer
from teem.render.labels.sheet import Cover, LabelSheet
from teem.render.lens import SLABS, Lens, Slab
from teem.render.pipeline.scenery_painter import SceneryPainter
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.species.body import Body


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
        self.framebuffer = picture_framebuffer(gl, size, quality.animal_samples)
        self._depth_only = gl.framebuffer(depth_attachment=self.framebuffer.depth_attachment)
        gl.front_face = "cw"  # the lens flips the picture
        self.painter = SceneryPainter(
            gl, backdrop_size(size, quality.backdrop_scale, largest_side(gl)), scenery, quality
        )
        self.nearness = self.painter.backdrop.nearness
        self._scenery = scenery
        # Both go by what the animals' shaders define besides.
        self._animal_programs: dict[tuple[str, ...], AnimalPrograms] = {}
        self._figures: dict[tuple[str, ...], dict[Body, Figure]] = {}

    def draw(self, lens: Lens, moment: Moment) -> None:
        sightings = self._sight(lens, moment.casts)
        shared = self.painter.draw(lens, moment, self._clearances([sighting for _, sighting in sightings]))
        self.painter.backdrop.paste(self.framebuffer)
        for slab in SLABS:
            if any(sighting.rows_in(slab).any() for _, sighting in sightings):
                self._draw_animals(slab, sightings, {**shared, **lens.uniforms(slab)})
        self._drawn = moment.casts, [sighting for _, sighting in sightings], shared

    def covers(self, lens: Lens, sheet: LabelSheet) -> Iterator[Cover]:
        """Of the animals that were last drawn."""
        casts, sightings, shared = self._drawn
        for figure, sighting in zip(self._figures_of(casts, lens, "IS_LABEL"), sightings, strict=True):
            draw = functools.partial(self._draw_labels, figure, sighting, shared)
            yield from sheet.covers(lens, sighting.ids, sighting.positions - lens.eye, sighting.radii, draw)

    def _draw_labels(
        self,
        figure: Figure,
        sighting: Sighting,
        shared: Uniforms,
        rows: np.ndarray,
        cells: np.ndarray,
        uniforms: Uniforms,
    ) -> None:
        figure.draw_labels(sighting, rows, cells, {**shared, **uniforms}, self.framebuffer.samples)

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

    def _figures_of(self, casts: Sequence[Cast], lens: Lens, *more: str) -> list[Figure]:
        bodies = {cast.body for cast in casts}
        defines = ("IS_SUBMERGED",) * (self._scenery.depth(lens.eye) > 0) + more
        if defines not in self._animal_programs:
            self._animal_programs[defines] = AnimalPrograms.compiled(self._gl, self.painter.defines + defines)
        known = self._figures.setdefault(defines, {})
        for body in known.keys() - bodies:
            known.pop(body).release()
        for body in bodies - known.keys():
            known[body] = Figure(self._gl, self._animal_programs[defines], pose_table(body))
        return [known[cast.body] for cast in casts]

    def _sight(self, lens: Lens, casts: Sequence[Cast]) -> list[tuple[Figure, Sighting]]:
        figures = self._figures_of(casts, lens)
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
