"""Plants as they are drawn: meshes for near ones, and balls and a trunk for the sprites of far ones."""

import functools

import numpy as np

from teem.generators.plant_models import Model, plant_models
from teem.generators.stand import BROADLEAF, BUSH, CACTUS, CONIFER, FLOWER, KINDS, SHAPES, VARIANTS, WIDTHS

FORMS = len(KINDS) * VARIANTS
"""A plant's form is `kind × VARIANTS + variant`."""

# For each kind: the share of its height that counts for whether it shows at all, and a factor on its size on
# screen for whether it needs a mesh. A few balls make a poor flower or cactus.
BULK = np.array([1.0, 0.8, 0.8, 0.4, 0.7, 0.5], np.float32)
INTRICACY = np.array([1.0, 0.8, 1.6, 3.0, 2.0, 3.0], np.float32)
HAS_MIDDLE_MESH = np.isin(np.arange(len(KINDS)), (FLOWER, CACTUS))

_LEAFINESS = {BROADLEAF: 1.0, BUSH: 1.0, CONIFER: 0.6}  # at 1, the outline is ragged too
_FILL = 0.93  # of a ball's radius, which its mesh reaches on average
_NO_BALL = (0.0, 0.0, 0.0, 0.0)


def mesh_of(form: int, level: int) -> tuple[np.ndarray, np.ndarray]:
    """Vertices as position, normal, color and leafiness for a plant 1 high, and triangles."""
    kind, variant = divmod(form, VARIANTS)
    model = plant_models()[kind][variant][level]
    stretch = _stretch(kind, variant)
    is_leaf = (model.colors[:, 1] > model.colors[:, 0]) * _LEAFINESS.get(kind, 0)
    vertices = np.column_stack([model.positions * stretch, model.normals / stretch, model.colors, is_leaf])
    return vertices.astype(np.float32), model.triangles


@functools.cache
def sprite_table() -> np.ndarray:
    """(forms, 9, 4), as plant_sprite.vert reads it."""
    return np.array([_sprite(*divmod(form, VARIANTS)) for form in range(FORMS)], np.float32)


def _sprite(kind: int, variant: int) -> list[tuple[float, ...]]:
    pieces = SHAPES[kind][variant]
    model = plant_models()[kind][variant][0]
    first, last = pieces[0], pieces[-1]
    has_trunk = kind in (BROADLEAF, CONIFER, FLOWER)
    trunk = (0.0, last.end[2], 0.8 * last.radius) if has_trunk else (0.0, 0.0, 0.0)
    foot, tip = (*first.start, _FILL * first.radius), (*first.end, _FILL * first.radius)
    balls = [(*piece.start, _FILL * piece.radius) for piece in pieces[1:] if piece.start == piece.end]
    crown = others = _mean_color(model, model.positions[:, 2] > 0.3)
    if kind == CONIFER:
        skirt = pieces[2]
        foot, tip, balls = (0, 0, skirt.start[2], 0.92 * skirt.radius), (0, 0, 0.97, 0.025), []
    elif kind == FLOWER:
        crown = _mean_color(model, model.positions[:, 2] > 1 - 1.5 * first.radius)
        others = _mean_color(model, model.positions[:, 2] < 0.5)
        balls = [(*ball[:3], 0.7 * ball[3]) for ball in balls]
    bark = _mean_color(model, model.positions[:, 2] <= 0.07) if has_trunk else crown
    half_side = max(0.54, WIDTHS[kind, variant] / 2 + (0 if has_trunk else 0.35))
    return [
        foot,
        tip,
        *[*balls, _NO_BALL, _NO_BALL][:2],
        (*trunk, kind == CONIFER),
        (*crown, _LEAFINESS.get(kind, 0)),
        (*others, 0),
        (*bark, 0),
        (half_side, BULK[kind], INTRICACY[kind], 0),
    ]


def _stretch(kind: int, variant: int) -> np.ndarray:
    return np.array([WIDTHS[kind, variant], WIDTHS[kind, variant], 1])


def _mean_color(model: Model, vertices: np.ndarray) -> tuple[float, ...]:
    return tuple(model.colors[vertices].mean(axis=0))
