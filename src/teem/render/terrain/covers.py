"""What colors the ground: the terrain's texture, its biomes, or else its height and slope."""

from typing import Any

import numpy as np
from PIL import Image

from teem.habitat.layer import Layer
from teem.render.gl.program import Uniforms
from teem.render.terrain.bounded_landscape import BoundedLandscape
from teem.render.terrain.chunk_mesh import cover_texels
from teem.render.terrain.landscape import Landscape
from teem.render.terrain.patterns import crown_pattern, upload_pattern
from teem.render.terrain.surroundings import SCENERY_BLEND

_LARGEST_PHOTO = 4096  # pixels; with its mipmaps it takes 90 MB
# Without biomes, forest is only paint. On a small site it would be seen from so close that this shows.
_WIDTHS_FOR_FOREST_M = (600.0, 4000.0)
# A border is blurred over a texel, which in a small mask would be half a field.
_FEWEST_BIOME_TEXELS = 256
_STRIP_ROWS = 128


class GroundCover:
    def __init__(self, gl: Any, landscape: Landscape) -> None:
        self._gl = gl
        self.defines: tuple[str, ...] = ("HAS_BIOMES",)
        self._stretched_over: np.ndarray | None = None
        """[[x0, y0], [x1, y1]] of the area that is mirrored outward."""
        self.is_by_chunk = not isinstance(landscape, BoundedLandscape)
        """Whether each chunk brings its own biomes."""
        if not isinstance(landscape, BoundedLandscape):
            self._constants = self._crowns()
        elif landscape.terrain.texture is not None:
            self.defines, self._stretched_over = ("HAS_PHOTO",), landscape.terrain.bounds[:, :2]
            self._constants = self._photo(landscape.terrain.texture, landscape)
        elif landscape.biomes is not None:
            self.defines += ("HAS_BIOME_MAP",)
            self._stretched_over = landscape.origin + np.array([landscape.true_min, landscape.true_max])
            self._constants = {**self._crowns(), **self._biome_map(landscape.biomes, self._stretched_over)}
        else:
            self.defines = ()
            share = float(np.interp(landscape.width, _WIDTHS_FOR_FOREST_M, (0, 1)))
            self._constants = {**self._crowns(), "forest_share": share}

    def uniforms(self, eye: np.ndarray) -> Uniforms:
        if self._stretched_over is None:
            return self._constants
        low, high = self._stretched_over
        return {**self._constants, "eye_in_map": (eye[:2] - low) / (high - low), "map_size": high - low}

    def _crowns(self) -> Uniforms:
        return {"crowns": upload_pattern(self._gl, crown_pattern())}

    def _biome_map(self, biomes: Layer, area: np.ndarray) -> Uniforms:
        rows, columns = (max(1, _FEWEST_BIOME_TEXELS // side) for side in biomes.values.shape)
        indices = np.pad(biomes.values.repeat(rows, axis=0).repeat(columns, axis=1), 1, mode="edge")
        starts = range(0, len(indices) - 2, _STRIP_ROWS)
        texels = np.vstack([cover_texels(indices[start : start + _STRIP_ROWS + 2]) for start in starts])
        size = np.multiply(biomes.values.shape[::-1], biomes.cell)
        return {
            "cover": self._mipmapped(texels),
            "to_cover": np.concatenate([(area[1] - area[0]) / size, (area[0] - biomes.origin) / size]),
            "cover_level": float(np.log2(np.max(texels.shape[1::-1] / size))),
        }

    def _photo(self, photo: np.ndarray, landscape: BoundedLandscape) -> Uniforms:
        largest = min(_LARGEST_PHOTO, self._gl.info["GL_MAX_TEXTURE_SIZE"])
        rows, columns = (min(side, largest) for side in photo.shape[:2])
        if (rows, columns) != photo.shape[:2]:
            photo = np.asarray(Image.fromarray(photo).resize((columns, rows), Image.Resampling.BOX))
        size = np.diff(landscape.terrain.bounds[:, :2], axis=0)[0]
        return {
            "photo": self._mipmapped(photo),
            "photo_level": float(np.log2(np.max((columns, rows) / size))),
            "photo_mean": photo.mean(axis=(0, 1)) / 255,
            "photo_fade": SCENERY_BLEND * landscape.width,
        }

    def _mipmapped(self, texels: np.ndarray) -> Any:
        texture = self._gl.texture(texels.shape[1::-1], texels.shape[2], texels)
        texture.build_mipmaps()
        texture.repeat_x = texture.repeat_y = False
        return texture
