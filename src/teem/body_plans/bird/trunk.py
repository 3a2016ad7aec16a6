"""A bird's torso, neck, head and tail, about the middle of the torso."""

import numpy as np

from teem.body_plans.bird import BirdBuild, torso_of
from teem.body_plans.bird.motion import Posture
from teem.meshes.clips import ease
from teem.meshes.painting import Layout
from teem.meshes.parts import (
    Paint,
    Part,
    around,
    grid_triangles,
    hull,
    ovals,
    pitched,
    spindle,
    vectors,
    yawed,
)

LAYOUT = Layout("head", "beak", "body", "tail", "wing", "underwing", "legs", "extras")
FEATHERS = Paint(translucency=0.3)
TAIL_FEATHERS = 7
NECK_END = 0.35
"""The share of the body's tile that the neck and the breast take."""

# From the breast to under the tail: x in half torsos, and the radius in girths.
_PROFILE_X, _PROFILE_RADIUS = np.array(
    [
        (0.45, 0.96),
        (0.2, 1.0),
        (-0.1, 0.97),
        (-0.4, 0.85),
        (-0.7, 0.66),
        (-1.0, 0.44),
        (-1.25, 0.25),
        (-1.5, 0),
    ]
).T
_NARROWNESS = 0.92
_PLUMPING = 5.0
_NECK_SHARES = np.array([1.0, 0.98, 0.8, 0.62, 0.45, 0.3, 0.15])
_HEAD_STRETCH = 1.12
_FOREHEAD = 0.35  # how far the face is drawn out toward the beak
_NECK_SLOPE = np.radians(68)
_PECK_SLOPE = np.radians(-62)


