"""The outline and the pattern of a butterfly's wings, which lie flat with the root at the origin.

Places are complex: x, ahead, plus i times the distance from the hinge, in wing lengths. The forewing has
all of x > 0 and the hindwing all of x < 0. Beating changes no x, so the two can never cross.
"""

from typing import NamedTuple

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.butterfly import ButterflyBuild
from teem.meshes.clips import ease
from teem.meshes.painting import TEXEL, Canvas, Layout
from teem.meshes.table import Coat

LAYOUT = Layout("wing upper", "wing under", "hindwing upper", "hindwing under", "body")

# Degrees from straight ahead, and the reach there of a round and of a pointed forewing.
_FOREWING = np.array(
    [
        (30, 0.30, 0.16),
        (36, 0.66, 0.42),
        (42, 0.90, 0.76),
        (48, 1.05, 1.03),
        (54, 1.12, 1.20),
        (59, 1.12, 1.22),
        (65, 1.07, 1.08),
        (72, 1.00, 0.90),
        (80, 0.92, 0.79),
        (86, 0.85, 0.73),
        (90, 0.74, 0.65),
    ]
)
_HINDWING = np.array(
    [(90, 0.58), (97, 0.71), (108, 0.77), (125, 0.79), (142, 0.78), (158, 0.73), (170, 0.64), (180, 0.40)]
)
_TAIL_DEGREES = 150
_TAIL_HALF_WIDTH_DEGREES = 4.5
_CELLS = 8  # between the veins of each wing
_CELL_END = 0.45  # how far out the middle cell reaches, from which most veins start
_ACCENT_PLACE = (0.68, 0.55)


class Wing(NamedTuple):
    name: str
    degrees: np.ndarray
    reach: np.ndarray
    """The distance to the edge in each direction, in wing lengths, without scallops and tails."""
    extras: np.ndarray
    """What scallops and tails add to that."""

    def edge(self, across: np.ndarray) -> np.ndarray:
        """Places on the outline, from the front edge at 0 to the rear edge at 1."""
        degrees = np.interp(across, (0, 1), self.degrees[[0, -1]])
        reach = np.interp(degrees, self.degrees, self.reach + self.extras)
        return reach * np.exp(1j * np.radians(degrees))

    def uvs(self, places: np.ndarray, side: str) -> np.ndarray:
        corner, size = self.box()
        on_tile = (places - corner) / size
        return LAYOUT.uvs(f"{self.name} {side}", on_tile.real.clip(0, 1), on_tile.imag.clip(0, 1))

    def box(self) -> tuple[float, float]:
        """The rear inner corner and the side of the square that its tile covers."""
        outline = self.edge(np.linspace(0, 1, len(self.degrees)))
        return min(outline.real.min(), 0), max(np.abs(outline.real).max(), outline.imag.max())


def wings(build: ButterflyBuild) -> tuple[Wing, Wing]:
    share = np.linspace(0, 1, 241)
    degrees, rounded, pointed = _FOREWING.T
    fore_degrees, hind_degrees = 30 + 60 * share, 90 + 90 * share
    fore = _smoothed(np.interp(fore_degrees, degrees, rounded + build.pointed * (pointed - rounded)))
    length = (fore * np.sin(np.radians(fore_degrees))).max()
    hind = build.hindwing / length * _smoothed(np.interp(hind_degrees, *_HINDWING.T))
    scallops = -0.07 * build.scallops * np.abs(np.sin(np.pi * _CELLS * (share - 2 / 3)))
    tail = build.tails * ease(_TAIL_HALF_WIDTH_DEGREES, 1, np.abs(hind_degrees - _TAIL_DEGREES))
    return Wing("wing", fore_degrees, fore / length, 0 * fore), Wing(
        "hindwing", hind_degrees, hind, scallops + tail
    )


def pattern(body: BodySpec[ButterflyBuild]) -> Coat:
    trunk = Canvas(body.colors.trunk)
    trunk.mark(body.marks, "body")
    tiles = {
        f"{wing.name} {side}": _painted(body, wing, side)
        for wing in wings(body.build)
        for side in ("upper", "under")
    }
    return LAYOUT.coat(tiles | {"body": trunk})


def _painted(body: BodySpec[ButterflyBuild], wing: Wing, side: str) -> Canvas:
    build, colors = body.build, body.colors
    canvas = Canvas(colors.wing if side == "upper" else colors.underwing)
    corner, size = wing.box()
    places = corner + size * (canvas.along + 1j * canvas.across)
    degrees, distance = np.degrees(np.angle(places)), np.abs(places)
    out = canvas.along = np.minimum(distance / np.interp(degrees, wing.degrees, wing.reach), 1.5)
    across = canvas.across = np.interp(degrees, wing.degrees[[0, -1]], (0, 1))
    canvas.shade(0.72 + 0.28 * ease(0, 0.45, out))

    # Veins run out from a closed cell in the middle of the wing.
    arc = distance * np.radians(np.ptp(wing.degrees))
    cell = np.hypot((out - _CELL_END / 2) / (_CELL_END / 2), np.maximum(np.abs(across - 0.5) - 0.1, 0) / 0.16)
    to_spoke = np.where(cell > 1, np.abs((across * _CELLS + 0.5) % 1 - 0.5) / _CELLS * arc, 1)
    to_vein = np.minimum(to_spoke, np.abs(cell - 1) * 0.16 * np.minimum(arc + 0.1, 0.9))
    width = 0.003 + 0.009 * build.veins * (0.7 + out**4)
    canvas.paint(min(1.6 * build.veins, 1) * ease(TEXEL, -TEXEL, to_vein - width), colors.veins)
    if build.border:
        # The cells end in arches, and the border narrows along the front edge.
        arches = 0.3 * build.veins * (2 * (across * _CELLS % 1) - 1) ** 2
        inset = build.border * (1 + arches) * (1 if side == "upper" else 0.8)
        canvas.paint(ease(-0.012, 0.012, out - 1 + inset), colors.border)
    if build.accent and wing.name == "wing":
        center = _ACCENT_PLACE[0] * wing.edge(np.array(_ACCENT_PLACE[1]))
        canvas.paint(ease(TEXEL, -TEXEL, np.abs(places - center) - build.accent), colors.accent)
    canvas.mark(body.marks, wing.name, side)
    return canvas


def _smoothed(values: np.ndarray, reach: int = 10) -> np.ndarray:
    padded = np.pad(values, reach, mode="reflect", reflect_type="odd")
    return np.convolve(padded, np.full(2 * reach + 1, 1 / (2 * reach + 1)), mode="valid")
