"""What the routines of hovering insects share. All is float64."""

from typing import ClassVar

from teem.engine.native.marks import inline, shared
from teem.engine.runtime.table import Column
from teem.engine.spatial.geometry import ORIGIN
from teem.engine.vectors import Vec
from teem.locomotion import intent
from teem.locomotion.animals import Animals
from teem.locomotion.base import Locomotion
from teem.locomotion.hovering import Hover
from teem.locomotion.walking.floors import VOID, Land, floor_below
from teem.routines.senses import EMERGED, HID, UNTIL, Aiming, Senses, chance_of, is_thinking

HIDE = 1
"""The number of the state `"hide"`, which follows the first."""
UNSTEERED = dict.fromkeys(
    ("wander", "go_to_target", "stay_home", "height_band", "keep_to_biomes", "cohesion", "alignment"), 0.0
)
"""The weights in a state in which the routine aims it."""

# When their hours begin or end, they come or go over about this time.
_STAGGER_S = 5.0
_DEEPEST_M = 1e3


class Hovering(Aiming):
    needs_locomotion: ClassVar[type[Locomotion]] = Hover
    columns: ClassVar[tuple[Column, ...]] = (UNTIL,)


@shared
def over_the_floor(senses: Senses, place: Vec, height: float) -> Vec:
    """The point at a height over whatever lies below a place, or the place itself if nothing does."""
    space = senses.around.space
    floor = floor_below(Land(space, senses.around.bvh), place, _DEEPEST_M)
    return place if floor.kind == VOID else floor.point + space.up * height


@inline
def is_about(row: int, animals: Animals, senses: Senses) -> bool:
    """Outside its hours it settles out of sight, where it is. Returns whether it is out and about."""
    is_hidden, is_first = animals.state[row] == HIDE, senses.until[row] < 0
    if is_hidden == senses.is_awake[0] and is_thinking(row, animals, senses):
        is_due = abs(chance_of(row, animals, senses, 14).x) < senses.considering / (_STAGGER_S * senses.rate)
        if is_first or is_due:
            is_hidden = not is_hidden
            animals.state[row], senses.events[row] = (
                HIDE * is_hidden,
                0 if is_first else HID if is_hidden else EMERGED,
            )
            intent.intend(senses.intent, row, intent.HIDE if is_hidden else intent.DRIFT, ORIGIN)
            senses.intent.hidden[row] = max(senses.intent.hidden[row], is_first)
    senses.until[row] = max(senses.until[row], 0)
    return not is_hidden
