"""Why animals move as they do, for overlays and for tuning."""

import numpy as np

from teem.behaviors.flocking import tasks_of
from teem.engine.runtime.rules import Pass
from teem.simulation.core import Core
from teem.simulation.herd import Herd


def targets(herd: Herd) -> np.ndarray:
    table = herd.table
    if "target" not in table:
        return np.full((len(table), 3), np.nan)
    return np.where(table.by_id("has_target")[:, None], table.by_id("target"), np.nan)


def pulls(herd: Herd) -> np.ndarray:
    distances = np.linalg.norm(targets(herd) - herd.table.by_id("position"), axis=1)
    shares, cohorts = np.where(np.isnan(distances), 0, 1.0), herd.table.by_id("cohort")
    for number, cohort in enumerate(herd.cohorts):
        if flutter := cohort.scaled.flutter:
            rows = (cohorts == number) & ~np.isnan(distances)
            shares[rows] = flutter.pull_at(distances[rows])
    return shares


def forces(core: Core, herd: Herd) -> dict[str, np.ndarray]:
    """Each steering rule is run alone. A turn shows as the sideways push that would cause it."""
    core.habitat.refresh()
    plans, table = core.plan(herd).cohorts, herd.table
    wishes, count = plans[0].context.wishes, len(table)
    asked_force, asked_turn = wishes.asked_force.reshape(-1, 3)[:count], wishes.asked_turn[:count]
    leftward = np.cross((0, 0, 1), table["velocity"]).astype(np.float32)
    # Some rules write to columns of their own.
    before = {name: table[name].copy() for name in table.columns}
    found: dict[str, np.ndarray] = {}
    for plan in plans:
        for name, steering in plan.near.steerings.items():
            Pass(tasks_of({name: steering}, plan.context)).run_blocks(plan.blocks(), core.threads)
            found[name] = (
                found.get(name, 0) + (asked_force + leftward * asked_turn[:, None])[table.rows_by_id]
            )
            asked_force[:], asked_turn[:] = 0, 0
    for name, values in before.items():
        table[name][:] = values
    return found
