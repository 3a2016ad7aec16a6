"""Drawing the ground, from a bounded cache of chunks."""

import bisect
import math
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from teem.render.deferred.backdrop import Backdrop
from teem.render.gl.program import Program, Uniforms
from teem.render.gl.targets import plain_texture
from teem.render.lens import Lens, Slab
from teem.render.terrain.chunk_mesh import (
    STRIDES,
    shared_triangles,
    shared_vertices,
    stride_errors,
    triangles_over,
    vertex_heights,
)
from teem.render.terrain.chunks import CHUNK_CELLS, Chunk
from teem.render.terrain.covers import GroundCover
from teem.render.terrain.detail import LEAST_CELL_PIXELS, Choice, DetailChooser
from teem.render.terrain.landscape import Landscape
from teem.render.terrain.patterns import PATTERN_SIZE

_MOST_CHUNKS_KEPT = 450  # of up to 72 kB each, unless one picture needs more
_LEFT_BEHIND = 2.0  # times the distance from which a chunk was last drawn
# A software driver holds on to all the triangles that it has yet to draw, about 0.4 MB a chunk.
_MOST_CHUNKS_QUEUED = 24
_SKIRT_PIXELS = 4 * LEAST_CELL_PIXELS

# The width in meters of one repeat of each layer of detail, and its turn in radians. Odd ratios and
# turns keep the repeats from lining up. The last layer is the forest's crowns.
_DETAIL_WIDTHS_M = np.array([5300.0, 610.0, 67.0, 5.9, 290.0])
_DETAIL_TURNS = np.array([0.3, 1.4, 2.3, 3.9, 0.7])


class _Uploaded(NamedTuple):
    vertex_array: Any
    textures: dict[str, Any]
    buffers: list[Any]
    water: np.ndarray | None
    """Rows of west, south, east, north and level, in the world's coordinates."""
    stride_errors: list[float]
    """The meters of error that each stride adds, or none if the chunk has triangles of its own."""
    middle_and_width: tuple[list[float], float]

    def release(self) -> None:
        for resource in (self.vertex_array, *self.textures.values(), *self.buffers):
            resource.release()


