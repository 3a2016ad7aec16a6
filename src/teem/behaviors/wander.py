import math
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.base import Behavior, Steering, WideSteeringRule
from teem.behaviors.resources import GroupName
from teem.engine.native.marks import native
from teem.engine.random import Seed, smooth_noise
from teem.engine.vectors import INFINITY, UP, f32
from teem.locomotion.animals import Animals, heading
from teem.locomotion.resources import BodySize, Timing
from teem.locomotion.wish import Wish
from teem.settings import setting

# Multiples of this share of the period spread the animals' changes of mind evenly in time.
_GOLDEN_SHARE = (math.sqrt(5) - 1) / 2


class Wander(Behavior):
    """Meander. Each animal has whims of its own, and the whole group shares slower ones."""

    name: ClassVar[str] = "wander"
    weight: float = setting(1.0, "Multiplies the turns and pushes below. 0 is off.", ge=0, le=1e6)
    turn: float = setting(30.0, "The quickest turn of an animal's own.", unit="°/s", ge=0, le=3600)
    rise: float = setting(2.0, "An animal's strongest push up or down.", unit="m/s²", ge=0, le=1e5)
    surge: float = setting(1.0, "An animal's strongest push ahead or back.", unit="m/s²", ge=0, le=1e5)
    period: float = setting(0.8, "How long a whim lasts.", unit="s", ge=0.01, le=1e4)
    shared_turn: float = setting(10.0, "The quickest turn of the whole group.", unit="°/s", ge=0, le=3600)
    shared_rise: float = setting(1.0, "The group's strongest push up or down.", unit="m/s²", ge=0, le=1e5)
    shared_period: float = setting(5.0, "How long the group's whim lasts.", unit="s", ge=0.01, le=1e4)

    @native
    def bind(self, steering: Steering, size: BodySize, timing: Timing, group: GroupName, seed: Seed) -> None:
        # Pushes are scaled already, and the rule scales what it is given.
        per_scale = 1 / size.scale
        whims = _Noise(
            seed.stream(self.name),
            timing.dt / self.period,
            f32(math.radians(self.turn)),
            f32(self.rise * per_scale),
            f32(self.surge * per_scale),
        )
        share = _Noise(
            seed.stream(f"{self.name} {group.text}"),
            timing.dt / self.shared_period,
            f32(math.radians(self.shared_turn)),
            f32(self.shared_rise * per_scale),
            f32(0),
        )
        steering.pull(_wander, whims, share)


class _Noise(NamedTuple):
    key: np.uint64
    per_tick: float
    turn: float
    rise: float
    surge: float


@WideSteeringRule
def _wander(row: int, animals: Animals, own: _Noise, group: _Noise) -> Wish:
    identity, tick = animals.ids[row], animals.tick[0]
    whim = smooth_noise(own.key, identity, tick * own.per_tick + np.int32(identity) * _GOLDEN_SHARE)
    shared = smooth_noise(group.key, 0, tick * group.per_tick)
    force = UP * (whim.y * own.rise + shared.y * group.rise) + heading(animals, row) * (whim.z * own.surge)
    return Wish(force, whim.x * own.turn + shared.x * group.turn, INFINITY)
