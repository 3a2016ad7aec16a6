"""How street furniture looks. Each model fits its solid in `habitat.city.furniture`."""

import itertools
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from teem.habitat.city.furniture import (
    HELIPAD_DEPTH_M,
    HELIPAD_HEIGHT_M,
    HELIPAD_REACH_M,
    Placings,
    Point,
    block_corners,
)
from teem.habitat.city.geometry import BLOCK_SIDES, halved
from teem.habitat.city.wires import CROSSARM_HEIGHT_M, CROSSARM_REACH_M, POLE_HEIGHT_M, WIRE_RADIUS_M
from teem.habitat.shapes.pieces import frames_along
from teem.render.city.faces import NO_FACES, VERTEX_FLOATS, faces, rgb

Piece = tuple[np.ndarray, str]
"""Triangles and their color."""

_IRON, _STEEL, _WOOD, _TIMBER, _WHITE = "#2e3234", "#8b9094", "#a5713f", "#6a5340", "#f0eee8"
_GREEN, _RED, _BLUE, _DARK, _CONCRETE = "#3d6048", "#c8241e", "#27508f", "#1c1e20", "#9c9a94"
_RACK_COLORS = ("#c8342a", "#e0b32c", "#2f64b0", "#e6e4dc", "#2f8050")
_LEAST_FAR_AREA_M2 = 0.022
_WIRE_COLOR = "#26282a"
# Strokes on a grid of 3 by 5, as left, bottom, right and top.
_LETTERS = {
    "S": ((0, 0, 3, 1), (2, 1, 3, 2), (0, 2, 3, 3), (0, 3, 1, 4), (0, 4, 3, 5)),
    "T": ((1, 0, 2, 4), (0, 4, 3, 5)),
    "O": ((0, 0, 3, 1), (0, 1, 1, 4), (2, 1, 3, 4), (0, 4, 3, 5)),
    "P": ((0, 0, 1, 5), (1, 2, 3, 3), (2, 3, 3, 4), (1, 4, 3, 5)),
}


def furniture(placings: Iterable[Placings], is_fine: bool = True) -> np.ndarray:
    parts = [NO_FACES]
    for each in placings:
        triangles, colors, is_painted = _model(each.name, is_fine)
        colors = np.tile(colors, (len(each.yaws), 1, 1))
        choices = np.floor(each.positions[:, :2].sum(axis=1) * 3).astype(int) % len(_RACK_COLORS)
        colors[:, is_painted] = rgb(_RACK_COLORS)[choices, None]
        parts.append(faces(each.placed(triangles).reshape(-1, 3, 3), colors))
    return np.concatenate(parts)


