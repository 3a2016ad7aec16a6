"""What the names in a file tell: which animations play which clip."""

from collections.abc import Iterable, Mapping

from teem.readers.gltf.animations import Animation, together
from teem.readers.heading import words_of
from teem.species.body_model import CLIPS

# In the order tried. An animation goes to the first clip that it suits, so "Fly_Land" is a landing.
_WORDS = {
    "take_off": ("takeoff", "liftoff", "launch"),
    "landing": ("landing", "land"),
    "turn_left": ("turnleft", "swimleft", "leftturn"),
    "turn_right": ("turnright", "swimright", "rightturn"),
    "step_left": ("stepleft", "strafeleft", "walkleft", "sidestepleft"),
    "step_right": ("stepright", "straferight", "walkright", "sidestepright"),
    "preen": ("preen", "preening", "groom", "grooming"),
    "stretch": ("stretch", "stretching"),
    "climb": ("climb", "ascend", "flyup"),
    "glide": ("glide", "gliding", "soar", "soaring"),
    "coast": ("coast", "drift"),
    "flash": ("flash", "glow"),
    "flap": ("flap", "flapping", "fly", "flying", "flight", "flutter"),
    "swim": ("swim", "swimming"),
    "walk": ("walk", "walking", "hop"),
    "peck": ("peck", "pecking", "eat", "eating", "graze", "grazing", "nibble"),
    "idle": ("idle", "rest", "perch", "sit", "stand"),
    "hide": ("hide", "vanish"),
}
# Tried first, and only for a walker. A flyer's one animation is its beat even if it is called "Run".
_WALKERS_WORDS = {
    "leap": ("leap", "leaping", "jump", "jumping", "pounce"),
    "reverse": ("reverse", "backward", "backwards", "walkback"),
    "run": ("run", "running", "gallop", "galloping", "sprint"),
    "dabble": ("dabble", "dabbling", "upend"),
    "coast": ("float", "floating", "swimidle", "idleswim"),
    "walk": ("crawl", "crawling", "scuttle", "trot"),
}
_SIDES = {"l", "r", "left", "right", "front", "back", "fore", "hind", "upper", "lower"}
# What programs call an animation that nobody has named, such as "ArmatureAction" and "Take 001".
_UNNAMED = {"action", "take", "animation"}


def matched(
    seconds: Mapping[str, float], chosen: Iterable[tuple[str, str]], main_clip: str
) -> dict[str, str]:
    """For each clip that the file has, its animation's name. `chosen` pairs come before any guess."""
    guesses: dict[str, str] = {}
    unsuited = []
    # The plainest name wins: "Idle" before "Idle_Scratch".
    for name in sorted(seconds, key=len):
        clip = (main_clip == "walk" and _clip_of(name, _WALKERS_WORDS)) or _clip_of(name)
        if clip:
            guesses.setdefault(clip, name)
        elif seconds[name] > 0 and not {"pose", "tpose"}.intersection(words_of(name)):
            unsuited.append(name)
    names = guesses | dict(chosen)
    # Exporters call a file's only animation "Take 001" or "ArmatureAction".
    if unsuited and not names:
        names[main_clip] = next(name for name in seconds if name in unsuited)
    wings = [
        name
        for name in unsuited
        if {"wing", "wings"}.intersection(words_of(name)) and name not in names.values()
    ]
    if wings and main_clip == "flap":
        names.setdefault("flap", wings[0])
    return {clip: names[clip] for clip in CLIPS if clip in names}


def with_companions(animations: Mapping[str, Animation], name: str, is_chosen: bool) -> Animation:
    """Blender writes an animation for each object, such as each wing, so some must play together.

    A companion moves other parts, and has the same name but for the side. If the user didn't choose the
    animation, a companion may also suit the same clip, or have no name of its own.
    """
    joined, moved = [animations[name]], animations[name].moved
    for other, animation in animations.items():
        is_twin = _without_sides(other) == _without_sides(name)
        is_akin = _clip_of(other) == _clip_of(name) or (
            not _clip_of(other) and _UNNAMED.intersection(words_of(other))
        )
        if (is_twin or (is_akin and not is_chosen)) and (own := animation.moved) and not own & moved:
            joined.append(animation)
            moved |= own
    return together(joined) if len(joined) > 1 else joined[0]


def _clip_of(name: str, known_words: Mapping[str, tuple[str, ...]] = _WORDS) -> str | None:
    words = words_of(name)
    terms = {*words, *map(str.__add__, words, words[1:])}
    return next((clip for clip, known in known_words.items() if terms.intersection(known)), None)


def _without_sides(name: str) -> list[str]:
    return [word for word in words_of(name) if word not in _SIDES]
