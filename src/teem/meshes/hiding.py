"""The clip `hide`, toward which an animal is blended to vanish into a hole."""

import dataclasses

import numpy as np

from teem.meshes.table import PoseTable

_HIDDEN_SIZE = 0.001


def with_hide(table: PoseTable) -> PoseTable:
    """The table with one more clip: `idle`, shrunk to a speck on the ground under the nose."""
    idle = table.clip_index("idle")
    hole = np.array([table.levels[0].positions[idle, 0, :, 0].max(), 0, -table.foot_depth], np.float32)
    levels = tuple(
        dataclasses.replace(
            mesh,
            positions=np.concatenate([mesh.positions, hole + _HIDDEN_SIZE * mesh.positions[[idle]]]),
            normals=np.concatenate([mesh.normals, mesh.normals[[idle]]]),
        )
        for mesh in table.levels
    )
    return dataclasses.replace(table, clip_names=(*table.clip_names, "hide"), levels=levels)
