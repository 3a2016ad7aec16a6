"""Giving a tick's orders."""

from collections.abc import Callable

from teem.simulation.directing.cues import run_cues
from teem.simulation.directing.director import Director
from teem.simulation.directing.timeline import run_timeline


def direct(director: Director, lap_leader: Callable[[], None] | None) -> None:
    """Orders last for one tick, so they end with whatever gave them. A `lap_leader` replaces the timeline."""
    for group in director.directed_groups():
        director.stand_down(group)
    if lap_leader:
        lap_leader()
    elif director.registry["action"] or director.registry["cue"]:
        # One that is sent to a perch heeds nothing else, and a cue on a point overrules an exit path.
        run_cues(director, on_perches=True)
        run_timeline(director)
        run_cues(director, on_perches=False)
    for group in director.directed_groups():
        director.dispatch(group)
