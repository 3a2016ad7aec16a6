"""The body plan of a small mammal on four legs, from a rat to a rabbit."""

from teem.body_plans.base import BodyPlan
from teem.readers.heading import HeadingHints
from teem.settings import Settings, setting


class QuadrupedBuild(Settings):
    """A small mammal's proportions. Sizes are shares of its length from nose to rump."""

    girth: float = setting(0.15, "The trunk's radius.", ge=0.08, le=0.3)
    legs: float = setting(0.045, "From the belly to the ground.", ge=0.02, le=0.4)
    head: float = setting(0.088, "The head's radius.", ge=0.05, le=0.18)
    snout: float = setting(0.8, "From 0, blunt, to 1, pointed.", ge=0, le=1)
    head_height: float = setting(0.015, "How far the head is above the trunk's middle.", ge=0, le=0.35)
    ears: float = setting(0.1, "An ear's length.", ge=0.02, le=0.5)
    ear_width: float = setting(0.085, "An ear's width.", ge=0.02, le=0.2)
    tail: float = setting(0.85, "The tail's length. A short one is a tuft.", ge=0.05, le=1.5)
    tail_width: float = setting(0.042, "The tail's thickness.", ge=0.01, le=0.3)
    hind_foot: float = setting(0.13, "A hind foot's length.", ge=0.05, le=0.35)
    furry_legs: bool = setting(False, "Whether the legs are thick with fur down to the toes.")
    hops: bool = setting(False, "Whether it hops when it goes slowly, instead of walking.")


PLAN = BodyPlan(
    foot_depth=lambda build: build.girth + build.legs,
    build=QuadrupedBuild,
    about_build="A small mammal's proportions.",
    marked_parts=("head", "body", "tail"),
    main_clip="walk",
    deformer="still",
    floats=lambda _: True,
    hides=True,
    heading=HeadingHints(is_slender=True),
    screen_pixels=40,
)
