"""The body plan of a butterfly."""

from typing import Annotated

import pydantic

from teem.body_plans.base import BodyPlan
from teem.readers.heading import HeadingHints
from teem.settings import Settings, setting


def _in_order(angles: tuple[float, float]) -> tuple[float, float]:
    if angles[0] > angles[1]:
        raise ValueError(f"should have the lower angle first, as in {sorted(angles)}")
    return angles


_WingAngle = Annotated[float, pydantic.Field(ge=-70, le=88)]
_WingAngles = Annotated[tuple[_WingAngle, _WingAngle], pydantic.AfterValidator(_in_order)]


class ButterflyBuild(Settings):
    """A butterfly's wings. Angles are above the level."""

    stroke: _WingAngles = setting((-55.0, 86.0), "The lowest and highest angle in flight.", unit="°")
    fanning: _WingAngles = setting((22.0, 84.0), "The lowest and highest angle at rest.", unit="°")
    flex: float = setting(0.11, "The share of a beat by which the tips trail.", ge=0, le=0.25)
    pointed: float = setting(0.5, "From 0, a round forewing, to 1, a long tip.", ge=0, le=1)
    hindwing: float = setting(1.0, "The hindwing's size.", ge=0.5, le=1.3)
    tails: float = setting(0.0, "The length of the hindwing's tail, as a share of the wing.", ge=0, le=0.6)
    scallops: float = setting(0.2, "How wavy the hindwing's edge is.", ge=0, le=1)
    border: float = setting(0.14, "The border's width, as a share of the wing.", ge=0, le=0.6)
    veins: float = setting(0.5, "How bold the veins are.", ge=0, le=1)
    accent: float = setting(0.05, "The accent spot's radius, as a share of the wing.", ge=0, le=0.3)


PLAN = BodyPlan(
    foot_depth=lambda _: 0.27,
    build=ButterflyBuild,
    about_build="A butterfly's wings.",
    marked_parts=("body", "wing", "hindwing"),
    rests_with_open_wings=True,
    heading=HeadingHints(is_widest_in_front=True),
    screen_pixels=36,
)
