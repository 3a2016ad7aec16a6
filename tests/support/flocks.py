"""Worlds and measures that several tests share."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import teem

SEEDS = (1, 2, 3)


def over(terrain, **settings):
    return teem.World(teem.Habitat(terrain=terrain), **settings)


def only(flight=None, neighbors=None, **behaviors):
    """A species with these behaviors alone, whose members are all alike."""
    return teem.Species().changed(
        behaviors=behaviors, flight={"pace_spread": 0} | (flight or {}), neighbors=neighbors or {}
    )


def track(world, group, seconds, what="positions"):
    """(ticks, n, …) of one of a group's arrays."""
    frames = []
    for _ in range(round(seconds * world.tick_rate)):
        world.step(1 / world.tick_rate)
        frames.append(getattr(group, what))
    return np.array(frames)


def run_until(world, condition, most_seconds=120):
    for _ in range(round(most_seconds * world.tick_rate)):
        world.step(1 / world.tick_rate)
        if condition():
            return
    raise AssertionError(f"it didn't happen within {most_seconds} s")


def speeds(velocities):
    return np.linalg.norm(velocities, axis=-1)


def polarization(velocities):
    return np.linalg.norm((velocities / speeds(velocities)[:, None]).mean(axis=0))


def nearest_distances(positions):
    return cKDTree(positions).query(positions, 2)[0][:, 1]


def largest_flock_share(positions, link=5.0):
    pairs = cKDTree(positions).query_pairs(link, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(positions),) * 2)
    return np.bincount(connected_components(graph, directed=False)[1]).max() / len(positions)


def body_axis(orientations, axis):
    """A body's local axis in the world's frame."""
    turned = Rotation.from_quat(orientations.reshape(-1, 4)).apply(axis)
    return turned.reshape(*orientations.shape[:-1], 3)


def turn_rates(velocities, tick_rate):
    """Degrees a second to the left, along a track of velocities."""
    angles = np.unwrap(np.arctan2(velocities[..., 1], velocities[..., 0]).astype(float), axis=0)
    return np.degrees(np.diff(angles, axis=0)) * tick_rate
