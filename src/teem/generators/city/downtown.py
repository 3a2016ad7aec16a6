"""A block of offices."""

import shapely

from teem.city_plan import Building, Helipad, Place, Rectangle
from teem.generators.city.block import Block, middle_of, shrunk

_STORY_M = 3.6
_LOT_WIDTH_M = 27.0
_LEAST_TOWER_WIDTH_M = 14.0
# No higher neighbor can then stand within 12 m of the pad's middle.
_HELIPAD_LOT_WIDTH_M = 36.0
_HELIPAD_ROOF_WIDTH_M = 26.0
_COLORS = {
    "masonry": ("#b9775a", "#a2604a", "#d8c7a6", "#cdb48e", "#e0d9c8", "#b3aa9c", "#8f5a48"),
    "ribbon": ("#e2dfd6", "#c9c4b8", "#d6c9b0", "#9b9c9c"),
    "glass": ("#5f8aa8", "#4f7f8a", "#7d9bb3", "#46627f", "#6f9a98"),
}
_ROOF_COLORS = ("#85837f", "#6e6e70", "#9a968c", "#7c7670")
_PLANT_ROOM_COLORS = ("#b4b6b6", "#9a9da0", "#c4c0b4")


def offices(block: Block, centrality: float, has_helipad: bool) -> None:
    rng, (west, south, east, north) = block.rng, block.lot
    if has_helipad:
        lot = (west, south, west + _HELIPAD_LOT_WIDTH_M, north)
        _office(block, lot, round(rng.uniform(12, 18) + 16 * centrality), has_helipad=True)
        west = lot[2] + 4
    count = max(1, round((east - west) / _LOT_WIDTH_M))
    cuts = [west + (east - west) * (index + rng.uniform(-0.15, 0.15)) / count for index in range(1, count)]
    for left, right in zip([west, *cuts], [*cuts, east], strict=True):
        right -= rng.choice((0, 0, 4)) * (right < east)  # an alley
        middle = south + (north - south) * rng.uniform(0.42, 0.58)
        if rng.random() < 0.15 + 0.4 * centrality:
            _office(block, (left, south, right, north), round(rng.uniform(6, 12 + 30 * centrality)))
            continue
        for lot in ((left, south, right, middle - rng.choice((0, 3))), (left, middle, right, north)):
            _office(block, lot, round(rng.uniform(3, 6 + 8 * centrality)))


def _office(block: Block, lot: Rectangle, stories: int, has_helipad: bool = False) -> None:
    """Add an office building, in tiers that step back as they rise."""
    rng, site = block.rng, middle_of(lot)
    facades = ("masonry",) * 3 + ("ribbon",) if stories < 12 else ("masonry", "ribbon", "glass", "glass")
    facade = rng.choice(facades)
    looks = {"facade": facade, "color": rng.choice(_COLORS[facade]), "roof_color": rng.choice(_ROOF_COLORS)}
    shares = (1.0,) if stories < 8 else (0.3, 1.0) if stories < 18 else (0.18, rng.uniform(0.6, 0.8), 1.0)
    narrowest = _HELIPAD_ROOF_WIDTH_M if has_helipad else _LEAST_TOWER_WIDTH_M
    base = 0.0
    for share in shares:
        if base:
            west, south, east, north = lot
            across = max(0, min(rng.uniform(2, 3.5), (east - west - narrowest) / 2))
            along = max(0, min(rng.uniform(3, 7), (north - south - narrowest) / 2))
            lot = west + across, south + along, east - across, north - along
        top = round(stories * share) * _STORY_M + 1
        block.plan.buildings.append(Building(shapely.box(*lot), site, top, base, **looks))  # type: ignore[arg-type]
        base = top
    if has_helipad:
        block.plan.helipads.append(Helipad(site, site, base))
    else:
        _plant_rooms(block, shrunk(lot, 2.5), site, base)


def _plant_rooms(block: Block, roof: Rectangle, site: Place, base: float) -> None:
    """Add a stairhead on one half of the roof, and an air conditioner on the other."""
    rng, (west, south, east, north) = block.rng, roof
    middle = (south + north) / 2
    halves = rng.sample([(south, middle - 0.5), (middle + 0.5, north)], 2)
    for (low, high), (width, depth, height) in zip(halves, ((6.0, 4.0, 3.0), (3.0, 2.0, 1.4)), strict=True):
        if east - west > width and high - low > depth:
            x, y, color = (
                rng.uniform(west, east - width),
                rng.uniform(low, high - depth),
                rng.choice(_PLANT_ROOM_COLORS),
            )
            outline = shapely.box(x, y, x + width, y + depth)
            block.plan.buildings.append(
                Building(outline, site, base + height, base, facade="plain", color=color, roof_color=color)
            )
