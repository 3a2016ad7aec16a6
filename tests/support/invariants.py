"""What every world promises, whatever is done to it, judged through the public API."""

import numpy as np

import teem
from support.collision_checker import TOLERANCE_M, Checker, terrain_triangles
from support.perching_birds import is_in
from teem.habitat.habitat import state_of
from teem.habitat.shapes import local_pieces, rotation_matrix
from teem.species.body import foot_depth_of

STANDING = ("rest", "walk", "spin_up", "spin_down")


def bodies_of(group, measure):
    """A measure of each animal's own body, in meters."""
    poses = group.poses()
    return np.array([measure(body) for body in group.bodies.values()])[poses.kind] * poses.size


def hull_radii(group):
    """The ball that holds each body. One that can land may have its wings folded, and a walker has none."""
    if "rest" in group.state_names or group.species.walk or group.species.paddle:
        return bodies_of(group, lambda body: foot_depth_of(body) / 2)
    return bodies_of(group, lambda body: max(body.length, body.span) / 2)


class Convex:
    """A solid that comes and goes. A round one is all within a distance of its core."""

    def __init__(self, shape):
        self._rounding = float(local_pieces(shape).radii.max())
        self._core = local_pieces(shape).corners @ rotation_matrix(shape.rotation).T + shape.at
        self._checker = Checker(self._core)

    def distances(self, starts, ends, reach):
        return self._checker.distances(starts, ends, reach + self._rounding) - self._rounding

    def encloses(self, points):
        core, middle = self._core, self._core.mean(axis=(0, 1))
        normals = np.cross(core[:, 1] - core[:, 0], core[:, 2] - core[:, 0])
        offsets = np.einsum("ij,ij->i", core[:, 0] - middle, normals)
        return (((points - middle) @ normals.T - offsets) * np.sign(offsets) < 0).all(axis=1)


def fixed_solids(world):
    """A checker of the ground and of all the solids that are there now, or None if there is neither."""
    terrain = world.habitat.terrain
    ground = [terrain_triangles(terrain)] if isinstance(terrain, teem.Terrain) else []
    triangles = np.concatenate([world.habitat.triangles(), *ground])
    return Checker(triangles) if len(triangles) else None


