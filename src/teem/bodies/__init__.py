"""Meshes and deformers, baked to pose tables."""

from teem.bodies.catalog import pose_table
from teem.bodies.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE
from teem.bodies.control_points import bend
from teem.bodies.table import Coat, PosedMesh, PoseTable

__all__ = ["LIFT_OFF_PHASE", "TOUCHDOWN_PHASE", "Coat", "PoseTable", "PosedMesh", "bend", "pose_table"]
