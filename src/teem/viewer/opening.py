"""Checking what `view` is asked for, and opening the window."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from teem.errors import TeemError
from teem.files import PathLike
from teem.render.overlays.marks import checked_overlays
from teem.render.quality import checked_quality
from teem.render.renderer import DEFAULT_SIZE, checked_size
from teem.simulation.view import checked_camera
from teem.simulation.world import World
from teem.typos import checks_keywords
from teem.viewer.session import Session

WITHOUT_A_WINDOW = "`teem render SCENE -o flock.mp4` needs no window."


@checks_keywords
def view(
    scene: PathLike | World,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    quality: str | None = None,
    camera: Any = None,
    overlays: Iterable[str] = (),
    paused: bool = False,
    seed: int | None = None,
    warmup: float | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> World | None:
    """Show a world in a window until it is closed. Call it from the main thread.

    Args:
        scene: A built-in scene's name, a scene file, an NPZ bake, or a world, which runs on in place.
        size: The window's width and height.
        quality: "low", "medium" or "high". By default, low with a software driver and else medium.
        camera: The camera to start with, in place of the scene's.
        overlays: The names of the overlays to start with.
        paused: Whether to start paused.
        seed: Replaces a scene's seed.
        warmup: Replaces a scene's warm-up, in seconds.
        threads: As for `World`.
        device: As for `World`. A world that is given stays on its own device.

    Returns:
        The world that was last shown, which is a new one after a reset or a reload.
        None if the window was closed while the scene loaded.
    """
    size, shown, camera = checked_size(size), checked_overlays(overlays), checked_camera(camera)
    if quality is not None:
        checked_quality(quality)
    session = Session(scene, seed, threads, warmup, device)
    session.is_paused = paused
    if not has_display():
        raise TeemError(
            "there is no display to open a window on (DISPLAY and WAYLAND_DISPLAY are not set). "
            f"Run this on a desktop, or connect with `ssh -X`. {WITHOUT_A_WINDOW}"
        )
    try:
        from teem.viewer.viewer import Viewer
        from teem.viewer.viewport import Viewport
        from teem.viewer.window import Window
    except ImportError as error:
        raise TeemError(
            f"the window's libraries could not be loaded ({error}); run `pip install glfw imgui-bundle`, "
            f"and on Debian or Ubuntu `sudo apt install libgl1 libx11-6`. {WITHOUT_A_WINDOW}"
        ) from None
    with Window(size, WITHOUT_A_WINDOW) as window:
        Viewer(Viewport(window, session, quality, camera, shown)).run()
    return session.world if session.is_loaded else None


def has_display() -> bool:
    is_set = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or bool(is_set)
