"""The body plan of a helicopter."""

from teem.body_plans.base import BodyPlan
from teem.readers.heading import HeadingHints
from teem.settings import Settings, setting


class HelicopterBuild(Settings):
    """A helicopter's proportions. Sizes are shares of its length, which includes the rotors."""

    blades: int = setting(4, "The number of the main rotor's blades.", ge=2, le=8)
    cabin: float = setting(0.42, "The cabin's length.", ge=0.2, le=0.65)
    width: float = setting(0.135, "The cabin's width.", ge=0.08, le=0.25)
    height: float = setting(0.14, "The cabin's height.", ge=0.1, le=0.2)
    boxy: float = setting(0.6, "From 0, an egg, to 1, a bus.", ge=0, le=1)
    glazing: float = setting(1.0, "How long the windshield is.", ge=0.3, le=1.5)
    windows: int = setting(2, "The windows on each side, behind the pilot's.", ge=0, le=10)
    lattice: bool = setting(False, "A glass bubble, with an open frame for a tail.")
    wheels: bool = setting(False, "Wheels and twin engines, in place of skids and one.")
    high_tail: bool = setting(False, "The tail rotor sits at the top of the fin.")


PLAN = BodyPlan(
    # The depth is the same for all builds, so that those in a mix stand at the right height.
    foot_depth=lambda _: 0.13,
    build=HelicopterBuild,
    about_build="A helicopter's proportions.",
    marked_parts=("body", "fins", "tail"),
    deformer="still",
    heading=HeadingHints(has_rotor=True),
    screen_pixels=110,
)
