"""The ground that is drawn: the terrain itself, and scenery that carries it on to the horizon."""

import numpy as np
from numpy.typing import ArrayLike

from teem.habitat.terrain import Terrain
from teem.render.patterns import fractal

_HILL_PATTERN_SIZE = 128
_HILL_PATTERN_WIDTHS = 14.0  # terrain widths before the hills repeat
_HILL_DEVIATION = 0.22  # of the terrain's relief
_STEEPEST_RELIEF = 0.25  # of the terrain's width: a single spire shouldn't raise spires all around
_MOST_HILL_DEVIATION_M = 250.0  # the hills are smooth, and as mountains they would look like snowy domes
SCENERY_BLEND = 0.8  # terrain widths over which its mirror image gives way to hills


class Landscape:
    """Heights everywhere, at meters east and north of the terrain's first sample.

    Wherever animals can be, this is `terrain.height`. Farther out it is the terrain's mirror image, which
    meets it without a step and has its character, and then hills of a like height.
    """

    def __init__(self, terrain: Terrain, room: np.ndarray | None = None) -> None:
        """`room` is [[x0, y0], [x1, y1]], the world's bounds, which may reach beyond the terrain."""
        self.terrain = terrain
        self.origin = np.array(terrain.origin)
        self.spacing = np.array(terrain.spacing)
        self.lowest, self.highest = terrain.bounds[:, 2].tolist()
        self.relief = self.highest - self.lowest
        corners = np.vstack([terrain.bounds[:, :2], *([] if room is None else [room])]) - self.origin
        # Whole cells, so that no triangle is part terrain and part scenery.
        cells = np.round(corners / self.spacing, 6)
        self.true_min = np.floor(cells.min(axis=0)) * self.spacing
        self.true_max = np.ceil(cells.max(axis=0)) * self.spacing
        self.width = float(np.sqrt(np.prod(self.true_max - self.true_min)))
        rows, columns = terrain.grid.shape
        self._mean_height = float(terrain.grid[:: 1 + rows // 256, :: 1 + columns // 256].mean(dtype=float))
        self._hills = fractal(_HILL_PATTERN_SIZE, longest=7, falloff=2.8, seed=3)
        deviation = _HILL_DEVIATION * min(self.relief, _STEEPEST_RELIEF * self.width)
        self._hills *= min(deviation, _MOST_HILL_DEVIATION_M)

    def height(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """`x` and `y` broadcast, so a row and a column give a lattice."""
        (inner_x, beyond_x), (inner_y, beyond_y) = self._mirrored(x, 0), self._mirrored(y, 1)
        places = np.stack(np.broadcast_arrays(inner_x + self.origin[0], inner_y + self.origin[1]), axis=-1)
        away = np.minimum(np.hypot(beyond_x, beyond_y) / (SCENERY_BLEND * self.width), 1)
        if away.min() == 1:
            return self._hill_height(x, y)
        heights = self.terrain.height(places.reshape(-1, 2)).reshape(away.shape)
        if away.any():
            heights = heights + _eased(away) * (self._hill_height(x, y) - heights)
        return heights

    def height_under(self, positions: np.ndarray) -> np.ndarray:
        """At (..., 2 or 3) positions in the world's coordinates."""
        return self.height(positions[..., 0] - self.origin[0], positions[..., 1] - self.origin[1])

    def _mirrored(self, place: ArrayLike, axis: int) -> tuple[np.ndarray, np.ndarray]:
        """The place folded into the true ground, and how far outside it was."""
        low, high = self.true_min[axis], self.true_max[axis]
        place = np.asarray(place, float)
        beyond = np.abs(place - place.clip(low, high))
        return high - np.abs((place - low) % (2 * (high - low)) - (high - low)), beyond

    def _hill_height(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        per_meter = _HILL_PATTERN_SIZE / (_HILL_PATTERN_WIDTHS * self.width)
        columns, rows = (_spline_taps(np.multiply(place, per_meter)) for place in (x, y))
        along_rows = (
            row_weight * sum(weight * self._hills[row, column] for column, weight in columns)
            for row, row_weight in rows
        )
        return self._mean_height + np.asarray(sum(along_rows))


def _spline_taps(place: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The indices and weights of a quadratic B-spline, whose slopes show no creases."""
    nearest = np.rint(place)
    past = place - nearest
    weights = (0.5 * (0.5 - past) ** 2, 0.75 - past**2, 0.5 * (0.5 + past) ** 2)
    return [((nearest.astype(int) + tap - 1) % _HILL_PATTERN_SIZE, weights[tap]) for tap in range(3)]


def _eased(share: np.ndarray) -> np.ndarray:
    return share * share * (3 - 2 * share)
