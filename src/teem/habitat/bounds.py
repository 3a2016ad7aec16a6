"""The box that animals keep within."""

from typing import Literal, Self

import pydantic

from teem.settings import Point, Settings, setting


class Bounds(Settings):
    """The box that animals keep within."""

    min: Point = setting(about="The lowest corner: x, y and z, or x and y in 2D.", unit="m")
    max: Point = setting(about="The highest corner.", unit="m")
    edge: Literal["turn", "wrap"] = setting(
        "turn", "Turn back before an edge, or come in at the opposite one."
    )

    @pydantic.model_validator(mode="after")
    def _has_room(self) -> Self:
        if len(self.min) != len(self.max):
            raise ValueError("min and max should both have two numbers, or both three")
        for axis, low, high in zip("xyz", self.min, self.max, strict=False):
            # A 2D world may give z as 0 to 0.
            if high < low or (high == low and axis != "z"):
                raise ValueError(f"max should exceed min, but {axis} runs from {low:g} to {high:g}")
        return self
