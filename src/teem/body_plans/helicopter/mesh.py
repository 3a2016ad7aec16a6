"""A helicopter, from a glass bubble to a heavy transport. Its parts are modeled in overall lengths.

The phase is the main rotor's angle, in whole turns. The blades droop in `glide`, cone and draw streaks in
`flap`, and stand still in `idle`, as they are at phase 0 of `glide`.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from teem.body_plans.base import BodySpec
from teem.body_plans.helicopter import HelicopterBuild
from teem.meshes.clips import ease, phases
from teem.meshes.painting import TEXEL, Canvas, Layout
from teem.meshes.parts import Part, around, assemble, grid_triangles, hull, ovals, rod, vectors, yawed
from teem.meshes.table import Coat, PoseTable

CLIPS = ("flap", "glide", "idle")
_ANGLES = 2 * np.pi * np.array([1, 1, 0])[:, None] * phases("flap")
_SPEEDS = np.array([1.0, 0.0, 0.0])[:, None, None, None]
# Two blades at twice the main rotor's rate don't seem to stand still at 24, 30 or 60 frames a second.
_TAIL_BLADES, _TAIL_GEARING = 2, 2
_DROOP, _CONING, _SMEAR = 0.05, 0.04, 0.7
_BELLY_ROOM, _BLADE_CHORD = 0.035, 0.06

_LAYOUT = Layout("body", "tail", "fins", "blade", "metal", "engine", "tire", "streak")
_GLASS, _SKY_IN_GLASS, _METAL, _BLADE = "#16242f", "#6f9db8", "#4b4f55", "#2a2c30"


class _Detail(NamedTuple):
    rings: int
    sides: int
    has_gear: bool
    has_fittings: bool


_DETAILS = (
    _Detail(25, 20, True, True),
    _Detail(11, 10, True, False),
    _Detail(6, 6, False, False),
    _Detail(4, 4, False, False),
)


class _Airframe:
    def __init__(self, body: BodySpec[HelicopterBuild]) -> None:
        self.build = build = body.build
        self.rotor = body.span / body.length / 2
        self.mast = max(0.5 - self.rotor, 0.0)
        self.ground = -body.foot_depth / body.length
        self.belly = self.ground + _BELLY_ROOM
        self.roof = self.belly + build.height
        self.hub = self.roof + 0.055
        self.nose, self.stern = self.mast + 0.56 * build.cabin, self.mast - 0.44 * build.cabin
        self.boom = self.belly + build.height * 0.68
        self.tail_rotor = 0.17 * min(self.rotor, 0.5)
        self.tail = vectors(-0.5 + self.tail_rotor, 0.016, self.boom + 0.075 * build.high_tail + 0.005)


def pose_table(body: BodySpec[HelicopterBuild]) -> PoseTable:
    frame, coat = _Airframe(body), _coat(body)
    levels = tuple(assemble(list(_parts(frame, each)), scale=body.length, coat=coat) for each in _DETAILS)
    return PoseTable(CLIPS, levels, body.foot_depth, coat, body.gloss)


def _parts(frame: _Airframe, detail: _Detail) -> Iterator[Part]:
    build, sides = frame.build, max(detail.sides // 2, 3)
    yield _cabin(frame, detail)
    yield from _lattice(frame) if build.lattice and detail.has_gear else [_boom(frame, sides)]
    yield from _fins(frame)
    yield from _rotors(frame, detail)
    if detail.has_gear:
        for part in _wheels(frame, sides) if build.wheels else _skids(frame, 6 if detail.has_fittings else 3):
            yield from part.with_mirror_image()
        yield _strut([(frame.mast, 0, frame.roof - 0.02), (frame.mast, 0, frame.hub)], 0.006, sides)
        yield _pod((frame.mast, 0, frame.hub), (0.02, 0.02, 0.008), sides, "metal")
        yield from _engines(frame, detail)
    if detail.has_fittings:
        yield _pod(frame.tail - (0, 0.007, 0), (0.01, 0.013, 0.009), sides, "metal")


def _cabin(frame: _Airframe, detail: _Detail) -> Part:
    build = frame.build
    along = (1 - np.cos(np.linspace(0, np.pi, detail.rings))) / 2
    front = np.sqrt(1 - (1 - np.minimum(along / (0.45 - 0.2 * build.boxy), 1)) ** 2)
    rear = ease(0.5 + 0.18 * build.boxy, 1.12, along)
    girth = front * (1 - 0.85 * rear) * np.minimum((1 - along) * 60, 1)
    # The nose is low, and the belly sweeps up into the boom.
    middle = frame.belly + build.height * (0.5 - 0.2 * build.boxy * ease(0.26, 0.0, along) + 0.2 * rear)
    girth *= 1 - 0.3 * build.boxy * ease(0.24, 0.05, along)
    ring = ovals(1.0, 1.0, detail.sides)
    ring = np.sign(ring) * np.abs(ring) ** (1 - 0.42 * build.boxy)
    rings = ring * girth[:, None, None] * (0, build.width / 2, build.height / 2)
    rings += vectors(frame.nose - along * build.cabin, 0, middle)[:, None]
    return hull(rings, uvs=_LAYOUT.uvs("body", along[:, None], around(detail.sides)))


def _boom(frame: _Airframe, sides: int) -> Part:
    along, root = np.array([0, 0.001, 0.25, 0.97, 1]), frame.build.height * 0.23
    radii = np.array([0, root, 0.72 * root, 0.33 * root, 0])
    x = np.interp(along, (0, 1), (frame.stern + 0.2 * frame.build.cabin, frame.tail[0] + 0.005))
    rings = vectors(x, 0, frame.boom)[:, None] + ovals(0.85 * radii, radii, sides)
    return hull(rings, uvs=_LAYOUT.uvs("tail", along[:, None], around(sides)))


def _lattice(frame: _Airframe) -> Iterator[Part]:
    along = np.linspace(0, 1, 10)[:, None, None]
    root = vectors(frame.stern + 0.06, (-0.022, 0.022, 0), frame.boom + np.array([0.008, 0.008, -0.05]))
    joints = root + (vectors(frame.tail[0], 0, frame.boom) - root) * along * (1, 0.9, 0.9)
    for side in range(3):
        yield _strut(joints[[0, -1], side], 0.003, 4, "fins")
        for bay in range(len(joints) - 1):
            yield _strut(
                [joints[bay, (side + bay % 2) % 3], joints[bay + 1, (side + 1 - bay % 2) % 3]],
                0.0017,
                3,
                "fins",
            )


def _fins(frame: _Airframe) -> Iterator[Part]:
    x, z = frame.tail[0], frame.boom
    top = max(frame.tail[2] + 0.012, z + 0.07 * (1 - 0.4 * frame.build.lattice))
    yield _sheet([[(x + 0.07, 0, z), (x + 0.005, 0, z)], [(x + 0.012, 0, top), (x - 0.02, 0, top)]])
    yield _sheet(
        [[(x + 0.055, 0, z), (x + 0.01, 0, z)], [(x + 0.015, 0, z - 0.04), (x - 0.003, 0, z - 0.04)]]
    )
    yield _sheet([[(x + 0.15, y, z + 0.004), (x + 0.118, y, z + 0.004)] for y in (-0.07, 0.07)])


def _engines(frame: _Airframe, detail: _Detail) -> Iterator[Part]:
    build, sides = frame.build, detail.sides // 2 + 2
    middle, long = frame.mast - 0.08 * build.cabin, 0.27 * build.cabin
    if not build.lattice:
        yield _pod((middle, 0, frame.roof - 0.003), (long, 0.3 * build.width, 0.032), sides, "engine")
    if build.lattice or build.wheels:
        center, paint = (middle + 0.02, 0.3 * build.width, frame.roof + 0.004), "engine"
        if build.lattice:
            center, paint = (frame.mast - 0.05, 0.26 * build.width, frame.roof - 0.018), "fins"
        yield from _pod(center, (0.7 * long, 0.02, 0.02), sides, paint).with_mirror_image()
    if detail.has_fittings:
        start = vectors(middle - 0.7 * long, 0.012, frame.roof + 0.008 - 0.06 * build.lattice)
        yield from _strut([start, start + vectors(-0.045, 0.01, 0.008)], 0.008, 8, "tire").with_mirror_image()


def _skids(frame: _Airframe, sides: int) -> Iterator[Part]:
    thick, cabin, y = 0.0042, frame.build.cabin, 0.5 * frame.build.width + 0.022
    x, z = frame.mast + 0.06 * cabin, frame.ground + thick
    half = max(0.3 * cabin, 0.12)
    yield _strut(
        [
            (x - half, y, z),
            (x + half - 0.02, y, z),
            (x + half, y, z + 0.001),
            (x + half + 0.03, y, z + 0.018),
        ],
        thick,
        sides,
    )
    for leg in (x - 0.5 * half, x + 0.5 * half):
        arch = [(leg, y, z), (leg, 0.85 * y, frame.belly), (leg, 0.25 * y, frame.belly + 0.022)]
        yield _strut(arch, thick, sides, across=(1, 0, 0))


def _wheels(frame: _Airframe, sides: int) -> Iterator[Part]:
    build, radius = frame.build, 0.018
    rear, y = frame.mast - 0.12 * build.cabin, 0.5 * build.width + 0.012
    yield _pod((rear, y - 0.008, frame.belly + 0.028), (0.085, 0.028, 0.024), sides + 2, "engine")
    for x, side in ((rear, y), (frame.mast + 0.36 * build.cabin, 0.011)):
        axle = vectors(x, side, frame.ground + radius)
        radii = radius * np.array([0, 0.8, 1, 0.8, 0])
        rings = vectors([0.007, 0.007, 0, -0.007, -0.007], 0, 0)[:, None] + ovals(
            radii, radii, 4 * (sides // 3)
        )
        yield hull(yawed(rings, np.pi / 2) + axle, uvs=_LAYOUT.uvs("tire"))
        yield _strut([axle - (0, 0.009, 0), axle + vectors(0, -0.009, 0.04)], 0.004, 4)


def _rotors(frame: _Airframe, detail: _Detail) -> Iterator[Part]:
    build, hub = frame.build, vectors(frame.mast, 0, frame.hub)
    out = np.array([0.02, 0.14, 0.2, 0.55, 0.8, 1] if detail.has_gear else [0.02, 1])[:, None]
    # Coarse levels are seen small, where a true blade would fall between the pixels.
    chord = _BLADE_CHORD * (np.where(out < 0.15, 0.3, 1) if detail.has_gear else 1.5)
    blade = vectors(out, chord * (0.5 - np.array([0, 1]) * (1 + _SMEAR * _SPEEDS * out)), _height(out))
    behind = np.linspace(0, 1, 8)[:, None]
    for index in range(build.blades):
        angles = (_ANGLES + 2 * np.pi * (index + 0.5) / build.blades)[..., None, None]
        yield _spun(yawed(blade * frame.rotor, angles) + hub, _LAYOUT.uvs("blade", out, (0, 1)))
        if detail.has_gear:
            for reach, sweep in ((0.985, 0.8), (0.78, 0.55), (0.55, 0.4)):
                # A streak lies folded within its blade until the rotor turns fast.
                arc = vectors(reach + 0.009 * (1 - 0.9 * behind) * (-1, 1), 0, _height(reach) - 0.002)
                streak = yawed(arc * frame.rotor, angles - sweep * _SPEEDS * behind)
                yield _spun(streak + hub, _LAYOUT.uvs("streak", behind, (0, 1)))
    out = np.array([[0.0], [1.0]])
    blade = vectors(out, 0.2 * (0.5 - np.array([0, 1]) * (1 + 2 * _SMEAR * _SPEEDS * out)), 0)
    for index in range(_TAIL_BLADES):
        angles = (_TAIL_GEARING * _ANGLES + 2 * np.pi * index / _TAIL_BLADES + 0.3)[..., None, None]
        upright = yawed(blade * frame.tail_rotor, angles)[..., [0, 2, 1]]
        yield _spun(upright + frame.tail, _LAYOUT.uvs("blade", 0.7 + 0.3 * out, (0, 1)))


def _height(out: np.ndarray | float) -> np.ndarray:
    return _SPEEDS * _CONING * out - (1 - _SPEEDS) * _DROOP * out**2


def _spun(grid: np.ndarray, uvs: np.ndarray) -> Part:
    """A turning blade or streak, from a grid of (clips, poses, rows, 2, 3)."""
    return Part(
        grid.reshape(*grid.shape[:2], -1, 3), grid_triangles(grid.shape[2], 2), uvs=uvs.reshape(-1, 2)
    )


def _sheet(corners: ArrayLike) -> Part:
    uvs = _LAYOUT.uvs("fins", [[0], [1]], (0, 1))
    return Part(np.reshape(corners, (4, 3)), grid_triangles(2, 2), uvs=uvs.reshape(-1, 2))


def _strut(
    joints: ArrayLike, radius: float, sides: int, paint: str = "metal", across: ArrayLike = (0, 1, 0)
) -> Part:
    return rod(np.asarray(joints, float), radius, sides, _LAYOUT.uvs(paint), across=across)


def _pod(center: ArrayLike, radii: tuple[float, float, float], sides: int, paint: str) -> Part:
    turn = np.linspace(0, np.pi, sides // 2 + 3)
    girth = np.abs(np.sin(turn)) ** 0.6
    rings = vectors(np.cos(turn), 0, 0)[:, None] + ovals(girth, girth, sides)
    part = hull(rings, uvs=_LAYOUT.uvs(paint, (1 - np.cos(turn))[:, None] / 2, around(sides)))
    return replace(part, positions=part.positions * radii + center)


def _coat(body: BodySpec[HelicopterBuild]) -> Coat:
    colors, build = body.colors, body.build
    pigments = {"body": colors.back, "tail": colors.tail, "fins": colors.fins, "engine": colors.back}
    pigments |= {"blade": _BLADE, "metal": _METAL, "tire": "#1b1b1d", "streak": "#8d939b"}
    tiles = {name: Canvas(pigment) for name, pigment in pigments.items()}
    cabin, engine = tiles["body"], tiles["engine"]
    cabin.paint(ease(0.66, 0.66 + TEXEL, cabin.across), colors.belly)
    for part in ("body", "tail", "fins"):
        tiles[part].mark(body.marks, part)
    if build.lattice:
        panes = [(-1, 0.2, 0.012, 0.8), (0.215, 0.5, 0.012, 0.68)]
    else:
        nose = 0.3 * build.glazing
        panes = [(0.3 * nose, nose * 0.8, 0.012, 0.4), (nose * 0.85, nose + 0.05, 0.2, 0.5)]
        edges = np.linspace(nose + 0.07, 0.72, build.windows + 1)
        panes += [(start + 0.012, end - 0.012, 0.28, 0.48) for start, end in itertools.pairwise(edges)]
    for pane in panes:
        cabin.paint(_rounded(cabin, pane, 0.007), "#101113")
        cabin.paint(_rounded(cabin, pane, 0.0), _GLASS)
        cabin.paint(_rounded(cabin, pane, 0.0) * 0.75 * ease(0.5, 0.05, cabin.across), _SKY_IN_GLASS)
    engine.paint(ease(0.07, 0.06, engine.along) * (1 if build.wheels else 0), "#17181a")
    engine.paint(_rounded(engine, (0.55, 0.75, 0.22, 0.4), 0.0) * 0.8, _METAL)
    tiles["blade"].paint(ease(0.92, 0.925, tiles["blade"].along), colors.accent)
    return _LAYOUT.coat(tiles)


def _rounded(canvas: Canvas, pane: tuple[float, float, float, float], margin: float) -> np.ndarray:
    corner, (front, back, top, bottom) = 0.018, pane
    along = np.maximum(np.maximum(front - canvas.along, canvas.along - back) + corner, 0)
    across = np.maximum(np.maximum(top - canvas.across, canvas.across - bottom) + corner, 0)
    return ease(TEXEL / 2, -TEXEL / 2, np.hypot(along, across) - corner - margin)
