"""The errors and warnings that bad input causes."""

import difflib
from collections.abc import Iterable

_MOST_NAMES_LISTED = 24


class TeemError(Exception):
    """Bad input. The message names the file or setting, the fault and the cure."""


class TeemWarning(UserWarning):
    """The input was usable, but teem had to assume or leave out something."""


def unknown(kind: str, name: object, known: Iterable[str], *, lists: bool = False) -> str:
    """Say that a name is unknown, and offer the nearest known one. With `lists`, it names them all too."""
    names = sorted(known)
    message = f"unknown {kind} {name!r}"
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    if nearest and not lists:
        return f"{message}; did you mean {nearest[0]!r}?"
    if not names:
        return f"{message}; there are none"
    more = ", …" if len(names) > _MOST_NAMES_LISTED else ""
    message += f"; did you mean {nearest[0]!r}? The" if nearest else "; the"
    return f"{message} known ones are {', '.join(names[:_MOST_NAMES_LISTED])}{more}"
