"""A Tiled map's visible layers as one picture, from whichever of its images can be found."""

import contextlib
import math
from pathlib import Path

import numpy as np
from PIL import Image

from teem.errors import TeemError
from teem.readers.companions import find_companion
from teem.readers.picture import read_picture
from teem.readers.texture import MAX_TEXTURE_SIDE
from teem.readers.tiled.areas import rectangle_of
from teem.readers.tiled.document import Table, is_set, numbers
from teem.readers.tiled.layers import SIGNS_OF_DAMAGE, TILE_NUMBER, Layer, TiledMap

# In the order in which they apply.
_FLIPS = (
    (1 << 29, Image.Transpose.TRANSPOSE),
    (1 << 31, Image.Transpose.FLIP_LEFT_RIGHT),
    (1 << 30, Image.Transpose.FLIP_TOP_BOTTOM),
)


def painted(tiled: TiledMap, omissions: list[str]) -> np.ndarray | None:
    """RGBA bytes that cover the map's box, or None if none of its images was found.

    `omissions` gains what had to be left out, in words.
    """
    painter = _Painter(tiled)
    for layer in tiled.layers:
        # Pictures are never a reason to fail.
        with contextlib.suppress(*SIGNS_OF_DAMAGE):
            painter.paint(layer)
    omissions += [f"{name!r} is missing or unreadable; put it beside the map" for name in painter.missing]
    return None if painter.canvas is None else np.asarray(painter.canvas)


class _Painter:
    def __init__(self, tiled: TiledMap) -> None:
        self._tiled, size = tiled, tiled.box[1] - tiled.box[0]
        self._zoom = min(1, MAX_TEXTURE_SIDE / size.max())
        self._size = max(1, round(size[0] * self._zoom)), max(1, round(size[1] * self._zoom))
        self._files: dict[tuple[str, Path], Image.Image | None] = {}
        self.canvas: Image.Image | None = None

    @property
    def missing(self) -> list[str]:
        return [name for (name, _), image in self._files.items() if image is None]

    def paint(self, layer: Layer) -> None:
        if not layer.opacity:
            return
        if image := self._file(layer.image, self._tiled.folder):
            self._stamp(image, layer, np.zeros((1, 2)))
        for column, row, tiles in layer.chunks:
            order = np.argsort(tiles, axis=None, kind="stable")
            kinds, starts = np.unique(tiles.ravel()[order], return_index=True)
            for tile, cells in zip(kinds.tolist(), np.split(order, starts[1:]), strict=True):
                if image := self._tile(tile):
                    shift = numbers(self._tiled.tileset_of(tile).get("tileoffset", {}), "x", "y")
                    rows, columns = np.divmod(cells, tiles.shape[1])
                    feet = np.column_stack([columns + column, rows + row + 1]) * self._tiled.cell
                    self._stamp(image, layer, feet + shift - (0, image.height))
        for thing in layer.objects:
            if is_set(thing, "visible", True) and (image := self._tile(int(thing.get("gid", 0)))):
                self._stamp_object(image, layer, thing)

    def _stamp_object(self, image: Image.Image, layer: Layer, thing: Table) -> None:
        left, top, right, bottom = rectangle_of(self._tiled, thing)
        if max(right - left, bottom - top) > MAX_TEXTURE_SIDE:
            return
        x, y, degrees = numbers(thing, "x", "y", "rotation")
        image = image.resize((math.ceil(right - left), math.ceil(bottom - top)))
        image = image.rotate(-degrees, Image.Resampling.BILINEAR, expand=True)
        middle = complex(x, y) + complex(left + right, top + bottom) / 2 * np.exp(1j * math.radians(degrees))
        self._stamp(image, layer, np.array([(middle.real, middle.imag)]) - np.divide(image.size, 2))

    def _stamp(self, image: Image.Image, layer: Layer, corners: np.ndarray) -> None:
        self.canvas = self.canvas or Image.new("RGBA", self._size)
        image = image.resize((math.ceil(image.width * self._zoom), math.ceil(image.height * self._zoom)))
        if layer.opacity < 1:
            image.putalpha(image.getchannel("A").point(lambda alpha: round(alpha * layer.opacity)))
        for x, y in np.floor((corners + layer.offset - self._tiled.box[0]) * self._zoom + 1e-6).tolist():
            self.canvas.alpha_composite(image, (int(x), int(y)))

    def _tile(self, tile: int) -> Image.Image | None:
        if not (tileset := self._tiled.tileset_of(tile)):
            return None
        index = (tile & TILE_NUMBER) - int(tileset["firstgid"])
        if "source" in tileset and not tileset.keys() & {"image", "tiles"}:
            self._files[tileset["source"], tileset["folder"]] = None
        if sheet := self._file(tileset.get("image"), tileset["folder"], tileset.get("transparentcolor")):
            width, height, margin, gap = map(
                int, numbers(tileset, "tilewidth", "tileheight", "margin", "spacing")
            )
            row, column = divmod(index, max(1, (sheet.width - margin + gap) // max(1, width + gap)))
            left, top = margin + column * (width + gap), margin + row * (height + gap)
            is_on_sheet = left + width <= sheet.width and top + height <= sheet.height
            image = sheet.crop((left, top, left + width, top + height)) if is_on_sheet else None
        else:
            own: Table = next((each for each in tileset.get("tiles", ()) if int(each["id"]) == index), {})
            image = self._file(own.get("image"), tileset["folder"])
        for bit, flip in _FLIPS:
            image = image.transpose(flip) if image and tile & bit else image
        return image

    def _file(self, name: str | None, folder: Path, clear: str | None = None) -> Image.Image | None:
        if name and (name, folder) not in self._files:
            self._files[name, folder] = None
            if path := find_companion(name, folder):
                with contextlib.suppress(TeemError):
                    pixels = read_picture(path).copy()
                    if clear:
                        pixels[(pixels[..., :3] == list(bytes.fromhex(clear[-6:]))).all(axis=-1), 3] = 0
                    self._files[name, folder] = Image.fromarray(pixels)
        return self._files[name, folder] if name else None
