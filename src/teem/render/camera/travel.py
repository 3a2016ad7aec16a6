"""How fast a camera that follows the animals is moving, for motion blur."""

import math

import numpy as np

from teem.render.lens import camera_at
from teem.simulation.view import Camera

_LONGEST_GAP_S = 1.5
_LEAST_CUT = 0.3  # of the distance to the target: an unforeseen step that is longer is a cut


class Travel:
    """Such a camera has a state, and can't be asked about other times. Its last two shots tell its speed."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._ends, self._velocities = np.zeros((2, 2, 3))

    def note(self, shot: Camera, time: float, foreseen: np.ndarray) -> None:
        """`foreseen` has the velocities of the eye and the target, for a first shot or one after a cut."""
        ends, dt = np.array([shot.position, shot.target]), time - self._time
        step, self._ends, self._time = ends - self._ends, ends, time
        if not 0 <= dt <= _LONGEST_GAP_S or np.abs(step - foreseen * dt).max() > _LEAST_CUT * math.dist(
            *ends
        ):
            self._velocities = foreseen
        elif dt:
            self._velocities = step / dt

    def carried(self, shot: Camera, seconds: float) -> Camera:
        eye, target = np.array([shot.position, shot.target]) + self._velocities * seconds
        return camera_at(eye, target, shot.field_of_view).changed(roll=shot.roll, shift=shot.shift)
