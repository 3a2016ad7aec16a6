"""What each key does. The help and the panel's buttons are made from this table."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from teem.render.overlays.marks import OVERLAYS

if TYPE_CHECKING:
    from teem.viewer.viewer import Viewer


class Command(NamedTuple):
    keys: tuple[str, ...]
    about: str
    run: Callable[["Viewer"], object]


def _pause(viewer: "Viewer") -> None:
    viewer.session.is_paused = not viewer.session.is_paused


def _follow_middle(viewer: "Viewer") -> None:
    viewer.navigation.pick(viewer.casts, viewer.easel.size, np.full(2, 0.5), reach=math.inf)


def _next_takeoff(viewer: "Viewer") -> None:
    viewer.session.find_takeoff(np.array(viewer.navigation.shot.target), viewer.follow_when_there)


def _back_out(viewer: "Viewer") -> None:
    if viewer.shows_help:
        viewer.shows_help = False
    else:
        viewer.session.stop_looking_ahead()
        viewer.navigation.to_scene()


def _overlay(number: int, name: str) -> Command:
    return Command((str(number),), OVERLAYS[name], lambda viewer: viewer.toggle_overlay(name))


def _toggle(switch: str) -> Callable[["Viewer"], None]:
    return lambda viewer: setattr(viewer, switch, not getattr(viewer, switch))


TIME = {
    "pause": Command(("Space",), "Pause, or run on", _pause),
    "step": Command((".",), "One tick", lambda viewer: viewer.session.step()),
    "slower": Command(("-", "["), "Slower", lambda viewer: viewer.session.shift_speed(-1)),
    "faster": Command(("+", "=", "]"), "Faster", lambda viewer: viewer.session.shift_speed(1)),
    "reset": Command(("R",), "Back to the start, as now tuned", lambda viewer: viewer.session.reset()),
}
CAMERAS = {
    "scene": Command(("C",), "The scene's own camera", lambda viewer: viewer.navigation.to_scene()),
    "orbit": Command(("O",), "Orbit", lambda viewer: viewer.navigation.to_orbit()),
    "fly": Command(("V",), "Fly", lambda viewer: viewer.navigation.to_fly()),
    "follow": Command(("F",), "Follow the animal in the middle", _follow_middle),
    "takeoff": Command(("N",), "Follow the next to take off", _next_takeoff),
}
WINDOW = {
    "screenshot": Command(("P",), "Save a picture", lambda viewer: viewer.screenshot()),
    "record": Command(("M",), "Start or stop a video", lambda viewer: viewer.toggle_film()),
    "quality": Command(("L",), "Low, medium or high quality", lambda viewer: viewer.next_quality()),
    "save": Command(("Ctrl+S",), "Save the scene", lambda viewer: viewer.session.save()),
    "panel": Command(("Tab",), "Show or hide the panel", _toggle("shows_panel")),
    "help": Command(("H", "?", "F1"), "Show or hide the keys", _toggle("shows_help")),
    "back": Command(("Esc",), "Back out", _back_out),
    "quit": Command(("Ctrl+Q", "Ctrl+W"), "Quit", lambda viewer: viewer.window.close()),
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
