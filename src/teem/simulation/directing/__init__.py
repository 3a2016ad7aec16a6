"""Directing a shot: a timeline of actions, cues that animals meet, and laps that close into a loop."""

from typing import TYPE_CHECKING

from teem.simulation.directing.actions import Action, run_timeline
from teem.simulation.directing.cast import directed_herds, send_on_errands, stand_down
from teem.simulation.directing.cues import Cue, run_cues

if TYPE_CHECKING:
    from teem.simulation.core import Core

__all__ = ["Action", "Cue", "direct"]


def direct(core: "Core") -> None:
    """Orders last for one tick, so they end with whatever gave them."""
    for herd in directed_herds(core):
        stand_down(core, herd)
    if core.lap_leader:
        core.lap_leader()
    elif core.handles[Action.noun] or core.handles[Cue.noun]:
        # One that is sent to a perch heeds nothing else, and a cue on a point overrules an exit path.
        run_cues(core, on_perches=True)
        run_timeline(core)
        run_cues(core, on_perches=False)
    for herd in directed_herds(core):
        send_on_errands(core, herd)
