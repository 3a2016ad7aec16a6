"""A raster of cells over the map."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from teem.errors import TeemError
from teem.settings import Settings, setting, text_keys

# The most cells along a side of the layers that teem makes.
MAX_LAYER_SIDE = 2048


class _Placement(Settings):
    origin: tuple[float, float] = setting(about="The south-west corner.", unit="m")
    cell: tuple[float, float] = setting(about="A cell's extent in x and y.", unit="m")


class Layer:
    """One value for each cell. The layer keeps the array itself, so don't change it afterward."""

    values: np.ndarray
    """The values, as a read-only, C-contiguous (rows, columns) array. Row 0 is south, and column 0 west."""
    origin: tuple[float, float]
    """The south-west corner of `values[0, 0]`."""
    cell: tuple[float, float]
    """A cell's extent in x and y, in meters."""

    def __init__(self, values: np.ndarray, origin: Sequence[float], cell: Sequence[float]) -> None:
        placement = _Placement(origin=origin, cell=cell)
        if min(placement.cell) <= 0:
            raise TeemError(f"cell: should be two lengths above 0, not {placement.cell}")
        is_table = isinstance(values, np.ndarray) and values.ndim == 2 and values.size
        if not is_table or values.dtype.kind not in "iuf":
            raise TeemError("values: should be an array of numbers, with at least one row and one column")
        self.values = np.ascontiguousarray(values).view()
        self.values.flags.writeable = False
        self.origin, self.cell = placement.origin, placement.cell

    def at(self, xy: ArrayLike) -> np.ndarray:
        """The values of the cells that hold (n, 2) points, or one. The edge cells go on without end."""
        points = map_points(xy)
        rows, columns = self.values.shape
        with np.errstate(over="ignore"):
            column = np.clip((points[..., 0] - self.origin[0]) / self.cell[0], 0, columns - 1)
            row = np.clip((points[..., 1] - self.origin[1]) / self.cell[1], 0, rows - 1)
        return self.values[row.astype(np.intp), column.astype(np.intp)]

    def __repr__(self) -> str:
        rows, columns = self.values.shape
        return f"<Layer of {columns} × {rows} cells, each {self.cell[0]:.3g} × {self.cell[1]:.3g} m>"

    def to_stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Facts that JSON can hold, and the layer's own array, for a snapshot."""
        return {"origin": list(self.origin), "cell": list(self.cell)}, {"values": self.values}

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """Undo `to_stored`."""
        try:
            if not isinstance(facts, Mapping) or not isinstance(arrays, Mapping) or "values" not in arrays:
                raise TeemError("a part is missing")
            placement = _Placement(**text_keys(facts))
            return cls(arrays["values"], placement.origin, placement.cell)
        except TeemError as error:
            raise TeemError(f"the saved layer is damaged ({error}); save it again") from None


def map_points(xy: ArrayLike) -> np.ndarray:
    """Checked float64 (..., 2) points. A third coordinate is dropped."""
    try:
        points = np.asanyarray(xy)
    except (ValueError, TypeError):
        raise TeemError("xy: should be an array of numbers, with rows of equal length") from None
    if points.dtype.kind not in "iuf" or points.shape[-1:] not in ((2,), (3,)):
        raise TeemError(f"xy: should be numbers shaped (n, 2), not {points.dtype} shaped {points.shape}")
    points = np.asarray(points[..., :2], np.float64)
    if np.isnan(points).any():
        raise TeemError("xy: holds NaN; every point needs an x and a y")
    return points


def grid_points(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(len(y), len(x), 2) points from the coordinates of columns and rows."""
    return np.stack(np.broadcast_arrays(x, y[:, None]), axis=-1)
