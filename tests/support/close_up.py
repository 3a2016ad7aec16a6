"""What an animator would measure in a close shot, from poses alone."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

import teem
from teem.bodies import pose_table


class Take(NamedTuple):
    """A group's poses at each tick. Arrays are (ticks, animals, …), and angles are degrees."""

    position: np.ndarray
    yaw: np.ndarray
    pitch: np.ndarray
    """Nose up is positive."""
    roll: np.ndarray
    clip: np.ndarray
    blend_clip: np.ndarray
    blend: np.ndarray
    phase: np.ndarray
    state: np.ndarray
    """Clips and states are names."""
    body: object

    @property
    def move(self):
        return np.diff(self.position, axis=0, prepend=self.position[:1])

    def mesh(self, table, tick, row):
        phase = float(self.phase[tick, row])
        main, other = (table.pose(str(clip[tick, row]), phase) for clip in (self.clip, self.blend_clip))
        return main + (other - main) * self.blend[tick, row]


def take(world, group, seconds):
    poses, states = [], []
    for _ in range(round(seconds * 60)):
        world.step(1 / 60)
        poses.append(group.poses())
        states.append(np.array(group.states))
    position, turn, clip, other, blend, phase = (
        np.array([getattr(each, field) for each in poses])
        for field in ("position", "orientation", "clip", "blend_clip", "blend", "phase")
    )
    angles = Rotation.from_quat(turn.reshape(-1, 4)).as_euler("ZYX", degrees=True).T
    yaw, dive, roll = angles.reshape(3, *phase.shape)
    clips, state = np.array(group.clip_names), np.array(group.state_names)[np.array(states)]
    return Take(
        position, yaw, -dive, roll, clips[clip], clips[other], blend, phase, state, group.species.body
    )


def suburb(species, seed=1, seconds=60):
    world = teem.World(teem.Habitat(city=teem.City.generate("suburb", size=300)), seed=seed)
    return take(world, world.add(species, count=40, seated=True, body={"look": species}), seconds)


def turn_between(before, after):
    return (after - before + 180) % 360 - 180


def off_course(shot, clip):
    """How far to the left of straight ahead it goes, at each tick at which it moves in this clip."""
    east, north, _ = np.moveaxis(shot.move, -1, 0)
    is_walking = (shot.clip == clip) & (np.hypot(east, north) > 5e-4)
    return turn_between(shot.yaw, np.degrees(np.arctan2(north, east)))[is_walking]


def sideways_share(shot):
    return (np.abs(off_course(shot, "walk")) > 60).mean()


def foot_slide(shot):
    """How far the planted toes go over the ground in a walk, as a share of how far the body goes."""
    table, slid, gone = pose_table(shot.body), 0.0, 0.0
    floor = table.pose("idle", 0)[:, 2].min() + 0.004 * shot.body.length
    is_walking = (shot.state == "walk") & (np.linalg.norm(shot.move, axis=-1) > 5e-4)
    for tick, row in np.argwhere(is_walking)[::7]:
        meshes = [shot.mesh(table, each, row) for each in (tick - 1, tick)]
        is_planted = (meshes[0][:, 2] < floor) & (meshes[1][:, 2] < floor)
        if is_planted.any():
            before, after = (
                Rotation.from_euler("z", shot.yaw[each, row], degrees=True).apply(mesh[is_planted])
                + shot.position[each, row]
                for each, mesh in zip((tick - 1, tick), meshes, strict=True)
            )
            slid += np.linalg.norm(after - before, axis=1).min()
            gone += np.linalg.norm(shot.move[tick, row])
    return slid / gone


def jumps(shot):
    """The farthest that a vertex goes in a tick, in meters, by the clips before and after."""
    table, found = pose_table(shot.body), defaultdict(float)
    is_fading = (shot.blend[1:] > 0) & np.isin(shot.clip[1:], ("preen", "stretch"))
    is_sampled = (
        (shot.clip[1:] != shot.clip[:-1])
        | is_fading
        | (np.random.default_rng(1).random(shot.clip[1:].shape) < 0.04)
    )
    for tick, row in np.argwhere(is_sampled):
        jump = np.linalg.norm(shot.mesh(table, tick + 1, row) - shot.mesh(table, tick, row), axis=1).max()
        key = str(shot.clip[tick, row]), str(shot.clip[tick + 1, row])
        found[key] = max(found[key], jump)
    return dict(found)


