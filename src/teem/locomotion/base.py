"""What a way of moving is: a table of settings that turns wishes into motion."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from teem.engine.runtime.rules import Task
from teem.engine.runtime.table import Column, Table
from teem.habitat.live_flow import LiveFlow
from teem.habitat.space import Space
from teem.habitat.state import HabitatState
from teem.locomotion.animals import Animals
from teem.locomotion.clips import ACT, CLIP_NAMES, ClipBlend, clips_of
from teem.locomotion.collision.hull import Hull
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.collision.sweep import containment_tasks
from teem.locomotion.drift import drift_task
from teem.locomotion.flight import Flight
from teem.locomotion.media import Air, Medium
from teem.locomotion.placing import Needs, Placing
from teem.locomotion.resources import Mover
from teem.settings import Settings

LOCOMOTIONS: dict[str, type["Locomotion"]] = {}
"""Every way of moving that a species can choose, by the name of its table."""


class MotionRules(NamedTuple):
    move: list[Task]
    """These set `animals.velocity`, and `animals.move`, the way that it wants to go in this step.

    They leave the position to `Locomotion.contain`.
    """
    animate: Task
    """This sets the posture's pitch, bank, phase and effort, once the move is made."""


class Locomotion(Settings):
    """A way of moving. The defaults here are those of something that flies.

    A subclass with a `name` becomes a table of every species, and a species that has the table moves so.
    """

    name: ClassVar[str]
    noun: ClassVar[str]
    """What moves this way, for messages: "fish"."""
    family: ClassVar[str]
    """Species of one family can be mixed in a group. By default, it is the `name`."""
    medium: ClassVar[Medium] = Air()
    columns: ClassVar[tuple[Column, ...]] = ()
    """What it keeps for each animal. They are saved, and move with their rows."""
    clip_names: ClassVar[tuple[str, ...]] = CLIP_NAMES
    speed_unit: ClassVar[str | None] = None
    """The unit of its own speed settings, if it has any. From those, `limits` makes `flight`."""
    flight_keys: ClassVar[tuple[str, ...] | None] = None
    """The settings of `flight` that it heeds, if not all. Users who change another are told so."""
    is_steered: ClassVar[bool] = True
    """False if it ignores the behaviors. The species in a mix then share one set of rules."""
    holds_a_course: ClassVar[bool] = True
    """False if it is too erratic to be kept waiting in the air, or led round a lap with its flock."""
    is_usual_prey: ClassVar[bool] = True
    can_be_slowed: ClassVar[bool] = True
    """Whether a 2D game that draws it large may slow it down, so that it stays on the screen."""

    bind: ClassVar[Callable[..., MotionRules]]
    """Bind its rules. It is given whatever resources its parameters ask for.

    Its own settings in m, m/s and m/s² are multiplied by the species' `scale` already.
    """

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if "name" in vars(cls):
            if not cls.__module__.startswith("teem.locomotion."):
                # Species get their tables when teem is imported, which is too early for any other.
                raise TypeError(f"the way of moving {cls.name!r} should be a module in teem/locomotion")
            LOCOMOTIONS[cls.name] = cls
            cls.family = vars(cls).get("family", cls.name)

    def limits(self, flight: Flight, body_length: float) -> Flight:
        """The species' `flight`, given the one in its settings."""
        return flight

    @classmethod
    def meters_per_unit(cls, body_length: float) -> float:
        """The length in meters of the unit that its own speed settings count in."""
        return 1.0

    def carry(
        self, mover: Mover, nearby: Nearby | None, flow: LiveFlow, is_carried: np.ndarray
    ) -> list[Task]:
        """Rules that add the wind or current to `animals.move`, in the routine's states that are carried."""
        return [drift_task(mover, nearby, flow, is_carried)]

    def contain(self, animals: Animals, space: Space, nearby: Nearby | None, hull: Hull) -> list[Task]:
        """Rules that make each `animals.move`, or as much of it as is clear of every surface."""
        return containment_tasks(animals, space, nearby, hull)

    def placing(self, habitat: HabitatState, space: Space, needs: Needs) -> Placing:
        """Where new animals may start."""
        return Placing(habitat, space, needs)

    def clips(self, table: Table, effort: np.ndarray, rest: int, length: float) -> ClipBlend:
        """What each animal plays. The result and `effort` are in id order, as `table.by_id` gives columns."""
        acts = table.by_id(ACT.name) if ACT.name in table else None
        return clips_of(effort, table.by_id("state") == rest, acts)

    def pull_at(self, distances: np.ndarray) -> np.ndarray:
        """The share of its motion that a target leads, at these distances."""
        return np.ones(len(distances))
