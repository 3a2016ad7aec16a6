"""An OpenGL context that needs no window or display."""

import sys
from typing import Any

from teem.errors import TeemError

_OPENGL_VERSION = 330
_MOST_EGL_DEVICES = 8

_LINUX_CURE = (
    "On Debian or Ubuntu, run `sudo apt install libegl1 libgl1 libgl1-mesa-dri`; "
    "on Fedora, `sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers`. "
    "These need no graphics card or display."
)
_OTHER_CURE = "Install your graphics card's driver, or Mesa's software driver on a machine that has none."


def open_context() -> Any:
    """A new `moderngl.Context`, or a `TeemError` that says what to install."""
    try:
        import moderngl
    except ImportError as error:
        raise TeemError(f"drawing needs moderngl ({error}); run `pip install moderngl`") from None
    faults = []
    for options in _ways_to_open():
        try:
            return moderngl.create_context(require=_OPENGL_VERSION, standalone=True, **options)
        except Exception as error:  # glcontext raises nothing more specific
            faults.append(str(error))
    cure = _LINUX_CURE if sys.platform == "linux" else _OTHER_CURE
    raise TeemError(
        f"drawing needs OpenGL 3.3, which could not be started ({faults[0]}). {cure} "
        "Simulating and baking work without it."
    )


def _ways_to_open() -> list[dict[str, Any]]:
    if sys.platform != "linux":
        return [{}]
    # The first device may be a card that this user can't open, with the software driver listed after it.
    egl = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    return [egl | {"device_index": index} for index in range(_MOST_EGL_DEVICES)]