def spells(is_on):
    """The first tick, the last and the row of each whole run of ticks in which something holds."""
    for row, column in enumerate(is_on.T):
        edges = np.flatnonzero(np.diff(column.astype(int)))
        edges = edges[int(column[0]) :]
        yield from ((start + 1, stop, row) for start, stop in zip(edges[::2], edges[1::2], strict=False))


def swivels(shot):
    """How far each bird turns in the 0.4 s after it lands."""
    ends = [(last, row) for _, last, row in spells(shot.state == "land") if last + 24 < len(shot.yaw)]
    return np.abs([turn_between(shot.yaw[last, row], shot.yaw[last + 24, row]) for last, row in ends])


def take_off_ticks(shot):
    return np.array([last - first + 1 for first, last, _ in spells(shot.clip == "take_off")])


def pitch_swings(shot):
    """The most that the pitch changes in six ticks, in the half second about the end of each take-off."""
    ends = [(last, row) for _, last, row in spells(shot.clip == "take_off") if 12 < last < len(shot.yaw) - 24]
    return np.array(
        [
            np.abs(shot.pitch[last - 6 : last + 24, row] - shot.pitch[last - 12 : last + 18, row]).max()
            for last, row in ends
        ]
    )


def turn_radii(shot):
    """The mean radius of the turn, for each bird that turns about in the two seconds after it leaves."""
    radii = []
    for _, last, row in spells(shot.clip == "take_off"):
        yaw, move = shot.yaw[last : last + 120, row], shot.move[last + 1 : last + 120, row]
        turns = np.abs(np.radians(turn_between(yaw[:-1], yaw[1:])))
        if turns.sum() > 2:
            radii.append(np.linalg.norm(move[turns > 0.01, :2], axis=1).sum() / turns[turns > 0.01].sum())
    return np.array(radii)


def still_share(shot):
    """The share of level cruising in which the wings don't beat."""
    is_level = np.isin(shot.state, ("fly", "circle")) & (np.abs(shot.move[..., 2]) < 1 / 60)
    is_still = (shot.clip[1:] == "glide") | (np.diff(shot.phase, axis=0) == 0)
    return is_still[is_level[1:]].mean()


def sea():
    floor = teem.Terrain(np.full((3, 3), -12.0), size=(200, 200))
    return teem.Habitat(floor, water=teem.Water(level=0))


def meadow():
    return teem.Habitat(teem.Terrain.flat(size=200), biomes=teem.Biomes(everywhere="meadow"))


def free(species, habitat, seed=1, seconds=15, **settings):
    world = teem.World(habitat, seed=seed)
    return take(world, world.add(species, count=40, **settings), seconds)


def stoop(seed=1):
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=1000)), seed=seed)
    world.add("starling", count=200, at=(0, 0, 60))
    return take(world, world.add("falcon", count=1, at=(60, 0, 110)), 60)


def strike(seed):
    """A flock's positions and the falcon's, about the flock's center, every 0.1 s around the best strike."""
    world = teem.World(teem.Habitat(teem.Terrain.flat(size=1000)), seed=seed)
    flock, falcon = (
        world.add("starling", count=1500, at=(0, 0, 60)),
        world.add("falcon", count=1, at=(60, 0, 110)),
    )
    birds, hunter, misses = [], [], []
    for _ in range(600):
        world.run(0.1)
        center = np.median(flock.positions, axis=0)
        birds.append(flock.positions - center)
        hunter.append(falcon.positions[0] - center)
        is_striking = falcon.state_names[falcon.states[0]] == "strike"
        misses.append(np.linalg.norm(hunter[-1]) if is_striking else np.inf)
    best = 20 + np.argmin(misses[20:-80])
    return np.array(birds[best - 20 : best + 80]), np.array(hunter[best - 20 : best + 80])


def gaps_at_a_strike(seed):
    """The radius of the hole along the falcon's path: before it comes, just after, and some seconds later."""
    birds, hunter = strike(seed)
    path = hunter[21] - hunter[19]
    off_path = np.linalg.norm(np.cross(birds - hunter[20], path / np.linalg.norm(path)), axis=-1)
    holes = np.sort(off_path, axis=1)[:, 10]
    return holes[:10].min(), holes[20:35].max(), holes[60:].min()
