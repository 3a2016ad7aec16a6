"""Drawing the tile maps that have pictures."""

from typing import Any

import numpy as np
from PIL import Image

from teem.habitat.shapes import Shape, TileMap, rotation_matrix, settings_of
from teem.habitat.solids import Solids
from teem.render.gl.drawing import draw_quads
from teem.render.gl.program import Program, Uniforms
from teem.render.lens import Lens

_LARGEST_SIDE = 8192  # pixels


def is_pictured(shape: Shape) -> bool:
    return isinstance(shape, TileMap) and shape.picture is not None


class TilePictures:
    def __init__(self, gl: Any, solids: Solids) -> None:
        self._gl, self._solids, self._revision = gl, solids, -1
        self._program = Program(gl, "tile_picture.vert", "tile_picture.frag")
        self._quad = gl.vertex_array(self._program.handle, [])
        self._maps: dict[int, TileMap] = {}
        self._textures: dict[int, Any] = {}

    def draw(self, lens: Lens, uniforms: Uniforms) -> None:
        """Draw the maps with the blending that is in force. Alpha is premultiplied."""
        self._catch_up()
        for serial, tilemap in self._maps.items():
            sides = rotation_matrix(tilemap.rotation)[:2, :2] * settings_of(tilemap).size
            corner = np.array([*tilemap.at[:2], 0]) - lens.eye
            self._program.set({**uniforms, "skin": self._textures[serial], "corner": corner, "sides": sides})
            draw_quads(self._quad)

    def _catch_up(self) -> None:
        if self._revision == self._solids.revision:
            return
        self._revision = self._solids.revision
        maps = {serial: shape for serial, shape in self._solids.shapes() if isinstance(shape, TileMap)}
        self._maps = {serial: tilemap for serial, tilemap in maps.items() if is_pictured(tilemap)}
        for serial in self._textures.keys() - self._maps.keys():
            self._textures.pop(serial).release()
        for serial in self._maps.keys() - self._textures.keys():
            self._textures[serial] = self._uploaded(np.asarray(self._maps[serial].picture))

    def _uploaded(self, pixels: np.ndarray) -> Any:
        largest = min(_LARGEST_SIDE, self._gl.info["GL_MAX_TEXTURE_SIZE"])
        size = min(pixels.shape[1], largest), min(pixels.shape[0], largest)
        image = Image.fromarray(pixels).convert("RGBa").resize(size, Image.Resampling.BOX)
        texture = self._gl.texture(size, 4, image.tobytes())
        texture.build_mipmaps()
        texture.repeat_x = texture.repeat_y = False
        return texture
