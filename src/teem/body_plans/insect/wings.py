"""An insect's left wings.

A beat that is faster than the frame rate is drawn as a fan of slivers across the whole stroke, which needs
no blending from the host. At rest one sliver widens into the wing, and the others shrink into its root.
"""

import numpy as np

from teem.body_plans.insect import InsectBuild
from teem.body_plans.insect.motion import Posture
from teem.body_plans.insect.trunk import LAYOUT, abdomen_length, thorax_x
from teem.meshes.limbs import SMALL, mix, ovoid
from teem.meshes.parts import Paint, Part, grid_triangles, pitched, rolled, vectors, yawed
from teem.meshes.postures import LOOP, sway

_MEMBRANE = Paint(translucency=0.7)
_SCALES = Paint(translucency=0.3)
_SLIVERS = (21, 9, 3, 1)
_STATIONS = ((0, 0.15, 0.35, 0.55, 0.72, 0.86, 0.95, 1), (0, 0.45, 0.85, 1), (0, 0.9), (0, 0.9))
_SLIVER_STATIONS = (0, 0.85, 1)
_SLIVER_WIDTH = 0.03  # of the wing's length, at the finest level
_TIP_LAG = 0.1  # of a beat


def wings(build: InsectBuild, held: Posture, half_span: float, level: int) -> list[Part]:
    count = max(_SLIVERS[level] * 3 // (2 + build.wings), 1) if build.blurred else 1
    length = max(half_span - 0.5 * build.chest, build.chest)
    parts = [
        _wing(build, held, length, level, pair, sliver, count)
        for pair in range(build.wings)
        for sliver in range(count)
    ]
    return [*parts, _case(build, held, level)] if build.at_rest == "cased" and level < 3 else parts


def _wing(
    build: InsectBuild, held: Posture, length: float, level: int, pair: int, sliver: int, count: int
) -> Part:
    is_main = sliver == count // 2
    stations = np.array(_STATIONS[level] if is_main or level > 1 else _SLIVER_STATIONS)
    chords = np.linspace(0, 1, 2 if build.blurred else (6, 3, 2, 2)[level])
    out, chord = stations.repeat(len(chords)), np.tile(chords, len(stations))
    # Scaled wings are triangles, with a straight front edge. Clear ones are paddles.
    is_spread = build.at_rest == "spread"
    if build.blurred:
        outline = 0.12 + 0.88 * np.sin(np.pi * out ** (0.8 if is_spread else 1.5)).clip(0) ** 0.55
        behind = outline * (chord - 0.35)
    else:
        behind = (0.15 + 0.85 * np.sin(1.75 * out)) * (chord - 0.1 + 0.22 * out**4 * (1 - chord))
        length *= 1 - 0.25 * pair
    reach = length * out * (1 - 0.5 * (chord - 0.25) ** 2 * out**2 * (not build.blurred))
    breadth = length * build.wing_breadth * (1 + 0.2 * pair)

    if build.blurred:
        place = 2 * (sliver + 0.5 + 0.3 * sway(1, LOOP, 0.37 * sliver + 0.5 * pair)) / count - 1
        width = (
            length
            * _SLIVER_WIDTH
            * (1 + 0.2 * sway(1, LOOP, 0.61 * sliver))
            * (_SLIVERS[0] / _SLIVERS[level]) ** 0.85
        )
        sweep = 32 * pair - 12 + 9 * place if is_spread else 20 + 36 * place
        angle = (4 if is_spread else 22) + build.stroke * place
    else:
        width, sweep = np.array(breadth), np.array(-10.0 + 30 * pair)
        angle = 14 + build.stroke * np.cos(2 * np.pi * (LOOP - _TIP_LAG * out))
    flying = rolled(yawed(vectors(-width * behind, reach, 0), np.radians(sweep)), np.radians(angle))

    flat = vectors(-breadth * behind, reach, 0)
    if is_spread:
        resting = rolled(yawed(flat, np.radians(26 * pair - 12)), np.radians(-3))
    elif build.blurred:
        resting = pitched(rolled(yawed(flat, np.radians(74)), -0.2), -0.14)
    else:
        folded = yawed(flat * (0.8 - 0.3 * pair, 1, 1), np.radians(66 + 4 * pair))
        resting = folded + vectors(
            0, 0, 0.3 * build.chest * (1 - pair) * out**0.3 - 0.3 * np.abs(folded[:, 1])
        )
    if not is_main or build.at_rest == "cased":
        resting = 0.01 * resting - (0, 0.3 * build.chest, 0.3 * build.chest)
    root = np.array(
        [thorax_x(build) + build.thorax * (0.15 - 0.35 * pair), 0.5 * build.chest, 0.78 * build.chest]
    )
    positions = root + mix(resting, flying, held.flying[..., None])
    # The hindwing of a moth and the slivers take the plain strip at the tile's far edge.
    across = 0.8 * chord if is_main and (build.blurred or not pair) else 0.9 + 0.1 * chord
    paint = _MEMBRANE if build.blurred else _SCALES
    return Part(positions, grid_triangles(len(stations), len(chords)), paint, LAYOUT.uvs("wing", out, across))


def _case(build: InsectBuild, held: Posture, level: int) -> Part:
    """A beetle's hard forewing, which covers the abdomen, and is held up and out in flight."""
    half = 0.52 * abdomen_length(build) + 0.2 * build.thorax
    shell = ovoid((half, 0.62 * build.girth, 0.5 * build.girth), SMALL[level], LAYOUT.tile("case"), boxy=0.8)
    lying = rolled(shell.positions - (0.95 * half, 0, 0), -0.4)
    root = np.array([thorax_x(build), 0.5 * build.girth, 0.6 * build.girth])
    return shell.moved_to(root + yawed(pitched(lying, -0.6 * held.flying), -1.0 * held.flying))
