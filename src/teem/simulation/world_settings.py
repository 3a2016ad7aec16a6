"""What holds for a whole world."""

from typing import Any, Literal, Self

import pydantic

from teem.habitat.bounds import Bounds
from teem.habitat.overhead import MOST_LIFT, USUAL_LIFT
from teem.habitat.wind import Wind
from teem.settings import Coordinate, Settings, setting
from teem.simulation.day import Day
from teem.simulation.view import AnyCamera, Sky, checked_camera
from teem.simulation.zones import Zone

MOST_BUDGET = 10**9


class PixelGrid(Settings):
    """How a 2D game's level lies on the world."""

    pixels_per_meter: float = setting(ge=1e-3, le=1e6)
    origin: tuple[Coordinate, Coordinate] = setting(about="Where pixel (0, 0) is.", unit="m")


class Observed(Zone):
    """What a recording's cameras see. `measure` counts only the animals in it."""

    fps: float | None = setting(None, "The cameras' frame rate. By default, the tick rate.", gt=0, le=10_000)


class WorldSettings(Settings):
    """What holds for the whole world."""

    seed: int = setting(0, "Every random number follows from it.", ge=-(2**63), lt=2**64)
    tick_rate: float = setting(60.0, "Ticks a second.", unit="1/s", ge=1, le=10_000)
    dimensions: Literal[2, 3] = setting(3, "2 for the XY plane.")
    view: Literal["top", "side", "overhead"] = setting(
        "top", "In 2D, how it is seen. From the side, Y is height. Overhead, fliers have a height too."
    )
    lift: float = setting(
        USUAL_LIFT, "Overhead, how far up the screen each meter of height is drawn.", ge=0, le=MOST_LIFT
    )
    max_catch_up: float = setting(
        0.25, "`step` drops the part of a frame that exceeds this.", unit="s", gt=0, le=1e6
    )
    warmup: float = setting(
        0.0,
        "Films and bakes start after this, and so do timelines, cameras and the day.",
        unit="s",
        ge=0,
        le=1e6,
    )
    view_distance: float = setting(
        200.0,
        "This near the observer, nothing freezes, slows or appears from nowhere.",
        unit="m",
        gt=0,
        le=1e9,
    )
    sleep_distance: float | None = setting(
        None,
        "Farther off, animals sleep and tiles aren't loaded. By default, twice the view.",
        unit="m",
        gt=0,
        le=2e9,
    )
    budget: int | None = setting(
        None,
        "A tick does no more work than this many animals at the full rate. Far and unseen ones give way.",
        ge=1,
        le=MOST_BUDGET,
    )
    bounds: Bounds | None = setting(None, "The box that animals stay in. By default, the habitat's extent.")
    day: Day | None = setting(None, "With a day, the sun moves and animals keep their hours.")
    wind: Wind | None = setting(None, "The flow of the air. By default, calm.")
    current: Wind | None = setting(None, "The flow of the water. By default, still.")
    observed: Observed | None = setting(None, "The volume that is measured. By default, everywhere.")
    sky: Sky = setting(Sky(), "The light in pictures.")
    camera: AnyCamera | None = setting(None, "By default, pictures frame the animals by themselves.")

    def __init__(self, /, **values: Any) -> None:
        super().__init__(**values | {"camera": checked_camera(values.get("camera"))})

    @pydantic.model_validator(mode="after")
    def _sleeps_out_of_view(self) -> Self:
        if self.waking_distance < self.view_distance:
            raise ValueError(f"sleep_distance should be at least view_distance, {self.view_distance:g} m")
        if self.view != "top" and self.dimensions != 2:
            raise ValueError(f'view = "{self.view}" is for 2D; set dimensions = 2, or leave it out')
        if self.lift != USUAL_LIFT and self.view != "overhead":
            raise ValueError('lift is for view = "overhead"; set that, or leave it out')
        return self

    @property
    def waking_distance(self) -> float:
        return self.sleep_distance or 2 * self.view_distance
