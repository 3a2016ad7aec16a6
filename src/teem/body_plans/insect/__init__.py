"""The body plan of an insect that hovers, or that has no wings and walks."""

from typing import Literal

from teem.body_plans.base import BodyPlan
from teem.settings import Settings, setting


class InsectBuild(Settings):
    """An insect's proportions. Sizes are shares of its length."""

    head: float = setting(0.1, "The head's radius.", ge=0.03, le=0.15)
    eyes: float = setting(0.55, "An eye's radius, as a share of the head's.", ge=0.1, le=1)
    thorax: float = setting(0.3, "The thorax's length.", ge=0.1, le=0.4)
    chest: float = setting(0.15, "The thorax's radius.", ge=0.03, le=0.25)
    waist: float = setting(0.0, "The length of the stalk before the abdomen.", ge=0, le=0.15)
    girth: float = setting(0.16, "The abdomen's radius.", ge=0.015, le=0.25)
    droop: float = setting(15.0, "How far the abdomen hangs down in flight.", unit="°", ge=0, le=60)
    height: float = setting(0.26, "From the thorax's middle to the ground.", ge=0.16, le=0.6)
    legs: float = setting(0.4, "How far the feet stand from the thorax.", ge=0.1, le=1)
    leg_width: float = setting(0.03, "A leg's thickness.", ge=0.005, le=0.06)
    antennae: float = setting(0.25, "An antenna's length.", ge=0, le=0.8)
    plumes: float = setting(0.0, "An antenna's width, if it is feathery.", ge=0, le=0.2)
    jaws: float = setting(0.0, "The length of the jaws.", ge=0, le=0.2)
    wings: int = setting(1, "The pairs of wings that show. With none, it walks.", ge=0, le=2)
    wing_breadth: float = setting(0.34, "A wing's breadth, as a share of its length.", ge=0.1, le=0.8)
    stroke: float = setting(45.0, "How far the wings swing up and down.", unit="°", ge=10, le=60)
    blurred: bool = setting(True, "Whether the wings beat too fast to see, and are drawn as a fan.")
    at_rest: Literal["folded", "spread", "cased"] = setting(
        "folded", 'How the wings lie when it sits. A beetle\'s are "cased".'
    )
    lantern: float = setting(0.0, "The width of the light in `flash`, or 0 for none.", ge=0, le=4)


PLAN = BodyPlan(
    foot_depth=lambda build: build.height,
    build=InsectBuild,
    about_build="An insect's proportions.",
    marked_parts=("head", "thorax", "body", "wing"),
    keeps_to_ground=lambda build: not build.wings,
    hides=True,
    screen_pixels=24,
)