def section(build: BirdBuild, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The torso's radius at `x`, and the height of its axis, which rises toward the tail."""
    radius = build.girth * np.interp(-x / (torso_of(build) / 2), -_PROFILE_X, _PROFILE_RADIUS)
    return radius, 0.3 * (build.girth - radius) * (x < 0)


def carried(points: np.ndarray, held: Posture) -> np.ndarray:
    """Points that are fixed to the torso, in every pose."""
    return pitched(points, np.radians(held.pitch)) + vectors(0, held.lean, held.rise)


def torso(build: BirdBuild, held: Posture, *, is_fine: bool) -> Part:
    """The torso and the neck, whose end is hidden in the head."""
    rows, sides = (slice(None), 14) if is_fine else ([0, 1, 4, 7, 9, 12, 14], 6)
    rings, along = _rings(build, held, sides)
    return hull(rings[..., rows, :, :], uvs=LAYOUT.uvs("body", along[rows, None], around(sides)))


def outline(build: BirdBuild, held: Posture, *, has_head: bool) -> Part:
    """The whole trunk in a few triangles, from the beak's tip to the tail."""
    rows, sides = ([0, 1, 8, 14], 4) if has_head else ([0, 8, 14], 3)
    rings, along = _rings(build, held, sides)
    # So few sides would look thinner than the round body.
    rings += (_PLUMPING / sides**2) * (rings - rings.mean(axis=-2, keepdims=True))
    rings[..., 0, :, :] = on_head(np.array([(build.head + build.beak, 0, 0)]), build, held)
    if not has_head:
        rings[..., -1, :, :] = carried(np.array([(-torso_of(build) / 2 - build.tail, 0, 0)]), held)
    return hull(rings[..., rows, :, :], uvs=LAYOUT.uvs("body", along[rows, None], around(sides)))


def head(build: BirdBuild, held: Posture, *, is_fine: bool) -> list[Part]:
    """The skull and the beak."""
    rows, sides = (10, 12) if is_fine else (4, 6)
    angle = np.linspace(0, np.pi, rows)
    ahead, radius = np.cos(angle), build.head * np.sin(angle)
    face = np.maximum(ahead, 0) ** 2
    x = build.head * _HEAD_STRETCH * (ahead + _FOREHEAD * face * ahead / 2)
    sections = np.column_stack([x, -0.15 * build.head * face, 0.9 * radius * (1 - 0.2 * face), radius])
    skull = spindle(sections, sides, uvs=LAYOUT.uvs("head", (1 - ahead[:, None]) / 2, around(sides)))

    out, sides = (np.array([1, 0.9, 0.7, 0.35, 0, -0.01]), 6) if is_fine else (np.array([1, 0, -0.01]), 3)
    thickness = (
        build.beak_depth * build.head * (1 - np.abs(out) ** (1.3 + 3 * build.hook + (build.beak_width - 1)))
    )
    drop = build.head * (0.14 + 0.1 * out) + 0.4 * build.hook * min(build.beak, build.head) * out**4
    x = 0.9 * build.head + out * (build.beak + 0.2 * build.head)
    # A bill keeps its width to the tip, and slopes down from the forehead.
    bill = (build.beak_width - 1) / 2
    width = 0.85 * thickness + bill * build.beak_depth * build.head * (1 - out**12) * (0.4 + 1.1 * out)
    height = thickness * (1 - 0.6 * bill * np.sin(np.pi * np.abs(out)))
    sections = np.column_stack([x, -drop - 0.6 * bill * build.head * out, width, height])
    beak = spindle(sections, sides, uvs=LAYOUT.uvs("beak", 1 - out[:, None], around(sides)))
    return [part.moved_to(on_head(part.positions, build, held)) for part in (skull, beak)]


def tail(build: BirdBuild, held: Posture, spokes: int) -> Part:
    across, along = np.linspace(-1, 1, spokes).repeat(2), np.tile([0.0, 1.0], spokes)
    is_gap = (np.arange(spokes).repeat(2) % 2 == 0) & (spokes > 2 * TAIL_FEATHERS)
    shortening = abs(build.tail_fork) / 2 * (1 - np.abs(across) if build.tail_fork > 0 else across**2)
    shortening = shortening + (1 - shortening) * build.streamers * ease(1, 0.7, np.abs(across))
    root, full_reach = -0.35 * torso_of(build), build.tail + 0.15 * torso_of(build)
    reach = along * full_reach * (1 - shortening * (spokes > 2)) * (1 - 0.03 * is_gap)
    angle = np.radians(held.tail_fan) * across
    # It is arched, so that it shows from the side.
    arch = -0.2 * build.girth * across**2 * (1 - held.tail_fan / 60)
    fan = vectors(-reach * np.cos(angle), 0.36 * build.girth * across + reach * np.sin(angle), arch)
    # A cocked tail is a steep roof, whose middle feathers stand highest.
    slope = np.radians(68 - 58 * np.abs(across))
    roof = vectors(-reach * np.cos(slope), build.girth * across * (0.4 - 0.1 * along), reach * np.sin(slope))
    fan = fan + (build.cocked_tail * held.head_up)[..., None] * (roof - fan)
    positions = pitched(fan, -np.radians(held.tail_lift)) + np.array([root, 0, 0.36 * build.girth])
    uvs = LAYOUT.uvs("tail", along, (across + 1) / 2)
    return Part(carried(positions, held), grid_triangles(spokes, 2), FEATHERS, uvs)


def _rings(build: BirdBuild, held: Posture, sides: int) -> tuple[np.ndarray, np.ndarray]:
    """(clips, poses, rows, sides, 3) from the head to under the tail, and each row's place on the tile."""
    x = _PROFILE_X * torso_of(build) / 2
    radius, z = section(build, x)
    # In the side view x + iz, the neck is a curve that leaves the torso along its axis.
    axis = np.exp(1j * np.radians(held.pitch))
    start, end = x[0] * axis + 1j * held.rise, _head_center(build, held)
    bend = start + axis * np.minimum(0.4 * np.abs(end - start), 0.9 * build.girth)
    share = _NECK_SHARES ** (1 + 2 * build.neck)
    neck = (1 - share) ** 2 * start + 2 * share * (1 - share) * bend + share**2 * end
    slope = np.angle((1 - share) * (bend - start) + share * (end - bend))
    thinnest = build.head * np.interp(build.neck, (0.05, 0.25), (1.0, 0.76))
    swell = ease(np.interp(build.neck, (0.05, 0.3), (1.06, 0.42)), -0.08, share)
    neck_radius = thinnest + (radius[0] - thinnest) * swell

    centers = np.concatenate([neck, (x + 1j * z) * axis + 1j * held.rise], axis=-1)
    slopes = np.concatenate([slope, np.radians(held.pitch) + 0 * x], axis=-1)
    radii = np.concatenate([neck_radius, radius])
    rings = pitched(ovals(_NARROWNESS * radii, radii, sides), slopes[..., None])
    along = np.concatenate([NECK_END * (1 - share), np.interp(-x, -x[[0, -1]], (NECK_END, 1))])
    aside = held.lean + held.head_aside * np.concatenate([share**2, 0 * x])
    return rings + vectors(centers.real, aside, centers.imag)[..., None, :], along


def _head_center(build: BirdBuild, held: Posture) -> np.ndarray:
    """The head's center in the side view, as x + iz."""
    axis = np.exp(1j * np.radians(held.pitch))
    flying = (torso_of(build) / 2 + build.neck + 0.9 * build.head + 0.22j * build.girth) * axis
    neck = 0.55 * build.girth + 0.95 * build.neck + 0.75 * build.head
    standing = 0.33 * torso_of(build) * axis + neck * np.exp(1j * _NECK_SLOPE)
    beak_drop = -np.sin(_PECK_SLOPE) * (1.2 * build.head + build.beak) + 0.15 * build.head
    pecking = 0.55 * torso_of(build) + 0.5 * build.neck + 1j * (beak_drop - build.girth - build.legs)
    upright = (
        flying + held.head_up * (standing - flying) + held.head_ahead + 1j * (held.rise + held.head_rise)
    )
    # The head swings out on its way down, or it would pass through the breast.
    arc = 2 * held.pecking * (1 - held.pecking) * (build.head + build.neck)
    return upright + held.pecking * (pecking - upright) + arc


def on_head(points: np.ndarray, build: BirdBuild, held: Posture) -> np.ndarray:
    center = _head_center(build, held)
    turned = yawed(
        pitched(points, held.pecking * _PECK_SLOPE + np.radians(held.head_pitch)), np.radians(held.head_turn)
    )
    return turned + vectors(center.real, held.lean + held.head_aside, center.imag)
