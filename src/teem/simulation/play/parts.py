"""The parts of play, put together. A group that takes no part in any costs a few tests of flags in a tick."""

from teem.engine.native.marks import native
from teem.engine.runtime.heap import Heap, Struct
from teem.simulation.clock import Clock
from teem.simulation.groups.roster import Roster
from teem.simulation.inputs.frights import WARY
from teem.simulation.inputs.threat_tracker import ThreatTracker
from teem.simulation.play.falling import Falling
from teem.simulation.play.handling import Handling
from teem.simulation.play.lures import Lures, is_drawn_by
from teem.simulation.play.regions import Regions
from teem.simulation.play.sounds import Sounds
from teem.simulation.play.streams import Streams
from teem.simulation.play.upkeep import Upkeep
from teem.simulation.play.visits import Visits
from teem.simulation.play.wariness import Watching


class Play(Struct):
    roster: Roster
    clock: Clock
    lures: Lures
    regions: Regions
    sounds: Sounds
    watching: Watching
    visits: Visits
    handling: Handling
    falling: Falling
    upkeep: Upkeep
    streams: Streams

    @native
    def __init__(self, heap: Heap, roster: Roster, threats: ThreatTracker, clock: Clock) -> None:
        environment, landmarks = threats.environment, threats.landmarks
        self.roster, self.clock, self.watching = roster, clock, Watching(heap, threats, clock)
        self.lures, self.regions = Lures(heap, roster, clock), Regions(heap, roster)
        self.sounds = Sounds(heap, environment, roster, landmarks, clock)
        self.visits = Visits(heap, environment, landmarks, self.lures, self.sounds, clock)
        self.handling, self.falling = (
            Handling(heap, roster, self.visits),
            Falling(heap, environment, landmarks, self.sounds),
        )
        self.upkeep = Upkeep(heap, environment, landmarks, self.regions, clock)
        self.streams = Streams(heap, environment, self.regions, clock)

    @native
    def enlist(self) -> None:
        """Give the columns of play to the groups that a lure or a wary threat concerns."""
        is_watched = False
        for threat in self.watching.threats.all:
            is_watched |= threat.style == WARY
        for group in self.roster.groups:
            is_concerned = False
            if not group.circumstances.is_in_play:
                for cohort in group.tuning.cohorts:
                    is_concerned |= is_watched and cohort.is_shy
                for lure in self.lures.all:
                    is_concerned |= is_drawn_by(group, lure.kind)
            if is_concerned:
                group.bring_into_play()

    @native
    def keep_populations(self) -> None:
        for group in self.roster.groups:
            if group.tuning.is_kept_near:
                self.upkeep.update(group)
        if len(self.regions.sources) or len(self.regions.sinks):
            self.streams.update()

    @native
    def before_moving(self) -> None:
        self.enlist()
        if len(self.lures.all):
            self.visits.count_crowds()
        for group in self.roster.groups:
            if group.circumstances.is_in_play:
                if group.table.active < len(group.table):
                    self.falling.update(group, 1 / self.clock.tick_rate)
                self.watching.update(group)
                self.visits.update(group)

    @native
    def after_moving(self) -> None:
        for group in self.roster.groups:
            if group.tuning.is_heard:
                self.sounds.make(group)
