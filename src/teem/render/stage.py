"""Everything on the graphics card, and the order in which a picture is drawn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teem.bodies import pose_table
from teem.errors import TeemError
from teem.render.animals import AnimalPrograms, Figure, Sighting
from teem.render.backdrop import Backdrop
from teem.render.landscape import Landscape
from teem.render.lens import SLABS, Lens, Slab
from teem.render.light import light_uniforms
from teem.render.patterns import noise_pattern, upload_pattern
from teem.render.program import Uniforms
from teem.render.shade import Shade
from teem.simulation.body import Body
from teem.simulation.poses import Poses
from teem.simulation.view import Sky

_SAMPLES = 4


class Cast(NamedTuple):
    """What is drawn of a group."""

    body: Body
    poses: Poses
    clip_names: Sequence[str]


class Stage:
    """Draws into `framebuffer`, in a context that the caller owns and has made current."""

    def __init__(self, gl: Any, size: tuple[int, int], landscape: Landscape | None) -> None:
        largest = min(gl.info["GL_MAX_RENDERBUFFER_SIZE"], *gl.info["GL_MAX_VIEWPORT_DIMS"])
        if max(size) > largest:
            raise TeemError(
                f"size: this graphics driver draws at most {largest} pixels a side, not {max(size)}"
            )
        self._gl = gl
        self._landscape = landscape
        samples = min(_SAMPLES, gl.max_samples)
        depth = gl.depth_renderbuffer(size, samples=samples)
        self.framebuffer = gl.framebuffer(gl.renderbuffer(size, samples=samples), depth)
        self._depth_only = gl.framebuffer(depth_attachment=depth)
        gl.front_face = "cw"  # the lens flips the picture
        self._noise = upload_pattern(gl, noise_pattern())
        self._backdrop = Backdrop(gl, size, landscape)
        self._animal_programs = AnimalPrograms.compiled(gl, ("HAS_GROUND",) if landscape else ())
        self._figures: dict[Body, Figure] = {}
        self._sky: Sky | None = None
        self._light: Uniforms = {}
        self._shade: Shade | None = None

    def draw(self, lens: Lens, sky: Sky, casts: Sequence[Cast]) -> None:
        self._relight(sky)
        sightings = self._sight(lens, casts)
        shared = {
            **self._light,
            **(self._shade.uniforms(lens.eye) if self._shade else {}),
            "noise": self._noise,
        }
        self._backdrop.draw(lens, shared, self._clearances([sighting for _, sighting in sightings]))
        self.framebuffer.use()
        self._backdrop.paste()
        shared["nearness"] = self._backdrop.nearness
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

    def _relight(self, sky: Sky) -> None:
        if sky == self._sky:
            return
        self._sky = sky
        self._light = light_uniforms(sky, self._landscape)
        if self._shade:
            self._shade.texture.release()
        if self._landscape:
            self._shade = Shade(self._gl, self._landscape, sky)

    def _sight(self, lens: Lens, casts: Sequence[Cast]) -> list[tuple[Figure, Sighting]]:
        bodies = {cast.body for cast in casts}
        for body in self._figures.keys() - bodies:
            self._figures.pop(body).release()
        for body in bodies - self._figures.keys():
            self._figures[body] = Figure(self._gl, self._animal_programs, pose_table(body))
        figures = [self._figures[cast.body] for cast in casts]
        return [
            (figure, figure.sight(lens, cast.poses, cast.clip_names))
            for figure, cast in zip(figures, casts, strict=True)
        ]

    def _clearances(self, sightings: list[Sighting]) -> np.ndarray:
        """Rows of x, y and the height of each animal's lowest reach above the ground."""
        rows = [np.empty((0, 3))]
        for positions, radii, *_ in sightings:
            if self._landscape and len(positions):
                clearance = positions[:, 2] - radii - self._landscape.terrain.height(positions[:, :2])
                rows.append(np.column_stack([positions[:, :2], clearance]))
        return np.vstack(rows)
