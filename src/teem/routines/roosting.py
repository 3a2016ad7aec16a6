"""A flock's whole cycle: roam, wheel over the roost, pour down, rest, and stream out again."""

from collections.abc import Mapping
from typing import ClassVar

from teem.behaviors.base import Behavior
from teem.behaviors.stay_home import StayHome
from teem.engine.native.marks import inline
from teem.locomotion.alighting.rules import ROAM, STAGES
from teem.locomotion.resources import Timing
from teem.routines.perching import Liking, Perching
from teem.routines.perching.bird import ROAMING, SETTLING, WHEELING
from teem.routines.resources import Waking
from teem.settings import setting

_ROOSTS = {"tree": 5, "wire": 5, "ridge": 3, "roof": 3, "plaza": 0, "flower": 0}


class Roosting(Perching):
    """Perch all together near home, and fly all together between. A day and `active` hours set the times."""

    name: ClassVar[str] = "roosting"
    state_names: ClassVar[tuple[str, ...]] = (*STAGES, "roam")
    state_weights: ClassVar[Mapping[str, Mapping[str, float]]] = {
        **Perching.state_weights,
        "roam": {"stay_home": 0.0},
    }
    behaviors: ClassVar[tuple[type[Behavior], ...]] = (StayHome,)

    roam: float = setting(0.0, "Without a day, how long it flies freely.", unit="s", ge=0, le=1e9)
    wheel: float = setting(
        40.0, "How long it wheels over the roost before it comes down.", unit="s", ge=0, le=1e9
    )
    rest: float = setting(45.0, "Without a day, how long it stays down.", unit="s", ge=0, le=1e9)
    pour: float = setting(10.0, "From the first bird's coming down to the last's.", unit="s", ge=0, le=1e9)
    stream: float = setting(2.0, "From the first bird's leaving to the last's.", unit="s", ge=0, le=1e9)
    home_range: float = setting(45.0, "The roost reaches about this far from home.", unit="m", gt=0, le=1e9)
    max_slope: float = setting(60.0, "The steepest line of sight to a perch.", unit="°", ge=0, le=90)
    reach: float = setting(110.0, "It picks perches up to about this far off.", unit="m", gt=0, le=1e4)
    kinds: Mapping[str, Liking] = setting(_ROOSTS, "How well it likes each kind of perch. 0 is never.")
    other_kinds: float = setting(0.2, "How well it likes the kinds that aren't named.", ge=0, le=1e6)
    sociable: float = setting(0.1, "The chance that it looks beside a neighbor's perch.", ge=0, le=1)
    walks_on: tuple[str, ...] = setting((), "The kinds on which it strolls and pecks.")

    @property
    def rests(self) -> tuple[float, float]:
        return self.rest, self.rest + self.stream

    def mood(self, waking: Waking, timing: Timing) -> tuple[int, float]:
        since, left = waking.seconds()
        if not waking.keeps_hours:
            aloft = self.roam + self.wheel
            time = timing.tick[0] * timing.tick_s % (aloft + self.rest or 1.0)
            since, left = (time, aloft - time) if time < aloft else (aloft - time, 0.0)
        if left <= 0:
            return SETTLING, _share(-since, self.pour)
        return WHEELING if left <= self.wheel else ROAMING, _share(since, self.stream)


assert Roosting.state_names[ROAM] == "roam"


@inline
def _share(seconds: float, of: float) -> float:
    return 1.0 if seconds >= of else seconds / of
