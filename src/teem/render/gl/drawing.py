"""Small steps that many painters take."""

from typing import Any

import numpy as np

DEPTH_ALWAYS = "1"
"""The depth test that everything passes, as moderngl spells it."""


def stream(buffer: Any, rows: np.ndarray) -> None:
    """Replace a dynamic buffer's contents, without waiting for the draws that read the old ones."""
    buffer.orphan(rows.nbytes)
    buffer.write(rows)


def draw_quads(vertex_array: Any, count: int = 1) -> None:
    """Draw instances of a quad, whose four corners the vertex shader makes."""
    vertex_array.render(vertex_array.ctx.TRIANGLE_STRIP, vertices=4, instances=count)
