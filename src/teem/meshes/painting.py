"""Painting a built-in body's coat: a tile for each part, side by side in one texture."""

import functools
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from teem.colors import rgb
from teem.meshes.clips import ease
from teem.meshes.coloring import Mark
from teem.meshes.table import Coat

_TILE = 256
_MARGIN = 16  # texels, so that a far animal's blurred tiles don't run into each other
_INNER = _TILE - 2 * _MARGIN
_TILES_ACROSS = 4
TEXEL = 1 / _INNER

# The fixed color, and then the share of the animal's own.
_OWN_SHADES = {"main": (0, 0, 0, 1), "dark": (0, 0, 0, 0.45), "light": (0.2, 0.19, 0.17, 0.8)}
_PUPIL = "#050505"
_GLINT = "#ffffff"


class Canvas:
    """One part's tile. Its places `along` and `across` run from 0 to 1, and marks are laid out in them."""

    def __init__(self, pigment: str) -> None:
        places = ((np.arange(_TILE, dtype=np.float32) + 0.5 - _MARGIN) / _INNER).clip(0, 1)
        self.along, self.across = np.meshgrid(places, places)
        self.layers = np.tile(_layers(pigment), (1, _TILE, _TILE))

    def paint(self, cover: ArrayLike, pigment: str) -> None:
        self.layers += np.asarray(cover, np.float32) * (_layers(pigment) - self.layers)

    def shade(self, factor: np.ndarray) -> None:
        self.layers *= factor

    def oval(self, center: tuple[float, float], radii: tuple[float, float]) -> np.ndarray:
        distance = np.hypot((self.along - center[0]) / radii[0], (self.across - center[1]) / radii[1])
        return ease(1 + TEXEL / min(radii), 1 - TEXEL / min(radii), distance)

    def eye(self, center: tuple[float, float], radii: tuple[float, float], iris: str) -> None:
        along, across = radii
        self.paint(0.6 * self.oval(center, (1.18 * along, 1.18 * across)), _PUPIL)
        self.paint(self.oval(center, radii), iris)
        self.paint(self.oval(center, (0.6 * along, 0.6 * across)), _PUPIL)
        glint = center[0] - 0.2 * along, center[1] - 0.3 * across
        self.paint(self.oval(glint, (0.2 * along, 0.2 * across)), _GLINT)

    def mark(self, marks: Iterable[Mark], part: str, side: str = "upper") -> None:
        for seed, mark in enumerate(marks):
            if mark.on == part and mark.side in ("both", side):
                self.paint(mark.opacity * self._cover(mark, np.random.default_rng(seed)), mark.color)

    def _cover(self, mark: Mark, random: np.random.Generator) -> np.ndarray:
        places = (self.along, self.across)
        cells = [
            np.rint((place - first) / step).clip(0, count - 1)
            for place, first, step, count in zip(places, mark.at, mark.step, mark.count, strict=True)
        ]
        strays = random.uniform(-1, 1, (2, *mark.count))[:, cells[0].astype(int), cells[1].astype(int)]
        offsets = []
        for axis, (step, radius) in enumerate(zip(mark.step, mark.size, strict=True)):
            center = (
                mark.at[axis] + cells[axis] * step + mark.scatter * max(step / 2 - radius, 0) * strays[axis]
            )
            offsets.append((places[axis] - center) / radius)
        distance = np.hypot(*offsets)
        if mark.ragged:
            waves = random.normal(0, (18, 9, 3), (6, 3))
            ripple = sum(np.sin(a * self.along + b * self.across + shift) for a, b, shift in waves)
            distance += 0.2 * mark.ragged * ripple
        edge = min(TEXEL / min(mark.size), 0.5)
        return ease(1 + edge, 1 - max(edge, mark.blur), distance)


class Layout:
    """Where each part's tile lies on the coat."""

    def __init__(self, *names: str) -> None:
        self._cells = {name: divmod(index, _TILES_ACROSS) for index, name in enumerate(names)}
        self._rows = -(-len(names) // _TILES_ACROSS)

    def uvs(self, name: str, along: ArrayLike = 0.5, across: ArrayLike = 0.5) -> np.ndarray:
        row, column = self._cells[name]
        texels = _MARGIN + _INNER * np.stack(np.broadcast_arrays(along, across), axis=-1)
        return (texels / _TILE + (column, row)) / (_TILES_ACROSS, self._rows)

    def tile(self, name: str) -> Callable[[ArrayLike, ArrayLike], np.ndarray]:
        """`uvs` for one part."""
        return functools.partial(self.uvs, name)

    def patch(self, name: str, along: float, across: float = 0.5) -> Callable[..., np.ndarray]:
        """A `tile` that is all of the color at one place."""
        return lambda *_: self.uvs(name, along, across)

    def coat(self, canvases: Mapping[str, Canvas]) -> Coat:
        tiles = np.zeros((self._rows, _TILE, _TILES_ACROSS, _TILE, 4), np.uint8)
        for name, (row, column) in self._cells.items():
            tiles[row, :, column] = np.moveaxis(np.rint(255 * canvases[name].layers.clip(0, 1)), 0, -1)
        colors = tiles.reshape(self._rows * _TILE, -1, 4)
        dye = colors[..., 3:].repeat(3, axis=-1)
        colors[..., 3] = 255
        return Coat(colors, dye)


def shingles(along: np.ndarray, across: np.ndarray) -> np.ndarray:
    """A pattern of scales or feathers, from 0 at each root to 1 at its rim. Places count in whole scales."""
    row = np.floor(along)
    rims = [along - row + shift + 2.4 * ((across + (row - shift) / 2) % 1 - 0.5) ** 2 for shift in (0, -1)]
    return np.where(rims[0] < 1, rims[0], rims[1]).clip(0, 1)


def _layers(pigment: str) -> np.ndarray:
    return np.array(_OWN_SHADES.get(pigment) or (*rgb(pigment), 0), np.float32)[:, None, None]
