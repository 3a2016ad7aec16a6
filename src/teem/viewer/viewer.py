"""The viewer's loop: read the input, advance the world, paint it, and show the widgets."""

import functools
import time
from collections.abc import Callable

from imgui_bundle import imgui

from teem.errors import TeemError
from teem.viewer import hud
from teem.viewer.commands import BY_KEY, COMMANDS
from teem.viewer.panel import WIDTH_EMS, Panel
from teem.viewer.recorder import FPS
from teem.viewer.theme import em
from teem.viewer.viewport import Viewport
from teem.viewer.window import Input

_LOADING_FRAME_S = 0.1  # leaves the processor to the loading
_IDLE_FRAME_S = 1 / 30
_FRAME_TIME_MEMORY = 0.9


class Viewer:
    def __init__(self, viewport: Viewport) -> None:
        self._viewport, self._window, self._session = viewport, viewport.window, viewport.session
        self._panel = Panel(viewport)
        self._frame_time = 0.0

    def run(self) -> None:
        viewport = self._viewport
        self._session.load()
        last = time.monotonic()
        try:
            while self._window.is_open:
                is_loaded = self._session.is_loaded
                inputs = self._window.poll_input(
                    _IDLE_FRAME_S * viewport.is_idle if is_loaded else _LOADING_FRAME_S
                )
                dt, last = time.monotonic() - last, time.monotonic()
                self._session.poll()
                if self._session.is_loaded:
                    self._frame(inputs, dt)
                else:
                    self._splash(inputs, dt)
        finally:
            if viewport.recorder:
                viewport.toggle_recording()

    def _splash(self, inputs: Input, dt: float) -> None:
        if set(inputs.keys) & set(COMMANDS["quit"].keys):
            self._window.close()
        self._window.name(f"teem: {self._session.name} | loading")
        with self._window.frame(dt, None):
            if self._session.task:
                hud.show_progress(self._window, self._session.task, imgui.get_io().display_size.x)

    def _frame(self, inputs: Input, dt: float) -> None:
        viewport = self._viewport
        viewport.adopt_world()
        viewport.steer(inputs, dt)
        for action in self._panel.take_actions():
            self._guarded(action)
        for key in filter(BY_KEY.__contains__, inputs.keys):
            self._guarded(functools.partial(BY_KEY[key].run, viewport))
            viewport.adopt_world()
        viewport.adopt_world()
        if not self._guarded(lambda: self._session.advance(1 / FPS if viewport.recorder else dt)):
            self._session.is_paused = True
        viewport.paint()
        if notice := self._session.notice:
            self._session.notice = None
            viewport.notify(notice)
        self._frame_time = dt + _FRAME_TIME_MEMORY * ((self._frame_time or dt) - dt)
        with self._window.frame(dt, viewport.compositor.texture):
            self._show_widgets()
        self._window.name(self._title())

    def _show_widgets(self) -> None:
        viewport, window, session = self._viewport, self._window, self._session
        width = imgui.get_io().display_size.x - viewport.shows_panel * em(WIDTH_EMS + hud.MARGIN_EMS)
        if viewport.shows_panel:
            self._panel.show()
        pace = [] if session.is_paused else [f"{1 / max(self._frame_time, 1e-3):.0f} fps"]
        status = "  ·  ".join([f"{session.world.time:.2f} s", *self._status_parts(), *pace])
        hud.show_status(
            window,
            status,
            viewport.notice,
            is_alarming=viewport.is_alarming,
            is_recording=bool(viewport.recorder),
        )
        if session.error:
            hud.show_error(window, session.error, width)
        if session.task:
            hud.show_progress(window, session.task, width)
        if viewport.shows_help:
            hud.show_help(window, width)

    def _status_parts(self) -> list[str]:
        viewport, session = self._viewport, self._session
        followed = viewport.navigation.controller.followed
        parts = [
            "paused" * session.is_paused,
            f"speed × {session.speed:g}" * (session.speed != 1),
            f"following {followed.group.name} {followed.id}"
            if followed
            else f"{viewport.navigation.mode} camera",
            "recording" * bool(viewport.recorder),
        ]
        return list(filter(None, parts))

    def _title(self) -> str:
        session = self._session
        parts = [
            f"teem: {session.name}{'*' * bool(session.unsaved)}",
            *self._status_parts(),
            f"tick {session.world.tick}" * session.is_paused,
            "error in the scene file" * bool(session.error),
        ]
        return " | ".join(filter(None, parts))

    def _guarded(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except TeemError as error:
            self._viewport.notify(str(error), is_alarming=True)
            return False
        return True
