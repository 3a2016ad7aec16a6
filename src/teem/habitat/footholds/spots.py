"""Places that may become perches."""

from typing import NamedTuple

from teem.engine.runtime.lists import List
from teem.engine.vectors import Vec

KINDS = ("ledge", "ridge", "rail", "top", "plaza")
LEDGE, RIDGE, RAIL, TOP, PLAZA = range(len(KINDS))
UP = Vec(0.0, 0.0, 1.0)


class Foothold(NamedTuple):
    feet: Vec
    kind: int


Footholds = List[Foothold]
