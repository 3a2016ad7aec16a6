"""How a world is lit and looked at. Neither changes what the animals do."""

import math
from typing import Self

import pydantic

from teem.settings import Coordinate, Settings, setting

_LEAST_TARGET_DISTANCE_M = 1e-6


class Sky(Settings):
    """The sun and the air. The colors of sky and light follow the sun's elevation."""

    sun_azimuth: float = setting(
        250.0, "Where the sun stands, clockwise from north: 90 is east.", unit="°", ge=-360, le=360
    )
    sun_elevation: float = setting(
        14.0, "The sun's height above the horizon. Under about 8 it is dusk.", unit="°", ge=-10, le=90
    )
    haze: float = setting(1.0, "How thick the air is: 0 is clear, 1 a fair day and 10 mist.", ge=0, le=100)
    clouds: float = setting(0.4, "How much of the sky has thin, high cloud.", ge=0, le=1)


class Camera(Settings):
    """A fixed camera. Z is up in its picture, or north if it looks straight down."""

    position: tuple[Coordinate, Coordinate, Coordinate] = setting(..., "Where the camera is.", unit="m")
    target: tuple[Coordinate, Coordinate, Coordinate] = setting(..., "What it looks at.", unit="m")
    field_of_view: float = setting(40.0, "From the picture's bottom to its top.", unit="°", ge=0.1, le=150)

    @pydantic.model_validator(mode="after")
    def _looks_somewhere(self) -> Self:
        if math.dist(self.position, self.target) < _LEAST_TARGET_DISTANCE_M:
            raise ValueError("position and target are the same point; move one of them")
        return self
