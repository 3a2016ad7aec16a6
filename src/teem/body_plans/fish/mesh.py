"""A fish, modeled straight and in body lengths, with the nose at x = 0.5."""

from typing import NamedTuple

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.fish import FishBuild
from teem.meshes.clips import ease
from teem.meshes.painting import Canvas, Layout, shingles
from teem.meshes.parts import Paint, Part, around, assemble, grid_triangles, rod, spindle, vectors
from teem.meshes.table import Coat, PoseTable
from teem.meshes.wave import CLIPS, swimming

_LAYOUT = Layout("body", "fins", "tail")
_FIN = Paint(translucency=0.5)
_NOSE = 0.5
_DEEPEST = 0.38  # where along the trunk it is highest
_EYE_PLACE = (0.1, 0.4)
_GILLS = 0.24
_PECTORAL_PLACE = 0.28
_PELVIC_PLACE = 0.5
_RAYS = 11
_PLUMPING = 2.0  # a trunk of few rings would look thinner than the round one


class _Detail(NamedTuple):
    rings: tuple[float, ...]
    sides: int
    rays: int
    joints: int  # along each ray
    fins: int  # how many of them, in the order of `_fins`


_DETAILS = (
    _Detail((0, 0.008, 0.03, 0.06, 0.1, 0.15, *np.linspace(0.21, 0.99, 14), 1.03), 14, 11, 4, 10),
    _Detail((0, 0.04, 0.16, 0.36, 0.58, 0.8, 0.98, 1.03), 6, 5, 2, 6),
    _Detail((0, 0.2, 0.6, 1.08), 4, 3, 2, 2),
    _Detail((0, 0.35, 1.1), 4, 2, 2, 1),
)


def pose_table(body: BodySpec[FishBuild]) -> PoseTable:
    build, coat = body.build, _coat(body)
    levels = []
    for detail in _DETAILS:
        parts = [_trunk(build, detail, body.is_mirrored), *_fins(build, detail)[: detail.fins]]
        if build.barbels and detail is _DETAILS[0]:
            parts += _barbel(build).with_mirror_image()
        moving = [part.moved_to(swimming(part.positions, _NOSE, 1, build.sweep)) for part in parts]
        levels.append(assemble(moving, scale=body.length, coat=coat))
    return PoseTable(CLIPS, tuple(levels), body.foot_depth, coat, body.gloss)


def _x(build: FishBuild, along: np.ndarray | float) -> np.ndarray:
    return _NOSE - np.asarray(along) * (1 - build.tail)


def _girth(build: FishBuild, along: np.ndarray | float) -> np.ndarray:
    """The trunk's height, as a share of the greatest."""
    along = np.clip(along, 0, 1)
    front = (1 - np.minimum(along / _DEEPEST - 1, 0) ** 2) ** (0.5 + 0.4 * build.snout)
    rear = np.cos(np.pi / 2 * np.maximum(along - _DEEPEST, 0) / (1 - _DEEPEST)).clip(0) ** 1.4
    return front * (build.waist + (1 - build.waist) * rear)


def _trunk(build: FishBuild, detail: _Detail, is_mirrored: bool) -> Part:
    along = np.array(detail.rings)
    girth = _girth(build, along) * (1 + _PLUMPING / len(along) ** 2)
    flattening = 1 - 0.6 * ease(0.5, 1.05, along)
    sections = [_x(build, along), 0 * along, build.width / 2 * girth * flattening, build.height / 2 * girth]
    if is_mirrored or detail is _DETAILS[-1]:
        across = around(detail.sides) if is_mirrored else (1 + around(detail.sides)) / 2
        uvs = _LAYOUT.uvs("body", along[:, None].clip(0, 1), across)
        return spindle(np.transpose(sections), detail.sides, uvs=uvs)
    # Each flank has its own half of the tile, so the skin has a seam along the belly.
    x, _, half_width, half_height = np.array(sections)[..., None]
    across = np.linspace(-1, 1, detail.sides + 1)
    is_open = np.isin(along, along[1:-1])[:, None]
    rings = vectors(
        x, is_open * half_width * np.sin(np.pi * across), is_open * half_height * np.cos(np.pi * across)
    )
    uvs = _LAYOUT.uvs("body", along[:, None].clip(0, 1), (across + 1) / 2)
    return Part(rings.reshape(-1, 3), grid_triangles(*rings.shape[:2])[:, ::-1], uvs=uvs.reshape(-1, 2))


def _fins(build: FishBuild, detail: _Detail) -> list[Part]:
    """All fins, starting with those that show from farthest."""

    def upright(fin: tuple[float, float, float], side: int) -> list[Part]:
        return [_upright_fin(build, detail, fin, side)] if fin[2] else []

    return [
        _tail_fin(build, detail),
        *upright(build.dorsal, 1),
        *_side_fin(build, detail, _PECTORAL_PLACE, 118, build.pectoral).with_mirror_image(),
        *upright(build.second_dorsal, 1),
        *upright(build.anal, -1),
        *_side_fin(build, detail, _PELVIC_PLACE, 155, 0.5 * build.pectoral).with_mirror_image(),
    ]


