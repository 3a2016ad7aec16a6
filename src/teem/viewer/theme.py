"""The panel's font, spacing and colors."""

from importlib import resources

from imgui_bundle import imgui

TEXT = imgui.ImVec4(0.92, 0.93, 0.96, 1.0)
FAINT = imgui.ImVec4(0.6, 0.65, 0.73, 1.0)
ACCENT = imgui.ImVec4(1.0, 0.76, 0.3, 1.0)
ALARM = imgui.ImVec4(1.0, 0.42, 0.38, 1.0)
ALARM_GROUND = imgui.ImVec4(0.28, 0.06, 0.06, 0.94)
CHOSEN = imgui.ImVec4(0.22, 0.42, 0.68, 1.0)

_FONT_POINTS = 15.0
_GROUND = imgui.ImVec4(0.06, 0.07, 0.1, 0.92)
_WELL = imgui.ImVec4(1.0, 1.0, 1.0, 0.08)
_HOVERED = imgui.ImVec4(1.0, 1.0, 1.0, 0.18)
_COLORS = {
    "text": TEXT,
    "text_disabled": FAINT,
    "window_bg": _GROUND,
    "popup_bg": imgui.ImVec4(0.1, 0.11, 0.15, 0.98),
    "scrollbar_bg": imgui.ImVec4(0, 0, 0, 0),
    **dict.fromkeys(("frame_bg", "button", "header", "tab"), _WELL),
    **dict.fromkeys(("frame_bg_hovered", "button_hovered", "header_hovered", "separator"), _HOVERED),
    **dict.fromkeys(("frame_bg_active", "button_active", "header_active", "slider_grab"), CHOSEN),
    **dict.fromkeys(("check_mark", "slider_grab_active", "plot_histogram"), ACCENT),
}


def apply_theme(scale: float) -> None:
    font = resources.files("imgui_bundle") / "assets" / "fonts" / "Roboto" / "Roboto-Regular.ttf"
    if font.is_file():
        imgui.get_io().fonts.add_font_from_file_ttf(str(font), _FONT_POINTS)
    style = imgui.get_style()
    style.window_rounding, style.popup_rounding, style.frame_rounding, style.grab_rounding = 8, 6, 4, 3
    style.window_border_size, style.indent_spacing, style.scrollbar_size = 0, 9, 10
    style.window_padding, style.frame_padding = imgui.ImVec2(12, 10), imgui.ImVec2(7, 3)
    style.item_spacing = imgui.ImVec2(5, 5)
    style.separator_text_border_size, style.separator_text_padding = 1, imgui.ImVec2(0, 3)
    for name, color in _COLORS.items():
        style.set_color_(getattr(imgui.Col_, name).value, color)
    style.scale_all_sizes(scale)
    style.font_scale_dpi = scale


def em(count: float) -> float:
    """A length in lines of text, which follows the screen's scale."""
    return count * imgui.get_font_size()
