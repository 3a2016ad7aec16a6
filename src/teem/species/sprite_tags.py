"""What a sheet's tags show, by their names: which clip or state, and facing which way."""

import os
import re
from collections.abc import Mapping, Sequence

from teem.errors import TeemError, unknown
from teem.readers.aseprite import Tag

DIRECTIONS = ("e", "ne", "n", "nw", "w", "sw", "s", "se")
"""Counterclockwise from the right of the screen."""

_SYNONYMS = {
    "flap": "flapping fly flying flight flutter fluttering air move moving",
    "glide": "gliding soar soaring",
    "climb": "climbing ascend",
    "idle": "rest resting sit sitting stand standing perch perched perching",
    "take_off": "takeoff liftoff launch",
    "landing": "land touchdown",
    "walk": "walking hop hopping",
    "peck": "pecking eat eating feed feeding graze grazing",
    "step_left": "",
    "step_right": "",
    "preen": "preening groom grooming",
    "stretch": "stretching",
    "swim": "swimming",
    "coast": "coasting drift",
    "turn_left": "",
    "turn_right": "",
    "run": "running gallop galloping sprint",
    "reverse": "backward backwards",
    "leap": "leaping jump jumping",
    "hide": "hidden",
    "dabble": "dabbling",
    "flash": "flashing glow",
}
# Few animals have these clips, so a tag such as "jump" may be meant for a state of the user's as well.
_RARE_CLIPS = ("reverse", "leap", "hide", "dabble", "flash")
# Each name without its underscores gives a clip and a rank. The lowest rank wins.
_CLIPS = {
    name.replace("_", ""): (clip, rank)
    for clip, others in _SYNONYMS.items()
    for rank, name in reversed(list(enumerate([clip, *others.split()])))
}
_ACROSS = {"e": "e east r right", "w": "w west l left"}
_ALONG = {"n": "n north u up back top", "s": "s south d down front bottom"}
_WAYS = {word: way for way, words in (_ACROSS | _ALONG).items() for word in words.split()} | {"side": "e"}
_WAYS |= {
    joined: along + across
    for along, ones in _ALONG.items()
    for across, others in _ACROSS.items()
    for one in ones.split()
    for other in others.split()
    for joined in (one + other, other + one)
}

Actions = dict[str, dict[int | None, Tag]]
"""By the name of a clip or a state, and then by a place in `DIRECTIONS`, or None where none is named."""


def actions_of(tags: Sequence[Tag], chosen: Mapping[str, str]) -> Actions:
    """`chosen` names the tag of a clip or a state, with or without its direction."""
    named = [_words(tag.name) for tag in tags]
    # An export of several files puts the sprite's title first.
    title = os.path.commonprefix([words[:-1] for words in named]) if len(tags) > 1 else []  # noqa: RUF071
    title = [] if _clip_in(list(title)) or not any(_clip_in(words) for words in named) else title
    found: Actions = {}
    for tag, words in zip(tags, named, strict=True):
        rest, direction = _without_direction(words[len(title) :])
        found.setdefault("_".join(rest), {}).setdefault(direction, tag)
    # A name that is no clip's may be a state's.
    actions = {name: own for name, own in found.items() if _may_be_a_state(name)}
    clips = [(match[1], match[0], name) for name in found if (match := _clip_in(name.split("_")))]
    for _, clip, name in sorted(clips):
        actions.setdefault(clip, found[name])
    for action, name in chosen.items():
        words = _words(name)
        keys = ("_".join(_without_direction(own)[0]) for own in (words, words[len(title) :]))
        if (key := next((key for key in keys if key in found), None)) is None:
            raise TeemError(f"tags: {unknown('tag', name, [tag.name for tag in tags])}")
        actions[_CLIPS.get(action.replace("_", ""), (action,))[0]] = found[key]
    if "run" in actions:
        actions.setdefault("walk", actions["run"])
    # A sheet's only tag is its main loop, even if it is called "jump".
    if (actions.keys() & _SYNONYMS.keys()).difference(_RARE_CLIPS if len(found) == 1 else ()):
        return actions
    if len(found) == 1:
        return {"flap": next(iter(found.values()))}
    raise TeemError(
        f"none of its tags, {', '.join(repr(tag.name) for tag in tags[:12])}, is named like fly, swim "
        f'or idle; rename them, or say which is which, as in tags = {{fly = "{tags[0].name}"}}'
    )


def is_clip(action: str) -> bool:
    return action in _SYNONYMS


def _may_be_a_state(name: str) -> bool:
    match = _clip_in(name.split("_"))
    return not match or match[0] in _RARE_CLIPS


def _words(name: str) -> list[str]:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)", " ", name).lower().split()


def _clip_in(words: list[str]) -> tuple[str, int] | None:
    """The clip that the words name, with its rank. One that only some of them name ranks after all others."""
    if "".join(words) in _CLIPS:
        return _CLIPS["".join(words)]
    parts = [*map("".join, zip(words, words[1:], strict=False)), *words]  # noqa: RUF007
    return next(((_CLIPS[part][0], len(_CLIPS)) for part in parts if part in _CLIPS), None)


def _without_direction(words: list[str]) -> tuple[list[str], int | None]:
    """A direction is one word or two, at either end."""
    if "".join(words[-2:]) not in _CLIPS or len(words) < 2:
        for count in (2, 1):
            for way, rest in ((words[-count:], words[:-count]), (words[:count], words[count:])):
                if len(way) == count and "".join(way) in _WAYS:
                    return rest, DIRECTIONS.index(_WAYS["".join(way)])
    return words, None
