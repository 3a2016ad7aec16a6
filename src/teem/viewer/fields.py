"""A widget for each sort of setting."""

import math
import re
import tomllib
from collections.abc import Callable
from typing import Any

from imgui_bundle import imgui

from teem.viewer.outline import Entry
from teem.viewer.saving import toml_text
from teem.viewer.theme import ACCENT, FAINT, TEXT, em

_WIDGET_EMS = 7.0
_TOOLTIP_EMS = 22.0
_DRAG_RATE = 0.01  # of the value, for each point that the mouse moves
_LEAST_DRAG_SCALE = 0.1
_WIDEST_SLIDER = 720.0  # A wider range is only a guard, and most of a slider's length would go to waste.
_SLIDER_RANGE_IN_VALUES = 25.0
_DIGITS = 4
_COLOR = re.compile(r"#[0-9a-fA-F]{6}")


class Fields:
    """Shows entries, and calls `change(keys, value)` for those that the user edits."""

    def __init__(
        self, change: Callable[[tuple[str, ...], Any], None], is_edited: Callable[[tuple[str, ...]], bool]
    ) -> None:
        self._change, self._is_edited = change, is_edited
        self._sliders: dict[tuple[str, ...], bool] = {}

    def tree(self, entry: Entry, *, is_open: bool = False) -> None:
        if not entry.children:
            indent = imgui.get_tree_node_to_label_spacing()  # in line with the tables' names
            imgui.indent(indent)
            self.row(entry, _title(entry))
            imgui.unindent(indent)
            return
        # A behavior's weight is what is tuned most, so it shares the line with the behavior's name.
        weight = next((each for each in entry.children if each.keys[-1] == "weight"), None)
        flags = imgui.TreeNodeFlags_.frame_padding.value | is_open * imgui.TreeNodeFlags_.default_open.value
        is_edited = any(self._is_edited(leaf.keys) for leaf in entry.leaves())
        imgui.push_style_color(imgui.Col_.text.value, ACCENT if is_edited else TEXT)
        is_shown = imgui.tree_node_ex(_title(entry), flags)
        imgui.pop_style_color()
        tooltip(entry.about)
        if weight is not None:
            self._widget(weight)
        if is_shown:
            for child in entry.children:
                if child is not weight:
                    self.tree(child)
            imgui.tree_pop()

    def row(self, entry: Entry, title: str) -> None:
        imgui.align_text_to_frame_padding()
        imgui.text_colored(ACCENT if self._is_edited(entry.keys) else FAINT, title)
        tooltip(_explained(entry))
        self._widget(entry)

    def _widget(self, entry: Entry) -> None:
        imgui.same_line()
        spare = imgui.get_content_region_avail().x - em(_WIDGET_EMS)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
        imgui.set_next_item_width(-1)
        is_changed, value = self._edited(f"##{'.'.join(entry.keys)}", entry)
        if not imgui.is_item_active():
            tooltip(_explained(entry))
        if is_changed and value != entry.value:
            self._change(entry.keys, value)

    def _edited(self, name: str, entry: Entry) -> tuple[bool, Any]:
        value = entry.value
        if isinstance(value, bool):
            return imgui.checkbox(name, value)
        if entry.choices:
            is_changed, index = imgui.combo(name, entry.choices.index(value), [*map(str, entry.choices)])
            return is_changed, entry.choices[index]
        if isinstance(value, int | float):
            return self._number(name, entry)
        if isinstance(value, str) and _COLOR.fullmatch(value):
            return _color(name, value)
        return _typed(name, value)

    def _number(self, name: str, entry: Entry) -> tuple[bool, Any]:
        (low, high), value = entry.limits, entry.value
        shown = f"%.{_DIGITS}g {entry.unit.replace('%', '%%')}".strip()
        typing = imgui.SliderFlags_.no_round_to_format.value
        # Decided once, or the widget would turn into the other while it is dragged.
        fits = high - low <= min(_WIDEST_SLIDER, _SLIDER_RANGE_IN_VALUES * max(abs(value), 1))
        is_slider = self._sliders.setdefault(entry.keys, fits) and math.isfinite(high - low)
        if entry.is_whole:
            is_changed, value = imgui.drag_int(name, value, max(_DRAG_RATE * abs(value), 0.1))
            return is_changed, int(min(max(value, low), high))
        if is_slider:
            is_changed, value = imgui.slider_float(name, value, low, high, shown, typing)
        else:
            rate = _DRAG_RATE * max(abs(value), _LEAST_DRAG_SCALE)
            is_changed, value = imgui.drag_float(name, value, rate, 0, 0, shown, typing)
        # What is typed keeps all the digits that ImGui's float32 holds.
        digits = 6 if imgui.get_io().want_text_input else _DIGITS
        return is_changed, float(min(max(float(f"{value:.{digits}g}"), low), high))


def tooltip(text: str) -> None:
    if text and imgui.is_item_hovered(imgui.HoveredFlags_.delay_short.value) and imgui.begin_tooltip():
        imgui.push_text_wrap_pos(em(_TOOLTIP_EMS))
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def _title(entry: Entry) -> str:
    return entry.keys[-1].replace("_", " ")


def _explained(entry: Entry) -> str:
    low, high = entry.limits
    limits = [f"{word} {end:,g}" for word, end in (("from", low), ("to", high)) if math.isfinite(end)]
    facts = " ".join([*limits, entry.unit]).strip()
    return "\n".join(filter(None, (entry.about, ".".join(entry.keys) + (f": {facts}" if facts else ""))))


def _color(name: str, value: str) -> tuple[bool, str]:
    shares = [each / 255 for each in bytes.fromhex(value[1:])]
    is_changed, shares = imgui.color_edit3(name, shares, imgui.ColorEditFlags_.display_hex.value)
    return is_changed, "#" + bytes(round(255 * each) for each in shares[:3]).hex()


def _typed(name: str, value: Any) -> tuple[bool, Any]:
    """Anything else is typed as in a scene file. Text needs no quotes, and nothing means the default."""
    old = "" if value is None else value if isinstance(value, str) else toml_text(value)
    is_entered, text = imgui.input_text_with_hint(
        name, "automatic", old, imgui.InputTextFlags_.enter_returns_true.value
    )
    if not is_entered or text == old:
        return False, value
    try:
        return True, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return True, text.strip() or None
