"""Animals in a Panda3D or Ursina game."""

import importlib.util

from teem.errors import TeemError

if importlib.util.find_spec("panda3d") is None:
    raise TeemError("teem.adapters.panda3d needs Panda3D; install it with `pip install panda3d`")

from teem.adapters.panda3d.axes import to_engine, to_teem
from teem.adapters.panda3d.flock import Flock
from teem.adapters.panda3d.solids import solid_from

__all__ = ["Flock", "solid_from", "to_engine", "to_teem"]
