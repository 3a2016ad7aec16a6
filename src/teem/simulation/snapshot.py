"""Saving and restoring a world. docs/formats.md has the layout."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, BinaryIO

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.behaviors.custom import behavior, function_of
from teem.engine.neighbors import UNSEARCHED
from teem.engine.table import NO_ROW, Column
from teem.errors import TeemError
from teem.files import PathLike
from teem.habitat.habitat import Habitat
from teem.habitat.terrain import Terrain
from teem.settings import MAX_COORDINATE_M, Point, Settings, setting
from teem.simulation import archive
from teem.simulation.core import Core, WorldSettings, check_watched
from teem.simulation.events import Batch
from teem.simulation.herd import Herd
from teem.simulation.species import Species
from teem.version import __version__

FORMAT = "teem snapshot"
FORMAT_VERSION = 1

Functions = Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]]


class _Moment(Settings):
    tick: int = setting(ge=0, le=2**53)
    carry: float = setting(ge=-1, le=1)
    blend: float = setting(ge=0, le=1)
    next_id: int = setting(ge=0, lt=2**62)
    observer: Point | None


def save(core: Core, file: PathLike | BinaryIO, *, with_habitat: bool) -> None:
    core.check_idle()
    clock = core.clock
    moment = _Moment(
        tick=clock.tick, carry=clock.carry, blend=clock.blend, next_id=core.next_id, observer=core.observer
    )
    facts, arrays = _stored_habitat(core.habitat)
    document = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "teem": __version__,
        "settings": core.settings.model_dump(mode="json"),
        "moment": moment.model_dump(mode="json"),
        "habitat": {"facts": facts, "arrays": list(arrays)}
        if with_habitat
        else {"digest": _digest(core.habitat)},
        "groups": [_group_facts(herd) for herd in core.herds.values()],
        "events": [{"kind": each.kind, "group": each.group, "time": each.time} for each in core.unreported],
    }
    with archive.writing(file) as writer:
        writer.document(document)
        for name, array in arrays.items() if with_habitat else ():
            writer.array(f"habitat/{name}", array)
        for index, herd in enumerate(core.herds.values()):
            for name in herd.table.columns:
                writer.array(f"groups/{index}/{name}", herd.table.by_id(name))
        for index, batch in enumerate(core.unreported):
            writer.array(f"events/{index}/ids", batch.ids)
            writer.array(f"events/{index}/positions", batch.positions)


def restore(
    file: PathLike | BinaryIO, habitat: Habitat | None, functions: Functions, threads: int | None
) -> Core:
    with archive.reading(file) as reader:
        document = reader.document()
        if document["format"] != FORMAT:
            raise ValueError("it is of another format")
        if document["version"] > FORMAT_VERSION:
            raise TeemError(
                f"was saved by teem {document['teem']}, in a newer format than this one reads; upgrade teem"
            )
        core = Core(
            _habitat(document["habitat"], reader, habitat), WorldSettings(**document["settings"]), threads
        )
        moment = _Moment(**document["moment"])
        core.clock.counter[0], core.clock.carry, core.clock.blend = moment.tick, moment.carry, moment.blend
        core.next_id, core.observer = moment.next_id, moment.observer
        _register(functions, document["groups"])
        for index, facts in enumerate(document["groups"]):
            herd = core.herds[facts["name"]] = Herd(
                facts["name"], Species(**facts["species"]), core.settings.seed
            )
            herd.past_contacts = int(facts["past_contacts"])
            herd.append(_columns(herd, reader, f"groups/{index}", core.next_id))
        for herd in core.herds.values():
            check_watched(herd.species, core.herds)
        for index, facts in enumerate(document["events"]):
            ids, positions = reader.array(f"events/{index}/ids"), reader.array(f"events/{index}/positions")
            core.unreported.append(Batch(facts["kind"], facts["group"], facts["time"], ids, positions))
        return core


def _group_facts(herd: Herd) -> dict[str, Any]:
    try:
        species = herd.species.model_dump(mode="json")
    except ValueError as error:
        raise TeemError(
            f"group {herd.name!r} has a setting that is not plain data, so it can't be saved: {error}"
        ) from None
    memory = {
        column.name: np.asarray(column.fill).tolist()
        for column in herd.table.columns.values()
        if "." in column.name
    }
    return {"name": herd.name, "species": species, "memory": memory, "past_contacts": herd.past_contacts}


def _stored_habitat(habitat: Habitat) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if habitat.terrain is None:
        return {"terrain": None}, {}
    facts, arrays = habitat.terrain.to_stored()
    return {"terrain": facts}, {f"terrain/{name}": array for name, array in arrays.items()}


def _digest(habitat: Habitat) -> str:
    """Of what animals can touch. A texture may differ."""
    digest = hashlib.sha256()
    if habitat.terrain is not None:
        digest.update(habitat.terrain.bounds.tobytes())
        digest.update(habitat.terrain.grid.data)
    return digest.hexdigest()


def _habitat(stored: dict[str, Any], reader: archive.Reader, given: Habitat | None) -> Habitat:
    if "digest" in stored:
        habitat = given or Habitat()
        if _digest(habitat) != stored["digest"]:
            raise TeemError("was saved without its habitat; pass that same one as habitat=…")
        return habitat
    arrays = {name.removeprefix("terrain/"): reader.array(f"habitat/{name}") for name in stored["arrays"]}
    facts = stored["facts"]["terrain"]
    habitat = Habitat(None if facts is None else Terrain.from_stored(facts, arrays))
    if given is not None and _digest(given) != _digest(habitat):
        raise TeemError("holds a habitat of its own, which differs from the one given; leave out habitat=…")
    return given or habitat


def _register(functions: Functions, groups: list[dict[str, Any]]) -> None:
    """Register the functions that were handed over, with the memory that they had when saved."""
    named = functions if isinstance(functions, Mapping) else {each.__name__: each for each in functions}
    for facts in groups:
        for name in facts["species"]["behaviors"]:
            if name in named and function_of(name) is not named[name]:
                prefix = f"{name}."
                memory = {
                    key.removeprefix(prefix): first
                    for key, first in facts["memory"].items()
                    if key.startswith(prefix)
                }
                behavior(named[name], name=name, memory=memory)
            if name not in BEHAVIORS:
                raise TeemError(f"uses the behavior {name!r}; register it first, or pass it in functions=[…]")


def _columns(herd: Herd, reader: archive.Reader, folder: str, next_id: int) -> dict[str, np.ndarray]:
    """Checked, since compiled code trusts them. Memory that a behavior has gained since starts afresh."""
    ids = reader.array(f"{folder}/id")
    columns = {
        name: _fitting(reader.array(f"{folder}/{name}"), column, len(ids))
        for name, column in herd.table.columns.items()
        if "." not in name or reader.has(f"{folder}/{name}")
    }
    if (np.diff(ids, prepend=-1, append=next_id) <= 0).any():
        raise ValueError("its ids are out of order")
    if np.abs(columns["position"]).max(initial=0) > 2 * MAX_COORDINATE_M:
        raise ValueError("a position is out of range")
    rows, counts = columns["neighbors"], columns["neighbor_count"]
    is_listed = np.arange(rows.shape[1]) < counts[:, None]
    in_range = (rows >= np.where(is_listed, 0, NO_ROW)) & (rows < len(ids))
    if not (in_range.all() and ((counts >= UNSEARCHED) & (counts <= rows.shape[1])).all()):
        raise ValueError("its neighbor lists are out of range")
    return columns


def _fitting(array: np.ndarray, column: Column, count: int) -> np.ndarray:
    if array.dtype != column.dtype or array.shape != (count, *column.shape) or not np.isfinite(array).all():
        raise ValueError(f"the column {column.name} doesn't fit its group")
    return array
