"""What plants look like: low-poly models that lie within their collision pieces and touch their perches."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from teem.engine.disk_cache import cached
from teem.engine.random import stream, uniform
from teem.generators.low_poly import Part, globe, joined, lathe, part, vertex_normals
from teem.generators.stand import KINDS, SHAPES, WIDTHS, Piece

LEVELS = _NEAR, _MIDDLE, _FAR = range(3)

_BARK = (0.36, 0.27, 0.19)
_BIRCH_BARK = (0.78, 0.76, 0.69)
_STALK = (0.3, 0.5, 0.18)
_LEAVES = ((0.33, 0.52, 0.19), (0.27, 0.47, 0.2), (0.4, 0.55, 0.18), (0.48, 0.62, 0.24))
_NEEDLES = ((0.17, 0.38, 0.22), (0.2, 0.41, 0.21), (0.16, 0.36, 0.26), (0.23, 0.42, 0.27))
_SHRUBS = ((0.3, 0.48, 0.2), (0.38, 0.52, 0.22), (0.26, 0.44, 0.23), (0.44, 0.53, 0.27))
_STONES = ((0.58, 0.57, 0.55), (0.52, 0.5, 0.48), (0.62, 0.58, 0.52), (0.5, 0.52, 0.52))
_CACTI = ((0.33, 0.52, 0.3), (0.37, 0.54, 0.31), (0.3, 0.49, 0.32), (0.38, 0.53, 0.35))
_PETALS = ((0.97, 0.96, 0.92), (0.99, 0.8, 0.14), (0.92, 0.33, 0.5), (0.52, 0.42, 0.92))
_HEARTS = ((0.97, 0.76, 0.12), (0.42, 0.24, 0.1), (0.72, 0.34, 0.1), (0.98, 0.85, 0.35))

# How bright the underside of a clump is beside its top, as if it lay in the clump's own shade.
_UNDERSIDE = 0.62
_TIER_CHECKS = 64


class Model(NamedTuple):
    """A plant 1 high and 1 wide, with its foot at the origin. The arrays are read-only.

    Scale it by (width, width, height) and divide its normals by the same, then turn it by the yaw.
    """

    positions: np.ndarray
    """The vertices as (vertices, 3) float32."""
    normals: np.ndarray
    """The unit normals as (vertices, 3) float32."""
    colors: np.ndarray
    """The vertices' colors as (vertices, 3) float32, in sRGB from 0 to 1."""
    triangles: np.ndarray
    """The triangles as (n, 3) uint32, counterclockwise from outside. Thin parts have both faces."""


@functools.cache
@cached
def plant_models() -> tuple[tuple[tuple[Model, ...], ...], ...]:
    """The models, indexed by kind, variant and level. Level 0 has the most detail, and level 2 the least."""
    return tuple(
        tuple(
            tuple(_model(_BUILDERS[name](pieces, variant, level), WIDTHS[kind, variant]) for level in LEVELS)
            for variant, pieces in enumerate(SHAPES[kind])
        )
        for kind, name in enumerate(KINDS)
    )


def _model(parts: Sequence[Part], width: float) -> Model:
    positions, triangles, colors = joined(parts)
    stretch = np.array([width, width, 1])
    normals = vertex_normals(positions, triangles) * stretch
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    columns = (column.astype(np.float32) for column in (positions / stretch, normals, colors.clip(0, 1)))
    model = Model(*columns, triangles.astype(np.uint32))  # type: ignore[call-arg]
    for array in model:
        array.flags.writeable = False
    return model


def _shaded(color: Sequence[float], *brightness: float) -> np.ndarray:
    return np.outer(brightness, color)


def _clumps(
    balls: Sequence[Piece], color: Sequence[float], rings: int, sides: int, roughness: float
) -> list[Part]:
    """Lumpy balls, less the faces that are deep inside one another."""
    centers, radii = np.array([ball.start for ball in balls]), np.array([ball.radius for ball in balls])
    clumps = []
    for index, (center, radius) in enumerate(zip(centers, radii, strict=True)):
        directions, triangles, colors = globe(rings, sides, color)
        dents, mottle, *slides = uniform(
            stream(index, f"clump {radius}"), np.arange(len(directions)), width=5
        ).T
        is_loose = directions[:, 2:] < 1
        directions = directions + is_loose * (np.transpose(slides) - 0.5) * 2 * roughness
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        positions = center + directions * radius * (1 - roughness * is_loose * dents[:, None] ** 2)
        light = _UNDERSIDE + (1 - _UNDERSIDE) * (directions[:, 2] + 1) / 2 + 0.16 * mottle
        # An inscribed mesh sags between its vertices, so only this much of a ball hides what is in it.
        solid = radii * (math.cos(math.pi / sides) ** 2 - roughness / 2)
        is_buried = np.linalg.norm(positions[:, None] - centers, axis=-1) < solid
        is_buried[:, index] = False
        is_hidden = is_buried[triangles].all(axis=1).any(axis=1)
        clumps.append(Part(positions, triangles[~is_hidden], colors * light[:, None]))
    return clumps


