"""The built-in bodies, by the name of their shape."""

import functools

from teem.bodies.bat import bat
from teem.bodies.bird import bird
from teem.bodies.table import PoseTable
from teem.simulation.body import Body

_BUILDERS = {"bird": bird, "bat": bat}


@functools.lru_cache(maxsize=32)
def pose_table(body: Body) -> PoseTable:
    """The body in every pose, at its true size. Equal bodies share one table."""
    return _BUILDERS[body.shape](body)
