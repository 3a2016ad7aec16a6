"""What a renderer or an exporter needs to draw a group."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True)
class Poses:
    """Read-only arrays, a row an animal, in id order."""

    ids: np.ndarray
    """(n,) int64."""
    position: np.ndarray
    """(n, 3) float64, meters."""
    orientation: np.ndarray
    """(n, 4) float32 quaternions, `x, y, z, w`. The body faces local +X with local +Z up."""
    clip: np.ndarray
    """(n,) uint8: the animation that mostly shows, as an index into `Group.clip_names`."""
    blend_clip: np.ndarray
    """(n,) uint8: the animation that is mixed into `clip`."""
    blend: np.ndarray
    """(n,) float32, 0 to 0.5: the share of `blend_clip`."""
    phase: np.ndarray
    """(n,) float32, from 0 up to 1: the place in the wing beat, for both clips. 0 is wings up."""
    size: np.ndarray
    """(n,) float32: how many times the size of its body to draw, the species' `scale` included."""
    color: np.ndarray
    """(n, 3) float32, sRGB from 0 to 1: the animal's main color."""
    kind: np.ndarray | None = None
    """(n,) uint8: which of `Group.bodies` it has."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray) -> "Poses":
        columns = (getattr(self, each.name) for each in fields(self))
        return Poses(*(None if column is None else column[rows] for column in columns))  # type: ignore[arg-type]
