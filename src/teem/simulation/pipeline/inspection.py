"""Why animals move as they do, for overlays and for tuning."""

import numpy as np

from teem.engine.runtime.table import Table
from teem.simulation.groups.state import GroupState
from teem.simulation.pipeline.pipeline import GroupPipeline
from teem.species.moving import locomotion_of


def targets(group: GroupState) -> np.ndarray:
    table = group.table
    if "target" not in table:
        return np.full((len(table), 3), np.nan)
    return np.where(table.by_id("has_target")[:, None], table.by_id("target"), np.nan)


def pulls(group: GroupState) -> np.ndarray:
    distances = np.linalg.norm(targets(group) - group.table.by_id("position"), axis=1)
    shares, cohorts = np.where(np.isnan(distances), 0, 1.0), group.table.by_id("cohort")
    for number, cohort in enumerate(group.cohorts):
        rows = (cohorts == number) & ~np.isnan(distances)
        shares[rows] = locomotion_of(cohort.scaled).pull_at(distances[rows])
    return shares


def forces(pipeline: GroupPipeline, table: Table) -> dict[str, np.ndarray]:
    """Each steering rule is run alone. A turn shows as the sideways push that would cause it."""
    wishes, count = next(iter(pipeline.cohorts)).near.resources.mover.wishes, len(table)
    *force, turn = sums = [each[:count] for each in wishes.asked]
    leftward = np.cross((0, 0, 1), table["velocity"]).astype(np.float32)
    # Some rules write to columns of their own.
    before = {name: table[name].copy() for name in table.columns}
    found: dict[str, np.ndarray] = {}
    for cohort in pipeline.cohorts:
        for index, behavior in enumerate(cohort.behaviors):
            cohort.steer_alone(index)
            asked = (np.column_stack(force) + leftward * turn[:, None])[table.rows_by_id]
            found[behavior.name] = found.get(behavior.name, 0) + asked
            for each in sums:
                each[:] = 0
    for name, values in before.items():
        table[name][:] = values
    return found
