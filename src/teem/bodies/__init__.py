"""Meshes and deformers, baked to pose tables."""

from teem.bodies.catalog import pose_table
from teem.bodies.control_points import bend
from teem.bodies.table import PosedMesh, PoseTable

__all__ = ["PoseTable", "PosedMesh", "bend", "pose_table"]
