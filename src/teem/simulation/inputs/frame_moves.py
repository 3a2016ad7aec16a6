"""A host moves solids and perches once a frame, and a slow frame has several ticks to spread that over."""

import numpy as np

from teem.habitat.poses import Motion, Pose
from teem.habitat.state import HabitatState

# What moves farther than this in a tick, and faster than this, has jumped, and sweeps up nobody on its way.
_LONGEST_SHOVE_M, _FASTEST_SHOVE_M_PER_S = 3.0, 180.0


class FrameMoves:
    """The moves made since the last tick, on their way through the `ticks` of one frame."""

    def __init__(self, habitat: HabitatState, tick_rate: float, ticks: int, frame_s: float | None) -> None:
        """`frame_s` may be more than the ticks last. Without it, all moves are made in the first tick."""
        ticks, paid_ticks = (1, 1.0) if frame_s is None else (ticks, frame_s * tick_rate)
        self._habitat, self._ticks = habitat, ticks
        usual = max(_LONGEST_SHOVE_M, _FASTEST_SHOVE_M_PER_S / tick_rate)
        self.longest_step = usual * max(paid_ticks / ticks, 1)
        self._solids: dict[int, tuple[object, Motion]] = {}
        self._perches: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        solids, perches = habitat.solids, habitat.perches
        if ticks > 1:
            for serial in solids.changes:
                motion = solids.motion_of(serial)
                if motion and motion.distance <= self.longest_step * ticks:
                    self._solids[serial] = solids.by_serial[serial], motion
            for first, start in perches.moved_from.items():
                end = perches.positions_in(first)
                if np.linalg.norm(end - start, axis=1).max() <= self.longest_step * ticks:
                    self._perches[first] = start, end
        perches.moved_from.clear()

    def advance(self, tick: int) -> None:
        """Put them where they are once this many of the frame's ticks have begun."""
        solids, share = self._habitat.solids, tick / self._ticks
        for serial, (shape, motion) in self._solids.items():
            # The timeline may have moved it since.
            if solids.by_serial[serial] is shape:
                pose = Pose.of(shape) if share == 1 else motion.pose_at(share)  # type: ignore[arg-type]
                solids.changes.setdefault(serial, solids.bvh[serial].frame)
                solids.stand_at(serial, pose)
                self._habitat.found.move_prop(serial, pose)
        for first, (start, end) in self._perches.items():
            self._habitat.perches.move(first, end if share == 1 else start + (end - start) * share)
        if share == 1:
            self._solids, self._perches = {}, {}

    def finish(self) -> None:
        self.advance(self._ticks)