class Judge:
    """Follows one world. The solids that it has now must stay; later ones must be convex."""

    def __init__(self, world):
        self.world, self.fixed, self.moves = world, fixed_solids(world), 0
        self._staying, self._shapes = set(world.solids), {}
        self._species, self._changed = {}, set()
        self._alive, self._newest = np.empty(0, np.int64), -1
        self._handled = set()

    def follow(self, world):
        """Go on with a copy of the world, which may have been edited since."""
        self.world, self._shapes = world, dict.fromkeys(world.solids)
        self.look()

    def look(self):
        """All that one moment can show."""
        # A new solid that is moved before the next tick glides from where it was added.
        for name in self.world.solids.keys() - self._staying:
            self._shapes.setdefault(name, self.world.solids[name].shape)
        for group in self.world.groups.values():
            poses = group.poses()
            for values in (
                group.positions,
                group.velocities,
                group.orientations,
                poses.position,
                poses.phase,
            ):
                assert len(values) == len(group) and np.isfinite(values).all(), f"{group} isn't finite"
            assert (np.diff(group.ids) > 0).all()
            self._handled |= set(group.ids[group.conditions != "free"].tolist())
            self._check_place(group)
            body = group.species.scale, group.species.body, type(group.species.routine)
            if self._species.setdefault(group.name, body) != body:
                self._changed.add(group.name)
        self._species = {name: self._species[name] for name in self.world.groups}
        self._changed &= self._species.keys()
        ids = self._alive_now()
        assert len(np.unique(ids)) == len(ids), "an id is shared"
        assert (ids[~np.isin(ids, self._alive)] > self._newest).all(), "an id is reused"
        self._alive, self._newest = ids, ids.max(initial=self._newest)

    def check_perches(self):
        """It holds after a tick, which takes up the edits before it."""
        perches = self.world.habitat.perches
        holders = perches.holders
        assert np.isin(holders[holders >= 0], self._alive_now()).all(), "a perch is held by one that is gone"
        # A cue keeps a perch for its animal ahead of time.
        is_held = (holders >= 0) & ~np.isin(holders, [cue.animal for cue in self._cues_to_come()])
        held, places = holders[is_held], perches.positions[is_held]
        assert len(np.unique(held)) == len(held), "an animal holds two perches"
        for group in self.world.groups.values():
            is_theirs = np.isin(held, group.ids)
            rows = np.searchsorted(group.ids, held[is_theirs])
            is_sitting = is_in(group, *STANDING)[rows, None] & np.isnan(group.targets[rows])
            goals = np.where(is_sitting, group.positions[rows], group.targets[rows])
            lengths = bodies_of(group, lambda body: body.length)[rows]
            gaps = np.linalg.norm(goals - places[is_theirs], axis=1)
            assert (gaps < lengths + 0.3).all(), (
                f"{group} holds a perch that it neither sits on nor makes for"
            )

    def _alive_now(self):
        return np.concatenate([np.empty(0, np.int64), *(group.ids for group in self.world.groups.values())])

    def _cues_to_come(self):
        cues = self.world.cues.values()
        return [cue for cue in cues if cue.animal is not None and self.world.time < cue.time + 2]

    def tick(self, ticks):
        """Run, and see that no body enters a solid."""
        world = self.world
        shapes = {name: solid.shape for name, solid in world.solids.items() if name not in self._staying}
        props = {name: Convex(shape) for name, shape in shapes.items()}
        # In the tick after its move, a solid shoves animals through where it has come to be.
        still = [props[name] for name, shape in shapes.items() if self._shapes.get(name, shape) is shape]
        self._shapes = shapes
        radii = {name: (group.ids, self._radii(group)) for name, group in world.groups.items()}
        for tick in range(ticks):
            before = {name: (group.ids, group.positions) for name, group in world.groups.items()}
            world.run(1 / world.tick_rate)
            for name, group in world.groups.items():
                (ids, starts), ends = before[name], group.positions
                if not np.array_equal(radii[name][0], group.ids):
                    radii[name] = group.ids, self._radii(group)
                sizes = radii[name][1]
                if not np.array_equal(ids, group.ids):
                    is_old = np.isin(group.ids, ids)
                    starts, ends, sizes = starts[np.isin(ids, group.ids)], ends[is_old], sizes[is_old]
                solids = list(props.values()) if tick else still
                try:
                    self._check_moves(group, starts, ends, sizes, solids)
                except AssertionError:
                    if len(solids) == len(props) or len(ends) != len(group):
                        raise
                    # One that is shoved goes in two straight legs: the shove, and then its own move.
                    turns = ends - group._group.table.by_id("move")
                    self._check_moves(group, starts, turns, sizes, solids)
                    self._check_moves(group, turns, ends, sizes, solids)

    def _radii(self, group):
        """One that has been held or struck may lie on its side, or be getting up."""
        thinnest = 0.1 * min(body.length for body in group.bodies.values()) * group.species.scale
        return np.where(np.isin(group.ids, list(self._handled)), thinnest, hull_radii(group))

    def _check_moves(self, group, starts, ends, radii, props):
        bounds = self.world.bounds
        if bounds is not None and bounds.edge == "wrap":
            halves = np.subtract(bounds.max, bounds.min)[: self.world.dimensions] / 2
            is_plain = (np.abs(ends - starts)[:, : len(halves)] < halves).all(axis=1)
            starts, ends, radii = starts[is_plain], ends[is_plain], radii[is_plain]
        if not len(starts):
            return
        self.moves += len(starts)
        for checker in [self.fixed] * (self.fixed is not None) + props:
            gaps = checker.distances(starts, ends, radii.max())
            rows = np.flatnonzero(gaps < radii - TOLERANCE_M)
            if checker is not self.fixed and len(rows):
                # One that a solid was put on is on its way out.
                was_clear = checker.distances(starts[rows], starts[rows], radii.max()) >= radii[rows]
                rows = rows[was_clear & ~checker.encloses(starts[rows])]
            elif group.name in self._changed and len(rows):
                # One that has grown may touch what it stood beside, but goes no deeper.
                before = checker.distances(starts[rows], starts[rows], radii.max())
                rows = rows[gaps[rows] < before - TOLERANCE_M]
            assert not len(rows), (
                f"at tick {self.world.tick}, one of {group} with a radius of {radii[rows[0]]:.4f} came "
                f"within {gaps[rows[0]]:.4f} of a {'fixed' if checker is self.fixed else 'new'} solid, "
                f"from {starts[rows[0]]} to {ends[rows[0]]}"
            )

    def _check_place(self, group):
        world, places = self.world, group.positions
        habitat, bounds, swims = world.habitat, world.bounds, group.species.swim is not None
        if bounds is not None:
            axes = min(len(bounds.min), world.dimensions)
            is_out = (places[:, :axes] < bounds.min[:axes]) | (places[:, :axes] > bounds.max[:axes])
            assert not is_out.any(), f"{group} is out of bounds, at {places[is_out.any(axis=1)][0]}"
        if world.view == "overhead":
            return
        if world.dimensions == 2:
            assert not places[:, 2].any(), f"{group} has left the plane"
        if habitat.terrain is not None:
            is_under = places[:, 2] < habitat.terrain.height(places)
            assert not is_under.any(), f"{group} is under the ground, at {places[is_under][0]}"
        if state_of(habitat).has_water and (swims or world.dimensions == 3 or world.view == "side"):
            levels = habitat.surface(places)
            if world.dimensions == 3 or world.view == "side":
                is_wet = places[:, world.dimensions - 1] < levels
            else:
                is_wet = np.isfinite(levels)
            is_wet[np.isin(group.ids, list(self._handled))] = swims
            assert (is_wet == swims).all(), f"{group} is out of its element, at {places[is_wet != swims][0]}"
