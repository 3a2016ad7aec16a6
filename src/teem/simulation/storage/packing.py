"""Making a pack from Python's world."""

import io
import zlib
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import numpy as np

from teem.engine.native.encoding import Encoded, encoded
from teem.engine.runtime.documents import kept_node
from teem.engine.runtime.heap import new_heap
from teem.errors import TeemError
from teem.files import PathLike
from teem.settings import USERS_OWN
from teem.simulation.groups.state import Authored
from teem.simulation.packs.game import NOUNS, REGION, Game, Thing
from teem.simulation.packs.packed_world import write_pack
from teem.simulation.storage import archive, snapshot
from teem.simulation.world_state import WorldState
from teem.species.body import Body
from teem.species.moving import locomotion_of
from teem.species.species import Species

LooksOf = Callable[[Body, Sequence[str], Sequence[str]], dict[str, Any]]
"""Gives a body's part of a pack, from its clips and the views that it needs sprites for."""


def pack(
    state: WorldState,
    file: PathLike | BinaryIO,
    others: Sequence[tuple[str, Species]],
    looks_of: LooksOf,
    *,
    has_source: bool = True,
) -> None:
    """`others` are the species that a game can add, beside those of the groups. Python needs the source."""
    state.clock.check_idle()
    named = [*others, *((name, each.species) for name, each in state.groups.items())]
    _check_runs_alone(state, named)
    heap, environment, looks = new_heap(), state.environment, dict[Any, int]()
    views = (
        ("side" if environment.space.is_side_view else "top",)
        if environment.settings.dimensions == 2
        else ("top", "side")
        if not state.groups
        else ()
    )
    entries = []
    for name, species in named:
        authored, way = Authored(species), locomotion_of(species)
        own = [looks.setdefault((body, way.clip_names), len(looks)) for body in authored.mix.bodies]
        entries.append(
            {"name": name, "species": species.name, "settings": Encoded(authored.document), "looks": own}
        )
    environment.habitat.refresh()
    sections = entries, _source(state, [each for _, each in named]) if has_source else None
    game = Game(heap, state, *(kept_node(heap, encoded(each)) for each in sections))  # type: ignore[arg-type]
    game.keep_looks(encoded([looks_of(body, clips, views) for body, clips in looks]))  # type: ignore[arg-type]
    for number, group in enumerate(state.groups.values()):
        game.enroll(game.new_group(group, len(others) + number))
    for number, noun in (*enumerate(NOUNS), (REGION, "source"), (REGION, "sink")):
        for name, handle in state.registry[noun].items():
            game.keep(Thing(heap, game.next_thing, number, name, **handle._parts()))
    with archive.output(file) as stream:
        stream.write(write_pack(heap, game, True, False).data)


def _check_runs_alone(state: WorldState, named: list[tuple[str, Species]]) -> None:
    if (
        state.registry["action"]
        or state.registry["cue"]
        or any(each.tuning.is_directed for each in state.groups.values())
    ):
        raise TeemError("a world with a timeline or cues can't be packed; leave them out, or bake it instead")
    for name, species in named:
        for own in species._by_kind().values():
            for part in (own.routine, *own.behaviors.values()):
                if part._compiled_name() == USERS_OWN:
                    function = part._for_engine()["name"]
                    raise TeemError(
                        f"{name!r} uses the Python function {function!r}, and a pack holds no code; "
                        "leave it out, or bake the world instead"
                    )


def _source(state: WorldState, species: list[Species]) -> np.ndarray:
    """A snapshot that also has the pack's species, compressed."""
    saved = io.BytesIO()
    snapshot.save(state, saved, with_habitat=True, species=species)
    return np.frombuffer(zlib.compress(saved.getbuffer(), 1), np.uint8)
