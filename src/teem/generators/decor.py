"""Models of corals, rocks and water plants. Each is about 1 wide, and stands on its origin."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from teem.generators.low_poly import Part, globe, joined, lathe, part

Random = np.random.Generator

_UP = np.array([0.0, 0.0, 1.0])
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_PALE = np.array([1.0, 0.97, 0.9])


class Form(NamedTuple):
    build: Callable[[Random, np.ndarray], Part]
    colors: tuple[str, ...]
    """The usual colors, of which the seed picks one."""
    solid: str
    """What animals meet: its own "skin", a "ball" around it, or only its "root"."""
    is_sheet: bool = False
    """Whether its triangles show from both sides."""


def _rock(random: Random, color: np.ndarray) -> Part:
    ball = globe(7, 12, color)
    bumps = _lumps(random, ball.positions, 3.4)
    stain = _lumps(random, ball.positions, 3.5)[:, None] * (0.02, 0.02, -0.04)
    positions = ball.positions * (1 + 0.17 * bumps[:, None]) * (0.5, random.uniform(0.38, 0.5), 0.36)
    return _shaded(Part(positions, ball.triangles, color * (1 + 0.08 * bumps[:, None] + stain)), 0.6)


def _brain_coral(random: Random, color: np.ndarray) -> Part:
    ball = globe(7, 12, color)
    bumps = _lumps(random, ball.positions, 4.5)[:, None]
    positions = ball.positions * (1 + 0.06 * bumps) * (0.5, 0.47, 0.4) + 0.12 * _UP
    return _shaded(Part(positions, ball.triangles, color * (1 + 0.1 * bumps)), 0.5)


def _table_coral(random: Random, color: np.ndarray) -> Part:
    plates = []
    for tier, width in enumerate((1.0, 0.72, 0.45)):
        profile = ((0, -0.3), (0.1, -0.04), (0.5, 0.1), (0.45, 0.115), (0.25, 0.07), (0, 0.06))
        tones = [0.4 * color, 0.5 * color, _toward_pale(color, 0.65), color, 0.8 * color, 0.6 * color]
        plate = lathe(profile, 13, tones)
        ruffle = _lumps(random, plate.positions * (1, 1, 0), 9)[:, None]
        positions = (plate.positions * (1 + ruffle * (0.1, 0.1, 0)) + 0.014 * ruffle * _UP) * (
            width,
            width,
            1,
        )
        plates.append(
            plate._replace(positions=positions + np.array([*random.normal(0, 0.08, 2), 0.1 + 0.12 * tier]))
        )
    return joined(plates)


def _staghorn_coral(random: Random, color: np.ndarray) -> Part:
    branches, tip = [], _toward_pale(color, 0.6)
    for way in _spray(random, 13, 1.2):
        middle, end = 0.28 * way, random.uniform(0.42, 0.55) * way + 0.12 * _UP
        branches.append(_tube([0 * way, middle, end], [0.04, 0.034, 0.016], [0.35 * color, color, tip], 3))
        for _ in range(2):
            twig = middle + 0.15 * way + 0.1 * _UP + random.normal(0, 0.075, 3)
            branches.append(_tube([0.85 * middle, twig], [0.03, 0.014], [0.85 * color, tip], 3))
    return joined(branches)


def _sea_fan(random: Random, color: np.ndarray) -> Part:
    corners: list[np.ndarray] = []

    def grow(start: np.ndarray, angle: float, length: float, forks: int) -> None:
        end = start + length * np.array([math.sin(angle), random.normal(0, 0.1), math.cos(angle)])
        side = np.array([math.cos(angle), 0, -math.sin(angle)]) * (0.014 + 0.002 * forks)
        corners.extend((start - side, start + side, end + 0.25 * (end - start)))
        if forks:
            for turn in (-0.3, 0.3):
                lean = angle + turn + random.normal(0, 0.12)
                grow(end, lean, length * random.uniform(0.72, 0.92), forks - 1)

    for angle in (-0.55, 0.0, 0.55):
        grow(np.zeros(3), angle, 0.22, 5)
    positions = np.array(corners)
    tones = color * (0.6 + 0.6 * np.linalg.norm(positions, axis=1, keepdims=True))
    return part(positions, np.arange(len(corners)).reshape(-1, 3), tones)


def _tube_sponge(random: Random, color: np.ndarray) -> Part:
    tubes, tones = [], [0.4 * color, color, _toward_pale(color, 0.4), 0.1 * color]
    for way in _spray(random, 5, 0.45):
        foot, top = way * (0.25, 0.25, -0.1), way * random.uniform(0.45, 0.95)
        path = [foot + share * (top - foot) for share in (0, 0.6, 1, 0.9)]
        tubes.append(_tube(path, [0.05, 0.09, 0.075, 0.01], tones, 6))
    return joined(tubes)


def _anemone(random: Random, color: np.ndarray) -> Part:
    foot = lathe(
        ((0.26, -0.1), (0.24, 0.1), (0.33, 0.2), (0, 0.24)),
        10,
        [*[(0.66, 0.24, 0.5)] * 2, 0.8 * color, 0.6 * color],
    )
    tentacles, tones = [], [0.55 * color, color, _toward_pale(color, 0.7), _toward_pale(color, 0.8)]
    for way in _spray(random, 100, 1.5):
        start = way * (0.3, 0.3, 0) + 0.17 * _UP
        end = start + 0.24 * way + 0.07 * _UP + random.normal(0, 0.03, 3) + np.array([0.05, 0, 0])
        path = [start, start + 0.15 * way, end, end + 0.02 * way]
        tentacles.append(_tube(path, [0.02, 0.017, 0.016, 0.003], tones, 3))
    return joined([foot, *tentacles])


def _sea_grass(random: Random, color: np.ndarray) -> Part:
    blades = []
    for _ in range(26):
        root, height = np.array([*random.normal(0, 0.26, 2), -0.03]), random.uniform(0.25, 0.6)
        lean, across = (np.array([*random.normal(mean, 0.25, 2), 0]) for mean in (0.25, 0))
        across *= 0.012 / np.linalg.norm(across)
        middle, tip = root + height * (0.6 * _UP + 0.25 * lean), root + height * (_UP + lean)
        tones = np.outer([0.5, 0.5, 1, 1, 1.3], color * random.uniform(0.8, 1.1))
        corners = [root - across, root + across, middle - across, middle + across, tip]
        blades.append(part(corners, [(0, 1, 2), (1, 3, 2), (2, 3, 4)], tones))
    return joined(blades)


def _lily_pads(random: Random, color: np.ndarray) -> Part:
    pads: list[Part] = []
    spots: list[tuple[complex, float]] = []
    for _ in range(40):
        middle, radius = complex(*random.normal(0, 0.2, 2)), random.uniform(0.06, 0.135)
        if abs(middle) < 0.45 and all(abs(middle - at) > 0.92 * (radius + other) for at, other in spots):
            spots.append((middle, radius))
    for index, (middle, radius) in enumerate(spots):
        turns = random.uniform(0, math.tau) + np.linspace(0.16, math.tau - 0.16, 29)
        tone = color * random.uniform(0.8, 1.15) * (random.uniform(0.85, 1.25), 1, 1)
        veins = np.outer(1 + 0.07 * (np.arange(len(turns)) % 2), 0.92 * tone)
        rim = middle + radius * np.exp(1j * turns) * (1 + 0.015 * np.sin(7 * turns))
        pads.append(_fan(middle, rim, 0.001 * index, [1.25 * tone, *veins]))
        if index % 6 == 1:
            pads += _blossom(middle + 0.7 * radius)
    return joined(pads)


def _blossom(middle: complex) -> list[Part]:
    petals, pink = [], np.array([0.96, 0.52, 0.7])
    for ring, (count, length) in enumerate(((10, 0.075), (8, 0.055), (6, 0.034))):
        for way in np.exp(1j * math.tau * (np.arange(count) + ring / 2) / count):
            rim = middle + length * way * np.array([0.6 - 0.24j, 1, 0.6 + 0.24j])
            tones = [0.75 * pink, *(_toward_pale(pink, share + 0.15 * ring) for share in (0.15, 0.65, 0.3))]
            petals.append(_fan(middle, rim, 0.045 + 0.002 * ring, tones))
    heart = middle + 0.012 * np.exp(1j * np.linspace(0, math.tau, 9))
    return [*petals, _fan(middle, heart, 0.055, [(1.0, 0.8, 0.2)] * 10)]


def _fan(middle: complex, rim: np.ndarray, height: float, colors: list) -> Part:
    points = np.array([middle, *rim])
    positions = np.column_stack([points.real, points.imag, np.full(len(points), height)])
    return part(positions, [(0, corner, corner + 1) for corner in range(1, len(rim))], colors)


def _tube(path: list[np.ndarray], radii: list[float], colors: list[np.ndarray], sides: int) -> Part:
    tube = lathe([(radius, 0) for radius in radii], sides, colors)
    along = (path[-1] - path[0]) / np.linalg.norm(path[-1] - path[0])
    across = np.cross(along, (0.8, 0.6, 0.01))
    across /= np.linalg.norm(across)
    rings = tube.positions[:, :2] @ np.array([across, np.cross(along, across)])
    return tube._replace(positions=rings + np.repeat(path, sides, axis=0))


def _spray(random: Random, count: int, widest: float) -> np.ndarray:
    """Unit vectors, spread evenly within an angle from straight up."""
    tilts = widest * np.sqrt((np.arange(count) + 0.5) / count)
    turns = _GOLDEN_ANGLE * np.arange(count) + random.normal(0, 0.2, count)
    return np.column_stack([np.sin(tilts) * np.cos(turns), np.sin(tilts) * np.sin(turns), np.cos(tilts)])


def _lumps(random: Random, points: np.ndarray, frequency: float) -> np.ndarray:
    """Smooth noise, mostly within ±1."""
    waves = random.normal(0, frequency / math.sqrt(3), (3, 8))
    return np.sin(points @ waves + random.uniform(0, math.tau, 8)).sum(axis=1) / 3


def _shaded(model: Part, lowest: float) -> Part:
    """The model, darkened toward its foot, where little light reaches."""
    heights = model.positions[:, 2:]
    return model._replace(colors=model.colors * np.interp(heights, (-0.1, heights.max()), (lowest, 1.05)))


def _toward_pale(color: np.ndarray, share: float) -> np.ndarray:
    return color + share * (_PALE - color)


FORMS = {
    "rock": Form(_rock, ("#9c968a", "#92908c", "#a49a88"), "skin"),
    "brain_coral": Form(_brain_coral, ("#d8b050", "#9cc060", "#e08868", "#b088c8"), "skin"),
    "table_coral": Form(_table_coral, ("#d88848", "#68b098", "#c87098", "#b0b058"), "ball"),
    "staghorn_coral": Form(_staghorn_coral, ("#f07890", "#9870e0", "#f0a848", "#58a8e0", "#f06848"), "ball"),
    "sea_fan": Form(_sea_fan, ("#e03848", "#c048c0", "#f08028"), "root", is_sheet=True),
    "tube_sponge": Form(_tube_sponge, ("#f0c030", "#9058d8", "#f06828"), "ball"),
    "anemone": Form(_anemone, ("#e8c890", "#f0a0c0"), "root"),
    "sea_grass": Form(_sea_grass, ("#5c9838", "#6c9c34"), "root", is_sheet=True),
    "lily_pads": Form(_lily_pads, ("#5c9a3e",), "root", is_sheet=True),
}
