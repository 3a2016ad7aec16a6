"""The texts of `teem check` and `teem list`."""

import numpy as np

from teem.behaviors.base import BEHAVIORS
from teem.simulation.body import looks
from teem.simulation.group import Group
from teem.simulation.presets import built_in
from teem.simulation.presets import summary as preset_summary
from teem.simulation.world import World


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
    for group in world.groups.values():
        active = [name for name, behavior in group.species.behaviors.items() if behavior.weight > 0]
        rows += [("group", _group(group)), ("", ", ".join(active) or "no behaviors")]
    return _table(rows)


def catalog() -> str:
    sections = {
        "Scenes": [(name, preset_summary(path)) for name, path in built_in("scene").items()],
        "Species": [(name, preset_summary(path)) for name, path in built_in("species").items()],
        "Behaviors": [
            (name, (kind.__doc__ or "").strip().partition("\n")[0])
            for name, kind in sorted(BEHAVIORS.items())
        ],
        "Looks": [(name, preset_summary(path)) for name, path in looks().items()],
    }
    return "\n\n".join(f"{title}\n{_table(rows)}" for title, rows in sections.items())


def _group(group: Group) -> str:
    place = f", around {_point(group.positions.mean(axis=0))}" if len(group) else ""
    return f"{group.name}: {len(group):,} of species {group.species.name}{place}"


def _point(point: tuple[float, ...] | np.ndarray) -> str:
    return f"({', '.join(f'{round(number, 1) + 0:.10g}' for number in point)})"


def _table(rows: list[tuple[str, str]]) -> str:
    width = max(len(name) for name, _ in rows)
    return "\n".join(f"  {name:{width}}  {text}".rstrip() for name, text in rows)
