"""How buildings and barriers look."""

from typing import NamedTuple

import numpy as np

from teem.habitat.city.barriers import Panels
from teem.habitat.city.buildings import Shells
from teem.habitat.city.geometry import BLOCK_SIDES, FOOTING_M, halved, leftward, raised
from teem.render.city.faces import Finish, faces, normals_of, rgb


class _Facade(NamedTuple):
    bay: float
    story: float
    cornice: float
    """Bay, story and cornice are in meters. Each wall adjusts them to have whole bays and stories."""
    window: tuple[float, float, float]
    """A window's width in bays, and its sill and lintel in stories."""
    has_shops: bool = False
    is_glass: bool = False


_BLANK = _Facade(3.0, 3.0, 0.0, (0, 0, 0))
_FACADES = {
    "masonry": _Facade(2.9, 3.3, 1.0, (0.46, 0.26, 0.8), has_shops=True),
    "ribbon": _Facade(1.7, 3.6, 1.0, (0.93, 0.32, 0.8), has_shops=True),
    "glass": _Facade(1.8, 3.6, 1.0, (0.93, 0.05, 0.97), is_glass=True),
    "house": _Facade(3.3, 2.9, 0.3, (0.36, 0.33, 0.76)),
}
# A door's width and height in meters, and its colors.
_DOORS = {
    "house": (1.5, 2.35, ("#5b3a2a", "#2f4a5c", "#7a2f2a", "#35503c")),
    "garage": (2.9, 2.2, ("#e4e1d8", "#c9c6bd", "#8a6a4c", "#e4e1d8")),
}
_GRAVEL, _TILES = Finish(0.14), Finish(0.16, 0.3, 0.4, 0.32)
_BARRIER_FINISHES = {"hedge": Finish(0.9), "wall": Finish(0.25, 0.3, 0.5, 0.2)}
_COPING_WIDTH_M = 0.45
_PROUD_M = 0.012


def facades(shells: Shells) -> np.ndarray:
    """Places are in bays and stories."""
    buildings, walls, owners = shells.buildings, shells.walls(), shells.owners
    looks = [_FACADES.get(each.facade, _BLANK) for each in buildings]
    bay, story, cornice, *window, has_shops, is_glass = np.reshape(
        [(*look[:3], *look.window, *look[4:]) for look in looks], (-1, 8)
    )[owners].T
    bases = np.array([each.base for each in buildings])[owners]
    floors = shells.levels[owners] + bases
    heights = np.maximum(shells.eaves[owners] - floors - cornice, 0.1)
    stories, lengths = np.rint(heights / story), np.linalg.norm(shells.ends - shells.starts, axis=1)
    bays = np.floor(lengths / bay + 0.3)
    # Each wall starts at a bay of its own, which gives it its own blinds.
    first = np.floor(shells.starts @ (7.3, 13.7) % 200)
    across = first[:, None] + np.maximum(bays, 1)[:, None] * (0, 1, 1, 0)
    up = (walls[..., 2] - floors[:, None]) * (np.maximum(stories, 1) / heights)[:, None]
    pattern = np.column_stack([window[0] * (bays > 0) * (stories > 0), *window[1:], np.maximum(stories, 1)])
    style = np.column_stack([has_shops * (bases == 0) * (stories > 1) * (bays > 0), is_glass])
    colors = rgb(each.color for each in buildings)[owners]
    colors, pattern, style = (each.repeat(2, axis=0) for each in (colors, pattern, style))
    return faces(halved(walls), colors, pattern, halved(np.stack([across, up], axis=-1)), style)


def roofs(shells: Shells) -> np.ndarray:
    walls, tops = rgb(each.color for each in shells.buildings), rgb(b.roof_color for b in shells.buildings)
    (ceilings, owners), (pitches, pitched) = shells.ceilings, shells.pitches
    is_flat, is_raised = shells.roofs[owners] == "flat", shells.bottoms[owners] > shells.levels[owners]
    floors = raised(ceilings[is_raised, ::-1, :2], shells.bottoms[owners[is_raised], None])
    is_slope = normals_of(pitches)[:, 2] > 0.01
    return np.concatenate(
        [
            faces(ceilings[is_flat], tops[owners[is_flat]], _GRAVEL),
            faces(floors, walls[owners[is_raised]]),
            faces(pitches[is_slope], tops[pitched[is_slope]], _TILES),
            faces(pitches[~is_slope], walls[pitched[~is_slope]]),
        ]
    )


