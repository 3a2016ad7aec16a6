"""One body plan a folder, which is found by being here. The folder's name is the `shape` of a body.

Its `__init__.py` has a `PLAN`. Its `mesh.py` has `pose_table(body: BodySpec) -> PoseTable`, which builds
four levels of detail in every pose, and is imported only when a body is first drawn.
"""

import importlib
import pkgutil

from teem.body_plans.base import BodyPlan

DEFAULT_SHAPE = "bird"

_FOUND = {module.name for module in pkgutil.iter_modules(__path__) if module.ispkg}

BODY_PLANS: dict[str, BodyPlan] = {
    name: importlib.import_module(f"{__name__}.{name}").PLAN
    for name in (DEFAULT_SHAPE, *sorted(_FOUND - {DEFAULT_SHAPE}))
}