def _diamond(balls: Sequence[Piece], color: Sequence[float]) -> Part:
    """Eight faces that reach from the top to the far sides of the balls, and down to their underside."""
    centers, radii = np.array([ball.start for ball in balls]), np.array([ball.radius for ball in balls])
    waist = max(float(np.average(centers[:, 2], weights=radii**3)), 0.0)
    bottom = centers[0, 2] - radii[0]
    shape = lathe([(0, bottom), (1, waist), (0, 1)], 4, _shaded(color, _UNDERSIDE, 0.88, 1.08))
    for corner in shape.positions[1:-1]:
        along = centers[:, :2] @ corner[:2]
        chord = radii**2 - (centers[:, 2] - waist) ** 2 - np.square(centers[:, :2]).sum(axis=1) + along**2
        corner[:2] *= 0.95 * (along + np.sqrt(chord.clip(0)))[chord > 0].max()
    return shape


def _trunk(piece: Piece, color: Sequence[float], level: int) -> Part:
    bottom, top, radius = piece.start[2], piece.end[2], piece.radius
    if level == _NEAR:
        profile = [(radius, bottom), (radius, 0.0), (0.8 * radius, 0.07), (0.66 * radius, top)]
        return lathe(profile, 6, _shaded(color, 0.8, 0.85, 1.0, 0.8))
    return lathe(
        [(radius, bottom), (0, top)] if level == _FAR else [(radius, bottom), (0.7 * radius, top)], 3, color
    )


def _foliage(balls: Sequence[Piece], color: Sequence[float], level: int, roughness: float) -> list[Part]:
    if level == _FAR:
        return [_diamond(balls, color)]
    if level == _MIDDLE:
        return _clumps(balls, color, 2, 5 if len(balls) < 3 else 4, roughness / 3)
    return _clumps(balls, color, 5, 9, roughness)


def _broadleaf(pieces: Sequence[Piece], variant: int, level: int) -> list[Part]:
    bark = _BIRCH_BARK if variant == len(_LEAVES) - 1 else _BARK
    return [*_foliage(pieces[:-1], _LEAVES[variant], level, 0.12), _trunk(pieces[-1], bark, level)]


def _bush(pieces: Sequence[Piece], variant: int, level: int) -> list[Part]:
    return _foliage(pieces, _SHRUBS[variant], level, 0.14)


def _rock(pieces: Sequence[Piece], variant: int, level: int) -> list[Part]:
    if level == _NEAR:
        return _clumps(pieces, _STONES[variant], 5, 10, 0.11)
    return _foliage(pieces, _STONES[variant], level, 0.16)


def _conifer(pieces: Sequence[Piece], variant: int, level: int) -> list[Part]:
    """Tiers of boughs, each a cone whose hem touches the pieces' outline."""
    tip, middle, skirt, trunk = pieces
    girth, lowest, color = skirt.radius, skirt.start[2], _NEEDLES[variant]

    def outline(z: float) -> float:
        beyond = (z - min(max(z, piece.start[2]), piece.end[2]) for piece in pieces)
        return math.sqrt(
            max(0, *(piece.radius**2 - gap**2 for piece, gap in zip(pieces, beyond, strict=True)))
        )

    def tier(hem: float, neck: float, top: float) -> list[tuple[float, float]]:
        """The widest cone from the height `hem` up to the radius `neck` that stays within the outline."""
        shares = np.linspace(0, 1, _TIER_CHECKS, endpoint=False).tolist()
        widest = min((outline(hem + share * (top - hem)) - share * neck) / (1 - share) for share in shares)
        return [(0.98 * widest, hem), (neck, top)]

    low, high = lowest - 0.5 * girth, middle.end[2] + 0.2 * middle.radius
    if level == _NEAR:
        waist = lowest + 0.6 * girth
        hems, sides = [low, lowest + 0.05 * girth, waist, (waist + high) / 2, high, 0.8, 0.89], 9
    else:
        hems, sides = ([low, lowest + 0.9 * girth, 0.75], 5) if level == _MIDDLE else ([low], 4)
    profile = [(0.0, lowest - 0.85 * girth)]
    for hem, above in itertools.pairwise(hems):
        profile += tier(hem, 0.58 * outline(above), above + 0.1 * tip.radius)
    profile += tier(hems[-1], 0.0, 1.0)
    light = [0.5, *[1.15, 0.62] * (len(hems) - 1), 0.85 if level == _FAR else 1.15, 1.1]
    return [lathe(profile, sides, _shaded(color, *light), twist=0.5), _trunk(trunk, _BARK, level)]


def _both_faces(
    positions: Sequence[Sequence[float]], triangles: np.ndarray, colors: np.ndarray
) -> list[Part]:
    return [part(positions, triangles, colors), part(positions, triangles[:, ::-1], 0.85 * colors)]


