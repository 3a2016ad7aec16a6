"""A bird, from a sparrow's build to a goose's. Its parts are modeled in body lengths."""

from typing import NamedTuple

from teem.body_plans.base import BodySpec
from teem.body_plans.bird import BirdBuild
from teem.body_plans.bird.legs import legs
from teem.body_plans.bird.motion import Posture, clip_names, postures
from teem.body_plans.bird.ornaments import comb, rump, wake
from teem.body_plans.bird.plumage import plumage
from teem.body_plans.bird.trunk import head, outline, tail, torso
from teem.body_plans.bird.wing import feathered_wing, least_wing, plain_wing
from teem.meshes.parts import Part, assemble, vectors
from teem.meshes.table import PoseTable


class _Level(NamedTuple):
    middle: list[Part]
    left_wing: Part


def pose_table(body: BodySpec[BirdBuild]) -> PoseTable:
    held, coat = postures(body.build), plumage(body)
    shift, levels = vectors(held.lunge, 0, held.leap), []
    for number, level in enumerate(_levels(body, held)):
        parts = [*level.middle, *level.left_wing.with_mirror_image()]
        moved = [part.moved_to(part.positions + shift) for part in parts]
        if body.build.swims and number < 3:
            moved += wake(body.build, held, is_fine=number == 0)
        levels.append(assemble(moved, scale=body.length, coat=coat))
    return PoseTable(clip_names(body.build), tuple(levels), body.foot_depth, coat, body.gloss)


def _levels(body: BodySpec[BirdBuild], held: Posture) -> tuple[_Level, ...]:
    build = body.build
    fine = [torso(build, held, is_fine=True), *head(build, held, is_fine=True), tail(build, held, 15)]
    medium = [torso(build, held, is_fine=False), *head(build, held, is_fine=False), tail(build, held, 3)]
    if build.comb:
        fine += comb(build, held, is_fine=True)
        medium += comb(build, held, is_fine=False)
    if build.cocked_tail:
        fine.append(rump(build, held))
    return (
        _Level([*fine, *legs(build, held, is_fine=True)], feathered_wing(body, held)),
        _Level([*medium, *legs(build, held, is_fine=False)], plain_wing(body, held, is_medium=True)),
        _Level(
            [outline(build, held, has_head=True), tail(build, held, 2)],
            plain_wing(body, held, is_medium=False),
        ),
        _Level([outline(build, held, has_head=False)], least_wing(body, held)),
    )
