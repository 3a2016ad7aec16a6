"""Generated cities: a grid of blocks, each of which depends only on the seed and its place in the grid."""

import random

import numpy as np

from teem.city_plan import CityPlan
from teem.engine.runtime.incremental import Incremental, finished
from teem.generators.city.block import Block
from teem.generators.city.commons import heliport, park, plaza
from teem.generators.city.downtown import offices
from teem.generators.city.suburb import houses

STYLES = ("downtown", "suburb")
USUAL_SIZE_M = 600.0
LEAST_SIZE_M, MOST_SIZE_M = 300.0, 3000.0

# The distances between the middles of streets, from west to east and from south to north.
_PITCHES_M = {"downtown": (100.0, 75.0), "suburb": (120.0, 75.0)}
_PITCH_SPREAD = 0.1
# The share of the blocks that each use has, and the fewest blocks.
_USES = {
    "downtown": {"park": (0.08, 1), "plaza": (0.06, 1), "heliport": (0.02, 1), "landing": (0.08, 3)},
    "suburb": {"park": (0.08, 1), "plaza": (0.03, 1), "heliport": (0.03, 2)},
}


def generate(style: str, seed: int, size: tuple[float, float]) -> CityPlan:
    """A city of this size, centered on the origin, with a plaza and a park at its middle."""
    rng = random.Random(f"{style} {seed}")
    x, y = (_street_lines(side, pitch, rng) for side, pitch in zip(size, _PITCHES_M[style], strict=True))
    keys = list(np.ndindex(len(x) - 1, len(y) - 1))
    middles = {(i, j): ((x[i] + x[i + 1]) / size[0], (y[j] + y[j + 1]) / size[1]) for i, j in keys}
    outwardness = {key: float(np.hypot(*middle)) for key, middle in middles.items()}
    first, second, *others = sorted(keys, key=outwardness.__getitem__)
    rng.shuffle(others)
    uses = {first: "plaza", second: "park"}
    for use, (share, fewest) in _USES[style].items():
        for _ in range(max(fewest, round(share * len(keys))) - (use in ("plaza", "park"))):
            uses[others.pop()] = use
    blocks = []
    for i, j in keys:
        block = Block((x[i], y[j], x[i + 1], y[j + 1]), f"{style} {seed} {i} {j}", style)
        finished(build_block(block, uses.get((i, j), "lots"), centrality=max(0.0, 1 - outwardness[i, j])))
        blocks.append(block.plan)
    return CityPlan.joined((-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2), blocks)


def build_block(block: Block, use: str, centrality: float) -> Incremental[None]:
    """Fill a block, taller where `centrality` nears 1. A "landing" is offices with a helipad on a roof."""
    block.lay_streets()
    if use in ("park", "plaza", "heliport"):
        {"park": park, "plaza": plaza, "heliport": heliport}[use](block)
    elif block.style == "downtown":
        offices(block, centrality, has_helipad=use == "landing")
    else:
        yield from houses(block)
    block.furnish_sidewalks(has_power_line=use != "heliport")


def _street_lines(side: float, pitch: float, rng: random.Random) -> list[float]:
    inner = side - 2 * Block.STREET_REACH_M
    widths = [1 + rng.uniform(-_PITCH_SPREAD, _PITCH_SPREAD) for _ in range(max(3, round(inner / pitch)))]
    return (np.cumsum([0, *widths]) / sum(widths) * inner - inner / 2).round(1).tolist()
