"""Marks over the picture that tell what the animals are up to."""

import collections
import itertools
import math
from collections.abc import Iterable

import numpy as np

from teem.errors import TeemError, unknown
from teem.habitat.perch_search import NOBODY
from teem.render.camera.animal_finder import Animal, Drawables
from teem.render.lens import Lens
from teem.render.overlays.legend import Card, Row, add_legend
from teem.render.overlays.selection import Selection
from teem.render.overlays.sketch import WHITE, Color, Sketch, Style, in_picture, project
from teem.render.overlays.trails import TRAIL_S, Trails
from teem.routines.base import REST
from teem.simulation.frames import shown_time
from teem.simulation.group import Group
from teem.simulation.view import Camera
from teem.simulation.world import World
from teem.species.presets import plain_name

OVERLAYS = {
    "path": "The last seconds of flight, as a string of spheres.",
    "destination": "Where it is going. The line runs from blue, a weak pull, to red.",
    "forces": "An arrow for what each behavior asks.",
    "neighbors": "A line to each one that it attends to.",
    "labels": "Its id and its state.",
    "perches": "Green where free, and orange where reserved.",
    "highlight": "A red mark on every animal.",
    "no_plants": "Leaves the vegetation out.",
    "timings": "How long each stage of a tick takes.",
}

_RED: Color = (1.0, 0.1, 0.08, 1.0)
_BLUE: Color = (0.12, 0.38, 1.0, 1.0)
_GREEN: Color = (0.25, 0.95, 0.4, 1.0)
_ORANGE: Color = (1.0, 0.55, 0.05, 1.0)
_CYAN: Color = (0.3, 0.92, 1.0, 1.0)
_YELLOW: Color = (1.0, 0.86, 0.2, 1.0)
_VIOLET: Color = (0.72, 0.5, 1.0, 1.0)
_PINK: Color = (1.0, 0.42, 0.72, 1.0)
_SERIES = (
    *(_ORANGE, _GREEN, _PINK, _YELLOW, _VIOLET, _BLUE, _RED, WHITE),
    *((0.0, 0.68, 0.62, 1.0), (0.72, 0.52, 0.3, 1.0), (0.66, 0.78, 0.1, 1.0), (0.6, 0.66, 0.74, 1.0)),
)

_BEAD_RADIUS, _BEAD_SPACING = 0.055, 0.4  # of the animal's size
_BEAD_CELL_IN_RADII = 4.5
_LEAST_BEAD_SPACING = 9.0  # pens
_MOST_BEADS = 600
_LONGEST_ARROW = 340.0  # pens
_WEAKEST_ARROW = 0.004  # of the animal's agility
_MOST_NEIGHBORS_SHOWN = 32
_MOST_PERCHES_SHOWN = 1500  # of each sort
_PERCH_RADIUS_M = 0.035
_LEAST_RING = 10.0  # pens. A smaller animal is highlighted with a spot.
_TIMED_PICTURES = 30


def checked_overlays(names: object) -> frozenset[str]:
    """The overlays' names, from a list or from one text with commas between them."""
    if isinstance(names, str):
        names = [name for name in names.split(",") if name.strip()]
    if not isinstance(names, Iterable):
        raise TeemError(f"overlays: should be a list of names, such as ['path', 'labels'], not {names!r}")
    plain = frozenset(plain_name(str(name)) for name in names)
    for name in sorted(plain - OVERLAYS.keys()):
        raise TeemError(f"overlays: {unknown('overlay', name, OVERLAYS)}")
    return plain


