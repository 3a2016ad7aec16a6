"""A smooth path through a camera's keyframes."""

import numpy as np

from teem.render.camera.focal_length import with_field_of_view
from teem.render.lens import camera_at
from teem.simulation.view import Camera, KeyframedCamera


class KeyframedPath:
    """A cubic that never overshoots a keyframe, so two equal ones make a pause."""

    def __init__(self, camera: KeyframedCamera, size: tuple[int, int]) -> None:
        self.camera = camera
        self._times = np.array([each.time for each in camera.keyframes])
        shots = (with_field_of_view(each, size) for each in camera.keyframes)
        self._values = np.array(
            [(*each.position, *each.target, each.field_of_view, each.roll, *each.shift) for each in shots]
        )
        self._limits = self._values.min(axis=0), self._values.max(axis=0)
        slopes = np.diff(self._values, axis=0) / np.diff(self._times)[:, None]
        before, after = slopes[:-1], slopes[1:]
        # The harmonic mean of the slopes on both sides, and rest at a turning point and at both ends.
        self._rates = np.zeros_like(self._values)
        np.divide(2 * before * after, before + after, out=self._rates[1:-1], where=before * after > 0)

    def at(self, time: float) -> Camera:
        late = int(np.searchsorted(self._times, time))
        if late in (0, len(self._times)):
            values = self._values[min(late, len(self._times) - 1)]
        else:
            early = late - 1
            duration = self._times[late] - self._times[early]
            along = (time - self._times[early]) / duration
            left = 1 - along
            values = (
                self._values[early]
                + (self._values[late] - self._values[early]) * along * along * (3 - 2 * along)
                + duration * along * left * (self._rates[early] * left - self._rates[late] * along)
            )
        # Rounding may take a value a hair past a keyframe's, and so past its limits.
        field_of_view, roll, *shift = values.clip(*self._limits)[6:].tolist()
        return camera_at(values[:3], values[3:6], field_of_view).changed(roll=roll, shift=shift)
