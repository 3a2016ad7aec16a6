"""The body plan of a bird."""

from typing import Self

import pydantic

from teem.body_plans.base import BodyPlan
from teem.settings import Settings, setting

_LEAST_TORSO = 0.25


class BirdBuild(Settings):
    """A bird's proportions. Sizes are shares of its length."""

    beak: float = setting(0.09, "The beak's length.", ge=0.02, le=0.3)
    beak_depth: float = setting(0.35, "The beak's thickness, as a share of the head's.", ge=0.1, le=0.8)
    beak_width: float = setting(1.0, "Above 1, the beak is a duck's flat bill.", ge=1, le=3)
    hook: float = setting(0.1, "How far the beak's tip curves down.", ge=0, le=1)
    head: float = setting(0.068, "The head's radius.", ge=0.02, le=0.15)
    neck: float = setting(0.02, "The neck's length.", ge=0, le=0.4)
    girth: float = setting(0.125, "The torso's radius.", ge=0.05, le=0.25)
    tail: float = setting(0.25, "The tail's length.", ge=0.05, le=0.55)
    tail_fork: float = setting(0.0, "From -1, a wedge, to 1, a swallow's fork.", ge=-1, le=1)
    streamers: float = setting(0.0, "The share of the tail that only its outer feathers reach.", ge=0, le=0.7)
    cocked_tail: float = setting(0.0, "From 0, a flat tail, to 1, a hen's upright one.", ge=0, le=1)
    comb: float = setting(0.0, "The height of the comb, which comes with wattles.", ge=0, le=0.15)
    wing_breadth: float = setting(0.36, "From a wing's front edge to its rear edge.", ge=0.1, le=0.6)
    wrist: float = setting(0.38, "Where a wing bends, as a share of the wing.", ge=0.2, le=0.6)
    pointed: float = setting(0.8, "From 0, a round wing tip, to 1, a sickle.", ge=0, le=1)
    fingers: float = setting(0.0, "How far the feathers of the wing tip part.", ge=0, le=1)
    stroke: float = setting(42.0, "How far the wings swing up and down.", unit="°", ge=10, le=55)
    legs: float = setting(0.14, "From the belly to the ground.", ge=0.04, le=0.6)
    webbed: bool = setting(False, "Whether the toes are joined.")
    hops: bool = setting(False, "Whether it hops on both feet, instead of walking.")
    runs: bool = setting(False, "Whether it has the clips `run` and `leap`.")
    swims: bool = setting(False, "Whether it has the clips `coast`, `swim` and `dabble`.")
    scratches: bool = setting(False, "Whether it scratches the ground before it pecks.")
    upright: float = setting(28.0, "How steeply it stands, if its tail allows.", unit="°", ge=0, le=60)

    @pydantic.model_validator(mode="after")
    def _leaves_a_torso(self) -> Self:
        if torso_of(self) < _LEAST_TORSO:
            raise ValueError(
                f"beak, neck, tail and twice the head add up to {1 - torso_of(self):.2f} of the length; "
                f"shorten them to {1 - _LEAST_TORSO:g} at most"
            )
        return self


PLAN = BodyPlan(
    foot_depth=lambda build: build.girth + build.legs,
    build=BirdBuild,
    about_build="A bird's proportions.",
    marked_parts=("head", "beak", "body", "wing", "tail"),
    keeps_to_ground=lambda build: build.runs or build.swims,
    floats=lambda build: build.swims,
    steps_aside=lambda build: not (build.runs or build.swims),
    screen_pixels=60,
)


def torso_of(build: BirdBuild) -> float:
    """What the other parts leave of the length."""
    return 1 - build.beak - 2 * build.head - build.neck - build.tail
