"""Colors as settings give them."""

from typing import Annotated

import pydantic

from teem.errors import unknown

NAMED_COLORS = {
    "white": "#f6f4ec",
    "yellow": "#f7d63a",
    "orange": "#f2801a",
    "red": "#d2301e",
    "violet": "#9a62dc",
    "blue": "#3f86f0",
    "green": "#4c9a48",
    "brown": "#7a5636",
    "gray": "#8c8f96",
    "black": "#17161a",
}


def hex_color(text: str, more_names: tuple[str, ...] = ()) -> str:
    name = text.strip().lower()
    digits = NAMED_COLORS.get(name, name).removeprefix("#")
    if len(digits) == 6 and not set(digits) - set("0123456789abcdef"):
        return f"#{digits}"
    hint = f" ({unknown('name', text, (*NAMED_COLORS, *more_names))})" if name.isalpha() else ""
    raise ValueError(f'should be a color such as "#804020", not {text!r}{hint}')


def rgb(color: str) -> tuple[float, float, float]:
    """A color such as "#804020", as sRGB from 0 to 1."""
    red, green, blue = bytes.fromhex(color[1:])
    return red / 255, green / 255, blue / 255


Color = Annotated[str, pydantic.AfterValidator(hex_color)]