def _blades(count: int, outline: Sequence[tuple[float, float, float]], colors: np.ndarray) -> list[Part]:
    """Petals or leaves around the z axis. `outline` is (radius, z, turns) counterclockwise from above."""
    fan = np.array([(0, corner, corner + 1) for corner in range(1, len(outline) - 1)])
    blades = []
    for blade in range(count):
        angles = (2 * math.pi * (blade / count + turns) for _, _, turns in outline)
        corners = [
            (r * math.cos(a), r * math.sin(a), z) for (r, z, _), a in zip(outline, angles, strict=True)
        ]
        blades += _both_faces(corners, fan, colors)
    return blades


def _flower(pieces: Sequence[Piece], variant: int, level: int) -> list[Part]:
    """A domed heart at the very top, petals that droop around the blossom's ball, and a tuft of leaves."""
    blossom, tuft, stem = pieces
    petals, heart = _PETALS[variant], _HEARTS[variant]

    def on(ball: Piece, degrees_from_top: float, depth: float = 1.0) -> tuple[float, float]:
        angle, radius = math.radians(degrees_from_top), depth * ball.radius
        return radius * math.sin(angle), ball.start[2] + radius * math.cos(angle)

    stalk = lathe([(stem.radius, stem.start[2]), (0, stem.end[2])], 3, _STALK)
    if level == _FAR:
        return [lathe([(0, 1 - 1.6 * blossom.radius), on(blossom, 85), (0, 1)], 3, petals), stalk]
    stalk = lathe([(0.9 * stem.radius, stem.start[2]), (0.7 * stem.radius, stem.end[2])], 3, _STALK)
    leaf_colors = _shaded(_STALK, 0.7, 1.0, 1.2, 1.0)
    if level == _MIDDLE:
        profile = [(0, 1 - 1.1 * blossom.radius), on(blossom, 100), on(blossom, 38), (0, 1)]
        leaf = [(0, 0, 0), (*on(tuft, 70), -0.04), (*on(tuft, 35), 0.07)]
        return [lathe(profile, 6, [_STALK, petals, petals, heart]), stalk, *_blades(4, leaf, leaf_colors[:3])]
    profile = [(0, stem.end[2] - 0.2 * blossom.radius), on(blossom, 38, 0.86), on(blossom, 20), (0, 1)]
    count = (10, 9, 7, 6)[variant]
    half = 0.47 / count
    root, bend, end = on(blossom, 25, 0.8), on(blossom, 68), on(blossom, 108)
    petal = [(*root, 0), (*bend, -half), (*end, -half / 2), (*end, half / 2), (*bend, half)]
    leaves = []
    for count_of_leaves, lean, turn in ((11, 100, 0.03), (9, 64, 0.0), (6, 30, 0.07)):
        side = on(tuft, lean - 14, 0.8)
        leaf = [(0, 0, 0), (*side, turn - 0.04), (*on(tuft, lean), turn), (*side, turn + 0.04)]
        leaves += _blades(count_of_leaves, leaf, leaf_colors)
    return [
        lathe(profile, 7, [_STALK, heart, heart, heart]),
        *_blades(count, petal, _shaded(petals, 0.8, 1, 1.05, 1.05, 1)),
        stalk,
        *leaves,
    ]


def _cactus(pieces: Sequence[Piece], variant: int, level: int) -> list[Part]:
    limbs = []
    for index, (start, end, radius) in enumerate(pieces[:1] if level == _FAR else pieces):
        length = math.dist(start, end)
        profile = [(radius, 0), (radius, length), (0.7 * radius, length + 0.7 * radius), (0, length + radius)]
        is_upright = start[2] != end[2]
        if not is_upright:
            profile = profile[:2]
        elif level != _NEAR:
            del profile[2]
        elif index:
            profile = [(0, -radius), (0.7 * radius, -0.7 * radius), *profile]
        sides = 10 if level == _NEAR else 6 if len(pieces) == 1 and level == _MIDDLE else 4 - (level == _FAR)
        positions, triangles, colors = lathe(profile, sides, _CACTI[variant])
        if level == _NEAR:
            # Every other side is a darker groove.
            is_groove = np.cos(np.arctan2(positions[:, 1], positions[:, 0]) * sides / 2) < 0
            positions[is_groove, :2] *= 0.85
            colors = colors * np.where(is_groove, 0.72, 1.08)[:, None]
        limbs.append(Part((positions if is_upright else positions[:, (2, 0, 1)]) + start, triangles, colors))
    return limbs


_BUILDERS: dict[str, Callable[[Sequence[Piece], int, int], list[Part]]] = {
    "broadleaf": _broadleaf,
    "conifer": _conifer,
    "bush": _bush,
    "flower": _flower,
    "rock": _rock,
    "cactus": _cactus,
}
