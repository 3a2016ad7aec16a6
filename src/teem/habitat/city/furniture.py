"""Street furniture: what each kind collides as, and where birds sit on it.

A model faces +X and stands on the origin. `render.city.furniture` fits its looks to these measures.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from teem.city_plan import CityPlan
from teem.habitat.city.geometry import BLOCK_SIDES, HeightsAt, Spots, capsules, halved, joined, raised, shell
from teem.habitat.city.wires import CROSSARM_HEIGHT_M, CROSSARM_REACH_M, POLE_HEIGHT_M, poles_of
from teem.habitat.shapes import Pieces

Point = tuple[float, float, float]

HELIPAD_REACH_M, HELIPAD_HEIGHT_M, HELIPAD_DEPTH_M = 7.0, 0.2, 3.0


class Model(NamedTuple):
    perch_kind: str
    perches: tuple[Point, ...]
    blocks: tuple[tuple[Point, Point], ...] = ()
    """Solid boxes, each as its lowest and highest corner, in m."""
    rods: tuple[tuple[Point, Point, float], ...] = ()
    """Solid capsules, each as its ends and its radius, in m."""


MODELS = {
    "bench": Model(
        "bench",
        ((-0.26, -0.68, 0.88), (-0.26, 0, 0.88), (-0.26, 0.68, 0.88)),
        blocks=(((-0.23, -0.9, -0.2), (0.26, 0.9, 0.46)), ((-0.29, -0.9, -0.2), (-0.23, 0.9, 0.88))),
    ),
    "trash_can": Model("trash_can", ((0, 0, 1.05),), rods=(((0, 0, 0), (0, 0, 0.77), 0.28),)),
    "transformer": Model(
        "transformer", ((0, -0.35, 1.2), (0, 0.35, 1.2)), blocks=(((-0.5, -0.7, -0.2), (0.5, 0.7, 1.2)),)
    ),
    "news_rack": Model("news_rack", ((0, 0, 1.15),), blocks=(((-0.22, -0.26, -0.2), (0.22, 0.26, 1.15)),)),
    "letter_box": Model("mailbox", ((0, 0, 1.28),), blocks=(((-0.28, -0.28, -0.2), (0.28, 0.28, 1.28)),)),
    "mailbox": Model(
        "mailbox",
        ((0, 0, 1.3),),
        rods=(((0, 0, 0), (0, 0, 1.05), 0.06), ((-0.17, 0, 1.17), (0.17, 0, 1.17), 0.13)),
    ),
    "stop_sign": Model(
        "stop_sign",
        ((0.02, 0, 2.85),),
        blocks=(((-0.02, -0.38, 2.09), (0.06, 0.38, 2.85)),),
        rods=(((0, 0, 0), (0, 0, 2.1), 0.035),),
    ),
    "street_lamp": Model(
        "street_lamp",
        ((0, 0, 7.28), (1.85, 0, 7.52)),
        rods=(
            ((0, 0, 0), (0, 0, 7.2), 0.08),
            ((0, 0, 6.8), (1.5, 0, 7.4), 0.04),
            ((1.6, 0, 7.4), (2.1, 0, 7.4), 0.12),
        ),
    ),
    "park_lamp": Model(
        "street_lamp",
        ((0, 0, 4.2),),
        rods=(((0, 0, 0), (0, 0, 3.6), 0.06), ((0, 0, 3.75), (0, 0, 3.98), 0.22)),
    ),
    "pole": Model(
        "pole",
        ((0, 0, POLE_HEIGHT_M),),
        rods=(
            ((0, 0, 0), (0, 0, POLE_HEIGHT_M - 0.13), 0.13),
            ((0, -CROSSARM_REACH_M, CROSSARM_HEIGHT_M), (0, CROSSARM_REACH_M, CROSSARM_HEIGHT_M), 0.06),
        ),
    ),
    "helipad": Model(
        "helipad",
        ((0, 0, HELIPAD_HEIGHT_M),),
        blocks=(
            (
                (-HELIPAD_REACH_M, -HELIPAD_REACH_M, -HELIPAD_DEPTH_M),
                (HELIPAD_REACH_M, HELIPAD_REACH_M, HELIPAD_HEIGHT_M),
            ),
        ),
    ),
}


class Placings(NamedTuple):
    """All the copies of one model."""

    name: str
    positions: np.ndarray
    yaws: np.ndarray
    scales: np.ndarray

    def placed(self, points: np.ndarray) -> np.ndarray:
        """The model's (…, 3) points in every copy, as (copies, …, 3)."""
        x, y, z = points.reshape(-1, 3).T
        cosine, sine = np.cos(self.yaws)[:, None], np.sin(self.yaws)[:, None]
        turned = np.stack([x * cosine - y * sine, x * sine + y * cosine, z + 0 * sine], axis=-1)
        moved = turned * self.scales[:, None, None] + self.positions[:, None]
        return moved.reshape(len(moved), *points.shape)

    def pieces(self) -> Pieces:
        corners, radii, encloses = _pieces_of(self.name)
        return Pieces(
            self.placed(corners).reshape(-1, 3, 3),
            np.outer(self.scales, radii).ravel(),
            np.tile(encloses, len(self.scales)),
        )

    def spots(self) -> Spots:
        model = MODELS[self.name]
        return Spots(model.perch_kind, self.placed(np.array(model.perches, float)).reshape(-1, 3))


def placings_of(plan: CityPlan, ground: HeightsAt) -> Iterator[Placings]:
    """The copies of each model. Helipads come first, so that no other perch takes the place of theirs."""
    if plan.helipads:
        places, sites, heights = map(np.array, zip(*plan.helipads, strict=True))
        corners = places[:, None] + HELIPAD_REACH_M * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        levels = np.where(
            heights > 0, ground(sites) + heights, ground(corners.reshape(-1, 2)).reshape(-1, 4).max(1)
        )
        yield Placings("helipad", raised(places, levels), np.zeros(len(places)), np.ones(len(places)))
    rows: list[tuple[Any, ...]] = [(prop.kind, *prop.at, prop.yaw, 1.0) for prop in plan.props]
    rows += [("pole", *pole) for line in plan.power_lines for pole in poles_of(line).tolist()]
    names, numbers = np.array([row[0] for row in rows]), np.reshape([row[1:] for row in rows], (-1, 4))
    positions = raised(numbers[:, :2], ground(numbers[:, :2]))
    for name in MODELS:
        if len(rows) and (chosen := names == name).any():
            yield Placings(name, positions[chosen], numbers[chosen, 2], numbers[chosen, 3])


def block_corners(low: Point, high: Point) -> np.ndarray:
    """A box's (8, 3) corners, ordered for `BLOCK_SIDES`."""
    around = ((low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1]))
    return np.array([(x, y, z) for z in (low[2], high[2]) for x, y in around], float)


@cache
def _pieces_of(name: str) -> Pieces:
    model = MODELS[name]
    blocks = [shell(halved(block_corners(*block)[BLOCK_SIDES])) for block in model.blocks]
    rods = [capsules(np.array([start]), np.array([end]), radius) for start, end, radius in model.rods]
    return joined(blocks + rods)
