"""Drawing the ground, from a bounded cache of chunks."""

from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from teem.render.chunk_mesh import chunk_heights, chunk_plan, chunk_relief
from teem.render.chunks import CHUNK_CELLS, Chunk
from teem.render.detail import LEAST_CELL_PIXELS, Choice, DetailChooser
from teem.render.landscape import SCENERY_BLEND, Landscape
from teem.render.lens import Lens, Slab
from teem.render.light import haze_distance
from teem.render.patterns import PATTERN_SIZE, crown_pattern, upload_pattern
from teem.render.program import Program, Uniforms

_MOST_CHUNKS_KEPT = 1000  # of up to 72 kB each
# A software driver holds on to all the triangles that it has yet to draw, about 0.4 MB a chunk.
_MOST_CHUNKS_QUEUED = 64
_LARGEST_PHOTO = 4096  # pixels; with its mipmaps it takes 90 MB
_REACH_IN_HAZE_DISTANCES = 4.0
_REACH_IN_EYE_DISTANCES = 6.0
_SKIRT_PIXELS = 4 * LEAST_CELL_PIXELS

# The width in meters of one repeat of each layer of detail, and its turn in radians. Odd ratios and
# turns keep the repeats from lining up. The last layer is the forest's crowns.
_DETAIL_WIDTHS_M = np.array([5300.0, 610.0, 67.0, 5.9, 290.0])
_DETAIL_TURNS = np.array([0.3, 1.4, 2.3, 3.9, 0.7])
# Forest is only paint. On a small site it would be seen from so close that this shows.
_WIDTHS_FOR_FOREST_M = (600.0, 4000.0)


class _Uploaded(NamedTuple):
    vertex_array: Any
    heights: Any
    relief: Any


class Ground:
    def __init__(self, gl: Any, landscape: Landscape) -> None:
        self._gl = gl
        self._landscape = landscape
        self._chooser = DetailChooser(landscape)
        self._cache: OrderedDict[Chunk, _Uploaded] = OrderedDict()
        self._plan, self._triangles = (gl.buffer(array) for array in chunk_plan())
        photo = landscape.terrain.texture
        defines = () if photo is None else ("HAS_PHOTO",)
        self._program = Program(gl, "ground.vert", "ground.frag", defines=defines)
        self._cover = self._natural_cover() if photo is None else self._photo_cover(photo)
        self._choices: list[Choice] = []

    def aim(self, lens: Lens, animals: np.ndarray) -> None:
        """Prepare a picture. `animals` has rows of x, y and clearance, for those in view."""
        landscape = self._landscape
        bounds = landscape.terrain.bounds
        eye_distance = np.linalg.norm(lens.eye - lens.eye.clip(*bounds))
        reach = max(
            _REACH_IN_HAZE_DISTANCES * haze_distance(landscape),
            2 * np.linalg.norm(landscape.true_max - landscape.true_min),
        ) + _REACH_IN_EYE_DISTANCES * float(eye_distance)
        self._eye = lens.eye
        self._choices = self._chooser.choose(lens, float(reach), animals)
        # As complex numbers, which turn and scale a place when multiplied by it.
        to_detail = np.exp(1j * _DETAIL_TURNS) / _DETAIL_WIDTHS_M
        eye_in_detail = complex(*(lens.eye[:2] - landscape.origin)) * to_detail
        self._program.set(
            {
                "reach": reach,
                "skirt_pixels": _SKIRT_PIXELS,
                "to_detail": to_detail.view(float),
                "eye_in_detail": eye_in_detail.view(float) % 1,
                "detail_level": np.log2(PATTERN_SIZE / _DETAIL_WIDTHS_M),
                "eye_in_photo": (lens.eye[:2] - bounds[0, :2]) / (bounds[1, :2] - bounds[0, :2]),
            }
        )

    def reaches_into(self, slab: Slab) -> bool:
        return bool(self._chunks_in(slab))

    def draw(self, slab: Slab, uniforms: Uniforms) -> None:
        gl, landscape = self._gl, self._landscape
        gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE)
        self._program.set({**uniforms, **self._cover})
        for count, chunk in enumerate(self._chunks_in(slab), start=1):
            uploaded = self._uploaded(chunk)
            corner = landscape.origin - self._eye[:2] + chunk.corner(landscape)
            box = (*corner, *chunk.cell_size(landscape) * CHUNK_CELLS)
            self._program.set({"chunk": box, "relief": uploaded.relief, "relief_size": uploaded.relief.width})
            uploaded.vertex_array.render()
            if count % _MOST_CHUNKS_QUEUED == 0:
                gl.finish()

    def _chunks_in(self, slab: Slab) -> list[Chunk]:
        return [
            choice.chunk
            for choice in self._choices
            if choice.nearest_depth < slab.far and choice.farthest_depth > slab.near
        ]

    def _uploaded(self, chunk: Chunk) -> _Uploaded:
        if chunk not in self._cache:
            if len(self._cache) >= _MOST_CHUNKS_KEPT:
                for resource in self._cache.popitem(last=False)[1]:
                    resource.release()
            self._cache[chunk] = self._upload(chunk)
        self._cache.move_to_end(chunk)
        return self._cache[chunk]

    def _upload(self, chunk: Chunk) -> _Uploaded:
        gl = self._gl
        heights = gl.buffer(chunk_heights(self._landscape, chunk))
        texels = chunk_relief(self._landscape, chunk)
        relief = gl.texture(texels.shape[:2], 4, texels)
        relief.repeat_x = relief.repeat_y = False
        content = [(self._plan, "2f 1f", "place", "is_skirt"), (heights, "1f", "height")]
        vertex_array = gl.vertex_array(self._program.handle, content, self._triangles, index_element_size=2)
        return _Uploaded(vertex_array, heights, relief)

    def _natural_cover(self) -> Uniforms:
        return {
            "crowns": upload_pattern(self._gl, crown_pattern()),
            "forest_share": float(np.interp(self._landscape.width, _WIDTHS_FOR_FOREST_M, (0, 1))),
        }

    def _photo_cover(self, photo: np.ndarray) -> Uniforms:
        largest = min(_LARGEST_PHOTO, self._gl.info["GL_MAX_TEXTURE_SIZE"])
        rows, columns = (min(side, largest) for side in photo.shape[:2])
        if (rows, columns) != photo.shape[:2]:
            photo = np.asarray(Image.fromarray(photo).resize((columns, rows), Image.Resampling.BOX))
        texture = self._gl.texture((columns, rows), 3, photo)
        texture.build_mipmaps()
        texture.repeat_x = texture.repeat_y = False
        size = np.diff(self._landscape.terrain.bounds[:, :2], axis=0)[0]
        return {
            "photo": texture,
            "photo_size": size,
            "photo_level": float(np.log2(np.max((columns, rows) / size))),
            "photo_mean": photo.mean(axis=(0, 1)) / 255,
            "photo_fade": SCENERY_BLEND * self._landscape.width,
        }
