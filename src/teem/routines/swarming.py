"""Gnats. Each flies its own way, and a pull that grows with distance holds them all over one spot."""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from teem.behaviors.stay_home import HOME, StayHome
from teem.engine.native.kinds import F32s, F64s
from teem.engine.native.marks import native
from teem.engine.random import random_vec, smooth_noise
from teem.engine.runtime.rules import Rule
from teem.engine.runtime.table import Column
from teem.engine.vectors import Vec, dot, get, level, limited, put, unit, widen
from teem.locomotion import intent
from teem.locomotion.animals import Animals, is_due, left_of
from teem.locomotion.drift import CARRIED
from teem.routines.aloft import UNSTEERED, Hovering, is_about, over_the_floor
from teem.routines.senses import Kit, Places, Senses, nearest_place, trait_of
from teem.settings import setting

# The mean length of `smooth_noise`, and its spread along one axis.
_MEAN_NOISE, _NOISE_SPREAD = 0.82, 0.5
# It curves one way for about this many whims.
_WHIMS_A_CURL = 6.0


class Swarming(Hovering):
    """Hold a swarm over a marker, or else over where they started. It is for species with a `hover` table."""

    name: ClassVar[str] = "swarming"
    state_names: ClassVar[tuple[str, ...]] = ("swarm", "hide")
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {"swarm": UNSTEERED}
    columns: ClassVar[tuple[Column, ...]] = (
        *Hovering.columns,
        *StayHome.columns,
        Column("hub", np.float64, (3,)),
    )

    markers: str = setting("swarm", "It swarms over the nearest marker whose name begins with this.")
    sight: float = setting(10.0, "It sees such a marker this far off.", unit="m", gt=0, le=1e6)
    height: float = setting(1.5, "The height of the swarm's middle over the ground.", unit="m", ge=0, le=1e4)
    radius: float = setting(0.3, "About half of them are this near to the middle.", unit="m", gt=0, le=1e4)
    tall: float = setting(1.3, "The swarm's height, as a share of its width.", ge=0.1, le=10)
    whim: float = setting(0.5, "How long each flies one way.", unit="s", ge=0.05, le=100)
    curl: float = setting(
        0.0, "It flies this far off its aim, to the left or right by turns.", unit="°", ge=0, le=80
    )
    rise: float = setting(1.0, "How fast it goes up and down, against sideways.", ge=0, le=10)
    steadiness: float = setting(0.0, "From 0, a speed that follows its whims, to 1, one speed.", ge=0, le=1)
    apart: float = setting(
        0.0, "Each has a station of its own, within this many radii of the middle.", ge=0, le=10
    )

    @native
    def bind(self, kit: Kit) -> None:
        mover, senses = kit.mover, kit.senses(self.name)
        stir = mover.flight.speed / _MEAN_NOISE
        # A random walk that is pulled back at this rate spreads about as far as the radius.
        pull = min((stir * _NOISE_SPREAD / self.radius) ** 2 * self.whim * 1.5, 3 / self.whim)
        own = (
            self.sight,
            self.height,
            self.tall,
            1 / (self.whim * senses.rate),
            stir,
            pull,
            math.cos(math.radians(self.curl)),
            math.sin(math.radians(self.curl)),
            self.rise,
            self.steadiness,
            self.apart * self.radius,
            mover.flight.speed,
            mover.flight.max_speed,
        )
        swarm = _Swarm(
            mover.table.flat(HOME),
            mover.table.flat("hub"),
            mover.table.flat(CARRIED.name),
            kit.places(self.markers),
            *own,
        )
        kit.decide(_swarm.bind(mover.animals, senses, swarm), senses)


class _Swarm(NamedTuple):
    homes: F64s
    hubs: F64s
    carried: F32s
    """How the wind carries each, which it flies against. It is empty in calm air."""
    markers: Places
    sight: float
    height: float
    tall: float
    whims_per_tick: float
    stir: float
    pull: float
    curl_cosine: float
    curl_sine: float
    rise: float
    steadiness: float
    apart: float
    speed: float
    max_speed: float


@Rule
def _swarm(row: int, animals: Animals, senses: Senses, swarm: _Swarm) -> None:
    is_new, position, space = senses.until[row] < 0, get(animals.position, row), senses.around.space
    if is_new or is_due(animals, row, 5 * senses.considering):
        marker = nearest_place(swarm.markers, senses, position, swarm.sight)
        spot = level(get(swarm.homes, row)) + Vec(0.0, 0.0, position.z) if math.isnan(marker.x) else marker
        abreast = spot + space.up * dot(position - spot, space.up)
        hub = over_the_floor(senses, abreast, swarm.height)
        if hub == abreast:
            # With no floor, it swarms about the marker itself, or at the height at which it started.
            is_marked = not math.isnan(marker.x + marker.z)
            hub = marker if is_marked else hub if is_new else Vec(hub.x, hub.y, get(swarm.hubs, row).z)
        put(swarm.hubs, row, hub)
    if is_about(row, animals, senses):
        moment = animals.tick[0] * swarm.whims_per_tick + trait_of(row, animals, senses).x
        whim, way = widen(smooth_noise(senses.key, animals.ids[row], moment)), get(swarm.hubs, row) - position
        way = way + widen(random_vec(senses.key, ~animals.ids[row], -1)) * swarm.apart
        way = way + space.up * (dot(way, space.up) * (1 / swarm.tall**2 - 1))
        aim = whim * swarm.stir + way * swarm.pull
        sense = math.copysign(1.0, smooth_noise(senses.key, ~animals.ids[row], moment / _WHIMS_A_CURL).x)
        aim = aim + (level(aim) * (swarm.curl_cosine - 1) + left_of(aim) * (swarm.curl_sine * sense))
        aim = aim + space.up * (dot(aim, space.up) * (swarm.rise - 1))
        aim = aim + (unit(aim) * (swarm.speed * animals.pace[row]) - aim) * swarm.steadiness
        if len(swarm.carried):
            aim = aim - widen(get(swarm.carried, row))
        intent.intend(senses.intent, row, intent.GO, limited(aim, swarm.max_speed))
