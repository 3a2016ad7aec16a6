"""An OpenGL context that needs no window or display."""

import contextlib
import sys
import types
from collections.abc import Iterator
from typing import Any

from teem.errors import TeemError
from teem.render.gl.host_context import host_context_kept

_OPENGL_VERSION = 330
_MOST_EGL_DEVICES = 8

_LINUX_CURE = (
    "On Debian or Ubuntu, run `sudo apt install libegl1 libgl1 libgl1-mesa-dri`; "
    "on Fedora, `sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers`. "
    "These need no graphics card or display."
)
_OTHER_CURE = "Install your graphics card's driver, or Mesa's software driver on a machine that has none."


def open_context() -> Any:
    """A new `moderngl.Context` that is current, or a `TeemError` that says what to install."""
    try:
        import moderngl
    except ImportError as error:
        raise TeemError(f"drawing needs moderngl ({error}); run `pip install moderngl`") from None
    faults = []
    # What `moderngl.get_context()` gives the host. Opening a context replaces it.
    store = getattr(moderngl, "_store", types.SimpleNamespace(default_context=None))
    hosts = store.default_context
    for options in _ways_to_open():
        try:
            gl = moderngl.create_context(require=_OPENGL_VERSION, standalone=True, **options)
            store.default_context = hosts
            return gl
        except Exception as error:  # glcontext raises nothing more specific
            faults.append(str(error))
    cure = _LINUX_CURE if sys.platform == "linux" else _OTHER_CURE
    raise TeemError(
        f"drawing needs OpenGL 3.3, which could not be started ({faults[0]}). {cure} "
        "Simulating and baking work without it."
    )


def open_context_aside() -> Any:
    """As `open_context`, but the thread keeps the context that it has. Use the new one with `current`."""
    with host_context_kept(), open_context() as gl:
        return gl


@contextlib.contextmanager
def current(gl: Any) -> Iterator[None]:
    with host_context_kept(), gl:
        yield


def close_context(gl: Any) -> None:
    """Close a context, which frees all that was uploaded to it."""
    with host_context_kept():
        gl.release()


def _ways_to_open() -> list[dict[str, Any]]:
    if sys.platform != "linux":
        return [{}]
    # The first device may be a card that this user can't open, with the software driver listed after it.
    egl = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    return [egl | {"device_index": index} for index in range(_MOST_EGL_DEVICES)]
