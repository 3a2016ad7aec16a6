"""Which way of moving a species has."""

from typing import Any

from teem.locomotion.base import LOCOMOTIONS, Locomotion
from teem.locomotion.flapping import Flapping

_FLAPPING = Flapping()


def locomotion_of(species: Any) -> Locomotion:
    """The one that it has a table for, or else its routine's, or else flapping flight."""
    for name in LOCOMOTIONS:
        if (own := getattr(species, name)) is not None:
            return own
    return species.routine.own_locomotion or _FLAPPING
