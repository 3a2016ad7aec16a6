"""The texts of `teem check` and `teem list`."""

from collections.abc import Mapping

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.export.playback import Playback
from teem.habitat.habitat import state_of
from teem.habitat.water_map import WaterMap
from teem.routines.base import ROUTINES
from teem.simulation.group import Group
from teem.simulation.world import World
from teem.species.body import looks
from teem.species.presets import built_in
from teem.species.presets import summary as preset_summary

_MOST_SOLIDS_LISTED, _MOST_NAMES_LISTED = 5, 12


def summary(world: World) -> str:
    terrain, bounds = world.habitat.terrain, world.bounds
    rows = [
        ("world", f"{world.dimensions}D, {world.tick_rate:g} ticks a second, seed {world.seed}"),
        ("terrain", "none" if terrain is None else terrain.describe()),
        (
            "bounds",
            "none"
            if bounds is None
            else f"{_point(bounds.min)} to {_point(bounds.max)}, edges {bounds.edge}",
        ),
    ]
    habitat = state_of(world.habitat)
    water, city = habitat.water, world.habitat.city
    shapes, plants = list(habitat.solids.shapes()), sum(len(stand) for _, stand in habitat.solids.stands())
    rows += [("city", city.describe())] if city else []
    if water != WaterMap():
        parts = [f"a sea at z = {water.sea:g}"] * bool(np.isfinite(water.sea)) + ["lakes"] * bool(water.lakes)
        rows.append(("water", " and ".join(parts)))
    rows += [("solid", shape.describe()) for _, shape in shapes[:_MOST_SOLIDS_LISTED]]
    counts = {
        "more solids": len(shapes) - _MOST_SOLIDS_LISTED,
        "plants": plants,
        "perches": len(habitat.perches),
    }
    counts |= {
        "threats": len(world.threats),
        "triggers": len(world.triggers),
        "timeline": len(world.timeline),
    }
    rows += [(name, f"{count:,}") for name, count in counts.items() if count > 0]
    rows += _shot(world)
    for group in world.groups.values():
        active = [name for name, behavior in group.species.behaviors.items() if behavior.weight > 0]
        rows.append(("group", _group(group)))
        if not isinstance(world, Playback):
            rows.append(("", ", ".join(active) or "no behaviors"))
    if isinstance(world, Playback):
        rows.insert(
            0, ("bake", f"{world.duration:g} s at {world.fps:g} frames a second" + ", a loop" * world.loop)
        )
    return _table(rows)


def _shot(world: World) -> list[tuple[str, str]]:
    rows = [("camera", getattr(world.camera, "kind", "fixed"))] if world.camera else []
    for title, names in {"markers": list(world.markers), "named perches": list(world.perches)}.items():
        if names:
            rows.append(
                (title, ", ".join(names[:_MOST_NAMES_LISTED]) + ", …" * (len(names) > _MOST_NAMES_LISTED))
            )
    for cue in world.cues.values():
        rows.append(
            ("cue", f"at {cue.time:g} s, by {'a group' if cue.animal is None else f'animal {cue.animal}'}")
        )
    return rows


def catalog() -> str:
    sections = {
        "Scenes": [(name, preset_summary(path)) for name, path in built_in("scene").items()],
        "Species": [(name, preset_summary(path)) for name, path in built_in("species").items()],
        "Behaviors": _described(BEHAVIORS),
        "Routines": _described(ROUTINES),
        "Looks": [(name, preset_summary(path)) for name, path in looks().items()],
    }
    return "\n\n".join(f"{title}\n{_table(rows)}" for title, rows in sections.items())


def _described(kinds: Mapping[str, type]) -> list[tuple[str, str]]:
    return [(name, (kind.__doc__ or "").strip().partition("\n")[0]) for name, kind in sorted(kinds.items())]


def _group(group: Group) -> str:
    place = f", around {_point(group.positions.mean(axis=0))}" if len(group) else ""
    names = ", ".join(group.species.kinds) or group.species.name
    return f"{group.name}: {len(group):,} of species {names}{place}"


def _point(point: tuple[float, ...] | np.ndarray) -> str:
    return f"({', '.join(f'{round(number, 1) + 0:.10g}' for number in point)})"


def _table(rows: list[tuple[str, str]]) -> str:
    width = max(len(name) for name, _ in rows)
    return "\n".join(f"  {name:{width}}  {text}".rstrip() for name, text in rows)
