"""How bridges look."""

import numpy as np

from teem.habitat.city.bridges import Blocks
from teem.habitat.city.geometry import BLOCK_SIDES, halved
from teem.render.city.faces import Finish, faces, rgb

_ASPHALT = "#646568"
_SURFACES = {"path": "#b0aca3", "trail": "#b9a887", "rail": "#857b70"}
_STONE = ("#b3aea3", Finish(0.14, 0.2, 1.6, 0.7))
_TOP = 4


def bridges(blocks: Blocks) -> np.ndarray:
    roadways = blocks.roadways[:, BLOCK_SIDES]
    others = np.concatenate([blocks.parapets, blocks.piers])[:, BLOCK_SIDES]
    colors = rgb(_SURFACES.get(kind, _ASPHALT) for kind in blocks.kinds).repeat(2, axis=0)
    return np.concatenate(
        [
            faces(halved(roadways[:, _TOP]), colors, Finish(0.13)),
            faces(halved(np.delete(roadways, _TOP, axis=1)), *_STONE),
            faces(halved(others), *_STONE),
        ]
    )