def trim(shells: Shells) -> np.ndarray:
    """The copings around flat roofs, and doors."""
    kinds = np.array([each.facade for each in shells.buildings], str)[shells.owners]
    starts, ends, inward = shells.starts, shells.ends, leftward(shells.starts, shells.ends)
    strips = np.stack([starts, ends, ends + _COPING_WIDTH_M * inward, starts + _COPING_WIDTH_M * inward], 1)
    rows = (shells.roofs[shells.owners] == "flat") & (kinds != "plain")
    owners = shells.owners[rows]
    colors = 0.45 * rgb(each.color for each in shells.buildings)[owners] + 0.42
    parts = [faces(halved(raised(strips[rows], shells.tops[owners, None] + _PROUD_M)), colors.repeat(2, 0))]
    is_front, lengths = np.diff(shells.owners, prepend=-1) > 0, np.linalg.norm(ends - starts, axis=1)
    for kind, (width, height, palette) in _DOORS.items():
        rows = is_front & (kinds == kind) & (lengths > width)
        # A door takes the place of a window.
        bays = np.maximum(np.floor(lengths[rows] / _FACADES.get(kind, _BLANK).bay + 0.3), 1)
        shares = ((bays // 2 + 0.5) / bays)[:, None] + np.outer(width / lengths[rows], (-0.5, 0.5, 0.5, -0.5))
        places = (starts - _PROUD_M * inward)[rows, None] + shares[..., None] * (ends - starts)[rows, None]
        heights = shells.levels[shells.owners[rows], None] + (-FOOTING_M, -FOOTING_M, height, height)
        colors = rgb(palette)[(lengths[rows] * 100 + starts[rows, 0]).astype(int) % len(palette)]
        parts.append(faces(halved(raised(places, heights)), colors.repeat(2, 0), Finish(0, 0.25, 48, 0.55)))
    return np.concatenate(parts)


def hedges_and_walls(panels: Panels) -> np.ndarray:
    sides, colors = panels.corners()[:, BLOCK_SIDES[:5]], rgb(b.color for b in panels.barriers)[panels.owners]
    return np.concatenate(
        [
            faces(
                halved(sides[panels.kinds == kind]), colors[panels.kinds == kind].repeat(10, axis=0), finish
            )
            for kind, finish in _BARRIER_FINISHES.items()
        ]
    )


def fences(panels: Panels) -> np.ndarray:
    """Sheets whose places are meters along, and shares of the height. The shader cuts pickets from them."""
    rows = panels.kinds == "fence"
    starts, ends, heights = panels.starts[rows], panels.ends[rows], panels.heights[rows]
    sheets = np.stack([starts, ends, ends, starts], axis=1)
    sheets[:, :2, 2] -= heights[:, None]
    lengths = np.linalg.norm(ends - starts, axis=1)
    places = np.stack(np.broadcast_arrays(np.outer(lengths, (0, 1, 1, 0)), (0, 0, 1, 1)), axis=-1)
    colors = rgb(each.color for each in panels.barriers)[panels.owners[rows]]
    # Gray fences are of iron bars, and the others of boards.
    fill = np.where((np.ptp(colors, axis=1) < 0.05) & (colors[:, 0] < 0.7), 0.25, 0.7)
    sheets, places = (
        np.concatenate([each, each[:, ::-1]], axis=1).reshape(-1, 4, each.shape[-1])
        for each in (sheets, places)
    )
    return faces(
        halved(sheets),
        colors.repeat(4, axis=0),
        places=halved(places),
        style=np.outer(fill.repeat(4), (1, 0)),
    )
