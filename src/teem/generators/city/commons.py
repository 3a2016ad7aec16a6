"""The open blocks: parks, plazas and heliports."""

import math

import numpy as np
import shapely

from teem.city_plan import Area, Building, Helipad
from teem.generators.city.block import Block, middle_of, shrunk, sides_of

_TRAIL_WIDTH_M = 2.6
_GATE_M = 3.0
_TREE_GAP_M = 9.0
_APRON_RADIUS_M = 15.0
# The monument's tiers from the steps up to the obelisk, each as half its width and its top.
_MONUMENT_M = ((3.4, 0.35), (2.4, 0.7), (1.2, 2.6), (0.55, 10.0))
_MONUMENT_COLOR = "#cfc8b8"
_MONUMENT_BENCHES_M = 9.0


def park(block: Block) -> None:
    """A round walk about a lawn or a pond, with a gate in each side."""
    rng, (x, y), sides = block.rng, middle_of(block.lot), sides_of(block.lot)
    block.cover("park", block.lot)
    wide, deep = 0.27 * sides[0].length, 0.27 * sides[1].length
    turns = np.linspace(0, math.tau, 33)
    ring = np.column_stack([wide * np.cos(turns), deep * np.sin(turns)])
    block.pave("trail", _TRAIL_WIDTH_M, *(ring + np.array([x, y])))
    if block.has_ponds and rng.random() < 0.6:
        ripple = 0.62 + 0.07 * np.sin(3 * turns + rng.uniform(0, math.tau))
        block.plan.areas.append(Area("water", shapely.polygons((ring * ripple[:, None] + (x, y))[:-1])))
    kind, height = rng.choice((("hedge", 1.1), ("fence", 1.1), ("wall", 0.8)))
    color = "#2f3634" if kind == "fence" else block.barrier_color(kind)
    for index, side in enumerate(sides):
        half, to_ring = side.length / 2, sides[(index + 1) % 2].length / 2 - (wide if index % 2 else deep)
        block.pave("trail", _TRAIL_WIDTH_M, side.at(half), side.at(half, to_ring))
        for start, end in ((1.2, half - _GATE_M), (half + _GATE_M, side.length - 1.2)):
            block.enclose(kind, height, side.at(start, 0.6), side.at(end, 0.6), color=color)
        block.add("trash_can", side.at(half + 2.2, 3), side.facing)
        count = int((side.length - 10) / _TREE_GAP_M)
        for tree in range(count):
            along = 5 + (side.length - 10) * tree / count
            if abs(along - half) > 5 and rng.random() < 0.75:
                species = "conifer" if rng.random() < 0.15 else "broadleaf"
                block.plant(species, side.at(along, rng.uniform(4.5, 7)), 8, 13)
    for step in range(12):
        turn = (step + 0.5) * math.tau / 12
        at = x + (wide + 2.2) * math.cos(turn), y + (deep + 2.2) * math.sin(turn)
        inward = math.atan2(-wide * math.sin(turn), -deep * math.cos(turn))
        block.add("park_lamp" if step % 3 == 1 else "bench", at, inward)


def plaza(block: Block) -> None:
    """Open paving, with benches, lamps, low walls and a few trees around a monument."""
    block.cover("plaza", block.lot)
    _monument(block)
    for side in sides_of(shrunk(block.lot, 4)):
        bays = max(2, round(side.length / 16))
        for bay in range(bays):
            start, width = side.length * bay / bays, side.length / bays
            block.add("park_lamp", side.at(start, 0), side.facing)
            middle = start + width / 2
            if bay % 2:
                block.plant("broadleaf", side.at(middle, 0), 7, 9)
                block.add("trash_can", side.at(middle + 4.5, 1), side.facing)
                continue
            kind, height = block.rng.choice((("wall", 0.7), ("hedge", 0.9)))
            block.enclose(kind, height, side.at(middle - 4, -1), side.at(middle + 4, -1))
            for along in (middle - 2, middle + 2):
                block.add("bench", side.at(along, 1.2), side.facing + math.pi)
    south = sides_of(block.lot)[0]
    block.add("transformer", south.at(1.2, 1.2), south.facing)
    for rack in range(3):
        block.add("news_rack", south.at(south.length - 6 - 0.7 * rack, 1), south.facing)
    block.add("letter_box", south.at(south.length - 10, 1), south.facing)


def heliport(block: Block) -> None:
    """A pad on an apron, in a fenced lawn."""
    x, y = middle = middle_of(block.lot)
    south, *_ = sides = sides_of(shrunk(block.lot, 0.6))
    block.cover("lawn", block.lot)
    block.plan.areas.append(Area("parking", shapely.Point(middle).buffer(_APRON_RADIUS_M, quad_segs=6)))
    block.pave("path", 4.0, (x, block.lot[1]), (x, y - _APRON_RADIUS_M + 0.5))
    block.plan.helipads.append(Helipad(middle, middle))
    corners = [side.start for side in (*sides[1:], south)]
    gate = south.at(south.length / 2 + _GATE_M), south.at(south.length / 2 - _GATE_M)
    block.enclose("fence", 1.4, gate[0], *corners, gate[1], color="#8d9496")
    block.add("transformer", south.at(4, 3), south.facing)


def _monument(block: Block) -> None:
    x, y = middle = middle_of(block.lot)
    base = 0.0
    for reach, top in _MONUMENT_M:
        outline, has_tip = shapely.box(*shrunk((x, y, x, y), -reach)), top == _MONUMENT_M[-1][1]
        roof = "pyramidal" if has_tip else "flat"
        block.plan.buildings.append(
            Building(
                outline, middle, top, base, roof, float(has_tip), "plain", _MONUMENT_COLOR, _MONUMENT_COLOR
            )
        )
        base = top
    for side in sides_of(shrunk((x, y, x, y), -_MONUMENT_BENCHES_M)):
        block.add("park_lamp", side.at(0), side.facing)
        for along in (3.5, side.length - 3.5):
            block.add("bench", side.at(along), side.facing + math.pi)
