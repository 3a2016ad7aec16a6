"""Drawing shapes and the user's meshes, which may come, move and go between frames."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from teem.habitat.shapes import Shape, rotation_matrix
from teem.habitat.shapes.surface import Surface
from teem.habitat.solids import Solids
from teem.render.gl.program import Program, Uniforms
from teem.render.lens import Lens, Slab
from teem.render.lighting.cascades import Cascade
from teem.render.shapes.batches import Block, block_of, crowded_blocks, joined, vertices_of

_VERTEX = ("3f 3f 4f 2f", "position", "normal", "color", "uv")
_GLASS_SHADOW_ALPHA = 0.6  # clearer glass casts no shadow
# An atlas of colors would bleed from one patch into the next at smaller levels.
_SMALLEST_MIPMAP = 16


class _Uploaded:
    def __init__(self, gl: Any, surface: Surface) -> None:
        self.surface = surface
        low, high = surface.positions.min(axis=0), surface.positions.max(axis=0)
        self.center, self.radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2
        self.buffers = gl.buffer(vertices_of(surface)), gl.buffer(surface.faces.tobytes())
        self.vertex_arrays: dict[Program, Any] = {}

    def release(self) -> None:
        for resource in (*self.vertex_arrays.values(), *self.buffers):
            resource.release()


class _Placed(NamedTuple):
    uploaded: _Uploaded
    origin: np.ndarray
    turn: np.ndarray


class Shapes:
    """Draws both sides of every triangle, since both stop an animal. Corals are too many for that."""

    def __init__(
        self, gl: Any, solids: Solids, defines: tuple[str, ...], keeps: Callable[[Shape], bool] | None = None
    ) -> None:
        self._gl, self._solids, self._defines, self._keeps = gl, solids, defines, keeps
        self._programs: dict[tuple[str, ...], Program] = {}
        self._shapes: dict[int, Shape] = {}
        self._blocks: dict[int, Block | None] = {}
        self._joined: dict[tuple[int, ...], Surface] = {}
        # These two go by the id of what they hold on to.
        self._uploaded: dict[int, _Uploaded] = {}
        self._textures: dict[int, tuple[np.ndarray, Any]] = {}
        self._placed: list[_Placed] = []
        self._centers, self._radii = np.empty((0, 3)), np.empty(0)
        self._is_glass = np.empty(0, bool)
        self._solids_revision = -1
        self.revision = 0

    def refresh(self) -> bool:
        """Catch up with the world, and tell whether there are any shapes."""
        if self._solids.revision != self._solids_revision:
            self._solids_revision = self._solids.revision
            shapes = {
                serial: shape
                for serial, shape in self._solids.shapes()
                if not self._keeps or self._keeps(shape)
            }
            if shapes != self._shapes:
                self._arrange(shapes)
                self.revision += 1
        return bool(self._placed)

    def draw(self, lens: Lens, slab: Slab, uniforms: Uniforms) -> None:
        rows, depths = self._in_view(lens, ~self._is_glass)
        radii = self._radii[rows]
        is_within = (depths + radii > slab.near) & (depths - radii < slab.far)
        self._gl.enable_only(self._gl.DEPTH_TEST)
        self._draw(rows[is_within], lens.eye, uniforms, ())

    def draw_glass(self, lens: Lens, uniforms: Uniforms, defines: tuple[str, ...] = ()) -> None:
        """Blend the translucent surfaces over the lit picture, from far to near."""
        self._gl.enable_only(self._gl.BLEND)
        self._draw(self._in_view(lens, self._is_glass)[0][::-1], lens.eye, uniforms, ("IS_GLASS", *defines))

    def draw_flat(self, lens: Lens, uniforms: Uniforms) -> None:
        """Draw the shapes as a 2D world shows them, in their own colors."""
        self._gl.enable_only(self._gl.DEPTH_TEST)
        self._draw(self._in_view(lens, ~self._is_glass)[0], lens.eye, uniforms, ())
        self.draw_glass(lens, uniforms)

    def draw_silhouettes(self, lens: Lens, uniforms: Uniforms) -> None:
        self._draw(self._in_view(lens, ~self._is_glass)[0], lens.eye, uniforms, ("IS_SILHOUETTE",))

    def cast_shadows(self, cascade: Cascade) -> None:
        self._gl.enable_only(self._gl.DEPTH_TEST)
        rows = np.flatnonzero(cascade.sees_spheres(self._centers - cascade.eye, self._radii))
        self._draw(rows, cascade.eye, cascade.uniforms(), ("CASTS_SHADOW",))

    def _in_view(self, lens: Lens, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows and their depths, from near to far."""
        offsets = self._centers - lens.eye
        if "IS_FLAT" in self._defines:
            offsets[:, 2] = -lens.eye[2]
        rows = np.flatnonzero(among & lens.sees_spheres(offsets, self._radii))
        depths = offsets[rows] @ lens.axes[2]
        order = np.argsort(depths)
        return rows[order], depths[order]

    def _draw(self, rows: np.ndarray, eye: np.ndarray, uniforms: Uniforms, defines: tuple[str, ...]) -> None:
        ready: set[Program] = set()
        for uploaded, origin, turn in map(self._placed.__getitem__, rows):
            surface, own, features = uploaded.surface, {"origin": origin - eye, "turn": turn}, defines
            if surface.is_natural:
                features += ("IS_NATURAL",)
            if surface.texture is not None:
                features += ("HAS_SKIN",)
                own["skin"] = self._skin(surface)
                own["mirrors"] = np.array([wrap == "mirror" for wrap in surface.wrap])
            if surface.alpha_mode != "opaque" and "IS_GLASS" not in defines:
                features += ("HAS_HOLES",)
                own["cutoff"] = surface.alpha_cutoff if surface.alpha_mode == "mask" else _GLASS_SHADOW_ALPHA
            program = self._program(features)
            program.set(own if program in ready else {**uniforms, **own})
            ready.add(program)
            if program not in uploaded.vertex_arrays:
                vertices, faces = uploaded.buffers
                uploaded.vertex_arrays[program] = self._gl.vertex_array(
                    program.handle, [(vertices, *_VERTEX)], faces, skip_errors=True
                )
            culls = surface.is_natural and "IS_FLAT" not in self._defines
            (self._gl.enable if culls else self._gl.disable)(self._gl.CULL_FACE)
            uploaded.vertex_arrays[program].render()

    def _program(self, features: tuple[str, ...]) -> Program:
        if features not in self._programs:
            self._programs[features] = Program(
                self._gl,
                "shape.vert",
                "flat_shape.frag" if "IS_FLAT" in self._defines else "shape.frag",
                defines=self._defines + features,
            )
        return self._programs[features]

    def _skin(self, surface: Surface) -> Any:
        pixels = surface.texture
        assert pixels is not None
        if id(pixels) not in self._textures:
            rows, columns = (min(side, self._gl.info["GL_MAX_TEXTURE_SIZE"]) for side in pixels.shape[:2])
            fitted = np.asarray(Image.fromarray(pixels).resize((columns, rows), Image.Resampling.BOX))
            texture = self._gl.texture((columns, rows), pixels.shape[2], fitted)
            texture.build_mipmaps(max_level=(max(rows, columns) // _SMALLEST_MIPMAP // 2).bit_length())
            self._textures[id(pixels)] = pixels, texture
        texture = self._textures[id(pixels)][1]
        texture.repeat_x, texture.repeat_y = (wrap == "repeat" for wrap in surface.wrap)
        return texture

    def _arrange(self, shapes: dict[int, Shape]) -> None:
        # A shape that has moved once will move again, and so it leaves its block for good.
        self._blocks = {
            serial: block_of(shape)
            if serial not in self._shapes
            else self._blocks[serial]
            if self._shapes[serial] is shape
            else None
            for serial, shape in shapes.items()
        }
        self._shapes = shapes
        self._joined = {
            serials: self._joined.get(serials) or joined(block, map(shapes.__getitem__, serials))
            for block, serials in crowded_blocks(self._blocks, shapes).items()
        }
        placings = [(surface, surface.origin, np.eye(3)) for surface in self._joined.values()]
        for serial in sorted(shapes.keys() - set().union(*self._joined)):
            shape = shapes[serial]
            turn = rotation_matrix(shape.rotation)
            placings += [
                (each, shape.at + turn @ each.origin, turn) for each in shape._surfaces if len(each.faces)
            ]
        self._keep_only([surface for surface, _, _ in placings])
        self._placed = [_Placed(self._uploaded[id(surface)], *place) for surface, *place in placings]
        self._centers = np.reshape([at + turn @ each.center for each, at, turn in self._placed], (-1, 3))
        self._radii = np.array([placed.uploaded.radius for placed in self._placed])
        self._is_glass = np.array([surface.alpha_mode == "blend" for surface, _, _ in placings], bool)

    def _keep_only(self, surfaces: list[Surface]) -> None:
        wanted = {id(surface): surface for surface in surfaces}
        for key in self._uploaded.keys() - wanted.keys():
            self._uploaded.pop(key).release()
        for key in wanted.keys() - self._uploaded.keys():
            self._uploaded[key] = _Uploaded(self._gl, wanted[key])
        for key in self._textures.keys() - {id(surface.texture) for surface in surfaces}:
            self._textures.pop(key)[1].release()
