"""A block of houses, in two rows that stand back to back."""

from teem.city_plan import Building
from teem.engine.runtime.incremental import Incremental
from teem.generators.city.block import Block, Side, sides_of

_LOT_WIDTH_M = 21.0
_STORY_M = 2.9
_GARAGE_WIDTH_M, _GARAGE_DEPTH_M = 3.8, 6.5
_WALL_COLORS = ("#ece6d6", "#e3d3a8", "#b7c7cf", "#c5cdb4", "#b56f55", "#f0ede6", "#d9b99b", "#8fa3b3")
_ROOF_COLORS = ("#9c5540", "#595c63", "#6e5648", "#a8674a", "#4c5057", "#7b7770")
_FRONTS = (("fence", 1.0), ("fence", 1.0), ("hedge", 1.2), ("hedge", 1.0), ("wall", 0.8), ("", 0.0))


def houses(block: Block) -> Incremental[None]:
    block.cover("lawn", block.lot)
    south, east, north, west = sides_of(block.lot)
    depth = east.length / 2
    block.enclose("fence", 1.6, east.at(depth, 0.6), west.at(depth, 0.6), color="#a8865c")
    for side in (south, north):
        count = round(side.length / _LOT_WIDTH_M)
        for index in range(count):
            width = side.length / count
            _home(block, Side(side.at(index * width), side.facing, width), depth)
            if index:
                kind, height = block.rng.choice((("fence", 1.3), ("hedge", 1.5)))
                block.enclose(kind, height, side.at(index * width, 7), side.at(index * width, depth - 0.1))
        yield


def _home(block: Block, lot: Side, depth: float) -> None:
    rng = block.rng
    width = min(rng.uniform(9.5, 12.5), lot.length - _GARAGE_WIDTH_M - 4)
    left = rng.uniform(2, lot.length - width - _GARAGE_WIDTH_M - 2)
    right, front = left + width, rng.uniform(5.5, 7.5)
    back = front + rng.uniform(7.5, 9)
    site, eaves = lot.at(left + width / 2, front), rng.choice((1, 2, 2)) * _STORY_M + 0.3
    rise, colors = rng.uniform(2.2, 3.0), (rng.choice(_WALL_COLORS), rng.choice(_ROOF_COLORS))
    roof, ridge = rng.choice(("gabled", "gabled", "hipped")), (front + back) / 2
    garage = lot.box(right, right + _GARAGE_WIDTH_M, front + 1, front + 1 + _GARAGE_DEPTH_M)
    chimney = lot.box(left + 0.3 * width, left + 0.3 * width + 0.7, ridge + 0.9, ridge + 1.6)
    block.plan.buildings += [
        Building(lot.box(left, right, front, back), site, eaves + rise, 0, roof, rise, "house", *colors),
        Building(garage, site, 3.9, 0, "gabled", 1.2, "garage", *colors),
        Building(chimney, site, eaves + rise + 0.5, eaves, "flat", 0, "plain", "#96604c", "#4a4442"),
    ]
    drive = right + _GARAGE_WIDTH_M / 2
    block.driveways.append(lot.at(drive))
    block.pave("path", 3.0, lot.at(drive, -0.5), lot.at(drive, front + 1))
    block.pave("path", 1.1, lot.at(drive, front - 1.2), lot.at(left + width / 2, front - 1.2), site)
    block.add("mailbox", lot.at(drive - 2.1, -0.45), lot.facing)
    if rng.random() < 0.4:
        block.add("trash_can", lot.at(drive + 2.1, 2.0), lot.facing)
    kind, height = rng.choice(_FRONTS)
    if kind:
        block.enclose(kind, height, lot.at(0.3, 0.6), lot.at(drive - 1.8, 0.6))
    if rng.random() < 0.6:
        block.plant("bush", lot.at(left + 1.2, front - 1.5), 0.9, 1.4)
    if rng.random() < 0.8:
        place = lot.at(rng.uniform(4.5, lot.length - 4.5), rng.uniform(back + 4.5, max(depth - 3, back + 5)))
        block.plant(rng.choice(("broadleaf", "broadleaf", "conifer")), place, 7, 11)
