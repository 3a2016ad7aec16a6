"""A body that gives light of its own."""

import dataclasses

import numpy as np

from teem.bodies import catalog

PAINT = np.array([204, 153, 51])
BODY = {"shape": "bat"}
_SHEEN = 16  # what an engine's highlights may add to a byte


def make_bodies_glow(monkeypatch):
    """Every built-in body then has the `PAINT`, and its left half gives light."""
    plain = catalog._table

    def glowing(mesh):
        colors = np.full(mesh.colors.shape, PAINT / 255, np.float32)
        translucency = np.where(mesh.positions[0, 0, :, 1] > 0, 2, 0).astype(np.float32)
        return dataclasses.replace(mesh, colors=colors, dye=0 * colors, translucency=translucency)

    def table(body, rig):
        own = plain(body, rig)
        return dataclasses.replace(own, levels=tuple(map(glowing, own.levels)), coat=None)

    monkeypatch.setattr(catalog, "_table", table)


def share_in_paint(colors):
    """The share of these (n, 3) bytes that show the `PAINT` at full brightness."""
    return (np.abs(np.asarray(colors, int) - PAINT).max(axis=1) <= _SHEEN).mean()