def _sheet(roots: np.ndarray, ends: np.ndarray, detail: _Detail, tile: str) -> Part:
    """A fin, from where each ray starts and ends."""
    out = np.linspace(0, 1, detail.joints)
    positions = roots[:, None] + out[:, None] * (ends - roots)[:, None]
    uvs = _LAYOUT.uvs(tile, out, np.linspace(0, 1, len(roots))[:, None])
    return Part(positions.reshape(-1, 3), grid_triangles(len(roots), len(out)), _FIN, uvs.reshape(-1, 2))


def _tail_fin(build: FishBuild, detail: _Detail) -> Part:
    up = np.linspace(1, -1, detail.rays)
    roots = vectors(_x(build, 0.96), 0, 0.48 * build.height * build.waist * up)
    fork, lobe = build.tail_fork, 1 - 0.5 * build.upper_lobe * ease(0.3, -0.6, up)
    shortening = 0.8 * fork * (1 - np.abs(up) ** 1.3) if fork > 0 else -0.6 * fork * np.abs(up) ** 2.5
    height = build.tail_height / 2 * (up if fork > 0 else np.sin(up * np.pi / 2))
    ends = vectors(
        _x(build, 1) - build.tail * (1 - shortening * (detail.rays > 2 or fork > 0)) * lobe,
        0,
        height * lobe * (1 + 0.3 * build.upper_lobe),
    )
    return _sheet(roots, ends, detail, "tail")


def _ray_lengths(build: FishBuild, share: np.ndarray) -> np.ndarray:
    """The lengths of a fin's rays from the first to the last, as shares of the longest."""
    swept = 0.12 + 0.88 * (1 - share) ** 2.2
    rounded = 0.3 + 0.7 * np.sin(np.pi * (0.04 + 0.92 * share)) ** 0.6
    return swept + build.round_fins * (rounded - swept)


def _upright_fin(build: FishBuild, detail: _Detail, fin: tuple[float, float, float], side: int) -> Part:
    start, end, height = fin
    share = np.linspace(0, 1, detail.rays)
    along = start + share * (end - start)
    roots = vectors(_x(build, along), 0, side * 0.44 * build.height * _girth(build, along))
    reach = (height + 0.06 * build.height) * _ray_lengths(build, share)
    lean = 0.95 - 0.45 * build.round_fins
    return _sheet(roots, roots + vectors(-lean * reach, 0, side * reach), detail, "fins")


def _side_fin(
    build: FishBuild, detail: _Detail, along: float, degrees_from_top: float, length: float
) -> Part:
    share, angle = np.linspace(0, 1, detail.rays), np.radians(degrees_from_top)
    outward = np.array([0, np.sin(angle), np.cos(angle)])
    flank = 0.46 * _girth(build, along) * outward * (0, build.width, build.height)
    roots = flank + vectors(_x(build, along) - share * length * (0.45 - 0.25 * build.round_fins), 0, 0)
    back = np.radians(35 - 15 * build.round_fins + share * (15 + 50 * build.round_fins))[:, None]
    rays = np.cos(back) * outward - np.sin(back) * (1, 0, 0)
    return _sheet(roots, roots + length * _ray_lengths(build, share)[:, None] * rays, detail, "fins")


def _barbel(build: FishBuild) -> Part:
    corner = np.array([_x(build, 0.02), 0.4 * build.width * _girth(build, 0.02), -0.01])
    joints = corner + build.barbels * np.array([(0, 0, 0), (-0.1, 0.5, -0.15), (-0.5, 0.85, -0.4)])
    return rod(joints, (0.004, 0.003, 0.001), 3, _LAYOUT.uvs("body", 0.02, 0.8), across=(0, 0, 1))


def _coat(body: BodySpec[FishBuild]) -> Coat:
    return _LAYOUT.coat(
        {"body": _skin(body), "fins": _fin_skin(body, "fins"), "tail": _fin_skin(body, "tail")}
    )


def _skin(body: BodySpec[FishBuild]) -> Canvas:
    build, canvas = body.build, Canvas(body.colors.back)
    if not body.is_mirrored:
        canvas.across = 2 * canvas.across - 1
    along, across = canvas.along, np.abs(canvas.across)
    canvas.paint(ease(0.36, 0.56, across) if build.rays else ease(0.55, 0.6, across), body.colors.belly)
    canvas.mark(body.marks, "body")
    canvas.across = across
    behind_gills = along - _GILLS + 0.35 * (across - 0.55) ** 2
    scales = shingles(34 * along, 13 * across) ** 3 * (behind_gills > 0)
    gills = ease(0.008, 0, np.abs(behind_gills)) * ease(0.2, 0.35, across)
    mouth = ease(0.035, 0.01, np.abs(across - 0.56 - 2 * along)) * ease(0.055, 0.04, along)
    canvas.shade(1 - build.rays * (0.16 * scales + 0.35 * gills + 0.5 * mouth))
    half_way_around = np.pi / 4 * (build.height + build.width) * float(_girth(build, _EYE_PLACE[0]))
    canvas.eye(_EYE_PLACE, (build.eye / (1 - build.tail), build.eye / half_way_around), body.colors.eye)
    return canvas


def _fin_skin(body: BodySpec[FishBuild], tile: str) -> Canvas:
    canvas = Canvas(body.colors.fins)
    canvas.mark(body.marks, tile)
    canvas.shade(1 - 0.25 * body.build.rays * canvas.along * np.sin(np.pi * _RAYS * canvas.across) ** 4)
    return canvas
