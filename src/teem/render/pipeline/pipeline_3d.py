"""The order in which a 3D picture is drawn: the lit backdrop, animals as meshes and impostors, and halos."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from teem.bodies import pose_table
from teem.render.animals.halos import Halos
from teem.render.animals.painter import AnimalPrograms, InstancedBody, VisibleAnimals
from teem.render.deferred.backdrop import backdrop_size
from teem.render.drawables import Drawable, FrameState
from teem.render.gl.program import Uniforms
from teem.render.gl.targets import largest_side, picture_framebuffer
from teem.render.labels.sheet import Coverage, LabelSheet
from teem.render.lens import SLABS, Lens, Slab
from teem.render.pipeline.scenery_painter import SceneryPainter
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.species.body import Body


class Pipeline3D:
    """Draws into `framebuffer`, in a context that the caller owns and has made current."""

    def __init__(
        self,
        gl: Any,
        size: tuple[int, int],
        scenery: Scenery,
        quality: Quality,
    ) -> None:
        self._gl, self._is_transparent = gl, quality.is_transparent
        self._shared: Uniforms = {}
        self._landscape = scenery.landscape
        self.framebuffer = picture_framebuffer(gl, size, quality.animal_samples, quality.dtype)
        self._depth_only = gl.framebuffer(depth_attachment=self.framebuffer.depth_attachment)
        gl.front_face = "cw"  # the lens flips the picture
        self.painter = SceneryPainter(
            gl, backdrop_size(size, quality.backdrop_scale, largest_side(gl)), scenery, quality
        )
        self.nearness = self.painter.backdrop.nearness
        self._scenery = scenery
        # The keys of these are the further defines of the animals' shaders.
        self._animal_programs: dict[tuple[str, ...], AnimalPrograms] = {}
        self._instanced_bodies: dict[tuple[str, ...], dict[Body, InstancedBody]] = {}
        self._halos: dict[tuple[str, ...], Halos] = {}

    def draw(self, lens: Lens, frame: FrameState) -> None:
        visible_sets = self._cull(lens, frame.drawables)
        shared = self._draw_scenery(lens, frame, [visible for _, visible in visible_sets])
        for slab in SLABS:
            if any(visible.rows_in(slab).any() for _, visible in visible_sets):
                self._draw_animals(slab, visible_sets, {**shared, **lens.uniforms(slab)})
        self._draw_halos(lens, frame.drawables, shared)
        self._drawn = frame.drawables, [visible for _, visible in visible_sets], shared

    def coverage(self, lens: Lens, sheet: LabelSheet) -> Iterator[Coverage]:
        """The pixels of the animals that were last drawn."""
        drawables, visible_sets, shared = self._drawn
        for instanced, visible in zip(
            self._instanced_bodies_of(drawables, lens, "IS_LABEL"), visible_sets, strict=True
        ):
            draw = functools.partial(self._draw_labels, instanced, visible, shared)
            yield from sheet.coverage(lens, visible.ids, visible.positions - lens.eye, visible.radii, draw)

    def _draw_scenery(self, lens: Lens, frame: FrameState, visible_sets: list[VisibleAnimals]) -> Uniforms:
        # A holdout shows no animal's shadow, so it serves for as long as the view stays.
        if not (self._is_transparent and frame.has_same_view):
            self._shared = self.painter.draw(lens, frame, self._clearances(visible_sets))
        if self._is_transparent:
            self.framebuffer.use()
            self.framebuffer.clear()
        else:
            self.painter.backdrop.paste(self.framebuffer)
        return self._shared

    def _draw_labels(
        self,
        instanced: InstancedBody,
        visible: VisibleAnimals,
        shared: Uniforms,
        rows: np.ndarray,
        cells: np.ndarray,
        uniforms: Uniforms,
    ) -> None:
        instanced.draw_labels(visible, rows, cells, {**shared, **uniforms}, self.framebuffer.samples)

    def _draw_animals(
        self, slab: Slab, visible_sets: list[tuple[InstancedBody, VisibleAnimals]], uniforms: Uniforms
    ) -> None:
        self._depth_only.clear()
        self.framebuffer.use()
        for instanced, visible in visible_sets:
            instanced.draw_meshes(visible, slab, uniforms)
        # Impostors are translucent: they go last, and don't hide each other.
        self.framebuffer.depth_mask = False
        for instanced, visible in visible_sets:
            instanced.draw_impostors(visible, slab, uniforms)
        self.framebuffer.depth_mask = True

    def _draw_halos(self, lens: Lens, drawables: Sequence[Drawable], uniforms: Uniforms) -> None:
        if (defines := self._defines(lens)) not in self._halos:
            self._halos[defines] = Halos(self._gl, self.painter.defines + defines)
        self.framebuffer.use()
        self._halos[defines].draw(lens, drawables, uniforms)

    def _defines(self, lens: Lens) -> tuple[str, ...]:
        is_submerged = self._scenery.depth(lens.eye) > 0
        return ("IS_SUBMERGED",) * is_submerged + ("IS_TRANSPARENT",) * self._is_transparent

    def _instanced_bodies_of(
        self, drawables: Sequence[Drawable], lens: Lens, *more: str
    ) -> list[InstancedBody]:
        bodies = {drawable.body for drawable in drawables}
        defines = self._defines(lens) + more
        if defines not in self._animal_programs:
            self._animal_programs[defines] = AnimalPrograms.compiled(self._gl, self.painter.defines + defines)
        known = self._instanced_bodies.setdefault(defines, {})
        for body in known.keys() - bodies:
            known.pop(body).release()
        for body in bodies - known.keys():
            known[body] = InstancedBody(self._gl, self._animal_programs[defines], pose_table(body))
        return [known[drawable.body] for drawable in drawables]

    def _cull(self, lens: Lens, drawables: Sequence[Drawable]) -> list[tuple[InstancedBody, VisibleAnimals]]:
        instanced_bodies = self._instanced_bodies_of(drawables, lens)
        return [
            (instanced, instanced.cull(lens, drawable.poses, drawable.clip_names))
            for instanced, drawable in zip(instanced_bodies, drawables, strict=True)
        ]

    def _clearances(self, visible_sets: list[VisibleAnimals]) -> np.ndarray:
        """Rows of x, y and the height of each animal's lowest reach above the ground."""
        rows = [np.empty((0, 3))]
        for positions, radii, *_ in visible_sets:
            if self._landscape and len(positions):
                clearance = positions[:, 2] - radii - self._landscape.height_under(positions)
                rows.append(np.column_stack([positions[:, :2], clearance]))
        return np.vstack(rows)
