"""The user's own model, baked to a pose table."""

import dataclasses

import numpy as np

from teem.bodies.model.atlas import Painting, painting
from teem.bodies.model.matching import matched, with_companions
from teem.bodies.model.motion import Motion, clips_of
from teem.bodies.model.simplify import Faces, simplified
from teem.body_plans import BODY_PLANS
from teem.meshes.hiding import with_hide
from teem.meshes.parts import vertex_normals
from teem.meshes.table import PosedMesh, PoseTable
from teem.readers.rig import Rig
from teem.species.body import Body, build_of, foot_depth_of
from teem.species.body_model import Model

LEVEL_TRIANGLES = (5000, 260, 90, 36)

_TRANSLUCENCY = 0.15
_WELD_STEPS = 1e5  # across the model: vertices nearer than one are the same place
_CREASE_STEPS = 4  # in each component of a normal
_SHAPE_PHASES = np.array([0, 0.25, 0.5])


def baked(body: Body, model: Model, rig: Rig) -> PoseTable:
    plan = BODY_PLANS[body.shape]
    main_clip = plan.main_clip_of(build_of(body))
    animations = {} if model.animate else matched(rig.clip_seconds, model.clips, main_clip)
    if skeleton := rig.skeleton:
        whole = {
            name: with_companions(skeleton.animations, name, (clip, name) in model.clips)
            for clip, name in animations.items()
        }
        rig = dataclasses.replace(rig, skeleton=skeleton._replace(animations=skeleton.animations | whole))
    starts = np.cumsum([0] + [len(part.positions) for part in rig.parts])
    corners = np.vstack([part.faces + start for part, start in zip(rig.parts, starts, strict=False)])
    # Played once more at a few times, so that parts which only touch at rest stay apart.
    samples = [rig.positions(None, np.zeros(1), None)]
    samples += [
        rig.positions(name, np.array([0.37 * seconds]), None)
        for name, seconds in list(rig.clip_seconds.items())[:3]
    ]
    shapes = np.concatenate(samples)
    shapes /= np.ptp(shapes[0], axis=0).max()
    finest = simplified(
        Faces(_first_alike(np.hstack(list(shapes)) * _WELD_STEPS)[corners], corners),
        shapes[:2],
        LEVEL_TRIANGLES[0],
    )

    rows, places = np.unique(finest.places, return_inverse=True)
    clips, seconds = clips_of(Motion(rig, body, model, rows), animations, body, model)
    positions = np.array(list(clips.values()), np.float32)
    paint, creases = painting(rig.parts, model.tint), _creases(rig)

    main = next(clips[clip] for clip in ("flap", "swim", "glide", "walk", "idle") if clip in clips)
    shapes = np.zeros((len(_SHAPE_PHASES) + 1, starts[-1], 3))
    shapes[:, : len(rows)] = [*main[(_SHAPE_PHASES * len(main)).astype(int)], clips["idle"][0]]
    levels = [Faces(places.reshape(-1, 3), finest.paints)]
    levels += [simplified(levels[0], shapes, most) for most in LEVEL_TRIANGLES[1:]]
    names, sources = _sources(rig)
    meshes = tuple(
        _mesh(faces, positions, paint, creases * (faces is levels[0]), sources) for faces in levels
    )
    table = PoseTable(
        tuple(clips), meshes, foot_depth_of(body), paint.coat, body.gloss, seconds, model.file, names
    )
    return with_hide(table) if plan.hides and "hide" not in clips else table


def _sources(rig: Rig) -> tuple[tuple[str, ...], np.ndarray]:
    """The names of the file's materials, and for each vertex its material and its place on it."""
    names = tuple(dict.fromkeys(part.material.name for part in rig.parts))
    columns = []
    for part in rig.parts:
        uvs = np.zeros((len(part.positions), 2)) if part.uvs is None else np.nan_to_num(part.uvs)
        columns.append(np.column_stack([np.full(len(uvs), names.index(part.material.name)), uvs]))
    return names, np.vstack(columns).clip(-_WELD_STEPS, _WELD_STEPS)


def _first_alike(table: np.ndarray) -> np.ndarray:
    """For each row, the first one that rounds to the same whole numbers."""
    _, firsts, groups = np.unique(
        np.rint(table).astype(np.int64), axis=0, return_index=True, return_inverse=True
    )
    return firsts[groups.ravel()]


def _creases(rig: Rig) -> np.ndarray:
    """The file's normals, scaled so that those on the two sides of a hard edge round differently."""
    normals = [np.zeros_like(part.positions) if part.normals is None else part.normals for part in rig.parts]
    return np.vstack(normals).clip(-1, 1) * _CREASE_STEPS


def _mesh(
    faces: Faces, positions: np.ndarray, paint: Painting, creases: np.ndarray, sources: np.ndarray
) -> PosedMesh:
    # Corners that agree in place and paint share a vertex.
    columns = [paint.colors * 255, paint.dye * 255, paint.uvs * _WELD_STEPS, creases, sources * _WELD_STEPS]
    looks = np.hstack(columns)[faces.paints.ravel()]
    corners, triangles = np.unique(
        _first_alike(np.column_stack([faces.places.ravel(), looks])), return_inverse=True
    )
    places, paints = faces.places.ravel()[corners], faces.paints.ravel()[corners]
    triangles = triangles.reshape(-1, 3)
    # Shading is smooth across a seam in the texture, though not across a hard edge.
    smooth = _first_alike(np.column_stack([places, creases[paints]]))
    moving = positions[:, :, places]
    return PosedMesh(
        positions=moving,
        normals=np.stack([vertex_normals(clip, smooth[triangles])[:, smooth] for clip in moving]),
        triangles=triangles.astype(np.uint32),
        colors=paint.colors[paints],
        dye=paint.dye[paints],
        translucency=np.full(len(paints), _TRANSLUCENCY, np.float32),
        uvs=paint.uvs[paints],
        back_uvs=paint.uvs[paints],
        material=sources[paints, 0].astype(np.int32),
        source_uvs=sources[paints, 1:].astype(np.float32),
    )
