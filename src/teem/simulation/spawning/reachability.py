"""Telling open places from sealed ones, by a body-sized ball that bounces about at random."""

import math

from teem.behaviors.wayfinding import open_share
from teem.engine.native.marks import native
from teem.engine.random import random_vec, stream
from teem.engine.runtime.heap import Heap, Struct
from teem.engine.vectors import NOWHERE, Vec, dot, level, unit, widen
from teem.habitat.ground import has_surface, surface_height
from teem.locomotion.room import Room

_MOST_BOUNCES = 200
_STRIDE_IN_RADII = 100.0
_BALLS_FROM_ANCHOR = 32
_KEY = stream(0, "pockets")


class Reachability(Struct):
    """Accepts the places that are connected to the `anchor`, or if that is `NOWHERE`, to the open air."""

    room: Room
    anchor: Vec
    wants_open: bool

    @native
    def __init__(self, heap: Heap, room: Room, anchor: Vec) -> None:
        self.room, self.anchor, self.wants_open = room, NOWHERE, True
        if not math.isnan(anchor.x):
            is_open = False
            for ball in range(_BALLS_FROM_ANCHOR):
                is_open = is_open or self.accepts(anchor, ball)
            self.anchor, self.wants_open = anchor, is_open

    @native
    def accepts(self, place: Vec, ball: int) -> bool:
        """Each number for the `ball` gives it another way."""
        room, anchor = self.room, self.anchor
        space, radius = room.space, room.radius
        outward = Vec(0.0, 1.0, 0.0) if space.is_flat else Vec(0.0, 0.0, 1.0)
        for bounce in range(_MOST_BOUNCES):
            if not math.isnan(anchor.x) and room.clear_share(place, anchor - place, radius / 2) > 1:
                return True
            if room.clear_share(place, outward * max(room.open_from - dot(place, outward), 0.0), radius) > 1:
                return self.wants_open
            direction = widen(random_vec(_KEY, ball, bounce))
            move = unit(level(direction) if space.is_flat else direction) * (_STRIDE_IN_RADII * radius)
            share = min(open_share(space, place, move, radius), room.clear_share(place, move, radius))
            end = place + move * (0.8 * share)
            if not has_surface(space.ground) or end.z > surface_height(space.ground, end.x, end.y) + radius:
                place = end
        return False
