"""Marks and words to lay over one picture. Places are in the world, and sizes in pens."""

import functools
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageFont

from teem.render.lens import ALL_DEPTHS, Lens

Color = tuple[float, float, float, float]

WHITE: Color = (1.0, 1.0, 1.0, 1.0)
PLATE: Color = (0.06, 0.07, 0.1, 0.74)
MARK = np.dtype(
    [
        ("ends", "f4", 4),
        ("first_color", "f4", 4),
        ("last_color", "f4", 4),
        ("end_nearness", "f4", 2),
        ("radius", "f4"),
        ("style", "f4"),
    ]
)

TEXT_OVERSAMPLING = 3  # At their true size, letters snap to pixels and are badly spaced.
_PENS_IN_HEIGHT = 720
_LEAST_PEN = 0.8  # pixels
_TEXT_PENS = 14
_ARROWHEAD_LENGTH, _ARROWHEAD_RADIUS = 13.0, 5.5  # pens
_NEVER_HIDDEN = 1e9


class Style(IntEnum):
    """The kinds of mark, numbered as in mark.frag."""

    STROKE = 0
    BALL = 1
    RING = 2
    ARROWHEAD = 3
    SPOT = 4
    PLATE = 5


class Words(NamedTuple):
    text: str
    left: float
    middle: float
    color: Color


@functools.cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)


def project(lens: Lens, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2) pixels from the top left, and (n,) depths in meters, which are negative behind the eye."""
    local = (points - lens.eye) @ lens.axes.T
    scale = lens.pixels_per_meter(local[:, 2:])
    return local[:, :2] * (1, -1) * scale + lens.principal_point, local[:, 2]


def in_picture(lens: Lens, pixels: np.ndarray, depths: np.ndarray, margin: ArrayLike = 0.0) -> np.ndarray:
    beyond = (np.abs(pixels - np.divide(lens.size, 2)) - np.divide(lens.size, 2)).max(axis=1)
    return (depths > ALL_DEPTHS.near) & (beyond < np.asarray(margin))


class Sketch:
    def __init__(self, lens: Lens) -> None:
        self.lens = lens
        self.pen = max(lens.size[1] / _PENS_IN_HEIGHT, _LEAST_PEN)
        """The unit of marks' sizes, in pixels. It is one pixel in a picture 720 high."""
        self.font = _font(round(_TEXT_PENS * self.pen * TEXT_OVERSAMPLING))
        self.marks: list[np.ndarray] = []
        self.words: list[Words] = []
        self._plates: list[tuple[float, float, float, float]] = []

    def dots(
        self,
        style: Style,
        points: np.ndarray,
        colors: ArrayLike,
        *,
        meters: ArrayLike = 0.0,
        pens: tuple[float, float],
        hides: bool = True,
    ) -> None:
        """Add round marks, whose radius is `meters`, kept between the least and the most `pens`."""
        pixels, depths = project(self.lens, points)
        radii = np.clip(self.lens.pixels_per_meter(depths) * np.asarray(meters), *np.multiply(pens, self.pen))
        rows = np.flatnonzero(in_picture(self.lens, pixels, depths, radii))
        rows = rows[np.argsort(-depths[rows], kind="stable")]
        shades = np.broadcast_to(colors, (len(points), 4))[rows]
        nearness = 1 / depths[rows, None] if hides else _NEVER_HIDDEN
        self._add(style, pixels[rows], pixels[rows], radii[rows], (shades, shades), nearness)

    def line(self, start: np.ndarray, end: np.ndarray, color: ArrayLike, pens: float = 1.0) -> None:
        if (ends := self._visible_part(start, end)) is not None:
            pixels, depths = project(self.lens, ends)
            self._add(Style.STROKE, pixels[:1], pixels[1:], pens * self.pen, (color, color), 1 / depths)

    def arrow(self, start: np.ndarray, end: np.ndarray, color: Color, pens: float = 1.6) -> None:
        if (ends := self._visible_part(start, end)) is None:
            return
        tail, tip = project(self.lens, ends)[0][:, None]
        length = float(np.linalg.norm(tip - tail))
        if length > self.pen:
            head = min(_ARROWHEAD_LENGTH * self.pen, length)
            neck, width = tip + (tail - tip) * head / length, head * _ARROWHEAD_RADIUS / _ARROWHEAD_LENGTH
            self._add(Style.STROKE, tail, neck, min(pens * self.pen, width), (color, color))
            self._add(Style.ARROWHEAD, neck, tip, width, (color, color))

    def flat(
        self, style: Style, start: ArrayLike, end: ArrayLike, radius: float, colors: tuple[Color, Color]
    ) -> None:
        """A mark on the picture itself, all in pixels."""
        self._add(style, np.array([start]), np.array([end]), radius, colors)

    def plate(self, left: float, top: float, width: float, height: float) -> None:
        """A dark ground for words, in pixels."""
        radius = min(width, height) / 2
        start, end = (left + radius, top + radius), (left + width - radius, top + height - radius)
        self.flat(Style.PLATE, start, end, radius, (PLATE, PLATE))
        self._plates.append((left, top, left + width, top + height))

    def has_room(self, left: float, top: float, width: float, height: float) -> bool:
        """Whether a plate there would be clear of the others."""
        return not any(
            left < right and other_left < left + width and top < bottom and other_top < top + height
            for other_left, other_top, right, bottom in self._plates
        )

    def width_of(self, text: str) -> float:
        return self.font.getlength(text) / TEXT_OVERSAMPLING

    def write(self, text: str, left: float, middle: float, color: Color = WHITE) -> None:
        self.words.append(Words(text, left, middle, color))

    def _visible_part(self, start: np.ndarray, end: np.ndarray) -> np.ndarray | None:
        """Cut to a cone somewhat wider than the view, since what is behind the eye has no pixel."""
        ends, lens = np.array([start, end], float), self.lens
        right, up, forward = lens.axes
        wide = forward * lens.pixel_angle * max(lens.size)
        for inward in (wide + right, wide - right, wide + up, wide - up):
            heights = (ends - lens.eye - ALL_DEPTHS.near * forward) @ inward
            if heights.max() <= 0:
                return None
            if heights.min() < 0:
                ends[heights.argmin()] = ends[0] + (ends[1] - ends[0]) * heights[0] / (
                    heights[0] - heights[1]
                )
        return ends

    def _add(
        self,
        style: Style,
        starts: np.ndarray,
        ends: np.ndarray,
        radii: ArrayLike,
        colors: tuple[ArrayLike, ArrayLike],
        nearness: ArrayLike = _NEVER_HIDDEN,
    ) -> None:
        marks = np.empty(len(starts), MARK)
        marks["ends"] = np.hstack([starts, ends])
        marks["first_color"], marks["last_color"] = colors
        marks["end_nearness"], marks["radius"], marks["style"] = nearness, radii, style
        self.marks.append(marks)
