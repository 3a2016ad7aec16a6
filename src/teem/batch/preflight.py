"""Loading a few of a job's worlds before any run, which shows bad settings and finds the files."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from teem.batch.grid import Grid, Point
from teem.errors import TeemError
from teem.habitat.habitat import state_of
from teem.habitat.shapes import TileMap
from teem.simulation.world import World
from teem.species.body_model import rig_of

# A value that fails is tried in so many other combinations, since the fault may lie in the combination.
_MOST_RETRIES = 12


def check_values(grid: Grid, load: Callable[[Point], None]) -> None:
    """Load each value, or of numbers the least and the greatest. Refuse one that always fails."""
    probes = {name: _probes([point[name] for point in grid.points]) for name in grid.axes}
    passed: set[str] = set()
    faults: dict[str, TeemError | None] = {}

    def fault_at(point: Point) -> TeemError | None:
        if (key := json.dumps(point)) not in faults:
            try:
                load(point)
                faults[key] = None
                passed.update(json.dumps(pair) for pair in point.items())
            except TeemError as error:
                faults[key] = error
        return faults[key]

    if not probes and (fault := fault_at({})):
        raise fault
    for turn in range(max(map(len, probes.values()), default=0)):
        point = {name: values[min(turn, len(values) - 1)] for name, values in probes.items()}
        if fault := fault_at(point):
            for name, value in point.items():
                others = (other | {name: value} for other in _spread(grid.points))
                if json.dumps((name, value)) not in passed and all(map(fault_at, others)):
                    raise fault


def open_late_files(world: World) -> None:
    """Read the files that are otherwise first read for a picture."""
    for group in world.groups.values():
        for body in group.species.bodies:
            if body.model:
                rig_of(body.model)
    for _, shape in state_of(world.habitat).solids.shapes():
        if isinstance(shape, TileMap):
            _ = shape.picture


def _probes(values: list[Any]) -> list[Any]:
    numbers = [value for value in values if type(value) in (int, float)]
    others = [value for value in values if type(value) not in (int, float)]
    ends = [min(numbers), max(numbers)] if numbers else []
    return list({json.dumps(value): value for value in (*ends, *others)}.values())


def _spread(points: list[Point]) -> Iterator[Point]:
    places = {round(turn * (len(points) - 1) / (_MOST_RETRIES - 1)) for turn in range(_MOST_RETRIES)}
    return (points[place] for place in sorted(places))
