"""What a way of moving is: a table of settings that turns wishes into motion."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from teem.engine.native.kinds import Bools, F32s, I64s
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.rules import Pass
from teem.engine.runtime.table import Column, Table
from teem.engine.vectors import ONE
from teem.habitat.live_flow import LiveFlow
from teem.locomotion.clips import ACT, CLIP_NAMES, FLAP, IDLE, ClipBlend, put_flying_clips
from teem.locomotion.collision.hull import Ball, Hull
from teem.locomotion.collision.nearby import Nearby
from teem.locomotion.collision.sweep import add_containment
from teem.locomotion.drift import MOST_CARRIED, add_drift
from teem.locomotion.flight import Flight
from teem.locomotion.media import Air, Medium
from teem.locomotion.placing import Placing
from teem.locomotion.resources import Mover

LOCOMOTIONS: dict[str, type["Locomotion"]] = {}
"""Every way of moving that a species can choose, by the name of its table."""


class MotionRules(Struct):
    """What a way of moving adds its rules to."""

    move: Pass
    """These set `animals.velocity`, and `animals.move`, the way that it wants to go in this step.

    They leave the position to `Locomotion.contain`.
    """
    animate: Pass
    """These set the posture's pitch, bank, phase and effort, once the move is made."""


@native
def _binds_nothing(self: "Locomotion") -> None:
    pass


class Locomotion(Placing):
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
    ignores: ClassVar[tuple[str, ...]] = ()
    """The innate behaviors that it does without, since it sees to their work itself."""
    is_steered: ClassVar[bool] = True
    """False if it ignores the behaviors. The species in a mix then share one set of rules."""
    keeps_to_a_floor: ClassVar[bool] = False
    holds_a_course: ClassVar[bool] = True
    """False if it is too erratic to be kept waiting in the air, or led round a lap with its flock."""
    is_usual_prey: ClassVar[bool] = True
    can_be_slowed: ClassVar[bool] = True
    """Whether a 2D game that draws it large may slow it down, so that it stays on the screen."""

    bind: ClassVar[Callable[..., None]] = _binds_nothing
    """Add its rules to the `MotionRules`. It is native, and is given the resources that it asks for.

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

    @classmethod
    def _facts(cls) -> dict[str, Any]:
        """What compiled code knows of the class."""
        columns = {column.name: column.facts() for column in cls.columns}
        return {
            "columns": columns,
            "medium": cls.medium.number,
            "is_usual_prey": cls.is_usual_prey,
            "keeps_to_a_floor": cls.keeps_to_a_floor,
            "is_steered": cls.is_steered,
            "clips": cls.clip_names,
            "family": cls.family,
            "sets_flight": bool(cls.speed_unit),
        }

    def limits(self, flight: Flight, body_length: float) -> Flight:
        """The species' `flight`, given the one in its settings."""
        return flight

    @native
    def with_limits(self, heap: Heap, flight: Node, body_length: float) -> Node:
        """What `limits` gives, for a host that has changed this table."""
        return flight

    @classmethod
    def meters_per_unit(cls, body_length: float) -> float:
        """The length in meters of the unit that its own speed settings count in."""
        return 1.0

    @native
    def carry(self, tasks: Pass, mover: Mover, nearby: Nearby, flow: LiveFlow, is_carried: Bools) -> None:
        """Add rules that add the wind or current to `animals.move`, in the states that are carried."""
        add_drift(tasks, mover, nearby, flow, is_carried, MOST_CARRIED)

    @native
    def ball(self, radius: float, foot_depth: float) -> Ball:
        """What stands for a body in collisions, given the radius that holds it with its wings spread."""
        return Ball(radius, 0.0)

    @native
    def contain(self, tasks: Pass, mover: Mover, nearby: Nearby, hull: Hull) -> None:
        """Add rules that make each `animals.move`, or as much of it as is clear of every surface."""
        add_containment(tasks, mover, nearby, hull)

    @native
    def clips(
        self, table: Table, rows: I64s, efforts: F32s, rest: int, length: float, blends: ClipBlend
    ) -> None:
        """Fill in what some animals play. `blends` and `efforts` are in the order of `rows`."""
        states, acts = table.read("state"), table.read(ACT.name)
        for rank, row in enumerate(rows):
            put_flying_clips(
                blends, rank, efforts[rank], states[row] == rest, acts[row] if len(acts) else FLAP
            )

    @native
    def put_limp_clip(self, blends: ClipBlend, rank: int) -> None:
        """Change what `clips` gave for an animal that is held or has been struck. A flier folds its wings."""
        put_flying_clips(blends, rank, ONE, False, IDLE)

    def pull_at(self, distances: np.ndarray) -> np.ndarray:
        """The share of its motion that a target leads, at these distances."""
        return np.ones(len(distances))
