"""Drawing plants: a mesh for each near one, and one square for each far one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teem.generators.stand import VARIANTS
from teem.render.gl.drawing import stream
from teem.render.gl.point_sprites import PointSprites
from teem.render.gl.program import Program, Uniforms
from teem.render.lens import Lens, Slab
from teem.render.lighting.cascades import Cascade
from teem.render.plants.chunks import PlantChunk, PlantChunks, box_gaps
from teem.render.plants.forms import BULK, FORMS, HAS_MIDDLE_MESH, INTRICACY, mesh_of, sprite_table
from teem.render.quality import Quality
from teem.render.terrain.patterns import crown_pattern, upload_pattern

_PLANT_FORMAT = "4f 3f"
_PLANT_NAMES = ("foot_and_height", "yaw_tint_form")
_HEIGHT, _FORM = 3, 6  # columns
_HALF_SIDE = slice(None), 8, 0  # in the table of sprites
_LEAST_PIXELS = 1.6  # of its bulk, at which a plant has dwindled to nothing
_HANDOVER = 1.3  # a sprite shrinks away inside its mesh while that grows by this factor
_FINE_MESH_FACTOR = 2.5
_SHADOW_MESH_TEXELS = 120.0
_LONGEST_SHADOW_M = 250.0
_MOST_MESHES_QUEUED = 300  # a software driver holds on to the triangles that it has yet to draw


class _VisiblePlants(NamedTuple):
    """Plants for one view, with their feet as offsets from its eye."""

    meshes: np.ndarray
    mesh_keys: np.ndarray
    """Each mesh's level × FORMS + form, in ascending order."""
    sprites: np.ndarray
    sprite_sides: np.ndarray
    """The sprites' sides, in pixels."""
    mesh_pixels: float


class _Programs:
    """The programs for one kind of view, and the vertex arrays that go with them."""

    def __init__(self, gl: Any, defines: tuple[str, ...]) -> None:
        self.mesh = Program(gl, "plant.vert", "plant.frag", defines=defines)
        self.sprites = PointSprites(gl, "plant_sprite", defines, _PLANT_FORMAT, _PLANT_NAMES)
        self.meshes: dict[int, Any] = {}


class Plants:
    def __init__(self, gl: Any, chunks: PlantChunks, quality: Quality) -> None:
        self._gl, self._plant_chunks, self._quality = gl, chunks, quality
        self._plants = gl.buffer(reserve=1, dynamic=True)
        self._seen = _Programs(gl, ())
        self._casting = _Programs(gl, ("CASTS_SHADOW",))
        table = sprite_table()
        forms = gl.texture(table.shape[1::-1], 4, table, dtype="f4")
        forms.filter = (gl.NEAREST, gl.NEAREST)
        self._constants = {
            "plant_forms": forms,
            "crowns": upload_pattern(gl, crown_pattern()),
            "least_pixels": _LEAST_PIXELS,
            "handover": _HANDOVER,
        }

    def aim(self, lens: Lens) -> None:
        def sees(centers: np.ndarray, radii: np.ndarray) -> np.ndarray:
            return lens.sees_spheres(centers - lens.eye, radii)

        chunks = self._plant_chunks.around(lens.eye, self._quality.plant_reach, sees)
        self._plant_chunks.make_ahead(lens.eye, self._quality.plant_reach, sees)
        self._lens, self._in_view = lens, _visible_plants(chunks, lens, self._quality.plant_mesh_pixels)

    def draw(self, slab: Slab, uniforms: Uniforms) -> None:
        meshes, keys, sprites, sides, mesh_pixels = self._in_view
        forward = self._lens.axes[2].astype(np.float32)

        def within(plants: np.ndarray) -> np.ndarray:
            depths, margins = plants[:, :3] @ forward, 1.5 * plants[:, _HEIGHT]
            return (depths + margins > slab.near) & (depths - margins < slab.far)

        rows, far = within(meshes), within(sprites)
        visible = _VisiblePlants(
            meshes[rows], keys[rows], sprites.compress(far, axis=0), sides[far], mesh_pixels
        )
        self._draw(self._seen, visible, uniforms)

    def cast_shadows(self, cascade: Cascade, eye: np.ndarray) -> None:
        middle = cascade.eye
        chunks = self._plant_chunks.around(
            eye,
            self._quality.plant_reach,
            lambda centers, radii: cascade.sees_spheres(centers - middle, radii, _LONGEST_SHADOW_M),
        )
        self._draw(self._casting, _visible_plants(chunks, cascade, _SHADOW_MESH_TEXELS), cascade.uniforms())

    def _draw(self, programs: _Programs, visible: _VisiblePlants, uniforms: Uniforms) -> None:
        gl = self._gl
        uniforms = {**uniforms, **self._constants, "mesh_pixels": visible.mesh_pixels}
        gl.enable_only(gl.DEPTH_TEST | gl.CULL_FACE)
        programs.mesh.set(uniforms)
        keys, starts = np.unique(visible.mesh_keys, return_index=True)
        queued = 0
        for key, plants in zip(keys.tolist(), np.split(visible.meshes, starts[1:]), strict=False):
            stream(self._plants, plants)
            self._mesh(programs, key).render(instances=len(plants))
            if (queued := queued + len(plants)) > _MOST_MESHES_QUEUED:
                gl.finish()
                queued = 0
        gl.enable_only(gl.DEPTH_TEST | gl.PROGRAM_POINT_SIZE)
        programs.sprites.draw(visible.sprites, visible.sprite_sides, uniforms)

    def _mesh(self, programs: _Programs, key: int) -> Any:
        if key not in programs.meshes:
            gl, (level, form) = self._gl, divmod(key, FORMS)
            vertices, triangles = mesh_of(form, level)
            content = [
                (gl.buffer(vertices), "3f 3f 4f", "position", "normal", "color_and_leafiness"),
                (self._plants, f"{_PLANT_FORMAT}/i", *_PLANT_NAMES),
            ]
            programs.meshes[key] = gl.vertex_array(
                programs.mesh.handle, content, gl.buffer(triangles.tobytes()), skip_errors=True
            )
        return programs.meshes[key]


