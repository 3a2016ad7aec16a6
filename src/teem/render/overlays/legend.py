"""The key to the overlays, in the picture's top left corner."""

from collections.abc import Sequence
from typing import NamedTuple

from teem.render.overlays.sketch import Color, Sketch, Style

# In pens.
_MARGIN, _PADDING, _ROW_HEIGHT, _LEAST_WIDTH, _GAP, _SWATCH, _VALUE_WIDTH = 12, 10, 20, 200, 8, 22, 52
_SWATCH_RADIUS = 3.5
_TITLE: Color = (0.66, 0.71, 0.8, 1.0)


class Row(NamedTuple):
    text: str
    value: str
    color: Color
    last_color: Color | None = None
    """The color at the end of the swatch, which starts with `color`."""
    share: float = 1.0
    """The swatch's length, as a share of its full length."""


class Card(NamedTuple):
    title: str
    rows: Sequence[Row]


def add_legend(sketch: Sketch, cards: Sequence[Card]) -> None:
    pen, measure = sketch.pen, sketch.width_of
    left = top = _MARGIN * pen
    inset, indent = left + _PADDING * pen, (_SWATCH + _GAP) * pen
    widths = [measure(card.title) for card in cards]
    widths += [indent + measure(row.text) + _VALUE_WIDTH * pen for card in cards for row in card.rows]
    width = max([*widths, _LEAST_WIDTH * pen])
    for title, rows in cards:
        height = ((len(rows) + 1) * _ROW_HEIGHT + _PADDING) * pen
        sketch.plate(left, top, width + 2 * _PADDING * pen, height)
        middle = top + (_PADDING + _ROW_HEIGHT) / 2 * pen
        sketch.write(title, inset, middle, _TITLE)
        for row in rows:
            middle += _ROW_HEIGHT * pen
            start = inset + _SWATCH_RADIUS * pen
            end = start + row.share * (_SWATCH - 2 * _SWATCH_RADIUS) * pen
            colors = (row.color, row.last_color or row.color)
            sketch.flat(Style.SPOT, (start, middle), (end, middle), _SWATCH_RADIUS * pen, colors)
            sketch.write(row.text, inset + indent, middle)
            if row.value:
                sketch.write(row.value, inset + width - measure(row.value), middle)
        top += height + _GAP * pen
