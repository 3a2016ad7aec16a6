"""Which way of moving a species has."""

import numpy as np

from teem.behaviors.base import Context
from teem.engine.runtime.rules import Task
from teem.locomotion.carrying import carrying_task
from teem.locomotion.flight import flight_tasks
from teem.locomotion.flutter import flutter_tasks
from teem.locomotion.particle import particle_tasks
from teem.locomotion.swimming import swim_tasks
from teem.species.species import Species


def motion_tasks(species: Species, context: Context) -> list[Task]:
    """Those that move the body and, last, the one that animates it."""
    if (own := species.routine.motion(context)) is not None:
        return own
    body = species.flight, context.table, context.animals, context.wishes
    dt, seed, is_flat = context.dt, context.seed, context.space.is_flat
    if species.swim is not None:
        is_side_view = context.space.is_side_view
        return swim_tasks(species.swim, *body, dt=dt, seed=seed, is_flat=is_flat, is_side_view=is_side_view)
    if species.particle is not None:
        return particle_tasks(species.particle, *body, dt=dt, seed=seed, is_flat=is_flat)
    if species.flutter is not None:
        scale, up = species.scale, context.space.up
        return flutter_tasks(species.flutter, *body, dt=dt, seed=seed, scale=scale, is_flat=is_flat, up=up)
    return flight_tasks(*body, dt=dt, scale=species.scale, is_flat=is_flat)


def drifting_task(species: Species, context: Context) -> Task:
    """With the wind or the current."""
    is_carried = ~np.isin(context.state_names, species.routine.uncarried_states)
    carry = context.table, context.animals, context.nearby, context.flow, species.flight, is_carried
    return carrying_task(*carry, dt=context.dt, radius=context.radius, is_flat=context.space.is_flat)
