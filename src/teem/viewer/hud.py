"""The text over the picture: the status, notices, errors, progress and the keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from imgui_bundle import imgui

from teem.viewer.background import BackgroundTask
from teem.viewer.commands import CAMERAS, GESTURES, OVERLAY_SWITCHES, TIME, WINDOW, Command
from teem.viewer.theme import ACCENT, ALARM, ALARM_GROUND, FAINT, TEXT, em
from teem.viewer.window import Window

MARGIN_EMS = 0.7
_TEXT_EMS = 38.0
_PROGRESS_EMS = 24.0
_KEY_EMS, _HELP_COLUMN_EMS = 5.2, 19.0
_FLAGS = (
    imgui.WindowFlags_.no_decoration.value
    | imgui.WindowFlags_.no_move.value
    | imgui.WindowFlags_.no_saved_settings.value
    | imgui.WindowFlags_.no_focus_on_appearing.value
)


@contextmanager
def box(
    window: Window,
    name: str,
    at: tuple[float, float],
    pivot: tuple[float, float],
    size: tuple[float, float] | None = None,
) -> Iterator[None]:
    """`pivot` says which of its points lies `at`, in shares of its size. By default it fits its contents."""
    imgui.set_next_window_pos(imgui.ImVec2(*at), imgui.Cond_.always.value, imgui.ImVec2(*pivot))
    if size:
        imgui.set_next_window_size(imgui.ImVec2(*size))
    imgui.begin(name, None, _FLAGS | (0 if size else imgui.WindowFlags_.always_auto_resize.value))
    yield
    corner, extent = imgui.get_window_pos(), imgui.get_window_size()
    window.covered.append((corner.x, corner.y, corner.x + extent.x, corner.y + extent.y))
    imgui.end()


def show_status(window: Window, status: str, notice: str, *, is_alarming: bool, is_recording: bool) -> None:
    margin, room = em(MARGIN_EMS), imgui.get_io().display_size
    with box(window, "status", (margin, room.y - margin), (0, 1)):
        if notice:
            _wrapped(notice, ALARM if is_alarming else ACCENT, room.x / 2)
        imgui.text_colored(ALARM if is_recording else TEXT, status)
        imgui.same_line()
        imgui.text_colored(FAINT, "   H shows the keys")


def show_error(window: Window, error: str, width: float) -> None:
    imgui.push_style_color(imgui.Col_.window_bg.value, ALARM_GROUND)
    with box(window, "error", (width / 2, em(MARGIN_EMS)), (0.5, 0)):
        _wrapped(error, TEXT, width - em(4))
        _wrapped("The old world runs on. Save the file again to retry.", ALARM, width - em(4))
    imgui.pop_style_color()


def show_progress(window: Window, task: BackgroundTask, width: float) -> None:
    with box(window, "progress", (width / 2, imgui.get_io().display_size.y / 2), (0.5, 0.5)):
        imgui.text(f"{task.title}…")
        # A negative share is ImGui's bar for work of unknown length.
        imgui.progress_bar(-imgui.get_time() / 2, imgui.ImVec2(em(_PROGRESS_EMS), em(0.4)), "")
        if task.is_compiling:
            imgui.text_colored(FAINT, f"Compiling for this machine, which happens once: {task.seconds:.0f} s")


def show_help(window: Window, width: float) -> None:
    overlays = {each.keys[0]: name.replace("_", " ").capitalize() for name, each in OVERLAY_SWITCHES.items()}
    columns = (
        {"Camera": GESTURES | _keys(CAMERAS), "Time": _keys(TIME)},
        {"Window": _keys(WINDOW), "Overlays": overlays},
    )
    with box(window, "help", (width / 2, imgui.get_io().display_size.y / 2), (0.5, 0.5)):
        for sections in columns:
            imgui.begin_group()
            for title, keys in sections.items():
                imgui.dummy(imgui.ImVec2(em(_HELP_COLUMN_EMS), em(0.1)))
                imgui.text_colored(FAINT, title.upper())
                for key, about in keys.items():
                    imgui.text_colored(ACCENT, key)
                    imgui.same_line(em(_KEY_EMS))
                    imgui.text(about)
            imgui.end_group()
            imgui.same_line()


def _keys(commands: Mapping[str, Command]) -> dict[str, str]:
    return {command.keys[0]: command.about for command in commands.values()}


def _wrapped(text: str, color: imgui.ImVec4, width: float) -> None:
    imgui.push_text_wrap_pos(max(min(em(_TEXT_EMS), width), em(8)))
    imgui.text_colored(color, text)
    imgui.pop_text_wrap_pos()
