"""Sprites rendered from a pose table, by a small rasterizer."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, NamedTuple

import numpy as np

from teem.engine.native.kinds import F64s, Of
from teem.engine.native.marks import inline, native
from teem.engine.runtime.workers import available_threads
from teem.meshes.clips import PLAYED_ONCE, ease
from teem.meshes.clips import phases as phases_of
from teem.meshes.table import PoseTable
from teem.species.sprite_tags import DIRECTIONS
from teem.sprites.animations import of_poses
from teem.sprites.frames import Sprites

# A little from above, so that wings and the swing of a tail show.
_SIDE_TILT = math.radians(14)
_SLANT = math.radians(38)  # of the view of a sprite that faces several ways
# Toward the light, in the picture's axes. It turns with the sprite, so from above it favors no side.
_LIGHTS = {"top": (0.33, 0.0, 0.94), "side": (0.3, -0.6, 0.74), "slant": (0.0, -0.6, 0.8)}
_TAIL_LEAN = 0.8
_AMBIENT, _SUNLIT = 0.58, 1.06
_MIRRORING = 0.22  # silver scales mirror the light around them
_GLINT = 0.3
_GLINT_SHARPNESS = 24
_SAMPLES_ACROSS = 256  # at least, so that fins and markings are smooth in a small sprite
_FEWEST_SAMPLES, _MOST_SAMPLES = 2, 8  # along a pixel's side
_CHANNELS = 7  # shared color, alpha, dye


_Rows = Annotated[np.ndarray, Of(float, 2)]
_Picture = Annotated[np.ndarray, Of(np.uint8, 3)]


class _Skin(NamedTuple):
    triangles: Annotated[np.ndarray, Of(int, 2)]
    paints: _Rows
    """(vertices, channels), for a body with no coat."""
    uvs: Annotated[np.ndarray, Of(float, 3)]
    """(front or back, vertices, 2)."""
    coat: _Picture
    """(rows, columns, channels) bytes, or empty."""
    translucency: F64s
    gloss: float


def _axes(tilt: float, heading: float) -> np.ndarray:
    """Rows: the picture's right, its down, and toward the eye, in the axes of a body that is so turned."""
    (sine, cosine), (north, east) = ((math.sin(angle), math.cos(angle)) for angle in (tilt, heading))
    seen = np.array([(1, 0, 0), (0, -sine, -cosine), (0, -cosine, sine)])
    return seen @ np.array([(east, -north, 0), (north, east, 0), (0, 0, 1)])


