"""A host moves solids and perches once a frame, and a slow frame has several ticks to spread that over."""

from teem.engine.native.marks import native
from teem.engine.runtime.arrays import copy_into
from teem.engine.runtime.heap import Struct
from teem.engine.vectors import get, length
from teem.habitat.habitat_data import HabitatData

# What moves farther than this in a tick, and faster than this, has jumped, and sweeps up nobody on its way.
_LONGEST_SHOVE_M, _FASTEST_SHOVE_M_PER_S = 3.0, 180.0


class FrameMoves(Struct):
    """The moves made since the last tick, on their way through the ticks of one frame."""

    habitat: HabitatData
    ticks: int
    begun: int
    longest_step: float

    @native
    def begin(self, tick_rate: float, ticks: int, frame_s: float) -> None:
        """`frame_s` may be more than the ticks last. If it is 0, all moves are made in the first tick."""
        solids, perches = self.habitat.solids, self.habitat.perches
        self.ticks, self.begun = ticks if frame_s else 1, 0
        usual = max(_LONGEST_SHOVE_M, _FASTEST_SHOVE_M_PER_S / tick_rate)
        self.longest_step = usual * max(frame_s * tick_rate / ticks, 1.0)
        longest = self.longest_step * ticks if self.ticks > 1 else -1.0
        for solid in solids.changed:
            if longest > 0 and solid.has_motion and solid.motion.distance <= longest:
                solid.glide, solid.is_gliding = solid.motion, True
                solids.gliding.append(solid)
        for batch in perches.moved:
            copy_into(batch.glides_to, perches.places_in(batch))
            batch.has_moved, batch.is_gliding = False, True
            for index in range(batch.count):
                batch.is_gliding &= (
                    length(get(batch.glides_to, index) - get(batch.moved_from, index)) <= longest
                )

    @native
    def advance(self, ticks: int) -> None:
        """Put them where they are once so many more of the frame's ticks have begun."""
        if self.begun >= self.ticks:
            return
        solids, perches = self.habitat.solids, self.habitat.perches
        self.begun = min(self.begun + ticks, self.ticks)
        share = self.begun / self.ticks
        # The timeline may have moved one since.
        for solid in solids.gliding:
            if solid.is_gliding:
                self.habitat.stand_at(solid, solid.pose if share == 1 else solid.glide.pose_at(share), False)
        for index in range(len(perches.moved) - 1, -1, -1):
            batch = perches.moved[index]
            if batch.is_gliding:
                places = perches.places_in(batch)
                for place, end in enumerate(batch.glides_to):
                    places[place] = (
                        end
                        if share == 1
                        else batch.moved_from[place] + (end - batch.moved_from[place]) * share
                    )
                perches.note_moved(batch)
            if share == 1 and not batch.has_moved:
                perches.moved.cut(index, index + 1)
        if share == 1:
            solids.gliding.clear()

    def finish(self) -> None:
        self.advance(self.ticks)
