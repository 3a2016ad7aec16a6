"""The body plan of a fish."""

from typing import Annotated

import pydantic

from teem.body_plans.base import BodyPlan
from teem.meshes.coloring import Share
from teem.readers.heading import HeadingHints
from teem.settings import Settings, setting

_LEAST_FIN_BASE = 0.02


def _has_base(fin: tuple[float, float, float]) -> tuple[float, float, float]:
    if fin[1] - fin[0] < _LEAST_FIN_BASE:
        raise ValueError("should be a start, a later end and a height, such as [0.35, 0.55, 0.08]")
    return fin


_Fin = Annotated[tuple[Share, Share, Share], pydantic.AfterValidator(_has_base)]


class FishBuild(Settings):
    """A fish's proportions. Sizes are shares of its length."""

    height: float = setting(0.2, "The height from back to belly.", ge=0.04, le=0.8)
    width: float = setting(0.11, "The width from side to side.", ge=0.03, le=0.5)
    snout: float = setting(0.5, "From 0, blunt, to 1, pointed.", ge=0, le=1)
    eye: float = setting(0.02, "The eye's radius.", ge=0.002, le=0.06)
    waist: float = setting(0.3, "The height just before the tail, as a share of the greatest.", ge=0.1, le=1)
    tail: float = setting(0.18, "The tail fin's length.", ge=0.05, le=0.45)
    tail_height: float = setting(0.24, "The tail fin's height.", ge=0.05, le=0.8)
    tail_fork: float = setting(0.6, "From -1, a round fan, to 1, a deep fork.", ge=-1, le=1)
    upper_lobe: float = setting(0.0, "How much longer the tail's upper half is, as a shark's is.", ge=0, le=1)
    dorsal: _Fin = setting((0.36, 0.54, 0.08), "The back fin's start and end along the body, and its height.")
    second_dorsal: _Fin = setting(
        (0.75, 0.85, 0.0), "A second back fin, as `dorsal`. A height of 0 omits it."
    )
    anal: _Fin = setting((0.72, 0.88, 0.04), "The fin under the tail, given as `dorsal` is.")
    pectoral: float = setting(0.11, "The length of the side fins.", ge=0.02, le=0.4)
    round_fins: float = setting(0.0, "From 0, swept to a point, to 1, round.", ge=0, le=1)
    rays: float = setting(0.6, "How clearly scales and fin rays show.", ge=0, le=1)
    barbels: float = setting(0.0, "The length of the whiskers.", ge=0, le=0.3)
    sweep: float = setting(0.2, "How far the tail swings from side to side.", ge=0.02, le=0.35)


PLAN = BodyPlan(
    foot_depth=lambda build: build.height / 2,
    build=FishBuild,
    about_build="A fish's proportions.",
    marked_parts=("body", "fins", "tail"),
    lives_in_water=True,
    has_upright_tail=True,
    main_clip="swim",
    deformer="wave",
    tail_sweep=lambda build: build.sweep,
    heading=HeadingHints(is_slender=True, narrows_before_tail=True, holds_head_high=False),
    screen_pixels=56,
)
