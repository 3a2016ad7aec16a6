"""Several species mixed in one group. They flock together, and each keeps its own body and settings."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from teem.settings import Settings, setting
from teem.species.body import Body

MOST_KINDS = 64


class Kind(Settings):
    """One of the species in a mix."""

    weight: float = setting(1.0, "Its share, against the others' weights.", ge=0, le=1e9)
    body: Body = setting(Body(), "Size and looks.")
    pace: float = setting(1.0, "Its cruising speed, times the group's.", gt=0, le=100)
    tempo: float = setting(1.0, "Its beat, times the group's.", ge=0, le=100)
    settings: Mapping[str, Any] | None = setting(
        None, "Its own `flight`, `behaviors`, `routine` and so on. By default, the group's."
    )


class Mix(NamedTuple):
    """The kinds of a group, with an entry for each. A plain species has one."""

    names: tuple[str, ...]
    bodies: tuple[Body, ...]
    limits: np.ndarray
    """The limits between the kinds, for a random number from -1 to 1."""
    sizes: np.ndarray
    """Each kind's size, against the group's own body."""
    paces: np.ndarray
    tempos: np.ndarray


def patterns_as_kinds(name: str, bodies: Sequence[Body]) -> dict[str, Kind]:
    """Hosts and exports draw each pattern of a plain species as a kind: "koi", "koi 2" and so on."""
    return {
        f"{name} {number + 1}" if number else name: Kind.model_construct(body=body)
        for number, body in enumerate(bodies)
    }


def mix_of(kinds: dict[str, Kind], body: Body) -> Mix:
    weights, sizes, paces, tempos = np.transpose(
        [
            (kind.weight, max(kind.body.length, kind.body.span), kind.pace, kind.tempo)
            for kind in kinds.values()
        ]
    )
    limits = 2 * np.cumsum(weights)[:-1] / weights.sum() - 1
    bodies = tuple(kind.body for kind in kinds.values())
    return Mix(tuple(kinds), bodies, limits, sizes / max(body.length, body.span), paces, tempos)