class Ground:
    def __init__(self, gl: Any, landscape: Landscape, backdrop: Backdrop, defines: tuple[str, ...]) -> None:
        self._gl, self._backdrop = gl, backdrop
        self._landscape = landscape
        self._chooser = DetailChooser(landscape)
        self._cache: OrderedDict[Chunk, _Uploaded] = OrderedDict()
        meshes = [shared_triangles(stride).ravel() for stride in STRIDES]
        self._drawn_from: dict[Chunk, list[float]] = {}
        """Where the eye was when each cached chunk was last drawn."""
        self._vertices, self._triangles = gl.buffer(shared_vertices()), gl.buffer(np.concatenate(meshes))
        self._stride_starts = np.cumsum([0, *map(len, meshes)]).tolist()
        self._cover = GroundCover(gl, landscape)
        self._defines = self._cover.defines + defines
        self._program = Program(gl, "ground.vert", "ground.frag", defines=self._defines)
        names = ("relief",) + ("cover",) * self._cover.is_by_chunk
        self._bare = {name: plain_texture(gl, backdrop.size) for name in names}
        self._bare_framebuffer = backdrop.framebuffer_with(list(self._bare.values()))
        self._choices: list[Choice] = []

    def forget(self, rectangle: np.ndarray) -> None:
        """Drop the chunks in and beside [[x0, y0], [x1, y1]]."""
        for chunk in list(self._cache):
            corner, size = self._square(chunk)
            if (corner - size < rectangle[1]).all() and (corner + 2 * size > rectangle[0]).all():
                self._drop(chunk)

    def aim(self, lens: Lens, reach: float, animals: np.ndarray, coarseness: float) -> None:
        """Prepare a picture. `animals` has rows of x, y and clearance, for those in view."""
        self._eye = lens.eye
        coarse_lens = lens.scaled(tuple(max(1, round(side / coarseness)) for side in lens.size))
        self._choices = self._chooser.choose(coarse_lens, reach, animals)
        self._fill_cache([choice.chunk for choice in self._choices], lens.eye[:2].tolist())
        # As complex numbers, which turn and scale a place when multiplied by it.
        to_detail = np.exp(1j * _DETAIL_TURNS) / _DETAIL_WIDTHS_M
        eye_in_detail = complex(*(lens.eye[:2] - self._landscape.origin)) * to_detail
        self._aimed = {
            "skirt_pixels": _SKIRT_PIXELS * coarseness,
            "to_detail": to_detail.view(float),
            "eye_in_detail": eye_in_detail.view(float) % 1,
            "detail_level": np.log2(PATTERN_SIZE / _DETAIL_WIDTHS_M),
            **self._cover.uniforms(lens.eye),
        }

    def water(self) -> list[np.ndarray]:
        """The rectangles of water that the chunks in view bring."""
        rectangles = (self._cache[choice.chunk].water for choice in self._choices)
        return [each for each in rectangles if each is not None]

    def draw(self, slab: Slab, uniforms: Uniforms, spare: Callable[[Uniforms], None] | None = None) -> None:
        """`spare` can save pixels the cost of a cover, by clearing their depth."""
        choices = [
            each
            for each in self._choices
            if each.nearest_depth < slab.far and each.farthest_depth > slab.near
        ]
        if choices:
            uniforms = {**uniforms, **self._aimed}
            self._draw_bare(choices, uniforms)
            if spare:
                spare(uniforms)
            bare = {**self._bare, "ground_nearness": self._backdrop.nearness}
            self._backdrop.cover("ground_cover.frag", uniforms | bare, self._defines + uniforms["medium"])

    def _fill_cache(self, chunks: list[Chunk], eye: list[float]) -> None:
        """Upload those that are missing, in place of any that the eye has left behind."""
        self._drawn_from.update(dict.fromkeys(chunks, eye))
        missing = [chunk for chunk in chunks if chunk not in self._cache]
        for chunk in chunks:
            if chunk in self._cache:
                self._cache.move_to_end(chunk)
        if missing:
            for chunk in list(self._cache):
                if self._is_left_behind(chunk, eye):
                    self._drop(chunk)
        while len(self._cache) + len(missing) > max(_MOST_CHUNKS_KEPT, len(chunks)):
            self._drop(next(iter(self._cache)))
        self._cache.update((chunk, self._upload(chunk)) for chunk in missing)

    def _is_left_behind(self, chunk: Chunk, eye: list[float]) -> bool:
        middle, width = self._cache[chunk].middle_and_width
        return math.dist(eye, middle) > _LEFT_BEHIND * (math.dist(self._drawn_from[chunk], middle) + width)

    def _drop(self, chunk: Chunk) -> None:
        self._cache.pop(chunk).release()
        del self._drawn_from[chunk]

    def _draw_bare(self, choices: list[Choice], uniforms: Uniforms) -> None:
        gl = self._gl
        self._bare_framebuffer.use()
        gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE)
        self._program.set(uniforms)
        gl.polygon_offset = (1, 4)  # so that a floor which lies on the ground shows, and doesn't flicker
        for count, (chunk, *_, leeway) in enumerate(choices, start=1):
            uploaded = self._cache[chunk]
            corner, size = self._square(chunk)
            own = {
                "chunk": (*(corner - self._eye[:2]), *size),
                "relief_size": uploaded.textures["relief"].width,
            }
            self._program.set(own | uploaded.textures)
            if uploaded.stride_errors:
                stride = max(bisect.bisect_left(uploaded.stride_errors, leeway) - 1, 0)
                first, end = self._stride_starts[stride : stride + 2]
                uploaded.vertex_array.render(vertices=end - first, first=first)
            else:
                uploaded.vertex_array.render()
            if count % _MOST_CHUNKS_QUEUED == 0:
                gl.finish()
        gl.polygon_offset = (0, 0)

    def _square(self, chunk: Chunk) -> tuple[np.ndarray, np.ndarray]:
        spacing = self._landscape.spacing
        return self._landscape.origin + chunk.corner(spacing), chunk.cell_size(spacing) * CHUNK_CELLS

    def _upload(self, chunk: Chunk) -> _Uploaded:
        gl, patch = self._gl, self._landscape.patch(chunk)
        textures = {}
        for name, texels in (("relief", patch.relief), ("cover", patch.cover)):
            if texels is not None:
                texture = textures[name] = gl.texture(texels.shape[:2], 4, texels)
                texture.repeat_x = texture.repeat_y = False
        buffers, triangles = [gl.buffer(vertex_heights(patch.heights))], self._triangles
        if patch.has_ground is not None:
            # A buffer can't be empty, so it ends with a triangle that has no area.
            triangles = gl.buffer(np.pad(triangles_over(patch.has_ground), ((0, 1), (0, 0))))
            buffers.append(triangles)
        content = [(self._vertices, "2f 1f", "place", "is_skirt"), (buffers[0], "1f", "height")]
        vertex_array = gl.vertex_array(self._program.handle, content, triangles, index_element_size=2)
        corner, size = self._square(chunk)
        if patch.water is not None:
            patch.water[:, :4] = np.tile(corner, 2) + patch.water[:, :4] * np.tile(size / CHUNK_CELLS, 2)
        errors = stride_errors(patch.heights) if patch.has_ground is None else []
        extent = (corner + size / 2).tolist(), float(size.max())
        return _Uploaded(vertex_array, textures, buffers, patch.water, errors, extent)
