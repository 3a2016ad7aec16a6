"""How a world shows itself in a notebook, and how its animals look in a pack.

Drawing lies above the simulation, so it is plugged in from above.
"""

from collections.abc import Callable
from typing import Any

picture_of: Callable[[Any], bytes | None]
"""Gives a PNG of a world, or None if it can't be drawn. `teem/__init__.py` sets it."""
looks_of: Callable[..., dict[str, Any]]
"""Gives a body's part of a pack. `teem/__init__.py` sets it too."""
