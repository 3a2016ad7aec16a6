"""The window: its OpenGL context, and its keys and mouse, which the panel has first call on."""

import ctypes
import string
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import glfw
import moderngl
import numpy as np
from imgui_bundle import imgui

from teem.errors import TeemError
from teem.viewer.theme import apply_theme

_OPENGL_VERSION = (3, 3)
_SOFTWARE_DRIVERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_CLICK_SLOP = 4.0  # points that the mouse may move during a click
_MINIMIZED_WAIT_S = 0.1
_NAMED_KEYS = {glfw.KEY_ESCAPE: "Esc", glfw.KEY_TAB: "Tab", glfw.KEY_F1: "F1"}
# By their place on the keyboard, whatever its layout: right, up and forward.
_MOVES = {
    **{glfw.KEY_D: (1, 0, 0), glfw.KEY_E: (0, 1, 0), glfw.KEY_W: (0, 0, 1)},
    **{glfw.KEY_A: (-1, 0, 0), glfw.KEY_Q: (0, -1, 0), glfw.KEY_S: (0, 0, -1)},
}
_EDITING_KEYS = {
    **{getattr(glfw, f"KEY_{name.upper()}"): name for name in string.ascii_lowercase},
    **{getattr(glfw, f"KEY_{name.upper()}"): name for name in ("backspace", "delete", "enter", "escape")},
    **{glfw.KEY_HOME: "home", glfw.KEY_END: "end", glfw.KEY_KP_ENTER: "keypad_enter"},
    **{glfw.KEY_LEFT: "left_arrow", glfw.KEY_RIGHT: "right_arrow"},
}
_MODIFIERS = {
    imgui.Key.mod_ctrl: (glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL),
    imgui.Key.mod_shift: (glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT),
    imgui.Key.mod_alt: (glfw.KEY_LEFT_ALT, glfw.KEY_RIGHT_ALT),
    imgui.Key.mod_super: (glfw.KEY_LEFT_SUPER, glfw.KEY_RIGHT_SUPER),
}


@dataclass
class Input:
    """What the user did to the picture since the last frame. Lengths are in window heights."""

    keys: list[str] = field(default_factory=list)
    turn: np.ndarray = field(default_factory=lambda: np.zeros(2))
    pan: np.ndarray = field(default_factory=lambda: np.zeros(2))
    wheel: float = 0.0
    click: np.ndarray | None = None
    """Where the click was, in shares of the width and the height from the top left."""
    move: np.ndarray = field(default_factory=lambda: np.zeros(3))
    is_hurried: bool = False


