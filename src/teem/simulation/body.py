"""A species' size and looks."""

from typing import Annotated, Literal

import pydantic

from teem.settings import Settings, setting


def _hex_color(text: str) -> str:
    digits = text.strip().lower().removeprefix("#")
    if len(digits) != 6 or set(digits) - set("0123456789abcdef"):
        raise ValueError(f'should be a color such as "#804020", not {text!r}')
    return f"#{digits}"


Color = Annotated[str, pydantic.AfterValidator(_hex_color)]


def rgb(color: str) -> tuple[float, float, float]:
    """sRGB from 0 to 1."""
    red, green, blue = bytes.fromhex(color[1:])
    return red / 255, green / 255, blue / 255


class Body(Settings):
    """Size and looks."""

    shape: Literal["bird", "bat"] = setting("bird", "The built-in body to draw.")
    length: float = setting(0.2, "From beak to tail.", unit="m", ge=0.001, le=100)
    span: float = setting(0.39, "From wing tip to wing tip.", unit="m", ge=0.001, le=100)
    size_spread: float = setting(0.08, "Each animal's size differs by up to this share.", ge=0, le=0.5)
    color: Color = setting("#26242b", "The main color.")
    color_spread: float = setting(0.15, "Each animal's brightness differs by up to this share.", ge=0, le=1)
