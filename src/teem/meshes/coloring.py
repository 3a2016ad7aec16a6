"""The colors and markings of a body, and the palettes from which each animal gets its own color."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import pydantic

from teem.colors import Color, hex_color
from teem.settings import Settings, setting

OWN_SHADES = ("main", "dark", "light")
"""Names for the animal's own color, and for two shades of it."""
MOST_PALETTE_COLORS = 64
COMMON_PARTS = ("head", "beak", "body", "wing", "hindwing", "tail", "fins")
"""The usual names of the parts that take marks. A body plan may add its own."""


def _pigment(text: str) -> str:
    return text if text in OWN_SHADES else hex_color(text, OWN_SHADES)


def _weighted(palette: Any) -> Any:
    """Pairs of color and weight, from a table of weights or a list of colors."""
    if isinstance(palette, Mapping):
        return list(palette.items())
    if not isinstance(palette, list | tuple):
        raise ValueError(
            f'should be a list such as ["white", "#804020"], or weights such as {{white = 3, blue = 1}}, '
            f"not {palette!r}"
        )
    return [(entry, 1) if isinstance(entry, str) else entry for entry in palette]


Pigment = Annotated[str, pydantic.AfterValidator(_pigment)]
Share = Annotated[float, pydantic.Field(ge=0, le=1)]
Palette = Annotated[
    tuple[tuple[Color, Annotated[float, pydantic.Field(gt=0, le=1e9)]], ...],
    pydantic.Field(max_length=MOST_PALETTE_COLORS),
    pydantic.BeforeValidator(_weighted),
]
_Place = Annotated[float, pydantic.Field(ge=-1, le=2)]
_Reach = Annotated[float, pydantic.Field(ge=0.001, le=10)]
_Count = Annotated[int, pydantic.Field(ge=1, le=100)]


class Colors(Settings):
    """Each part's color. "main" is the animal's own, and "dark" and "light" are shades of that."""

    back: Pigment = setting("main", "The upper side. An insect's abdomen, and a jellyfish's bell.")
    belly: Pigment = setting("light", "The lower side.")
    head: Pigment = setting("main", "The head, and a bird's neck.")
    beak: Pigment = setting("#3a3632", "A bird's beak, or a mammal's nose.")
    eye: Pigment = setting("#2a1c12", "The eye, or its iris.")
    legs: Pigment = setting("#8a6a58", "The legs, or a mammal's feet.")
    wing: Pigment = setting("main", "The upper side of the wings.")
    underwing: Pigment = setting("light", "The lower side of the wings.")
    wing_tip: Pigment = setting("dark", "A bird's outer flight feathers.")
    tail: Pigment = setting("main", "The tail, or a jellyfish's tentacles.")
    fins: Pigment = setting("main", "A fish's fins, or a jellyfish's arms.")
    trunk: Pigment = setting("#1c1816", "A butterfly's body, legs and antennae. An insect's thorax.")
    veins: Pigment = setting("#1c1816", "The veins of an insect's wings.")
    border: Pigment = setting("#1c1816", "The edge of a butterfly's wings, or a beetle's cases.")
    accent: Pigment = setting("#f6f4ec", "A forewing's spot, a comb, inner ears, pincers or a lantern.")


class Mark(Settings):
    """A mark as a painter reads it. The subclass in `species` limits `on` to the parts that bodies have."""

    on: str = setting(..., "Which part.")
    color: Pigment = setting(..., "The mark's color.")
    at: tuple[_Place, _Place] = setting(..., "The oval's center.")
    size: tuple[_Reach, _Reach] = setting(..., "The oval's two radii. A large one makes a band.")
    side: Literal["both", "upper", "under"] = setting("both", "Which side of a wing.")
    count: tuple[_Count, _Count] = setting((1, 1), "How many ovals there are, along and across.")
    step: tuple[_Reach, _Reach] = setting((0.1, 0.1), "From each oval to the next.")
    scatter: float = setting(0.0, "How far the ovals stray from their rows.", ge=0, le=1)
    ragged: float = setting(0.0, "How uneven the outline is.", ge=0, le=1)
    blur: float = setting(0.0, "The share of the radius over which it fades out.", ge=0, le=1)
    opacity: float = setting(1.0, "How fully it covers what is beneath.", ge=0, le=1)
