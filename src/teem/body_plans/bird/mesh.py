"""A bird, from a sparrow's build to a goose's. Its parts are modeled in body lengths."""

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

_STRETCHED_WING = {"arm": -10, "hand": -16, "sweep": 58, "tuck": 0.4, "twist": -8, "folded": 0}


def pose_table(body: BodySpec[BirdBuild]) -> PoseTable:
    held, coat = postures(body.build), plumage(body)
    shift, levels = vectors(held.lunge, 0, held.leap), []
    left = _wings(body, held.toward(held._replace(**_STRETCHED_WING), held.stretch))
    right = _wings(body, held._replace(lean=-held.lean))
    for number, middle in enumerate(_middles(body.build, held)):
        parts = [*middle, left[number], right[number].mirrored()]
        moved = [part.moved_to(part.positions + shift) for part in parts]
        if body.build.swims and number < 3:
            moved += wake(body.build, held, is_fine=number == 0)
        levels.append(assemble(moved, scale=body.length, coat=coat))
    return PoseTable(clip_names(body.build), tuple(levels), body.foot_depth, coat, body.gloss)


def _wings(body: BodySpec[BirdBuild], held: Posture) -> tuple[Part, ...]:
    """The left wing at each level of detail."""
    plain = (plain_wing(body, held, is_medium=is_medium) for is_medium in (True, False))
    return feathered_wing(body, held), *plain, least_wing(body, held)


def _middles(build: BirdBuild, held: Posture) -> tuple[list[Part], ...]:
    fine = [torso(build, held, is_fine=True), *head(build, held, is_fine=True), tail(build, held, 15)]
    medium = [torso(build, held, is_fine=False), *head(build, held, is_fine=False), tail(build, held, 3)]
    if build.comb:
        fine += comb(build, held, is_fine=True)
        medium += comb(build, held, is_fine=False)
    if build.cocked_tail:
        fine.append(rump(build, held))
    return (
        [*fine, *legs(build, held, is_fine=True)],
        [*medium, *legs(build, held, is_fine=False)],
        [outline(build, held, has_head=True), tail(build, held, 2)],
        [outline(build, held, has_head=False)],
    )