def rendered(
    table: PoseTable, view: str, pixel_size: float, phases: int, *, directions: int, leans_tail: bool
) -> Sprites:
    """Of several `directions`, those that face left are left out, since they are the others mirrored."""
    ways = [
        way for way in range(0, len(DIRECTIONS), len(DIRECTIONS) // directions) if "w" not in DIRECTIONS[way]
    ]
    mesh, view = table.levels[0], view if directions == 1 else "slant"
    tilt = {"top": math.pi / 2, "side": _SIDE_TILT, "slant": _SLANT}[view]
    turns = [_axes(tilt, way * math.tau / len(DIRECTIONS)) for way in ways]
    places, normals = (
        np.array([clip @ axes.T for clip in _at_phases(table, poses, phases) for axes in turns])
        for poses in (mesh.positions, mesh.normals)
    )
    places /= pixel_size
    if leans_tail and view == "top":
        _lay_tail_over(places, normals)
    low = np.floor(places.min(axis=(0, 1, 2))) - 1
    columns, rows = (np.ceil(places.max(axis=(0, 1, 2))) + 1 - low)[:2].astype(int)
    samples = int(np.clip(-(-_SAMPLES_ACROSS // max(rows, columns)), _FEWEST_SAMPLES, _MOST_SAMPLES))
    skin = _Skin(
        mesh.triangles.astype(np.int64),
        255 * np.column_stack([mesh.colors, np.ones(len(mesh.colors)), mesh.dye]),
        np.array([mesh.uvs, mesh.back_uvs], np.float64),
        np.dstack([table.coat.colors, table.coat.dye]) if table.coat else np.zeros((0, 0, 0), np.uint8),
        mesh.translucency.astype(np.float64),
        float(table.gloss),
    )
    frames = np.zeros((*places.shape[:2], rows, columns, _CHANNELS), np.uint8)

    def draw(frame: tuple[int, ...]) -> None:
        seen, totals = (
            np.zeros((rows * samples, columns * samples, 5), np.float32),
            np.zeros(frames.shape[2:]),
        )
        corners = (places[frame] - low) * samples
        _draw(frames[frame], samples, corners, normals[frame], skin, _LIGHTS[view], seen, totals)

    # A game's first start waits for this.
    with ThreadPoolExecutor(available_threads()) as pool:
        list(pool.map(draw, np.ndindex(frames.shape[:2])))
    pivot = -float(low[0]), -float(low[1])
    names = [
        f"{clip}_{DIRECTIONS[way]}" if directions > 1 else clip for clip in table.clip_names for way in ways
    ]
    animations = {
        clip: of_poses(
            clip, {way: row * len(ways) + place for place, way in enumerate(ways)}, phases, directions
        )
        for row, clip in enumerate(table.clip_names)
    }
    colors, dye = frames[..., :4].copy(), frames[..., 4:].copy()
    return Sprites(tuple(names), colors, dye, pivot, pixel_size, True, animations)


def _lay_tail_over(places: np.ndarray, normals: np.ndarray) -> None:
    """From straight above, an upright tail fin would be a hairline. Painters lean it over too."""
    along = places[0, 0, :, 0]
    lean = _TAIL_LEAN * ease(0.45, 0.2, (along - along.min()) / max(np.ptp(along), 1e-9))
    places[..., 1] += lean * places[..., 2]
    normals[..., 2] -= 2 * lean * normals[..., 1]


def _at_phases(table: PoseTable, poses: np.ndarray, count: int) -> np.ndarray:
    clips = []
    for name, clip in zip(table.clip_names, poses, strict=True):
        whole, share = np.divmod(phases_of(name, count) * (len(clip) - (name in PLAYED_ONCE)), 1)
        before, after = (clip[(whole.astype(int) + step) % len(clip)] for step in (0, 1))
        clips.append(before + share[:, None, None] * (after - before))
    return np.array(clips)


@inline
def _mixed(values: np.ndarray, corners: np.ndarray, second: float, third: float) -> float:
    first = values[corners[0]]
    return first + second * (values[corners[1]] - first) + third * (values[corners[2]] - first)


@inline
def _texel(skin: _Skin, side: int, corners: np.ndarray, second: float, third: float) -> tuple[int, int]:
    rows, columns = skin.coat.shape[:2]
    row = int(_mixed(skin.uvs[side, :, 1], corners, second, third) * rows)
    column = int(_mixed(skin.uvs[side, :, 0], corners, second, third) * columns)
    return min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)


@inline
def _cover(seen: np.ndarray, places: np.ndarray, skin: _Skin, triangle: int) -> None:
    """Note, in each sample where this triangle is the nearest: depth, triangle, side and two weights."""
    corners = skin.triangles[triangle]
    (ax, ay, _), (bx, by, _), (cx, cy, _) = places[corners[0]], places[corners[1]], places[corners[2]]
    area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
    if area == 0:
        return
    side = int(area > 0)  # rows go down, so the front is clockwise
    for row in range(int(min(ay, by, cy)), int(max(ay, by, cy)) + 1):
        for column in range(int(min(ax, bx, cx)), int(max(ax, bx, cx)) + 1):
            x, y = column + 0.5 - ax, row + 0.5 - ay
            second, third = (x * (cy - ay) - y * (cx - ax)) / area, (y * (bx - ax) - x * (by - ay)) / area
            if second < 0 or third < 0 or second + third > 1:
                continue
            depth, sample = _mixed(places[:, 2], corners, second, third), seen[row, column]
            is_hole = skin.coat.size > 0 and skin.coat[_texel(skin, side, corners, second, third)][3] < 128
            if depth > sample[0] and not is_hole:
                sample[0], sample[1], sample[2], sample[3], sample[4] = depth, triangle, side, second, third


@inline
def _shade(
    total: np.ndarray, sample: np.ndarray, normals: np.ndarray, skin: _Skin, light: tuple[float, float, float]
) -> None:
    corners, side, second, third = skin.triangles[int(sample[1])], int(sample[2]), sample[3], sample[4]
    x = _mixed(normals[:, 0], corners, second, third)
    y = _mixed(normals[:, 1], corners, second, third)
    z = _mixed(normals[:, 2], corners, second, third)
    to_unit = math.copysign(1 / max(math.sqrt(x * x + y * y + z * z), 1e-9), z)
    facing = (x * light[0] + y * light[1] + z * light[2]) * to_unit
    lit = max(facing, 0.0)
    translucency = _mixed(skin.translucency, corners, second, third)
    lit += (1 - lit) * 0.6 * translucency
    halfway = max(facing + z * to_unit, 0.0) / math.sqrt(2 + 2 * light[2])
    glint = 255 * _GLINT * skin.gloss * halfway**_GLINT_SHARPNESS
    brightness = _AMBIENT + (_SUNLIT - _AMBIENT) * lit + _MIRRORING * skin.gloss**2
    if translucency > 1:  # it gives light of its own
        brightness, glint = 1.0, 0.0
    row, column = _texel(skin, side, corners, second, third)
    for channel in range(_CHANNELS):
        if skin.coat.size:
            paint = float(skin.coat[row, column, channel])
        else:
            paint = _mixed(skin.paints[:, channel], corners, second, third)
        total[channel] += 1.0 if channel == 3 else paint * brightness + glint * (channel < 3)


@native
def _draw(
    frame: _Picture,
    samples: int,
    places: _Rows,
    normals: _Rows,
    skin: _Skin,
    light: tuple[float, float, float],
    seen: Annotated[np.ndarray, Of(np.float32, 3)],
    totals: Annotated[np.ndarray, Of(float, 3)],
) -> None:
    for triangle in range(len(skin.triangles)):
        _cover(seen, places, skin, triangle)
    for row, column in np.ndindex(seen.shape[:2]):
        if seen[row, column, 0] > 0:
            _shade(totals[row // samples, column // samples], seen[row, column], normals, skin, light)
    for row, column, channel in np.ndindex(frame.shape):
        covered = totals[row, column, 3]
        mean = 255 * covered / samples**2 if channel == 3 else totals[row, column, channel] / max(covered, 1)
        frame[row, column, channel] = min(mean + 0.5, 255)
