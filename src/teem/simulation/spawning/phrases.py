"""Places and lists of names, as pieces of a message in compiled code."""

import math
from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.kinds import U8s
from teem.engine.native.marks import native
from teem.engine.runtime.documents import Node
from teem.engine.runtime.text import Joined, write_real, write_text
from teem.engine.vectors import Vec

ALL_NAMES = -1


class Place(NamedTuple):
    """It is written without its z if that is NaN."""

    point: Vec

    def __add__(self, other: Any) -> Joined:
        return Joined(self, other)

    def spell(self, buffer: np.ndarray, at: int) -> int:
        return _write_place(buffer, at, self.point)


class Names(NamedTuple):
    texts: Node
    chosen: int
    """A bit for each text to write, or `ALL_NAMES`."""
    between: str

    def __add__(self, other: Any) -> Joined:
        return Joined(self, other)

    def spell(self, buffer: np.ndarray, at: int) -> int:
        return _write_names(buffer, at, self.texts, self.chosen, self.between)


@native
def _write_place(buffer: U8s, at: int, point: Vec) -> int:
    for axis in range(2 if math.isnan(point.z) else 3):
        at = write_real(buffer, write_text(buffer, at, ", " if axis else "("), point[axis])
    return write_text(buffer, at, ")")


@native
def _write_names(buffer: U8s, at: int, texts: Node, chosen: int, between: str) -> int:
    first = at
    for each in texts:
        if chosen & 1:
            at = write_text(buffer, write_text(buffer, at, between) if at > first else at, each.text())
        chosen >>= 1
    return at
