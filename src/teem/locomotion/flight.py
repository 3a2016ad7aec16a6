"""The limits of a body's speed, turning and climbing. Behaviors read them, however the body moves."""

import math
from typing import Self

import pydantic

from teem.engine.native.marks import inline
from teem.settings import Settings, setting

GRAVITY = 9.81
SPEED_KEYS = ("speed", "min_speed", "max_speed", "max_turn", "beat")
"""The settings that every way of moving takes, since the speed limits must bracket the cruising speed."""


class Flight(Settings):
    """What the body can do."""

    speed: float = setting(10.0, "The cruising speed.", unit="m/s", gt=0, le=1e4)
    min_speed: float = setting(
        5.0, "The least speed, but to land or dodge. 0 lets it hover.", unit="m/s", ge=0, le=1e4
    )
    max_speed: float = setting(18.0, "The greatest speed.", unit="m/s", gt=0, le=1e4)
    pace_spread: float = setting(
        0.05, "Each animal's cruising speed differs by up to this share.", ge=0, le=0.5
    )
    speed_time: float = setting(
        1.0, "How long a return to the cruising speed takes.", unit="s", ge=0.01, le=1e3
    )
    agility: float = setting(25.0, "The acceleration that the behaviors share.", unit="m/s²", gt=0, le=1e5)
    max_turn: float = setting(180.0, "The quickest turn.", unit="°/s", gt=0, le=3600)
    max_bank: float = setting(65.0, "The steepest lean into a turn.", unit="°", ge=0, le=85)
    roll_time: float = setting(0.08, "How long rolling into a turn takes.", unit="s", ge=0, le=10)
    max_climb: float = setting(4.0, "The quickest climb.", unit="m/s", ge=0, le=1e4)
    max_dive: float = setting(8.0, "The quickest descent.", unit="m/s", ge=0, le=1e4)
    max_pitch: float = setting(60.0, "The steepest path, up or down.", unit="°", ge=0, le=90)
    level_time: float = setting(1.5, "How long leveling out takes.", unit="s", ge=0.01, le=1e3)
    bank_sink: float = setting(0.1, "The share of the lift lost in a bank that isn't made up.", ge=0, le=1)
    beat: float = setting(10.0, "Wing beats when cruising.", unit="1/s", ge=0, le=200)
    glide_sink: float = setting(
        1.5, "Descending this fast, the wings are held still.", unit="m/s", gt=0, le=1e4
    )

    soars: bool = setting(False, "Whether it glides in level flight too, and beats only to climb hard.")
    pause: float = setting(
        0.0, "A perching bird stops beating for this share of its level flight.", ge=0, le=0.9
    )
    pause_every: float = setting(3.0, "The time from one such pause to the next.", unit="s", ge=0.1, le=1e3)
    bounds: bool = setting(False, "Whether it pauses with its wings drawn in, and so rises and falls.")

    @pydantic.model_validator(mode="after")
    def _speeds_are_in_order(self) -> Self:
        check_speeds(self.min_speed, self.speed, self.max_speed)
        return self

    def changed(self, /, **changes: object) -> Self:
        """A cruising speed outside the limits takes them along, unless they are given too."""
        speed = changes.get("speed")
        if isinstance(speed, int | float) and speed > 0 and not self.min_speed <= speed <= self.max_speed:
            ratio = speed / self.speed
            changes = {"min_speed": self.min_speed * ratio, "max_speed": self.max_speed * ratio} | changes
        return super().changed(**changes)


def check_speeds(least: float, cruising: float, greatest: float) -> None:
    if not least <= cruising <= greatest:
        raise ValueError(
            f"speed ({cruising:g}) should lie between min_speed ({least:g}) and "
            f"max_speed ({greatest:g}); change them together"
        )


@inline
def ease(dt: float, time: float) -> float:
    """The share of a difference that one tick closes, if closing it takes about `time` seconds."""
    return -math.expm1(-dt / time) if time > 0 else 1.0


@inline
def turn_radius(flight: Flight) -> float:
    """The radius of the tightest circle at the cruising speed, in meters."""
    return max(flight.speed / math.radians(flight.max_turn), flight.speed**2 / flight.agility)
