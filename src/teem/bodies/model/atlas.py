"""A model's materials, as one coat and a color for each vertex."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from teem.meshes.parts import sampled
from teem.meshes.table import Coat
from teem.readers.model import Material, Part

_COAT_SIDE = 2048
_LARGEST_TILE = 1024
_MARGIN = 1 / 64  # of a tile, so that neighbors don't run into each other
_MOST_REPEATS = 8
_WHITE_LEAST = 0.6
_WHITE_MOST_SPREAD = 0.06  # between its channels


class Painting(NamedTuple):
    """Columns over all parts' vertices."""

    colors: np.ndarray
    dye: np.ndarray
    uvs: np.ndarray
    coat: Coat | None


def painting(parts: list[Part], tint: float | None) -> Painting:
    """`tint` is how far each animal's color multiplies the model's. None is fully, if that is white."""
    pixels = None
    if any(_is_textured(part) for part in parts):
        pixels, uvs = _atlas(parts)
        colors = sampled(pixels, uvs)
    else:
        colors = np.vstack([_vertex_colors(part) for part in parts]).astype(np.float32)
        uvs = np.zeros((len(colors), 2))
    if tint is None:
        is_gray = np.quantile(np.ptp(colors, axis=1), 0.95) < _WHITE_MOST_SPREAD
        tint = float(is_gray and np.median(colors) > _WHITE_LEAST)
    coat = None
    if pixels is not None:
        dye = np.rint(pixels[..., :3] * np.float32(tint)).astype(np.uint8)
        coat = Coat(np.dstack([pixels[..., :3] - dye, pixels[..., 3]]), dye)
    return Painting(colors * (1 - tint), colors * tint, uvs.astype(np.float32), coat)


def _is_textured(part: Part) -> bool:
    return part.material.texture is not None and part.uvs is not None


def _vertex_colors(part: Part) -> np.ndarray:
    own = np.ones((len(part.positions), 3)) if part.colors is None else part.colors[:, :3]
    return own * part.material.color[:3]


def _atlas(parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    """RGBA bytes with a square tile for each material, and every vertex's place on it."""
    by_material: dict[int, list[Part]] = {}
    for part in parts:
        by_material.setdefault(id(part.material), []).append(part)
    across = math.ceil(math.sqrt(len(by_material)))
    side = min(_LARGEST_TILE, 2 ** int(math.log2(_COAT_SIDE / across)))
    pixels = np.full((-(-len(by_material) // across) * side, across * side, 4), 255, np.uint8)
    uvs = {}
    for index, group in enumerate(by_material.values()):
        row, column = divmod(index, across)
        if group[0].material.texture is None:
            places, plane = _color_plane(group)
        else:
            places = [np.zeros((len(part.positions), 2)) if part.uvs is None else part.uvs for part in group]
            plane = np.outer((0, 0, 1), np.vstack([_vertex_colors(part) for part in group]).mean(axis=0))
        low = np.vstack(places).min(axis=0)
        extent = np.clip(np.vstack(places).max(axis=0) - low, 1e-3, _MOST_REPEATS)
        low, extent = low - _MARGIN * extent, (1 + 2 * _MARGIN) * extent
        tile = _tile(group[0].material, plane, low, extent, side)
        pixels[row * side :, column * side :][:side, :side] = tile
        for part, own in zip(group, places, strict=True):
            on_tile = np.clip((own - low) / extent, 0, 1)
            uvs[id(part)] = (on_tile + np.array([column, row])) * side / pixels.shape[1::-1]
    return pixels, np.vstack([uvs[id(part)] for part in parts])


def _color_plane(parts: list[Part]) -> tuple[list[np.ndarray], np.ndarray]:
    """Each vertex's place on the plane that fits their colors best, and that plane's two axes and origin.

    A tile of that plane shows vertex colors as a texture, and blends them across a triangle as they would.
    """
    colors = [_vertex_colors(part) for part in parts]
    middle = np.vstack(colors).mean(axis=0)
    offsets = np.vstack(colors) - middle
    axes = np.linalg.eigh(offsets.T @ offsets)[1].T[1:]
    return [(each - middle) @ axes.T for each in colors], np.vstack([axes, middle])


def _tile(
    material: Material, plane: np.ndarray, low: np.ndarray, extent: np.ndarray, side: int
) -> np.ndarray:
    """The window of a material's endless texture that its parts use, times the colors of `plane`."""
    places = low[:, None] + extent[:, None] * (np.arange(side) + 0.5) / side
    tile = np.full((side, side, 4), 255, np.float32)
    if material.texture is not None:
        # Channel by channel, as Pillow would blacken what is transparent.
        size = np.clip(np.ceil(side / extent), 1, 2 * side).astype(int)
        channels = [
            Image.fromarray(np.ascontiguousarray(channel)).resize(tuple(size), Image.Resampling.BILINEAR)
            for channel in np.moveaxis(material.texture, -1, 0)
        ]
        columns, rows = map(_texels, places, size, material.wrap)
        tile[..., : len(channels)] = np.dstack([np.asarray(each) for each in channels])[rows][:, columns]
    tile[..., :3] *= (places[0, :, None] * plane[0] + places[1, :, None, None] * plane[1] + plane[2]).clip(
        0, 1
    )
    cutoff = {"opaque": 0, "mask": material.alpha_cutoff, "blend": 0.25}[material.alpha_mode]
    tile[..., 3] = 255 * (tile[..., 3] >= 255 * cutoff)
    return np.rint(tile).astype(np.uint8)


def _texels(places: np.ndarray, size: int, wrap: str) -> np.ndarray:
    wrapped = {"repeat": places % 1, "clamp": places, "mirror": 1 - np.abs(places % 2 - 1)}[wrap]
    return np.clip(wrapped * size, 0, size - 1).astype(int)
