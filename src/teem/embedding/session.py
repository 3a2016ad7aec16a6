"""Opening, stepping, saving and closing a world for C."""

import math

import numpy as np

from teem.embedding.arguments import checked, checked_index, items_from
from teem.engine.native.encoding import ALIGNMENT
from teem.engine.native.intrinsics import address_of, array_at, stack_array, text_at, viewed
from teem.engine.native.kinds import I32, U8s
from teem.engine.native.marks import native
from teem.engine.native.records import Record
from teem.engine.processor import Processor
from teem.engine.runtime.arrays import copy_into
from teem.engine.runtime.documents import Node
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.runtime.text import bytes_in, refuse
from teem.engine.runtime.workers import MOST_THREADS, Threading, Workers
from teem.engine.runtime.writing import Writer
from teem.habitat.overhead import MOST_LIFT
from teem.routines.resources import HOURS
from teem.settings import LEAST_POSITIVE, MAX_COORDINATE_M
from teem.simulation import level, tick
from teem.simulation.clock import Clock
from teem.simulation.environment_data import empty_environment
from teem.simulation.packs.game import Game
from teem.simulation.packs.packed_world import new_game, read_world, write_pack
from teem.simulation.packs.sealing import unsealed
from teem.simulation.world_data import HASH_DIGITS, WorldData
from teem.simulation.world_settings import WorldSettings

_USUAL_TICK_RATE, _USUAL_CATCH_UP = (
    WorldSettings.model_fields[key].default for key in ("tick_rate", "max_catch_up")
)
# In a tick, a solid's coming, a trigger or a full list of neighbors may have a group's rules bound anew.
_LEAST_SPARE, _SPARE_FOR_A_COHORT, _SPARE_FOR_A_ROW = 2**18, 2**16, 256
_USUAL_SAMPLES, _SIDE_VIEW, _OVERHEAD_VIEW = 65, 2, 3


class WorldDef(Record):
    seed: int
    tick_rate: float
    view_distance: float
    chunk_size: float
    chunk_samples: I32
    view: I32


class Session(Struct):
    game: Game
    world: WorldData
    answer: U8s
    """The text or the save that the host was last given."""

    @native
    def reply(self, text: str) -> int:
        """The address of a copy that ends in a zero. Its room is used again."""
        if not len(text) < len(self.answer) <= 4 * len(text) + 256:
            self.answer = self.heap.zeros(len(text) + 64, np.uint8)
        copy_into(self.answer, bytes_in(text))
        self.answer[len(text)] = 0
        return address_of(self.answer)


@native
def pack_from(heap: Heap, address: int, size: int) -> Node:
    if address == 0 or size <= 0:
        refuse("the pack or save is empty, or NULL; check that its file exists")
    data = array_at(address, np.uint8, size)
    return unsealed(heap.copy_of(data) if address % ALIGNMENT else data)


@native
def open_session(
    heap: Heap, address: int, size: int, empty: WorldDef | None, threading: Threading, threads: int
) -> int:
    threads = int(checked(min(threads, MOST_THREADS), 1, MOST_THREADS, "threads"))
    threads = threads if threading.start_thread or threading.parallel_for else 1
    pack = pack_from(heap, address, size)
    game, processor = new_game(heap, pack), Processor(heap, Workers(heap, threading, threads), threads)
    if empty is None:
        read_world(pack, game, processor)
    else:
        create_world(game, processor, empty)
    game.world.is_careful = True
    session = Session(heap, game, game.world)
    end_call(session, True)
    return address_of(session)


@native
def create_world(game: Game, processor: Processor, own: WorldDef) -> None:
    heap, view, writer = game.heap, checked_index(own.view, 4, "view"), Writer(game.heap)
    clock = Clock(heap, checked(own.tick_rate or _USUAL_TICK_RATE, 1, 1e4, "tick_rate"), _USUAL_CATCH_UP, 0.0)
    writer.begin("")
    writer.whole("seed", own.seed)
    writer.whole("dimensions", 2 if view else 3)
    writer.text("view", "side" if view == _SIDE_VIEW else "overhead" if view == _OVERHEAD_VIEW else "top")
    if own.view_distance != 0:
        writer.real(
            "view_distance", checked(own.view_distance, LEAST_POSITIVE, MAX_COORDINATE_M, "view_distance")
        )
    writer.end()
    environment = empty_environment(heap, clock, viewed(WorldSettings, writer.document, 1.0))
    game.world, game.is_created = WorldData(heap, processor, clock, environment), True
    if own.chunk_size != 0:
        level.expect_chunks(game.world, own.chunk_size, own.chunk_samples or _USUAL_SAMPLES)