class Overlays:
    def __init__(self, world: World, shown: frozenset[str]) -> None:
        self.shown = shown
        self._world = world
        self._trails = Trails()
        self._selection = Selection(world)
        self._timed: collections.deque[list[float]] = collections.deque(maxlen=_TIMED_PICTURES)

    def note(self, drawables: Drawables, camera: Camera) -> None:
        """Remember where the animals are. Call it at every frame, whether or not that is drawn."""
        if "path" in self.shown:
            self._trails.note(drawables, shown_time(self._world), np.array(camera.position))

    def sketch(self, lens: Lens, drawables: Drawables, followed: Animal | None, draw_time: float) -> Sketch:
        sketch, shown, cards = Sketch(lens), self.shown, []
        if "highlight" in shown:
            _highlight(sketch, drawables)
        if "perches" in shown:
            cards.append(_perches(sketch, self._world))
        chosen = []
        if shown & {"path", "destination", "forces", "neighbors", "labels"}:
            chosen = self._selection.choose(
                drawables, lens, followed, _is_bound if "destination" in shown else None
            )
        leading = [followed] if followed else chosen
        if "path" in shown:
            for animal in leading:
                self._path(sketch, animal)
        if "neighbors" in shown:
            for animal in leading:
                _neighbors(sketch, animal)
        if "destination" in shown:
            cards.append(_destinations(sketch, leading))
        if "forces" in shown and chosen:
            cards.append(_forces(sketch, chosen[0]))
        if "timings" in shown:
            cards.append(self._timings(draw_time))
        add_legend(sketch, cards)
        if "labels" in shown:
            for animal in chosen:
                _label(sketch, animal, is_followed=animal is followed)
        return sketch

    def _path(self, sketch: Sketch, animal: Animal) -> None:
        species = animal.group.species
        spacing = max(_BEAD_SPACING * animal.size, _LEAST_BEAD_SPACING * _meters_per_pen(sketch, animal))
        interval = max(spacing / (species.flight.speed * species.scale), TRAIL_S / _MOST_BEADS)
        # At powers of two, every other bead stays where it is as the camera backs away.
        interval = 2.0 ** math.ceil(math.log2(interval))
        times, places = self._trails.beads(animal.id, interval, species.flight.max_speed * species.scale)
        ages = ((shown_time(self._world) - times) / TRAIL_S).clip(0, 1)[:, None]
        colors = np.array(_YELLOW) + np.subtract(_PINK, _YELLOW) * ages
        colors[:, 3] = 1 - ages[:, 0] ** 4
        is_clear = np.linalg.norm(places - animal.position, axis=1) > animal.size / 2
        radius = _BEAD_RADIUS * animal.size
        # Where it was slow, spheres would melt into a rod. Only the first in each cell of a grid is kept.
        cells = np.floor(places / (_BEAD_CELL_IN_RADII * radius))
        is_clear[1:] &= (cells[1:] != cells[:-1]).any(axis=1)
        sketch.dots(Style.BALL, places[is_clear], colors[is_clear], meters=radius, pens=(2.4, 11))

    def _timings(self, draw_time: float) -> Card:
        latest = self._world.stage_times
        self._timed.append([*latest.values(), draw_time])
        *medians, picture = np.median(self._timed, axis=0).tolist()
        stages = list(zip(latest, medians, strict=True))
        tick = sum(seconds for _, seconds in stages)
        rows = [
            Row(stage, f"{1e3 * seconds:.2f}", _CYAN, share=seconds / tick if tick else 0)
            for stage, seconds in stages
        ]
        totals = [
            Row("a tick", f"{1e3 * tick:.2f}", WHITE),
            Row("a picture", f"{1e3 * picture:.1f}", _VIOLET),
        ]
        return Card("Milliseconds", rows + totals)


def _meters_per_pen(sketch: Sketch, animal: Animal) -> float:
    depth = project(sketch.lens, animal.position[None])[1]
    return sketch.pen / float(sketch.lens.pixels_per_meter(depth)[0])


def _highlight(sketch: Sketch, drawables: Drawables) -> None:
    for drawable in drawables.values():
        places, radii = drawable.poses.position, 0.6 * drawable.sizes
        pixels = radii * sketch.lens.pixels_per_meter(project(sketch.lens, places)[1])
        is_small = pixels < _LEAST_RING * sketch.pen
        sketch.dots(
            Style.SPOT, places[is_small], _RED, meters=radii[is_small] / 2, pens=(1.8, 4), hides=False
        )
        rings = (_LEAST_RING, math.inf)
        sketch.dots(Style.RING, places[~is_small], _RED, meters=radii[~is_small], pens=rings, hides=False)