def wire_rods(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    angles = np.arange(4) * np.pi / 2
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * WIRE_RADIUS_M
    offsets = ring @ frames_along(ends - starts)
    return faces(_skin(np.stack([starts[:, None] + offsets, ends[:, None] + offsets])), _WIRE_COLOR)


def wire_lines(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Pairs of vertices, for where the rods are thinner than a pixel."""
    rows = np.zeros((2 * len(starts), VERTEX_FLOATS))
    rows[::2, :3], rows[1::2, :3], rows[:, 5], rows[:, 6:9] = starts, ends, 1, rgb([_WIRE_COLOR])
    return rows


def _areas(triangles: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.cross(*np.diff(triangles, axis=1).transpose(1, 0, 2)), axis=1) / 2


def _skin(rings: np.ndarray) -> np.ndarray:
    """Triangles between successive (rings, …, corners, 3) counterclockwise rings."""
    beside = np.roll(rings, -1, axis=-2)
    return halved(np.stack([rings[:-1], beside[:-1], beside[1:], rings[1:]], axis=-2))


def _block(low: Point, high: Point, color: str) -> Piece:
    return halved(block_corners(low, high)[BLOCK_SIDES]), color


def _turned(
    profile: Iterable[tuple[float, float]],
    color: str,
    at: Point = (0, 0, 0),
    axis: Point = (0, 0, 1),
    sides: int = 8,
) -> Piece:
    """A piece made as on a lathe, from pairs of a distance along the axis and a radius."""
    angles = (np.arange(sides) + 0.5) * (2 * np.pi / sides)
    rings = np.array(
        [np.column_stack([r * np.cos(angles), r * np.sin(angles), z + 0 * angles]) for z, r in profile]
    )
    triangles = _skin(rings @ frames_along(np.array([axis], float))[0] + at)
    has_area = (triangles != np.roll(triangles, 1, axis=1)).any(axis=2).all(axis=1)
    return triangles[has_area], color


def _rod(start: Point, end: Point, radius: float, color: str) -> Piece:
    x, y, z = run = np.subtract(end, start)
    return _turned(((0, radius), (float(np.linalg.norm(run)), radius)), color, start, (x, y, z), sides=4)


def _label(x: float, left: float, bottom: float, right: float, top: float, color: str) -> Piece:
    """A rectangle that faces +X."""
    return halved(np.array([(x, left, bottom), (x, right, bottom), (x, right, top), (x, left, top)])), color


def _bench() -> list[Piece]:
    seat = [_block((x, -0.9, 0.42), (x + 0.13, 0.9, 0.46), _WOOD) for x in (-0.2, -0.035, 0.13)]
    back = [_block((-0.29, -0.9, z), (-0.23, 0.9, z + 0.14), _WOOD) for z in (0.56, 0.74)]
    frames = [
        _block((x0, y, z0), (x1, y + 0.06, z1), _IRON)
        for y in (-0.8, 0.74)
        for x0, z0, x1, z1 in (
            (-0.285, -0.2, -0.235, 0.86),
            (0.19, -0.2, 0.24, 0.42),
            (-0.24, 0.37, 0.2, 0.42),
        )
    ]
    return seat + back + frames


def _trash_can() -> list[Piece]:
    return [
        _turned(((-0.2, 0.25), (0.72, 0.28)), _GREEN),
        _turned(((0.72, 0.28), (0.72, 0.3), (0.8, 0.3), (0.96, 0.21), (1.04, 0.09), (1.05, 0)), "#5a6062"),
        _label(0.28, -0.1, 0.78, 0.1, 0.9, _DARK),
    ]


def _transformer() -> list[Piece]:
    fins = [
        _block((-0.3 + 0.15 * fin, -0.7, 0.3), (-0.26 + 0.15 * fin, 0.7, 1.0), "#3a5642") for fin in range(5)
    ]
    return [
        _block((-0.5, -0.7, -0.2), (0.5, 0.7, 0.12), _CONCRETE),
        _block((-0.46, -0.6, 0.12), (0.46, 0.6, 1.13), "#4c6e54"),
        _block((-0.5, -0.66, 1.13), (0.5, 0.66, 1.2), "#55785c"),
        _label(0.465, -0.01, 0.15, 0.01, 1.1, _DARK),
        _label(0.465, 0.16, 0.7, 0.42, 0.96, "#ecc82c"),
        *fins,
    ]


def _news_rack() -> list[Piece]:
    return [
        _block((-0.2, -0.22, -0.2), (0.2, 0.22, 0.04), _IRON),
        _block((-0.06, -0.08, 0.04), (0.06, 0.08, 0.45), _IRON),
        _block((-0.22, -0.26, 0.45), (0.22, 0.26, 1.15), ""),
        _label(0.224, -0.21, 0.66, 0.21, 1.05, _DARK),
        _label(0.228, -0.17, 0.69, 0.17, 1.0, _WHITE),
        *(
            _label(0.232, -0.14, z, 0.14, z + tall, "#4a4c50")
            for z, tall in ((0.91, 0.06), (0.83, 0.02), (0.76, 0.02))
        ),
    ]


def _letter_box() -> list[Piece]:
    corners = itertools.product((-0.28, 0.23), repeat=2)
    return [
        *(_block((x, y, -0.2), (x + 0.05, y + 0.05, 0.25), _BLUE) for x, y in corners),
        _block((-0.28, -0.28, 0.25), (0.28, 0.28, 1.0), _BLUE),
        _turned(
            ((0, 0), (0, 0.289), (0.558, 0.289), (0.558, 0)), _BLUE, (0, -0.279, 1.0), (0, 1, 0), sides=12
        ),
        _label(0.285, -0.19, 0.9, 0.19, 1.02, _DARK),
        _label(0.285, -0.14, 0.52, 0.14, 0.72, _WHITE),
    ]


def _mailbox() -> list[Piece]:
    return [
        _block((-0.045, -0.045, -0.2), (0.045, 0.045, 1.05), _WHITE),
        _block((-0.24, -0.12, 1.05), (0.24, 0.12, 1.18), "#3c4044"),
        _turned(((0, 0), (0, 0.13), (0.478, 0.13), (0.478, 0)), "#3c4044", (-0.239, 0, 1.18), (1, 0, 0)),
        _block((0.1, 0.12, 1.14), (0.12, 0.13, 1.36), _RED),
        _block((0.0, 0.12, 1.29), (0.1, 0.13, 1.36), _RED),
    ]


def _stop_sign() -> list[Piece]:
    unit, middle, ahead = 0.038, (0, 0, 2.47), (1, 0, 0)
    strokes = [
        _label(
            0.052,
            unit * (x0 + 4 * i - 7.5),
            2.345 + 0.05 * z0,
            unit * (x1 + 4 * i - 7.5),
            2.345 + 0.05 * z1,
            _WHITE,
        )
        for i, letter in enumerate("STOP")
        for x0, z0, x1, z1 in _LETTERS[letter]
    ]
    return [
        _rod((-0.01, 0, -0.2), (-0.01, 0, 2.7), 0.035, _STEEL),
        _turned(((0.02, 0), (0.02, 0.41), (0.045, 0.41)), _STEEL, middle, ahead),
        _turned(((0.045, 0.41), (0.045, 0.38)), _WHITE, middle, ahead),
        _turned(((0.045, 0.38), (0.045, 0)), _RED, middle, ahead),
        *strokes,
    ]


def _street_lamp() -> list[Piece]:
    head = ((0, 0), (0.05, 0.08), (0.3, 0.135), (0.62, 0.135), (0.72, 0))
    return [
        _turned(((-0.2, 0.13), (0.8, 0.12), (0.9, 0.085), (7.26, 0.06), (7.28, 0)), "#5c6266", sides=6),
        _rod((0, 0, 6.8), (1.55, 0, 7.41), 0.04, "#5c6266"),
        _turned(head, "#7d8387", (1.5, 0, 7.4), (1, 0, 0), sides=6),
        _turned(((0, 0), (0.07, 0.11)), "#fff4d0", (1.95, 0, 7.23), sides=6),
    ]


def _park_lamp() -> list[Piece]:
    return [
        _turned(((-0.2, 0.11), (0.7, 0.09), (0.8, 0.05), (3.5, 0.04), (3.6, 0.12)), _IRON, sides=6),
        _turned(((3.6, 0.11), (3.98, 0.2)), "#fff0c4", sides=6),
        _turned(((3.98, 0), (3.98, 0.25), (4.17, 0.06), (4.2, 0)), _IRON, sides=6),
    ]


def _pole() -> list[Piece]:
    arm, reach = CROSSARM_HEIGHT_M, CROSSARM_REACH_M
    insulator = ((0, 0.03), (0.05, 0.055), (0.15, 0.02), (0.15, 0))
    return [
        _turned(((-0.3, 0.15), (POLE_HEIGHT_M, 0.11), (POLE_HEIGHT_M, 0)), _TIMBER, sides=6),
        _block((-0.05, -reach, arm - 0.06), (0.05, reach, arm + 0.06), _TIMBER),
        *(_rod((0, 0, arm - 0.8), (0, side * 0.7, arm), 0.02, _STEEL) for side in (-1, 1)),
        *(_turned(insulator, "#c8d0d0", (0, side, arm + 0.05), sides=4) for side in (-1, 1)),
    ]


def _helipad() -> list[Piece]:
    reach, top = HELIPAD_REACH_M, HELIPAD_HEIGHT_M
    strokes = ((-1.5, -2.2, -0.9, 2.2), (0.9, -2.2, 1.5, 2.2), (-0.9, -0.3, 0.9, 0.3))
    return [
        _block((-reach, -reach, -HELIPAD_DEPTH_M), (reach, reach, top - 0.02), "#8e9692"),
        _turned(((top, 5.6), (top, 5.0)), "#ecc82c", sides=24),
        *(_block((x0, y0, top - 0.1), (x1, y1, top), _WHITE) for x0, y0, x1, y1 in strokes),
    ]


_LOOKS: dict[str, Callable[[], list[Piece]]] = {
    "bench": _bench,
    "trash_can": _trash_can,
    "transformer": _transformer,
    "news_rack": _news_rack,
    "letter_box": _letter_box,
    "mailbox": _mailbox,
    "stop_sign": _stop_sign,
    "street_lamp": _street_lamp,
    "park_lamp": _park_lamp,
    "pole": _pole,
    "helipad": _helipad,
}


@cache
def _model(name: str, is_fine: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A model's triangles, their colors, and which of them have a color for each copy instead."""
    pieces = _LOOKS[name]()
    if not is_fine:
        pieces = [(triangles[_areas(triangles) > _LEAST_FAR_AREA_M2], color) for triangles, color in pieces]
    colors = [color for triangles, color in pieces for _ in triangles]
    triangles = np.concatenate([triangles for triangles, _ in pieces])
    return triangles, rgb(color or _WHITE for color in colors), np.array(colors) == ""
