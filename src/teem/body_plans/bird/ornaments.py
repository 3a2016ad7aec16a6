"""What only some birds have: a fowl's comb and raised rump, and a swimmer's wake."""

import numpy as np

from teem.body_plans.bird import BirdBuild, torso_of
from teem.body_plans.bird.motion import Posture
from teem.body_plans.bird.trunk import LAYOUT, carried, on_head
from teem.meshes.limbs import SMALL, ball, mix, moved, paired, tube
from teem.meshes.parts import Paint, Part, grid_triangles, pitched, vectors
from teem.meshes.postures import LOOP

_COMB_POINTS = ((38, 0.6), (64, 0.9), (90, 1.0), (116, 0.85))  # degrees up from the beak, and height
_WAKE_LENGTH, _WAKE_SPREAD = 1.2, 0.42
_WAKE_HEIGHT = 0.012  # above the water, in body lengths
_FOAM = Paint(translucency=0.5)


def comb(build: BirdBuild, held: Posture, *, is_fine: bool) -> list[Part]:
    """The comb and the wattles."""
    size, radius, grain = build.comb, build.head, SMALL[1 if is_fine else 3]
    tile = LAYOUT.patch("extras", 0.25)
    if is_fine:
        point = ball(0, (size, 0.16 * size, 0.36 * size), SMALL[0]._replace(rows=5, sides=4), tile)
        parts = [
            point.moved_to(pitched(height * point.positions + (radius, 0, 0), np.radians(angle)))
            for angle, height in _COMB_POINTS
        ]
    else:
        parts = [ball((0.1 * radius, 0, radius + 0.3 * size), (radius, 0.2 * size, 0.8 * size), grain, tile)]
    wattle = ball(
        (0.8 * radius, 0.18 * radius * is_fine, -0.6 * radius - 0.4 * size),
        size * np.array([0.45, 0.2, 0.7]),
        grain,
        tile,
    )
    return moved(
        parts + (paired([wattle]) if is_fine else [wattle]), lambda points: on_head(points, build, held)
    )


def rump(build: BirdBuild, held: Posture) -> Part:
    """The cushion of feathers from which an upright tail rises."""
    along = np.linspace(0, 1, 6)
    rise = build.cocked_tail * held.head_up * 0.72 * build.tail * along**2
    joints = vectors(-along * (0.5 * torso_of(build) + 0.3 * build.tail), 0, 0.25 * build.girth + rise)
    radii = build.girth * np.array([0, 0.66, 0.62, 0.5, 0.32, 0])
    part = tube(joints, radii, 8, LAYOUT.patch("body", 0.75, 0.1), across=(0, 1, 0), flat=1.15)
    return part.moved_to(carried(part.positions, held))


def wake(build: BirdBuild, held: Posture, *, is_fine: bool) -> list[Part]:
    """Ripples that spread from the breast in a V. Outside `swim` they are a speck inside the body."""
    rows, ripples = (9, 3) if is_fine else (3, 1)
    along, edge = np.linspace(0, 1, rows).repeat(2), np.tile([1, -1], rows)
    parts = []
    for ripple in range(ripples):
        start, length = 0.45 * torso_of(build) - 0.3 * ripple, _WAKE_LENGTH - 0.24 * ripple
        wave = np.sin(2 * np.pi * (2 * along - LOOP + ripple / 3))
        width = (0.011 + 0.004 * wave) * np.sin(np.pi * along**0.7) * (1 if is_fine else 1.5)
        y = (
            build.girth * (0.75 - 0.2 * ripple)
            + _WAKE_SPREAD * length * along**0.9
            + 0.006 * wave
            + edge * width
        )
        spread = vectors(start - length * along, y, _WAKE_HEIGHT - build.girth - build.legs)
        inside = 1e-4 * spread + vectors(held.lunge, 0, held.leap + held.rise)
        positions = mix(inside, spread, held.wake[..., None])
        parts.append(Part(positions, grid_triangles(rows, 2), _FOAM, LAYOUT.uvs("extras", 0.75)))
    return paired(parts)
