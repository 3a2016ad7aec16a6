"""The proportions of the built-in birds, butterflies, fish and helicopters."""

from typing import Annotated, Self

import pydantic

from teem.settings import Settings, setting
from teem.species.body_colors import Share

_LEAST_TORSO = 0.25
_LEAST_FIN_BASE = 0.02

_WingAngle = Annotated[float, pydantic.Field(ge=-70, le=88)]


def _in_order(angles: tuple[float, float]) -> tuple[float, float]:
    if angles[0] > angles[1]:
        raise ValueError(f"should have the lower angle first, as in {sorted(angles)}")
    return angles


def _has_base(fin: tuple[float, float, float]) -> tuple[float, float, float]:
    if fin[1] - fin[0] < _LEAST_FIN_BASE:
        raise ValueError("should be a start, a later end and a height, such as [0.35, 0.55, 0.08]")
    return fin


_WingAngles = Annotated[tuple[_WingAngle, _WingAngle], pydantic.AfterValidator(_in_order)]
_Fin = Annotated[tuple[Share, Share, Share], pydantic.AfterValidator(_has_base)]


class BirdBuild(Settings):
    """A bird's proportions. Sizes are shares of its length."""

    beak: float = setting(0.09, "The beak's length.", ge=0.02, le=0.3)
    beak_depth: float = setting(0.35, "Its thickness at the base, as a share of the head's.", ge=0.1, le=0.8)
    hook: float = setting(0.1, "How far its tip curves down.", ge=0, le=1)
    head: float = setting(0.068, "The head's radius.", ge=0.02, le=0.15)
    neck: float = setting(0.02, "The neck's length.", ge=0, le=0.4)
    girth: float = setting(0.125, "The torso's radius.", ge=0.05, le=0.25)
    tail: float = setting(0.25, "The tail's length.", ge=0.05, le=0.55)
    tail_fork: float = setting(0.0, "From -1, a wedge, to 1, a swallow's fork.", ge=-1, le=1)
    wing_breadth: float = setting(0.36, "From a wing's front edge to its rear edge.", ge=0.1, le=0.6)
    wrist: float = setting(0.38, "Where a wing bends, as a share of the wing.", ge=0.2, le=0.6)
    pointed: float = setting(0.8, "From 0, a round wing tip, to 1, a sickle.", ge=0, le=1)
    fingers: float = setting(0.0, "How far the feathers of the wing tip part.", ge=0, le=1)
    stroke: float = setting(42.0, "How far the wings swing up and down.", unit="°", ge=10, le=55)
    legs: float = setting(0.14, "From the belly to the ground.", ge=0.04, le=0.6)
    webbed: bool = setting(False, "Whether the toes are joined.")
    upright: float = setting(28.0, "How steeply it stands, if its tail allows.", unit="°", ge=0, le=60)

    @property
    def torso(self) -> float:
        """What the other parts leave of the length."""
        return 1 - self.beak - 2 * self.head - self.neck - self.tail

    @pydantic.model_validator(mode="after")
    def _leaves_a_torso(self) -> Self:
        if self.torso < _LEAST_TORSO:
            raise ValueError(
                f"beak, neck, tail and twice the head add up to {1 - self.torso:.2f} of the length; "
                f"shorten them to {1 - _LEAST_TORSO:g} at most"
            )
        return self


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


class FishBuild(Settings):
    """A fish's proportions. Sizes are shares of its length."""

    height: float = setting(0.2, "From back to belly.", ge=0.04, le=0.8)
    width: float = setting(0.11, "From side to side.", ge=0.03, le=0.5)
    snout: float = setting(0.5, "From 0, blunt, to 1, pointed.", ge=0, le=1)
    eye: float = setting(0.02, "The eye's radius.", ge=0.002, le=0.06)
    waist: float = setting(0.3, "The height just before the tail, as a share of the greatest.", ge=0.1, le=1)
    tail: float = setting(0.18, "The tail fin's length.", ge=0.05, le=0.45)
    tail_height: float = setting(0.24, "Its height.", ge=0.05, le=0.8)
    tail_fork: float = setting(0.6, "From -1, a round fan, to 1, a deep fork.", ge=-1, le=1)
    upper_lobe: float = setting(0.0, "How much longer its upper half is, as a shark's is.", ge=0, le=1)
    dorsal: _Fin = setting((0.36, 0.54, 0.08), "The back fin's start and end along the body, and its height.")
    second_dorsal: _Fin = setting((0.75, 0.85, 0.0), "Likewise for a second. A height of 0 leaves it out.")
    anal: _Fin = setting((0.72, 0.88, 0.04), "Likewise for the fin under the tail.")
    pectoral: float = setting(0.11, "The length of the side fins.", ge=0.02, le=0.4)
    round_fins: float = setting(0.0, "From 0, swept to a point, to 1, round.", ge=0, le=1)
    rays: float = setting(0.6, "How clearly scales and fin rays show.", ge=0, le=1)
    barbels: float = setting(0.0, "The length of the whiskers.", ge=0, le=0.3)
    sweep: float = setting(0.2, "How far the tail swings from side to side.", ge=0.02, le=0.35)


class HelicopterBuild(Settings):
    """A helicopter's proportions. Sizes are shares of its length, which includes the rotors."""

    blades: int = setting(4, "Of the main rotor.", ge=2, le=8)
    cabin: float = setting(0.42, "The cabin's length.", ge=0.2, le=0.65)
    width: float = setting(0.135, "Its width.", ge=0.08, le=0.25)
    height: float = setting(0.14, "Its height.", ge=0.1, le=0.2)
    boxy: float = setting(0.6, "From 0, an egg, to 1, a bus.", ge=0, le=1)
    glazing: float = setting(1.0, "How long the windshield is.", ge=0.3, le=1.5)
    windows: int = setting(2, "On each side, behind the pilot's.", ge=0, le=10)
    lattice: bool = setting(False, "A glass bubble, with an open frame for a tail.")
    wheels: bool = setting(False, "Wheels and twin engines, in place of skids and one.")
    high_tail: bool = setting(False, "The tail rotor sits at the top of the fin.")
