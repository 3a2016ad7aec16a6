"""What a body plan tells the rest of teem, and what its mesh builder is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from teem.meshes.coloring import Colors, Mark
from teem.readers.heading import HeadingHints

Build = TypeVar("Build")
"""A plan's own table of proportions: a `Settings` class, or None."""

MainClip = Literal["flap", "swim", "walk"]
Deformer = Literal["hinge", "control_points", "wave", "still"]


class BodySpec(NamedTuple, Generic[Build]):
    """The settings from which a mesh is built. Lengths are in meters."""

    build: Build
    length: float
    span: float
    foot_depth: float
    gloss: float
    colors: Colors
    marks: tuple[Mark, ...]
    is_mirrored: bool = True
    """If not, a plan that can gives each flank its own marks, whose places run across from -1 to 1."""


@dataclass(frozen=True, kw_only=True)
class BodyPlan(Generic[Build]):
    """A kind of body, such as a bird's. Its folder's `__init__.py` holds it as `PLAN`."""

    foot_depth: Callable[[Build], float]
    """How far below the body's center the feet are at rest, in body lengths."""
    build: type[Build] | None = None
    """The table `body.<shape>`. Every setting in it needs a default."""
    about_build: str = ""
    """The line about that table in the manual."""
    marked_parts: tuple[str, ...] = ()
    """The parts on which the builder paints `body.marks`."""
    has_part_colors: bool = True
    """Whether the builder reads `body.colors`."""
    hanging_depth: float = 0.0
    """How far below a ceiling the center hangs, in body lengths, or 0 for a body that doesn't hang."""
    rests_with_open_wings: bool = False
    """Whether it fans its wings when it sits, and so takes up a circle as wide as its span."""
    lives_in_water: bool = False
    """Whether pictures of it in a world with no ground are taken under water."""
    has_upright_tail: bool = False
    """Whether a sprite seen from above must lean the tail over to show it."""
    main_clip: MainClip = "flap"
    """The clip that a user's sprite plays, as does a model's animation whose name tells nothing."""
    keeps_to_ground: Callable[[Build], bool] = lambda _: False
    """Whether this build's main clip is "walk" although the plan's isn't, as an ant's or a hen's."""
    floats: Callable[[Build], bool] = lambda _: False
    """Whether a walker's model gets `coast` and `swim`, sunk to its waterline, if its file lacks them."""
    steps_aside: Callable[[Build], bool] = lambda _: False
    """Whether it has the clips `step_left` and `step_right`."""
    hides: bool = False
    """Whether a user's model gets the clip `hide`."""
    screen_pixels: int = 48
    """Its usual size on a 2D screen, from tip to tip."""
    deformer: Deformer = "hinge"
    """What moves a user's model that has no animation. A "wave" also sways a still sprite."""
    tail_sweep: Callable[[Build], float] = lambda _: 0.2
    """How far a "wave" swings a model's tail from side to side, in body lengths."""
    heading: HeadingHints = HeadingHints()  # noqa: RUF009 (it is immutable)
    """How to tell the head from the tail in a user's model."""

    def main_clip_of(self, build: Build) -> MainClip:
        return "walk" if self.keeps_to_ground(build) else self.main_clip
