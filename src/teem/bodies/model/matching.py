"""What the names in a file tell: which animation plays which clip, and which way the animal faces."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from teem.simulation.body_model import CLIPS, Model

# In the order tried. An animation goes to the first clip that it suits, so "Fly_Land" is a landing.
_WORDS = {
    "take_off": ("takeoff", "liftoff", "launch"),
    "landing": ("landing", "land"),
    "turn_left": ("turnleft", "swimleft", "leftturn"),
    "turn_right": ("turnright", "swimright", "rightturn"),
    "climb": ("climb", "ascend", "flyup"),
    "glide": ("glide", "gliding", "soar", "soaring"),
    "coast": ("coast", "drift"),
    "flap": ("flap", "flapping", "fly", "flying", "flight", "flutter"),
    "swim": ("swim", "swimming"),
    "walk": ("walk", "walking", "hop"),
    "peck": ("peck", "pecking", "eat", "eating"),
    "idle": ("idle", "rest", "perch", "sit", "stand"),
}
_AHEAD = {"head": 1, "face": 1, "beak": 1, "neck": 1, "jaw": 1, "tail": -1}
_CLEARLY_AHEAD = 0.25  # of the skeleton's extent: a bone nearer the middle tells nothing
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def matched(
    seconds: Mapping[str, float], chosen: Iterable[tuple[str, str]], main_clip: str
) -> dict[str, str]:
    """For each clip that the file has, its animation's name. `chosen` pairs come before any guess."""
    guesses: dict[str, str] = {}
    unsuited = []
    # The plainest name wins: "Idle" before "Idle_Scratch".
    for name in sorted(seconds, key=len):
        words = _words(name)
        terms = {*words, *map(str.__add__, words, words[1:])}
        clip = next((clip for clip, known in _WORDS.items() if terms.intersection(known)), None)
        if clip:
            guesses.setdefault(clip, name)
        elif seconds[name] > 0 and not terms & {"pose", "tpose"}:
            unsuited.append(name)
    names = guesses | dict(chosen)
    # Exporters call a file's only animation "Take 001" or "ArmatureAction".
    if unsuited and not names:
        names[main_clip] = next(name for name in seconds if name in unsuited)
    return {clip: names[clip] for clip in CLIPS if clip in names}


def to_body_axes(model: Model, bones: list[tuple[str, np.ndarray]]) -> np.ndarray:
    """The matrix that takes rows of the file's coordinates to forward, left and up."""
    up = _axis(model.up)
    forward = _axis(model.forward or ("-y" if model.up[1] == "z" else "+z"))
    if not model.forward and bones:
        places = np.array([place for _, place in bones])
        signs = np.array([sum(_AHEAD.get(word, 0) for word in _words(name)) for name, _ in bones])
        ahead = signs @ (places - places.mean(axis=0)) * (up == 0)
        axis = np.abs(ahead).argmax()
        if abs(ahead[axis]) > _CLEARLY_AHEAD * np.ptp(places[:, axis]):
            forward = np.sign(ahead) * np.eye(3)[axis]
    return np.array([forward, np.cross(up, forward), up]).T


def _axis(name: str) -> np.ndarray:
    return np.eye(3)["xyz".index(name[1])] * (-1 if name[0] == "-" else 1)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
