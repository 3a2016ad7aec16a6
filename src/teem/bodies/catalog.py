"""From a body's settings to its pose table."""

import functools
import importlib
from pathlib import Path

from teem.bodies.model import baked
from teem.bodies.stored import StoredBody, stored_table
from teem.engine.disk_cache import cached
from teem.errors import TeemError
from teem.meshes.table import PoseTable
from teem.readers.rig import Rig
from teem.species.body import Body, spec_of
from teem.species.body_model import rig_of


def pose_table(body: Body) -> PoseTable:
    """The body in every pose, at its true size. Equal bodies share a table, until a model's file changes."""
    if isinstance(body, StoredBody):
        return stored_table(body)
    if body.model is None:
        return _table(body, None)
    try:
        return _table(body, rig_of(body.model))
    except TeemError as error:
        if Path(body.model.file).exists():
            raise
        raise TeemError(f"model: {error}, or draw the built-in body with group.set(model=None)") from None


@functools.lru_cache(maxsize=16)
def _table(body: Body, rig: Rig | None) -> PoseTable:
    return baked(body, body.model, rig) if body.model and rig else _built_in(body)


@cached
def _built_in(body: Body) -> PoseTable:
    return importlib.import_module(f"teem.body_plans.{body.shape}.mesh").pose_table(spec_of(body))
