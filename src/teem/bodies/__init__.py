"""From a body's settings to its pose table, by way of its body plan or the user's own model."""

from teem.bodies.catalog import pose_table
from teem.meshes.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE
from teem.meshes.control_points import bend
from teem.meshes.table import Coat, PosedMesh, PoseTable

__all__ = ["LIFT_OFF_PHASE", "TOUCHDOWN_PHASE", "Coat", "PoseTable", "PosedMesh", "bend", "pose_table"]
