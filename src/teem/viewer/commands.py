"""What each key does. The help and the panel's buttons are made from this table."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from teem.render.overlays.marks import OVERLAYS
from teem.viewer.viewport import Viewport


class Command(NamedTuple):
    keys: tuple[str, ...]
    about: str
    run: Callable[[Viewport], object]


def _pause(viewport: Viewport) -> None:
    viewport.session.is_paused = not viewport.session.is_paused


def _follow_middle(viewport: Viewport) -> None:
    viewport.navigation.pick(viewport.drawables, viewport.compositor.size, np.full(2, 0.5), reach=math.inf)


def _next_takeoff(viewport: Viewport) -> None:
    viewport.session.find_takeoff(np.array(viewport.navigation.shot.target), viewport.follow_when_there)


def _back_out(viewport: Viewport) -> None:
    if viewport.shows_help:
        viewport.shows_help = False
    else:
        viewport.session.stop_looking_ahead()
        viewport.navigation.to_scene()


def _overlay(number: int, name: str) -> Command:
    return Command((str(number),), OVERLAYS[name], lambda viewport: viewport.toggle_overlay(name))


def _toggle(switch: str) -> Callable[[Viewport], None]:
    return lambda viewport: setattr(viewport, switch, not getattr(viewport, switch))


TIME = {
    "pause": Command(("Space",), "Pause, or run on", _pause),
    "step": Command((".",), "One tick", lambda viewport: viewport.session.step()),
    "slower": Command(("-", "["), "Slower", lambda viewport: viewport.session.shift_speed(-1)),
    "faster": Command(("+", "=", "]"), "Faster", lambda viewport: viewport.session.shift_speed(1)),
    "reset": Command(("R",), "Back to the start, as now tuned", lambda viewport: viewport.session.reset()),
}
CAMERAS = {
    "scene": Command(("C",), "The scene's own camera", lambda viewport: viewport.navigation.to_scene()),
    "orbit": Command(("O",), "Orbit", lambda viewport: viewport.navigation.to_orbit()),
    "fly": Command(("V",), "Fly", lambda viewport: viewport.navigation.to_fly()),
    "follow": Command(("F",), "Follow the animal in the middle", _follow_middle),
    "takeoff": Command(("N",), "Follow the next to take off", _next_takeoff),
}
WINDOW = {
    "screenshot": Command(("P",), "Save a picture", lambda viewport: viewport.screenshot()),
    "record": Command(("M",), "Start or stop a video", lambda viewport: viewport.toggle_recording()),
    "quality": Command(("L",), "Low, medium or high quality", lambda viewport: viewport.next_quality()),
    "save": Command(("Ctrl+S",), "Save the scene", lambda viewport: viewport.session.save()),
    "panel": Command(("Tab",), "Show or hide the panel", _toggle("shows_panel")),
    "help": Command(("H", "?", "F1"), "Show or hide the keys", _toggle("shows_help")),
    "back": Command(("Esc",), "Back out", _back_out),
    "quit": Command(("Ctrl+Q", "Ctrl+W"), "Quit", lambda viewport: viewport.window.close()),
}
OVERLAY_SWITCHES = {name: _overlay(number, name) for number, name in enumerate(OVERLAYS, 1)}

COMMANDS = TIME | CAMERAS | WINDOW | OVERLAY_SWITCHES
BY_KEY = {key: command for command in COMMANDS.values() for key in command.keys}

GESTURES = {
    "Click": "Follow an animal",
    "Drag": "Turn",
    "Right drag": "Pan",
    "Wheel": "Nearer or farther",
    "W A S D": "Fly; Shift hurries",
    "E  Q": "Up, down",
}
