"""The peer that teem is timed against: SciPy's k-d tree on all cores, and the three rules in NumPy."""

import numpy as np
from scipy.spatial import cKDTree

NEIGHBORS = 7
DT = 1 / 60


def baseline_tick(positions, velocities):
    """One tick of plain boids, with no terrain, flight model or animation. Returns the new state."""
    # An unbalanced tree is built in half the time and searched as fast, so it is the fairer peer.
    tree = cKDTree(positions, balanced_tree=False, compact_nodes=False)
    distances, rows = (found[:, 1:] for found in tree.query(positions, NEIGHBORS + 1, workers=-1))
    ways = positions[rows] - positions[:, None]
    separation = -(ways / np.maximum(distances, 1e-6)[..., None] ** 2).sum(axis=1)
    alignment = velocities[rows].mean(axis=1) - velocities
    cohesion = ways.mean(axis=1)
    velocities = velocities + (separation + alignment + cohesion) * DT
    return positions + velocities * DT, velocities