class Window:
    def __init__(self, size: tuple[int, int], other_cure: str) -> None:
        self._handle = _open(size, other_cure)
        try:
            self.gl = _context()
        except Exception as error:  # glcontext raises nothing more specific
            glfw.terminate()
            raise TeemError(f"{_no_opengl(str(error))} {other_cure}") from None
        # Pictures are made anew for each size and quality, and this lets the old ones be freed.
        self.gl.gc_mode = "context_gc"
        self.is_software = any(name in self.gl.info["GL_RENDERER"].lower() for name in _SOFTWARE_DRIVERS)
        self._gui = imgui.create_context()
        self._io = imgui.get_io()
        self._io.set_ini_filename("")
        # Where the framebuffer has more pixels than the window has points, those already do the scaling.
        pixels_per_point = self.pixels[0] / max(self._points[0], 1)
        apply_theme(glfw.get_window_content_scale(self._handle)[0] / (pixels_per_point or 1))
        imgui.backends.opengl3_init("#version 330 core")
        self.covered: list[tuple[float, float, float, float]] = []
        """The left, top, right and bottom of what the panel and its like cover."""
        self._input, self._title = Input(), ""
        self._cursor = np.array(glfw.get_cursor_pos(self._handle))
        self._moving: set[int] = set()
        self._held: int | None = None
        self._travel, self._is_repeat = 0.0, False
        glfw.set_key_callback(self._handle, self._on_key)
        glfw.set_char_callback(self._handle, self._on_character)
        glfw.set_cursor_pos_callback(self._handle, self._on_motion)
        glfw.set_mouse_button_callback(self._handle, self._on_button)
        glfw.set_scroll_callback(self._handle, self._on_wheel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        imgui.backends.opengl3_shutdown()
        imgui.destroy_context(self._gui)
        self.gl.gc_mode = None
        glfw.terminate()

    @property
    def is_open(self) -> bool:
        return not glfw.window_should_close(self._handle)

    @property
    def pixels(self) -> tuple[int, int]:
        return glfw.get_framebuffer_size(self._handle)

    def close(self) -> None:
        glfw.set_window_should_close(self._handle, True)

    def name(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._handle, title)

    def poll_input(self, wait: float = 0.0) -> Input:
        """`wait` is the longest that it sleeps until something happens, in seconds."""
        if glfw.get_window_attrib(self._handle, glfw.ICONIFIED):
            wait = _MINIMIZED_WAIT_S
        if wait:
            glfw.wait_events_timeout(wait)
        else:
            glfw.poll_events()
        inputs, self._input = self._input, Input()
        # A tap that was over within the frame still counts once.
        for key in self._moving:
            inputs.move += _MOVES[key]
        self._moving = set(filter(self._is_down, self._moving))
        inputs.is_hurried = self._is_down(*_MODIFIERS[imgui.Key.mod_shift])
        return inputs

    @contextmanager
    def frame(self, dt: float, picture: Any) -> Iterator[None]:
        """Show a texture, and over it the widgets that the block makes."""
        points, pixels = np.maximum(self._points, 1), self.pixels
        self._io.display_size = imgui.ImVec2(*points)
        self._io.display_framebuffer_scale = imgui.ImVec2(*(pixels / points))
        self._io.delta_time = max(dt, 1e-4)
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()
        self.covered.clear()
        if picture is not None:
            texture = imgui.ImTextureRef(picture.glo)
            imgui.get_background_draw_list().add_image(texture, imgui.ImVec2(0, 0), self._io.display_size)
        yield
        imgui.render()
        self.gl.screen.scissor = self.gl.screen.viewport = (0, 0, *pixels)
        self.gl.screen.use()
        self.gl.screen.clear(0.05, 0.06, 0.08, 1.0)
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        glfw.swap_buffers(self._handle)
        self._free_the_unused()

    def _free_the_unused(self) -> None:
        """Free unused objects as `gl.gc()` does, without tripping over those also released by hand."""
        while self.gl.objects:
            if not isinstance(unused := self.gl.objects.popleft(), moderngl.InvalidObject):
                unused.release()

    @property
    def _points(self) -> tuple[int, int]:
        return glfw.get_window_size(self._handle)

    @property
    def _is_over_widgets(self) -> bool:
        """ImGui's own answer is a frame late, which is too late for a quick click at a low frame rate."""
        x, y = self._cursor
        has_menu = imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)
        return has_menu or any(left <= x < right and top <= y < low for left, top, right, low in self.covered)

    def _is_down(self, *keys: int) -> bool:
        return any(glfw.get_key(self._handle, key) == glfw.PRESS for key in keys)

    def _on_key(self, _: Any, key: int, scancode: int, action: int, modifiers: int) -> None:
        self._is_repeat = action == glfw.REPEAT
        for modifier, keys in _MODIFIERS.items():
            self._io.add_key_event(modifier, self._is_down(*keys))
        if key in _EDITING_KEYS:
            self._io.add_key_event(getattr(imgui.Key, _EDITING_KEYS[key]), action != glfw.RELEASE)
        if action != glfw.PRESS:
            return
        if modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            self._input.keys.append(f"Ctrl+{(glfw.get_key_name(key, scancode) or '').upper()}")
        elif key in _NAMED_KEYS and not self._io.want_text_input:
            self._input.keys.append(_NAMED_KEYS[key])
        elif key in _MOVES and not self._io.want_text_input:
            self._moving.add(key)

    def _on_character(self, _: Any, code: int) -> None:
        if self._io.want_text_input:
            self._io.add_input_character(code)
        elif not self._is_repeat or chr(code) == ".":  # only stepping gains from a key that is held
            self._input.keys.append("Space" if chr(code) == " " else chr(code).upper())

    def _on_motion(self, _: Any, x: float, y: float) -> None:
        self._io.add_mouse_pos_event(x, y)
        step, self._cursor = np.array([x, y]) - self._cursor, np.array([x, y])
        if self._held is not None:
            self._travel += float(np.abs(step).sum())
            if self._travel > _CLICK_SLOP:
                drag = self._input.turn if self._held == glfw.MOUSE_BUTTON_LEFT else self._input.pan
                drag += step / max(self._points[1], 1)

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        if button <= glfw.MOUSE_BUTTON_MIDDLE:
            self._io.add_mouse_button_event(button, action == glfw.PRESS)
        if action == glfw.PRESS and not self._is_over_widgets:
            self._held, self._travel = button, 0.0
        elif action == glfw.RELEASE and button == self._held:
            if button == glfw.MOUSE_BUTTON_LEFT and self._travel <= _CLICK_SLOP:
                self._input.click = self._cursor / np.maximum(self._points, 1)
            self._held = None

    def _on_wheel(self, _: Any, across: float, along: float) -> None:
        if self._is_over_widgets:
            self._io.add_mouse_wheel_event(across, along)
        else:
            self._input.wheel += along


def _open(size: tuple[int, int], other_cure: str) -> Any:
    with warnings.catch_warnings(record=True) as faults:
        warnings.simplefilter("always")  # which is how glfw reports them
        if not glfw.init():
            raise TeemError(
                f"the display could not be opened ({_first(faults)}). "
                f"Check that DISPLAY names a running desktop. {other_cure}"
            )
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, _OPENGL_VERSION[0])
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, _OPENGL_VERSION[1])
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        glfw.window_hint(glfw.DEPTH_BITS, 0)
        glfw.window_hint(glfw.STENCIL_BITS, 0)
        handle = glfw.create_window(*size, "teem", None, None)
        if not handle:
            glfw.terminate()
            raise TeemError(f"{_no_opengl(_first(faults))} {other_cure}")
    glfw.make_context_current(handle)
    glfw.swap_interval(1)
    return handle


class _Loader:
    """Lets moderngl find OpenGL through GLFW, which knows whether this is GLX, EGL, WGL or CGL."""

    def load_opengl_function(self, name: str) -> int:
        return ctypes.cast(glfw.get_proc_address(name), ctypes.c_void_p).value or 0

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass

    def release(self) -> None:
        pass


def _context() -> Any:
    moderngl.init_context(_Loader())
    return moderngl.get_context()


def _first(faults: list[warnings.WarningMessage]) -> str:
    """The text of the first fault. Each reads as `(65550) b'X11: Failed to open display :9'`."""
    return str(faults[0].message).partition(" b")[2].strip("'\"") if faults else "no reason was given"


def _no_opengl(fault: str) -> str:
    cure = "Install your graphics card's driver."
    if sys.platform == "linux":
        cure = "On Debian or Ubuntu, run `sudo apt install libgl1 libglx-mesa0 libgl1-mesa-dri`."
    return f"the window needs OpenGL 3.3, which could not be started ({fault}). {cure}"