def _perches(sketch: Sketch, world: World) -> Card:
    perches = world.habitat.perches
    places, is_free = perches.positions, perches.holders == NOBODY
    pixels, depths = project(sketch.lens, places)
    is_seen = in_picture(sketch.lens, pixels, depths)
    key = []
    for name, color, is_sort, least in (("free", _GREEN, is_free, 2.2), ("reserved", _ORANGE, ~is_free, 3.4)):
        rows = np.flatnonzero(is_sort & is_seen)
        if len(rows) > _MOST_PERCHES_SHOWN:
            rows = rows[np.argpartition(depths[rows], _MOST_PERCHES_SHOWN)[:_MOST_PERCHES_SHOWN]]
        sketch.dots(Style.BALL, places[rows], color, meters=_PERCH_RADIUS_M, pens=(least, least + 3))
        key.append(Row(name, f"{is_sort.sum():,}", color, share=0))
    return Card("Perches", key)


def _neighbors(sketch: Sketch, animal: Animal) -> None:
    rows = animal.group.neighbors[animal.row, :_MOST_NEIGHBORS_SHOWN]
    places = animal.drawable.poses.position[rows[rows >= 0]]
    # One that is a neighbor across a wrapped box's seam would get a line across the whole box.
    reach = animal.group.species.neighbors.radius * animal.group.species.scale + animal.size
    places = places[np.linalg.norm(places - animal.position, axis=1) <= reach]
    for place in places:
        sketch.line(animal.position, place, _CYAN, pens=0.8)
    sketch.dots(Style.RING, places, _CYAN, meters=0.2 * animal.size, pens=(4, 9))


def _destinations(sketch: Sketch, animals: Iterable[Animal]) -> Card:
    pulls = []
    for animal in animals:
        target, pull = animal.group.targets[animal.row], float(animal.group.pulls[animal.row])
        if _is_bound(animal.group)[animal.row]:
            color = np.add(_BLUE, np.subtract(_RED, _BLUE) * pull)
            sketch.line(animal.position, target, color, pens=1.5)
            sketch.dots(Style.RING, target[None], WHITE, pens=(10, 10))
            sketch.dots(Style.BALL, target[None], color, pens=(5, 5))
            pulls.append(pull)
    value = f"{pulls[0]:.0%}" if len(pulls) == 1 else ""
    title = "Destination" if pulls else "Destination: none now"
    return Card(title, [Row("weak to strong pull", value, _BLUE, _RED)])


def _is_bound(group: Group) -> np.ndarray:
    """Whether each is on its way somewhere. One that rests has arrived."""
    rests = np.array([name == REST for name in group.state_names])
    return np.isfinite(group.targets[:, 0]) & ~rests[group.states]


def _forces(sketch: Sketch, animal: Animal) -> Card:
    """An arrow's length is the square root of its share of the agility, so that weak ones show too."""
    species, title = animal.group.species, f"Forces on {animal.group.name} {animal.id}"
    if animal.state == REST:
        return Card(f"{title}: none at rest", [])
    agility = species.flight.agility * species.scale
    longest = _LONGEST_ARROW * _meters_per_pen(sketch, animal)
    rows = []
    for (name, each), color in zip(animal.group.forces().items(), itertools.cycle(_SERIES)):
        force = each[animal.row].astype(float)
        strength = float(np.linalg.norm(force))
        share = math.sqrt(min(strength / agility, 1))
        if strength > _WEAKEST_ARROW * agility:
            sketch.arrow(animal.position, animal.position + force / strength * share * longest, color)
        rows.append(Row(name.replace("_", " "), f"{strength:.1f}", color, share=share))
    return Card(f"{title}, m/s/s", rows)


def _label(sketch: Sketch, animal: Animal, *, is_followed: bool) -> None:
    pen, (x, y) = sketch.pen, project(sketch.lens, animal.position[None])[0][0]
    name, state = f"{animal.group.name} {animal.id}", animal.state
    padding, height, stalk = 7 * pen, 22 * pen, 16 * pen
    name_width = sketch.width_of(name) + padding
    width = name_width + sketch.width_of(state) + 2 * padding
    foot = y - (0.4 * animal.size / _meters_per_pen(sketch, animal) + 2) * pen
    left, middle = x - width / 2, foot - stalk - height / 2
    if not sketch.has_room(left, middle - height / 2, width, height):
        return
    sketch.flat(Style.STROKE, (x, foot), (x, foot - stalk), 0.7 * pen, (WHITE, WHITE))
    sketch.plate(left, middle - height / 2, width, height)
    sketch.write(name, left + padding, middle, _YELLOW if is_followed else WHITE)
    sketch.write(state, left + padding + name_width, middle, _CYAN)
