"""Bridges and their ramps, as rows of blocks. They are drawn as they collide."""

from collections.abc import Sequence

import numpy as np
import shapely

from teem.city_plan import Deck
from teem.habitat.city.decks import THICKNESS_M
from teem.habitat.city.geometry import (
    BLOCK_SIDES,
    FOOTING_M,
    HeightsAt,
    Spots,
    along,
    halved,
    leftward,
    raised,
    shell,
)
from teem.habitat.shapes import Pieces

_PARAPET_HEIGHT_M, _PARAPET_WIDTH_M = 1.0, 0.25
_PIER_LENGTH_M, _PIER_WIDTH_SHARE = 1.2, 0.6
_PIER_DEPTH_M = 3.0  # deep enough to reach the bed of a city's own water
_LONGEST_MITER = 1.5


class Blocks:
    """The roadways, parapets and piers of decks. Each block is (8, 3) corners, ordered for `BLOCK_SIDES`."""

    def __init__(self, decks: Sequence[Deck], ground: HeightsAt) -> None:
        none = np.empty((0, 8, 3))
        parts = [(none, none, none), *(_blocks_of(deck, ground) for deck in decks)]
        self.roadways, self.parapets, self.piers = map(np.concatenate, zip(*parts, strict=True))
        self.kinds = np.repeat([each.kind for each in decks], [len(each.heights) - 1 for each in decks])
        """The kind of street on each roadway."""

    def pieces(self) -> Pieces:
        return shell(halved(np.concatenate([self.roadways, self.parapets, self.piers])[:, BLOCK_SIDES]))

    def spots(self, gap: float) -> Spots:
        tops = self.parapets[:, 4:]
        return Spots("bridge", along((tops[:, 0] + tops[:, 3]) / 2, (tops[:, 1] + tops[:, 2]) / 2, gap)[0])


def _blocks_of(deck: Deck, ground: HeightsAt) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    places, half = shapely.get_coordinates(deck.line), deck.width / 2
    levels = ground(places)
    tops = levels + deck.heights
    normals = leftward(places[:-1], places[1:])
    means = (np.vstack([normals[:1], normals]) + np.vstack([normals, normals[-1:]])) / 2
    left = means / np.maximum((means**2).sum(axis=1, keepdims=True), _LONGEST_MITER**-2)

    def strip(right_m: float, left_m: float, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        one, other = places + right_m * left, places + left_m * left
        outlines = np.stack([one[:-1], one[1:], other[1:], other[:-1]], axis=1)
        return _prisms(outlines, *(np.column_stack([z[:-1], z[1:], z[1:], z[:-1]]) for z in (low, high)))

    if deck.parapets is None:
        lowest = np.min([ground(places + side * half * left) for side in (-1, 0, 1)], axis=0)
        return strip(-half, half, lowest - FOOTING_M, tops), np.empty((0, 8, 3)), np.empty((0, 8, 3))
    edges = (-half - _PARAPET_WIDTH_M, -half), (half, half + _PARAPET_WIDTH_M)
    parapets = [
        strip(*edge, tops - THICKNESS_M, tops + _PARAPET_HEIGHT_M)[kept]
        for edge, kept in zip(edges, deck.parapets, strict=True)
    ]
    rows = np.array(deck.piers, int)
    aside = normals[np.minimum(rows, len(normals) - 1)]
    ahead, aside = aside[:, ::-1] * (1, -1) * _PIER_LENGTH_M / 2, aside * half * _PIER_WIDTH_SHARE
    outlines = places[rows, None] + np.stack(
        [-ahead - aside, ahead - aside, ahead + aside, aside - ahead], axis=1
    )
    piers = _prisms(outlines, levels[rows, None] - _PIER_DEPTH_M, tops[rows, None] - THICKNESS_M / 2)
    return strip(-half, half, tops - THICKNESS_M, tops), np.concatenate(parapets), piers


def _prisms(outlines: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.concatenate([raised(outlines, low), raised(outlines, high)], axis=1)
