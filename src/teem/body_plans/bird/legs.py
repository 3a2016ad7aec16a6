"""A bird's legs and feet, which shrink into the belly in flight."""

import numpy as np

from teem.body_plans.bird import BirdBuild, torso_of
from teem.body_plans.bird.motion import Posture
from teem.body_plans.bird.trunk import LAYOUT, carried
from teem.meshes.parts import Part, pitched, rod, vectors

_TOE_ANGLES = np.radians([-34, 0, 34, 180])
_TOE_LENGTHS = np.array([0.9, 1, 0.9, 0.5])
_TUCKED_SIZE = 0.05


def legs(build: BirdBuild, held: Posture, *, is_fine: bool) -> list[Part]:
    other = held._replace(
        left_ahead=held.right_ahead, left_lift=held.right_lift, left_aside=-held.right_aside, lean=-held.lean
    )
    return [*_left_leg(build, held, is_fine), *(part.mirrored() for part in _left_leg(build, other, is_fine))]


def _left_leg(build: BirdBuild, held: Posture, is_fine: bool) -> list[Part]:
    thickness, toe, apart = 0.075 * build.girth, 0.04 + 0.3 * build.girth, 0.36 * build.girth
    hip = carried(np.array([(-0.04 * torso_of(build), apart, -0.5 * build.girth)]), held)
    ground = -build.girth - build.legs
    lift = held.left_lift + 0.3 * build.legs * np.abs(held.feet_ahead)
    foot = vectors(
        build.legs * held.feet_ahead + held.left_ahead,
        apart + held.left_aside,
        ground + lift + 0.6 * thickness,
    )
    # What looks like a backward knee is the heel.
    heel = 0.55 * hip + 0.45 * foot - (0.3 * build.legs, 0, 0)
    skin = LAYOUT.uvs("legs")

    if is_fine:
        joints, radii = np.concatenate([hip, heel, foot], axis=-2), np.array([1.6, 1.1, 0.9]) * thickness
        thigh = np.concatenate([hip, 0.45 * hip + 0.55 * heel, heel], axis=-2)
        parts = [
            rod(joints, radii, 5, skin, across=(0, 1, 0)),
            rod(
                thigh,
                np.array([4.5, 3.2, 1]) * thickness,
                6,
                LAYOUT.uvs("body", 0.615, 0.95),
                across=(0, 1, 0),
            ),
        ]
    else:
        parts = [rod(np.concatenate([hip, foot], axis=-2), [1.5 * thickness] * 2, 3, skin, across=(0, 1, 0))]
    spread = toe * _TOE_LENGTHS[:, None] * vectors(np.cos(_TOE_ANGLES), np.sin(_TOE_ANGLES), 0)
    tips = foot + pitched(spread, 0.7 * held.feet_ahead)
    if is_fine:
        for tip in np.split(tips, len(_TOE_ANGLES), axis=-2):
            ends = np.concatenate([foot, tip], axis=-2)
            parts.append(rod(ends, np.array([0.9, 0.5]) * thickness, 3, skin, across=(0, 0.01, 1)))
    if build.webbed or not is_fine:
        web = np.concatenate([foot, tips[..., :3, :]], axis=-2)
        parts.append(Part(web, np.array([(0, 1, 2), (0, 2, 3)]), uvs=skin))
    size = np.maximum(held.legs_out, _TUCKED_SIZE)[..., None]
    return [part.moved_to(hip + size * (part.positions - hip)) for part in parts]
