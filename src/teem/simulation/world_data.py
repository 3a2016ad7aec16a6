"""The parts of a world that compiled code has, put together."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teem.behaviors.others import Presences
from teem.behaviors.resources import HostFunctions, no_threats
from teem.engine import blake2b
from teem.engine.blake2b import STATE_WORDS
from teem.engine.native.intrinsics import stack_array
from teem.engine.native.kinds import I64s, U8s
from teem.engine.native.marks import inline, native
from teem.engine.processor import Processor
from teem.engine.runtime.documents import Node
from teem.engine.runtime.events import EventLog
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.lists import List
from teem.engine.runtime.table import Columns
from teem.engine.runtime.text import bytes_in
from teem.engine.runtime.writing import spelled
from teem.habitat.landmarks import Landmarks
from teem.simulation.clock import Clock
from teem.simulation.environment_data import EnvironmentData
from teem.simulation.groups.profiles import NEIGHBOR_COUNT, NEIGHBORS
from teem.simulation.groups.roster import Roster
from teem.simulation.groups.sitters import Sitters
from teem.simulation.inputs.frame_moves import FrameMoves
from teem.simulation.inputs.frights import Frights
from teem.simulation.inputs.moving_things import MovingThings
from teem.simulation.inputs.threat_tracker import MOST_THREATS, ThreatTracker
from teem.simulation.inputs.triggers import Triggers
from teem.simulation.pipeline.pipeline import Pipelines
from teem.simulation.pipeline.supply import Supply
from teem.simulation.play.parts import Play

TIMED_STAGES = ("inputs", "sense", "decide", "steer", "move")
_MARKS = len(TIMED_STAGES) + 1
HASH_DIGITS = 32
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


class WorldData(Struct):
    processor: Processor
    environment: EnvironmentData
    clock: Clock
    log: EventLog
    landmarks: Landmarks
    roster: Roster
    frights: Frights
    threats: ThreatTracker
    triggers: Triggers
    play: Play
    moving_things: MovingThings
    frame_moves: FrameMoves
    functions: HostFunctions
    pipelines: Pipelines
    stream_tiles: Callable[[bool], bool] | None
    """Does a tick's share of loading tiles, given whether it is busy, and says whether there was any."""
    direct: Callable[[], None] | None
    """Gives the orders of the timeline and the cues."""
    has_orders: bool
    is_careful: bool
    """Whether `tick.prepare` reserves a step's scratch and events, as a host with its own allocator needs."""
    timer: int
    """A C function that gives nanoseconds, as its result or at the address that it is given. It may be 0."""
    stage_marks: I64s
    """When each of the last tick's timed stages began, and when the last one ended."""

    @native
    def __init__(self, heap: Heap, processor: Processor, clock: Clock, environment: EnvironmentData) -> None:
        self.processor, self.clock, self.environment = processor, clock, environment
        self.log = log = EventLog(heap, clock.counter, clock.tick_rate)
        self.landmarks, self.functions, self.stage_marks = (
            Landmarks(heap),
            HostFunctions(heap),
            heap.zeros(_MARKS, np.int64),
        )
        sitters = Sitters(heap, environment.habitat_data.perches, clock, log)
        self.roster = roster = Roster(heap, presences=Presences(heap, log), sitters=sitters, log=log)
        self.frights = Frights(heap, environment, roster)
        self.threats = ThreatTracker(
            heap, environment, self.landmarks, self.frights, no_threats(heap, MOST_THREATS)
        )
        self.triggers, self.frame_moves = (
            Triggers(heap, roster, self.threats, clock),
            FrameMoves(heap, environment.habitat_data),
        )
        self.play = Play(heap, roster, self.threats, clock)
        self.moving_things = MovingThings(heap, environment, clock, processor, roster)
        self.pipelines = Pipelines(
            heap,
            Supply(
                heap,
                environment,
                clock,
                processor,
                roster,
                self.landmarks,
                self.threats.arrays,
                self.functions,
            ),
        )

    @native
    def change_flow(self, medium: int, wind: Node | None) -> None:
        """Change the wind or the current. The node must be in the heap."""
        groups, columns, flows = self.roster.groups, List[Columns](self.heap), wind is not None
        is_switched = flows != self.environment.has_flow(medium)
        for group in groups:
            if is_switched and group.tuning.medium == medium:
                columns.append(
                    group.tuning.columns(group.list_width, group.circumstances._replace(is_in_a_flow=flows))
                )
                group.table.furnish(columns[len(columns) - 1])
        for index in range(len(groups) - 1, -1, -1):
            group = groups[index]
            if is_switched and group.tuning.medium == medium:
                group.table.declare(columns[len(columns) - 1])
                group.circumstances, group.rules_revision = (
                    group.circumstances._replace(is_in_a_flow=flows),
                    group.rules_revision + 1,
                )
                columns.count -= 1
        self.environment.change_flow(medium, wind)

    @native
    def write_hash(self, digits: U8s) -> None:
        """A digest of the state at the last tick, as `HASH_DIGITS` characters."""
        heap, state, digest = self.heap, stack_array(STATE_WORDS, np.uint64), stack_array(16, np.uint8)
        blake2b.begin(state, len(digest))
        _absorb_text(heap, state, f"{self.environment.seed.digits} {self.clock.tick} {self.roster.next_id}")
        for group in self.roster.groups:
            _absorb_text(heap, state, f"'{group.name}' {len(group.table)} '{group.modes.switch.mode}'")
            for column in group.table.storage:
                if column.name != NEIGHBORS.name and column.name != NEIGHBOR_COUNT.name:
                    used, values = (
                        heap.scratch_used,
                        heap.scratch(len(group.table) * column.row_bytes, np.uint8),
                    )
                    group.table.copy_by_id(column, values)
                    blake2b.absorb(state, values)
                    heap.scratch_used = used
        blake2b.finish(state, digest)
        for index, byte in enumerate(digest):
            digits[2 * index], digits[2 * index + 1] = _HEX[byte >> 4], _HEX[byte & 15]


@inline
def _absorb_text(heap: Heap, state: np.ndarray, phrase: Any) -> None:
    blake2b.absorb(state, bytes_in(spelled(heap, phrase)))