@native
def end_call(session: Session, is_short: int) -> None:
    """It follows each call, also one that failed. When memory `is_short`, all that can be is freed."""
    heap, roots = session.heap, stack_array(1, np.int64)
    if session.world.clock.is_ticking:
        tick.end_step(session.world, False)
    heap.scratch_used, roots[0] = 0, address_of(session)
    if is_short or heap.allowance < 0:
        heap.collect(roots)


@native
def close_session(session: Session) -> None:
    session.world.processor.workers.close()


@native
def close_heap(heap: Heap) -> None:
    heap.close()


@native
def prepare_step(session: Session, dt: float) -> int:
    """Allocate what a step is known to need, and return the bytes that it should have to spare besides."""
    if not 0 <= dt < math.inf:
        refuse(f"dt should be a finite number of seconds, 0 or more, not {dt}")
    world = session.world
    if not world.clock.due(dt):
        return 0
    tick.prepare(world)
    habitat, spare = world.environment.habitat_data, _LEAST_SPARE
    is_eventful = len(habitat.solids.changed) + len(habitat.perches.changed) + len(world.triggers.all) > 0
    for pipeline in world.pipelines.all:
        group, may_bind = pipeline.group, is_eventful or not pipeline.search.is_capped
        may_bind |= group.tuning.is_kept_near
        each_row = _SPARE_FOR_A_ROW + 16 * group.list_width
        spare += may_bind * (
            _SPARE_FOR_A_COHORT * len(group.tuning.cohorts)
            + each_row * max(group.table.capacity, 8 * group.tuning.lead.population.count)
        )
        if pipeline.has_perches:
            habitat.perches.index()
    return spare


@native
def take_step(session: Session, dt: float) -> None:
    session.game.forget_eaten()
    tick.step(session.world, dt)


@native
def teem_world_view(session: Session) -> int:
    space = session.world.environment.space
    if session.world.environment.habitat_data.is_overhead:
        return _OVERHEAD_VIEW
    return _SIDE_VIEW if space.is_side_view else 1 if space.is_flat else 0


@native
def teem_set_lift(session: Session, lift: float) -> None:
    habitat = session.world.environment.habitat_data
    if not habitat.is_overhead:
        refuse("only an overhead view has a lift")
    habitat.lift = checked(lift, 0, MOST_LIFT, "lift")


@native
def teem_tick_rate(session: Session) -> float:
    return session.world.clock.tick_rate


@native
def teem_tick(session: Session) -> int:
    return session.world.clock.tick


@native
def teem_time(session: Session) -> float:
    return session.world.clock.time


@native
def teem_state_hash(session: Session) -> int:
    digits = stack_array(HASH_DIGITS, np.uint8)
    session.world.write_hash(digits)
    return session.reply(text_at(address_of(digits), HASH_DIGITS))


@native
def teem_save(session: Session, with_bodies: int, size: int) -> int:
    answer = items_from(size, np.int64, 1, 1, "size")
    session.answer = write_pack(session.heap, session.game, with_bodies != 0, True)
    answer[0] = len(session.answer)
    return address_of(session.answer)


@native
def teem_set_day(session: Session, hour: float, length: float) -> None:
    day = session.world.environment.day
    day.hour, day.length = checked(hour, 0, HOURS, "hour"), checked(length, 1, 1e15, "length")
    day.exists, day.hour = True, day.hour_at(-session.world.clock.shot_time)


@native
def teem_hour(session: Session) -> float:
    if not session.world.environment.day.exists:
        refuse("the world has no day; give it one with teem_set_day")
    return session.world.environment.day.now
