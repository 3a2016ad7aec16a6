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
from teem.readers.tiled.document import Table, is_set, numbers
from teem.readers.tiled.layers import SIGNS_OF_DAMAGE, Layer, TiledMap
from teem.readers.tiled.tilesets import Tile, turning

Stamp = tuple[Image.Image, np.ndarray]
"""A picture at the canvas's scale, and the offset to its top left corner in the map's pixels."""


def painted(tiled: TiledMap, omissions: list[str]) -> np.ndarray | None:
    """RGBA bytes that cover the map's box, or None if none of its images was found.

    `omissions` gains what had to be left out, in words.
    """
    painter = _Painter(tiled)
    for layer in tiled.layers:
        # Pictures are never a reason to fail.
        with contextlib.suppress(*SIGNS_OF_DAMAGE), np.errstate(all="ignore"):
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
            self._put(self._stamp(image, np.eye(3, 2), layer), np.array(layer.offset))
        if layer.chunks:
            self._paint_tiles(layer)
        for thing in layer.objects:
            if is_set(thing, "visible", True) and "tile" in thing and (image := self._picture(thing["tile"])):
                self._paint_object(image, layer, thing)

    def _paint_tiles(self, layer: Layer) -> None:
        grid, order = self._tiled.grid, self._tiled.render_order
        tiles = np.concatenate([chunk.tiles[chunk.tiles != 0] for chunk in layer.chunks])
        stamps = {}
        for number in np.unique(tiles).tolist():
            if image := self._picture(tile := self._tiled.tilesets.tile(number)):
                stamps[number] = self._stamp(image, tile.in_cell(grid, np.array(image.size, float)), layer)
        if not stamps:
            return
        cells = [
            np.argwhere(each)[:, ::-1] + np.array([column, row], float) for column, row, each in layer.chunks
        ]
        corners = grid.corners(np.concatenate(cells)) + layer.offset
        # Tiles may overlap, and the lower ones are in front unless an orthogonal map says otherwise.
        ways = [-1 if way in order and grid.orientation == "orthogonal" else 1 for way in ("left", "up")]
        for index in np.lexsort((corners * ways).T):
            self._put(stamps.get(tiles[index]), corners[index])

    def _paint_object(self, image: Image.Image, layer: Layer, thing: Table) -> None:
        grid, (x, y, degrees) = self._tiled.grid, numbers(thing, "x", "y", "rotation")
        placement = thing["tile"].in_object(grid, np.array(image.size, float), thing) @ turning(degrees)
        self._put(self._stamp(image, placement, layer), (x, y, 1) @ grid.projection + layer.offset)

    def _stamp(self, image: Image.Image, placement: np.ndarray, layer: Layer) -> Stamp | None:
        ways = placement[:2] * self._zoom
        corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * image.size @ ways
        if not np.ptp(corners, axis=0).max() <= 2 * MAX_TEXTURE_SIDE:
            return None
        # Resizing averages what it shrinks. What is left is a flip or a turn.
        lengths = np.linalg.norm(ways, axis=1)
        width, height = np.ceil(lengths * image.size - 1e-6).astype(int).tolist()
        image, ways = image.resize((width, height)), ways / lengths[:, None]
        own = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ ways
        size = np.ceil(np.ptp(own, axis=0) - 1e-6).astype(int).tolist()
        inverse = np.vstack([ways.T, own.min(axis=0) @ ways.T])
        method = Image.Resampling.BILINEAR if ways.all() else Image.Resampling.NEAREST
        image = image.transform(size, Image.Transform.AFFINE, inverse.T.ravel().tolist(), method)
        if layer.opacity < 1:
            image.putalpha(image.getchannel("A").point(lambda alpha: round(alpha * layer.opacity)))
        return image, placement[2] + corners.min(axis=0) / self._zoom

    def _put(self, stamp: Stamp | None, place: np.ndarray) -> None:
        if stamp:
            self.canvas = self.canvas or Image.new("RGBA", self._size)
            x, y = ((place + stamp[1] - self._tiled.box[0]) * self._zoom + 1e-6).tolist()
            self.canvas.alpha_composite(stamp[0], (math.floor(x), math.floor(y)))

    def _picture(self, tile: Tile) -> Image.Image | None:
        if not (tileset := tile.tileset):
            return None
        if "source" in tileset and not tileset.keys() & {"image", "tiles"}:
            self._files[tileset["source"], tileset["folder"]] = None
        if sheet := self._file(tileset.get("image"), tileset["folder"], tileset.get("transparentcolor")):
            width, height, margin, gap = map(
                int, numbers(tileset, "tilewidth", "tileheight", "margin", "spacing")
            )
            columns = max(1, (sheet.width - margin + gap) // max(1, width + gap))
            row, column = divmod(tile.index_in_set, columns)
            left, top = margin + column * (width + gap), margin + row * (height + gap)
        elif sheet := self._file(tile.entry.get("image"), tileset["folder"]):
            left, top, width, height = map(int, numbers(tile.entry, "x", "y", "width", "height"))
            width, height = (
                min(width or sheet.width, sheet.width - left),
                min(height or sheet.height, sheet.height - top),
            )
        else:
            return None
        is_on_sheet = 0 <= left < left + width <= sheet.width and 0 <= top < top + height <= sheet.height
        return sheet.crop((left, top, left + width, top + height)) if is_on_sheet else None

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