def _visible_plants(chunks: Sequence[PlantChunk], view: Lens | Cascade, mesh_pixels: float) -> _VisiblePlants:
    plants = _large_enough(chunks, view)
    heights, forms = plants[:, _HEIGHT], plants[:, _FORM].astype(np.intp)
    kinds, middles = forms // VARIANTS, plants[:, :3].copy()
    middles[:, 2] += heights / 2
    pixels = heights * view.pixels_per_meter(np.sqrt(np.einsum("ij,ij->i", middles, middles)))
    shows = (pixels * BULK[kinds] > _LEAST_PIXELS) & view.sees_spheres(middles, 1.3 * heights)
    need = pixels * INTRICACY[kinds] / mesh_pixels
    rows = np.flatnonzero(shows & (need > 1))
    keys = forms[rows] + FORMS * (HAS_MIDDLE_MESH[kinds[rows]] & (need[rows] < _FINE_MESH_FACTOR))
    # Near ones first, so that the depth test spares the shading of those behind.
    order = np.lexsort((-need[rows], keys))
    far = np.flatnonzero(shows & (need < _HANDOVER))
    depths = middles[far] @ view.axes[2].astype(np.float32)
    sides = 2 * sprite_table()[_HALF_SIDE][forms[far]] * heights[far] * view.pixels_per_meter(depths) + 1
    return _VisiblePlants(plants[rows[order]], keys[order], plants[far], sides, mesh_pixels)


def _large_enough(chunks: Sequence[PlantChunk], view: Lens | Cascade) -> np.ndarray:
    """The plants that could show, from the nearest chunk to the farthest."""
    if not chunks:
        return np.empty((0, 7), np.float32)
    offsets = np.array([chunk.center for chunk in chunks]) - view.eye
    gaps = box_gaps(offsets, np.array([chunk.half_size for chunk in chunks]))
    least_bulks, order = _LEAST_PIXELS / view.pixels_per_meter(gaps), np.argsort(gaps)
    parts = [chunks[index].plants[: chunks[index].count_over(least_bulks[index])] for index in order]
    plants = np.concatenate(parts)
    plants[:, :3] += offsets[order].astype(np.float32).repeat([len(part) for part in parts], axis=0)
    return plants
