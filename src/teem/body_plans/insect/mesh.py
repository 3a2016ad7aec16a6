"""An insect, from an ant to a dragonfly."""

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.insect import InsectBuild
from teem.body_plans.insect.motion import clips
from teem.body_plans.insect.trunk import LAYOUT, legs, trunk
from teem.body_plans.insect.wings import wings
from teem.meshes.clips import ease
from teem.meshes.hiding import with_hide
from teem.meshes.limbs import paired
from teem.meshes.painting import Canvas
from teem.meshes.parts import assemble
from teem.meshes.postures import stacked
from teem.meshes.table import Coat, PoseTable


def pose_table(body: BodySpec[InsectBuild]) -> PoseTable:
    build, coat, postures = body.build, _coat(body), clips(body.build)
    held, levels = stacked(postures.values()), []
    for level in range(4):
        parts = trunk(build, held, level)
        if build.wings:
            parts += paired(wings(build, held, body.span / body.length / 2, level))
        if level < (2 if build.wings else 3):
            parts += legs(build, held, level)
        levels.append(assemble(parts, scale=body.length, coat=coat))
    return with_hide(PoseTable(tuple(postures), tuple(levels), body.foot_depth, coat, body.gloss))


def _coat(body: BodySpec[InsectBuild]) -> Coat:
    colors = body.colors
    marked = {"head": colors.head, "thorax": colors.trunk, "body": colors.back, "wing": colors.wing}
    plain = {"legs": colors.legs, "eye": colors.eye, "case": colors.back, "lantern": colors.accent}
    tiles = {name: Canvas(pigment) for name, pigment in (marked | plain).items()}
    along, across = tiles["wing"].along, tiles["wing"].across
    for name in marked:
        tiles[name].mark(body.marks, name)
    veins = (
        ease(0.8, 1, np.cos(10 * np.pi * across))
        + 0.6 * ease(0.9, 1, np.cos(22 * np.pi * along + 9 * across)) * body.build.blurred
    )
    tiles["wing"].paint(0.25 * veins.clip(0, 1), colors.veins)
    tiles["wing"].paint(across > 0.85, colors.underwing)
    tiles["case"].paint(ease(0.36, 0.44, across) * ease(0.64, 0.56, across), colors.border)
    return LAYOUT.coat(tiles)
